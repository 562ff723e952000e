"""Commands that show pictures."""

import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twin_cli.runs import summary_json
from twin_cli.saved import NewReference
from twin_cli.session import Replications, Session, compile_engine
from twin_cli.terminal import AsJson, print_outcome, progress_bar, reporting_bad_input
from twin_cli.views import show

if TYPE_CHECKING:
    import scenarios

Port = Annotated[
    int | None, typer.Option(min=0, max=65535, metavar="P", help="[default: 8050, or any free one]")
]
Browser = Annotated[bool, typer.Option(help="Open it in a browser, if this is a terminal.")]


def demo(
    replications: Replications = 100,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where the example and its results go.")
    ] = Path("twin-demo"),
    serve: Annotated[
        bool, typer.Option("--dashboard/--no-dashboard", help="End in the dashboard.")
    ] = True,
    port: Port = None,
    browser: Browser = True,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print one JSON document, and end.")
    ] = False,
) -> None:
    """Run the bundled example, and show it in the dashboard.

    Example: twin demo
    """
    from dashboard import Digest, prepare_demo
    from dashboard.studies import STUDIES
    from dashboard.views import Focus

    with reporting_bad_input(as_json):
        compile_engine()
        with progress_bar("Simulating") as progress:
            results = prepare_demo(out, replications, lambda stage, *counts: progress(*counts))

    def show_findings() -> None:
        digest = Digest(results)
        show(STUDIES["run"].view(digest, Focus()), STUDIES["compare"].view(digest, Focus()))

    session = Session(out=out, as_json=as_json)
    session.report(results, show_findings, lambda: summary_json(results))
    if serve and not as_json:
        dashboard(out, port, browser=browser)


def dashboard(
    path: Annotated[
        Path,
        typer.Argument(metavar="[MODEL]", help="A model, results, or a folder that holds some."),
    ] = Path(),
    port: Port = None,
    host: Annotated[str, typer.Option(help="Any other address needs a token.")] = "127.0.0.1",
    token: Annotated[
        str, typer.Option(envvar="TWIN_TOKEN", help="A secret that visitors must give.")
    ] = "",
    browser: Browser = True,
    as_json: AsJson = False,
) -> None:
    """Serve the dashboard, until Ctrl-C.

    Example: twin dashboard my-chain
    """
    from dashboard import serve

    def announce(address: str) -> None:
        print_outcome(as_json, f"The dashboard is at {address} (Ctrl-C stops it).", url=address)
        sys.stdout.flush()
        if browser and sys.stdout.isatty():
            import webbrowser

            # Some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()

    with reporting_bad_input(as_json):
        serve(path, port, host, token, announce)


def _against(saved: list["scenarios.Results"], reference: str) -> list["scenarios.Results"]:
    """Turns the runs, and leaves the studies. With no run, the first study says why it can't."""
    runs = [each for each in saved if each.manifest["study"]["kind"] == "run"] or saved
    return [each.against(reference) if each in runs else each for each in saved]


def report(
    paths: Annotated[
        list[Path], typer.Argument(metavar="RESULTS...", help="Folders that --out has made.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="[default: report.html in the first]")
    ] = None,
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="To show in detail.  [default: the first]")
    ] = None,
    reference: NewReference = None,
    as_json: AsJson = False,
) -> None:
    """Write saved results as one HTML file that needs nothing else.

    Example: twin report results stress --out report.html
    """
    import scenarios
    from dashboard import report as write

    with reporting_bad_input(as_json):
        results = [scenarios.Results.open(path) for path in paths]
        if reference:
            results = _against(results, reference)
        file = write(results, out or paths[0] / "report.html", scenario)
    print_outcome(as_json, f"Wrote {file}.", file=str(file))
