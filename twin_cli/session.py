"""The options and the course that every command which simulates shares."""

import pkgutil
import runpy
import signal
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.terminal import AsJson, print_json, print_warnings, printable, progress_bar, taking

if TYPE_CHECKING:
    import scenarios
    import twin

Replications = Annotated[
    int, typer.Option("--replications", "-n", min=1, help="How many times to simulate each.")
]
Scenario = Annotated[str, typer.Option(metavar="NAME", help="The scenario to study.")]
Kpis = Annotated[
    list[str] | None, typer.Option("--kpi", metavar="KPI", help="A KPI to show; may be repeated.")
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Save the results here, or resume them.")
]
DailyBy = Annotated[
    str, typer.Option(metavar="COLUMNS", help="Split the daily series, such as by site,family.")
]
Processes = Annotated[
    list[str] | None,
    typer.Option(
        "--process", metavar="FILE.py:NAME", help="A SimPy process of yours; or MODULE:NAME."
    ),
]


@dataclass
class Session:
    seed: Annotated[int, typer.Option(help="The same seed gives the same results.")] = 0
    workers: Annotated[
        int | None, typer.Option(min=1, help="How many cores to use.  [default: all]")
    ] = None
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
    ] = None
    out: Out = None
    trace: Annotated[bool, typer.Option("--trace", help="Save every event too. Needs --out.")] = (
        False
    )
    daily_by: DailyBy = ""
    processes: Processes = None
    as_json: AsJson = False

    def load(self, path: Path, scenario: str = "baseline") -> "twin.Model":
        import twin

        model = twin.load(path).scenario(scenario)
        print_warnings(model.warnings)
        return model

    def simulate(
        self,
        study: Callable[..., "scenarios.Results"],
        model: "twin.Model",
        *arguments: Any,
        **options: Any,
    ) -> "scenarios.Results":
        import twin

        if (self.trace or self.daily_by) and self.out is None:
            raise twin.InputError(
                f"{'--trace' if self.trace else '--daily-by'} shapes the saved tables. Add --out DIR."
            )
        if (
            self.out
            and self.out.suffix.lower() in (".xlsx", ".csv", ".html", ".parquet")
            and not self.out.is_dir()
        ):
            raise twin.InputError(
                f"--out names a folder, not {self.out}. twin export and twin report make files from it."
            )
        options |= {
            name: getattr(self, name) for name in ("seed", "workers", "cluster", "trace")
        } | self.replay_options()
        compile_engine()
        try:
            with progress_bar("Simulating") as progress:
                results = study(model, *arguments, progress=progress, **options)
        except (KeyboardInterrupt, OSError):
            if self.out:
                print(
                    "What was finished is kept. The same command goes on from there.",
                    file=sys.stderr,
                )
            raise
        self.warn(model, results.manifest["warnings"])
        return results

    def warn(self, model: "twin.Model", warnings: list[str]) -> None:
        print_warnings(warnings)
        self._warnings = [*map(str, model.warnings), *warnings]

    def replay_options(self) -> dict[str, Any]:
        by = [column.strip() for column in self.daily_by.split(",") if column.strip()]
        return {
            "out": self.out,
            "daily_by": by,
            "processes": dict(map(_import, self.processes or [])),
        }

    def report(
        self, results: "scenarios.Results", show: Callable[[], None], document: Callable[[], Any]
    ) -> None:
        about = {
            key: results.manifest[key]
            for key in ("name", "currency", "seed", "replications", "versions")
        }
        self.conclude(show, lambda: about | document())

    def conclude(self, show: Callable[[], None], document: Callable[[], Any]) -> None:
        if self.as_json:
            print_json({"ok": True, **document(), "warnings": vars(self).get("_warnings", [])})
        else:
            show()
            if self.out:
                print(f"Saved in {printable(self.out)}.")


simulating = taking(Session)


def assignments(option: str, written: list[str] | None) -> dict[str, str]:
    """Reads `KPI=VALUE`."""
    import twin

    found = {}
    for each in written or []:
        name, equals, value = each.partition("=")
        if not equals:
            raise twin.InputError(
                f"{option} {each}: write it as KPI=VALUE, such as fill_rate=0.95."
            )
        if (kpi := twin.find_kpi(name).name) in found:
            raise twin.InputError(f"{option} names {kpi} twice. Keep one of them.")
        found[kpi] = value
    return found


def _import(address: str) -> tuple[str, Any]:
    import twin

    source, _, name = address.rpartition(":")
    if not source:
        raise twin.InputError(f"--process {address}: write it as FILE.py:NAME or MODULE:NAME.")
    try:
        return name, runpy.run_path(source)[name] if source.endswith(
            ".py"
        ) else pkgutil.resolve_name(address)
    except (ImportError, KeyError, AttributeError, SyntaxError, ValueError) as error:
        raise twin.InputError(f"--process {address} can't be loaded: {error!r}.") from error


def compile_engine() -> None:
    """Python can't act on Ctrl-C while LLVM compiles, so for that time it ends the process directly."""
    import twin

    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        twin.compile_engine()
    finally:
        signal.signal(signal.SIGINT, handler)
