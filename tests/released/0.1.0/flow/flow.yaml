steps:
  - name: busy days
    filter: {quantity: "> 20"}
    inputs: {sales: sales.csv}
    outputs: {busy: out/busy.csv}
