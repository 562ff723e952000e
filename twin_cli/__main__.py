from twin_cli import main

main()
