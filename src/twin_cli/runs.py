"""Commands that simulate."""

import json
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twin_cli.summary import print_summary
from twin_cli.terminal import (
    AsJson,
    ModelPath,
    as_dicts,
    print_json,
    print_warnings,
    printable,
    progress_bar,
    reporting_bad_input,
)

if TYPE_CHECKING:
    import twin

Replications = Annotated[int, typer.Option("--replications", "-n", min=1, help="How many times to simulate.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same results.")]
Workers = Annotated[int | None, typer.Option(min=1, help="How many cores to use.  [default: all]")]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save the KPIs and their detail here, as Parquet.")]


def run(
    path: ModelPath,
    scenario: Annotated[str, typer.Option(metavar="NAME", help="Which scenario to run.")] = "baseline",
    replications: Replications = 100,
    seed: Seed = 0,
    workers: Workers = None,
    out: Out = None,
    trace: Annotated[bool, typer.Option("--trace", help="Save every event too.")] = False,
    as_json: AsJson = False,
) -> None:
    """Simulate a model many times, and show its KPIs with their risk.

    Example: twin run my-chain --replications 1000 --out results
    """
    import scenarios
    import twin

    with reporting_bad_input(as_json):
        if trace or scenario != "baseline":
            raise twin.InputError(f"{'--trace' if trace else '--scenario'} is not supported yet.")
        model = twin.load(path)
        print_warnings(model.warnings)
        _prepare(model)
        with progress_bar("Simulating", replications) as progress:
            results = scenarios.run(model, replications, seed, workers, out, detail=out is not None, progress=progress)
    if as_json:
        summary = json.loads(results.summary().loc[scenario].to_json(orient="index", double_precision=15))
        print_json({"ok": True, **results.manifest, "kpis": summary, "warnings": as_dicts(model.warnings)})
    else:
        print_summary(results, model.name or path.name, model.network.settings.currency)
        if out:
            print(f"Saved in {printable(out)}.")


def demo(replications: Replications = 200, out: Out = None, as_json: AsJson = False) -> None:
    """Run the bundled example, and show it.

    Example: twin demo
    """
    import twin

    run(twin.example_path(), replications=replications, out=out, as_json=as_json)
    if not as_json:
        print("To start a model of your own from this one: twin new my-chain")


def _prepare(model: "twin.Model") -> None:
    """Python can't act on Ctrl-C while LLVM compiles, so for that time it ends the process directly."""
    import twin

    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        twin.prepare(model)
    finally:
        signal.signal(signal.SIGINT, handler)
