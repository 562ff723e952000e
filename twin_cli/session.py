"""The options and the course that every command which simulates shares."""

import pkgutil
import runpy
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.terminal import (
    AsJson,
    print_json,
    print_warnings,
    printable,
    progress_bar,
    records,
    taking,
)
from twin_cli.views import show
from twin_cli.views.parts import say

if TYPE_CHECKING:
    import scenarios
    import twin
    from dashboard.views import Focus

Replications = Annotated[
    int, typer.Option("--replications", "-n", min=1, help="How many times to simulate each.")
]
Scenario = Annotated[str, typer.Option(metavar="NAME", help="The scenario to study.")]
Kpis = Annotated[
    list[str] | None, typer.Option("--kpi", metavar="KPI", help="A KPI to show; may be repeated.")
]
Levers = Annotated[
    list[str] | None,
    typer.Option("--lever", metavar="NAME", help="May be repeated.  [default: all]"),
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same results.")]
Workers = Annotated[int | None, typer.Option(min=1, help="How many cores to use.  [default: all]")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Save the results here, or resume them.")
]
Trace = Annotated[bool, typer.Option("--trace", help="Save every event too. Needs --out.")]
DailyBy = Annotated[
    str, typer.Option(metavar="COLUMNS", help="Split the daily series, such as by site,customer.")
]
Processes = Annotated[
    list[str] | None,
    typer.Option(
        "--process", metavar="FILE.py:NAME", help="A SimPy process of yours; or MODULE:NAME."
    ),
]

Document = Callable[[], dict[str, Any]]
"""Makes a command's own part of what `--json` prints, and so is called only then."""

_FILE_SUFFIXES = (".xlsx", ".csv", ".html", ".parquet")


@dataclass
class Session:
    """One call of a command that simulates. Its fields are the options that all such have."""

    seed: Seed = 0
    workers: Workers = None
    cluster: Cluster = None
    out: Out = None
    trace: Trace = False
    daily_by: DailyBy = ""
    processes: Processes = None
    as_json: AsJson = False

    def __post_init__(self) -> None:
        self._warnings: list[str] = []

    def load(self, path: Path, scenario: str = "baseline") -> "twin.Model":
        """Reads a model, and prints its warnings."""
        import twin

        model = twin.load(path).scenario(scenario)
        print_warnings(model.warnings)
        return model

    def study(
        self, name: str, model: "twin.Model", focus: "Focus | None" = None, /, **options: Any
    ) -> None:
        """Runs a study of `dashboard.studies` with its `options`, and prints what it found."""
        self.present(name, self.run(name, model, **options), focus)

    def run(self, name: str, model: "twin.Model", /, **options: Any) -> "scenarios.Results":
        """Runs a study of `dashboard.studies` with its `options`, and those of the session."""
        from dashboard.studies import STUDIES

        return self.simulate(STUDIES[name].run, model, **options)

    def present(
        self,
        name: str,
        results: "scenarios.Results",
        focus: "Focus | None" = None,
        document: Document = dict,
        afterword: str = "",
    ) -> None:
        """Prints a study's findings and `afterword`; or as JSON, a `document` and its tables."""
        from dashboard.digest import Digest
        from dashboard.studies import STUDIES
        from dashboard.views import Focus

        study = STUDIES[name]
        chosen = focus or Focus()
        results.add_to_request(**chosen.as_options())

        def show_findings() -> None:
            show(study.view(Digest(results), chosen))
            print_lines(afterword)

        def whole_document() -> dict[str, Any]:
            tables = {table: records(getattr(results, table)) for table in study.tables}
            return document() | tables

        self.report(results, show_findings, whole_document)

    def simulate(
        self,
        function: Callable[..., "scenarios.Results"],
        model: "twin.Model",
        /,
        *arguments: Any,
        **options: Any,
    ) -> "scenarios.Results":
        """Calls a study's function under a progress bar, and prints its warnings."""
        self._check_out()
        options |= self.replay_options()
        options.update(seed=self.seed, workers=self.workers, cluster=self.cluster, trace=self.trace)
        compile_engine()
        with self._telling_how_to_resume(), progress_bar("Simulating") as progress:
            results = function(model, *arguments, progress=progress, **options)
        self.warn(model, results.manifest["warnings"])
        return results

    def _check_out(self) -> None:
        import twin

        if self.out is None and (self.trace or self.daily_by):
            flag = "--trace" if self.trace else "--daily-by"
            raise twin.InputError(f"{flag} shapes the saved tables. Add --out DIR.")
        if self.out and self.out.suffix.lower() in _FILE_SUFFIXES and not self.out.is_dir():
            raise twin.InputError(
                f"--out names a folder, not {self.out}. "
                "twin export and twin report make files from it."
            )

    @contextmanager
    def _telling_how_to_resume(self) -> Iterator[None]:
        try:
            yield
        except (KeyboardInterrupt, OSError):
            if self.out:
                advice = "What was finished is kept. The same command goes on from there."
                print(advice, file=sys.stderr)
            raise

    def warn(self, model: "twin.Model", warnings: Sequence[str]) -> None:
        """Prints a study's warnings, and keeps them with the model's for the JSON."""
        print_warnings(warnings)
        self._warnings = [*map(str, model.warnings), *warnings]

    def replay_options(self) -> dict[str, Any]:
        """Those of its options that a replay takes too."""
        columns = [column.strip() for column in self.daily_by.split(",")]
        return {
            "out": self.out,
            "daily_by": [column for column in columns if column],
            "processes": dict(map(_import_process, self.processes or [])),
        }

    def report(
        self, results: "scenarios.Results", show: Callable[[], None], document: Document
    ) -> None:
        """As `conclude`, with what the results were asked at the top."""
        manifest = results.manifest

        def show_with_request() -> None:
            from dashboard.studies import describe

            say(describe(manifest), "dim")
            show()

        def whole_document() -> dict[str, Any]:
            return {
                "name": manifest["name"],
                "currency": manifest["currency"],
                "seed": manifest["seed"],
                "replications": manifest["replications"],
                "versions": manifest["versions"],
                "request": results.request.as_data(),
                **document(),
            }

        self.conclude(show_with_request, whole_document)

    def conclude(self, show: Callable[[], None], document: Document) -> None:
        """Prints the `document` as JSON if that was asked for, and else calls `show`."""
        if self.as_json:
            print_json({"ok": True, **document(), "warnings": self._warnings})
            return
        show()
        if self.out:
            print(f"Saved in {printable(self.out)}.")


simulating = taking(Session)
"""Decorates a command whose first parameter is a `Session`."""


def print_lines(text: str) -> None:
    """Prints text that is to be copied, and so mustn't be folded."""
    for line in text.splitlines():
        print(printable(line))


def focus_on(kpis: Kpis) -> "Focus":
    """Reads `--kpi`. Call it before the run, so that a slip doesn't cost one."""
    import twin
    from dashboard.views import Focus

    return Focus(kpis=[twin.find_kpi(name).name for name in kpis or ()])


def assignments(flag: str, written: list[str] | None) -> dict[str, str]:
    """Reads each `KPI=VALUE` that was given with a `flag`."""
    import twin

    found = {}
    for each in written or []:
        name, equals, value = each.partition("=")
        if not equals:
            raise twin.InputError(f"{flag} {each}: write it as KPI=VALUE, such as fill_rate=0.95.")
        kpi = twin.find_kpi(name).name
        if kpi in found:
            raise twin.InputError(f"{flag} names {kpi} twice. Keep one of them.")
        found[kpi] = value
    return found


def given(**options: object) -> dict[str, Any]:
    """The options that aren't None, so that the others keep the function's own defaults."""
    return {name: value for name, value in options.items() if value is not None}


def _import_process(address: str) -> tuple[str, Any]:
    import twin

    source, _, name = address.rpartition(":")
    if not source:
        raise twin.InputError(f"--process {address}: write it as FILE.py:NAME or MODULE:NAME.")
    try:
        if source.endswith(".py"):
            return name, runpy.run_path(source)[name]
        return name, pkgutil.resolve_name(address)
    except (ImportError, KeyError, AttributeError, SyntaxError, ValueError) as error:
        raise twin.InputError(f"--process {address} can't be loaded: {error!r}.") from error


def compile_engine() -> None:
    """Python can't act on Ctrl-C while LLVM compiles, so meanwhile it ends the process directly."""
    import twin

    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        twin.compile_engine()
    finally:
        signal.signal(signal.SIGINT, handler)
