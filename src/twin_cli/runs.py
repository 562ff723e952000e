"""Commands that simulate."""

import json
import pkgutil
import runpy
import signal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.summary import print_summary
from twin_cli.terminal import (
    AsJson,
    ModelPath,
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
Trace = Annotated[bool, typer.Option("--trace", help="Save every event too. Needs --out.")]
DailyBy = Annotated[str, typer.Option(metavar="COLUMNS", help="Split the daily series, such as by site,family.")]
Processes = Annotated[
    list[str] | None,
    typer.Option("--process", metavar="FILE.py:NAME", help="A SimPy process of yours; or MODULE:NAME."),
]


def run(
    path: ModelPath,
    scenario: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="May be repeated.  [default: baseline]")
    ] = None,
    replications: Replications = 100,
    seed: Seed = 0,
    workers: Workers = None,
    out: Out = None,
    trace: Trace = False,
    daily_by: DailyBy = "",
    processes: Processes = None,
    as_json: AsJson = False,
) -> None:
    """Simulate a model many times, and show its KPIs with their risk.

    Example: twin run my-chain --scenario fire --replications 1000 --out results
    """
    import twin

    with reporting_bad_input(as_json):
        if (trace or daily_by) and out is None:
            raise twin.InputError(f"{'--trace' if trace else '--daily-by'} shapes the saved tables. Add --out DIR.")
        by = [column.strip() for column in daily_by.split(",") if column.strip()]
        options = {
            "seed": seed,
            "workers": workers,
            "trace": trace,
            "daily_by": by,
            "processes": _import(processes or []),
        }
        _run_and_show(twin.load(path), scenario or [twin.BASELINE], replications, out, as_json, options)


def demo(replications: Replications = 100, out: Out = None, as_json: AsJson = False) -> None:
    """Run the bundled example, and show it.

    Example: twin demo
    """
    import twin

    with reporting_bad_input(as_json):
        _run_and_show(twin.example(), [twin.BASELINE], replications, out, as_json, {})
    if not as_json:
        print("To try a remedy: twin new my-chain && twin run my-chain --scenario third-shift")


def _run_and_show(
    model: "twin.Model", names: list[str], replications: int, out: Path | None, as_json: bool, options: dict[str, Any]
) -> None:
    import scenarios

    print_warnings(model.warnings)
    _prepare()
    with progress_bar("Simulating", replications * len(set(names))) as progress:
        results = scenarios.run(
            model, replications, out=out, scenario=names, detail=out is not None, progress=progress, **options
        )
    print_warnings(results.manifest["warnings"])
    if as_json:
        summary = results.summary()
        kpis = {name: json.loads(summary.loc[name].to_json(orient="index", double_precision=15)) for name in names}
        warnings = [*map(str, model.warnings), *results.manifest["warnings"]]
        print_json({"ok": True, **results.manifest, "kpis": kpis, "warnings": warnings})
    else:
        print_summary(results)
        if out:
            print(f"Saved in {printable(out)}.")


def _import(addresses: list[str]) -> dict[str, Any]:
    import twin

    functions = {}
    for address in addresses:
        source, _, name = address.rpartition(":")
        if not source:
            raise twin.InputError(f"--process {address}: write it as FILE.py:NAME or MODULE:NAME.")
        try:
            functions[name] = runpy.run_path(source)[name] if source.endswith(".py") else pkgutil.resolve_name(address)
        except (ImportError, KeyError, AttributeError, SyntaxError, ValueError) as error:
            raise twin.InputError(f"--process {address} can't be loaded: {error!r}.") from error
    return functions


def _prepare() -> None:
    """Python can't act on Ctrl-C while LLVM compiles, so for that time it ends the process directly."""
    import twin

    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        twin.compile_engine()
    finally:
        signal.signal(signal.SIGINT, handler)
