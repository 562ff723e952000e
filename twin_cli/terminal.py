"""What all commands share: their options, and how they report faults and progress."""

import functools
import inspect
import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.flags import as_flag

if TYPE_CHECKING:
    import pandas as pd

    import twin

BAD_INPUT = 2
MAX_WARNINGS = 20

Command = Callable[..., None]
ModelPath = Annotated[
    Path,
    typer.Argument(metavar="MODEL", help="A folder of CSV, TSV or Parquet files, or a workbook."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def records(frame: "pd.DataFrame") -> Any:
    """For JSON, with blanks as null."""
    flat = frame.reset_index(drop=not any(frame.index.names))
    dates = {
        name: column.dt.strftime(
            "%Y-%m-%dT%H:%M:%S" if (column > column.dt.normalize()).any() else "%Y-%m-%d"
        )
        for name, column in flat.select_dtypes("datetime").items()
    }
    rows = json.loads(flat.assign(**dates).to_json(orient="records", double_precision=15))
    # That writer counts decimal places, which leaves a small number few digits.
    for name, column in flat.select_dtypes("floating").items():
        for place in column.abs().between(0, 1e-3, "neither").fillna(False).to_numpy().nonzero()[0]:
            rows[place][str(name)] = float(f"{column.iloc[place]:.15g}")
    return rows


def printable(text: object) -> str:
    """Users' text may hold codes that a terminal would obey."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(text))


def print_warnings(warnings: Iterable[object], most: int | None = MAX_WARNINGS) -> None:
    listed = list(warnings)
    for warning in listed[:most]:
        print(f"warning: {printable(warning)}", file=sys.stderr)
    if most is not None and len(listed) > most:
        print(f"warning: `twin check` lists {len(listed) - most} more.", file=sys.stderr)


def as_dicts(faults: Iterable["twin.Fault"]) -> list[dict[str, Any]]:
    return [asdict(fault) for fault in faults]


@contextmanager
def reporting_bad_input(as_json: bool = False) -> Iterator[None]:
    """Also has messages name their options as flags."""
    import twin
    from twin import toolkit

    try:
        with toolkit.spelling_options(as_flag):
            yield
    except twin.ModelError as error:
        print_warnings(error.warnings)
        for fault in error.faults:
            print(f"error: {printable(fault)}", file=sys.stderr)
        if as_json:
            print_json(
                {
                    "ok": False,
                    "faults": as_dicts(error.faults),
                    "warnings": as_dicts(error.warnings),
                }
            )
        raise typer.Exit(BAD_INPUT) from None
    except (twin.InputError, OSError) as error:
        print(f"error: {printable(error)}", file=sys.stderr)
        if as_json:
            print_json({"ok": False, "error": str(error)})
        raise typer.Exit(BAD_INPUT) from None


def taking(options: type[Any]) -> Callable[[Command], Command]:
    """Gives a command the options of a dataclass in place of its first parameter, and reports its bad input."""
    shared = inspect.signature(options).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            chosen = options(**{name: given.pop(name) for name in shared})
            with reporting_bad_input(chosen.as_json):
                command(chosen, **given)

        parameters = [*list(inspect.signature(command).parameters.values())[1:], *shared.values()]
        with_options.__annotations__ = {each.name: each.annotation for each in parameters}
        vars(with_options)["__signature__"] = inspect.Signature(
            [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
        )
        return with_options

    return decorate


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. In a log, a line every five seconds."""
    if not sys.stderr.isatty():
        yield _log_progress(label)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=5
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, planned: bar.update(task, completed=done, total=planned)


def _log_progress(label: str) -> Callable[[int, int], None]:
    last = time.monotonic()

    def report(done: int, planned: int) -> None:
        nonlocal last
        if time.monotonic() - last > 5:
            last = time.monotonic()
            print(f"{label}: {done:,} of {planned:,}", file=sys.stderr)

    return report
