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
_OUT_OF_MEMORY = "There isn't enough memory. Use fewer workers, or a smaller model or table."
MAX_WARNINGS = 20
LOG_SECONDS = 5

Command = Callable[..., None]
ModelPath = Annotated[
    Path,
    typer.Argument(metavar="MODEL", help="A folder of CSV, TSV or Parquet files, or a workbook."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def print_json(document: dict[str, Any]) -> None:
    """Prints what `--json` asks for."""
    print(json.dumps(document, indent=2, allow_nan=False))


def records(frame: "pd.DataFrame") -> Any:
    """A table's rows for JSON, with blanks as null."""
    flat = frame.reset_index(drop=not any(frame.index.names))
    dates = {name: _iso_dates(column) for name, column in flat.select_dtypes("datetime").items()}
    rows = json.loads(flat.assign(**dates).to_json(orient="records", double_precision=15))
    # That writer counts decimal places, which leaves a small number few digits.
    for name, column in flat.select_dtypes("floating").items():
        is_small = column.abs().between(0, 1e-3, "neither").fillna(False)
        for place, value in column[is_small].items():
            rows[place][str(name)] = float(f"{value:.15g}")
    return rows


def _iso_dates(column: "pd.Series") -> "pd.Series":
    has_times = (column > column.dt.normalize()).any()
    return column.dt.strftime("%Y-%m-%dT%H:%M:%S" if has_times else "%Y-%m-%d")


def printable(text: object) -> str:
    """Escapes the codes in users' text that a terminal would obey."""
    return "".join(map(_escaped, str(text)))


def _escaped(letter: str) -> str:
    return letter if letter.isprintable() else repr(letter)[1:-1]


def print_warnings(warnings: Iterable[object], most: int | None = MAX_WARNINGS) -> None:
    """Prints at `most` so many to standard error."""
    listed = list(warnings)
    for warning in listed[:most]:
        print(f"warning: {printable(warning)}", file=sys.stderr)
    if most is not None and len(listed) > most:
        print(f"warning: `twin check` lists {len(listed) - most} more.", file=sys.stderr)


def print_outcome(as_json: bool, sentence: str, **document: object) -> None:
    """Prints what a command has done: as the `document` for `--json`, and else as a sentence."""
    if as_json:
        print_json({"ok": True, **document})
    else:
        print(printable(sentence))


def as_dicts(faults: Iterable["twin.Fault"]) -> list[dict[str, Any]]:
    """Faults for JSON."""
    return [asdict(fault) for fault in faults]


@contextmanager
def reporting_bad_input(as_json: bool = False) -> Iterator[None]:
    """Ends the command with status 2 on bad input, whose messages name options as flags."""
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
    except (twin.InputError, OSError, MemoryError) as error:
        message = _OUT_OF_MEMORY if isinstance(error, MemoryError) else str(error)
        print(f"error: {printable(message)}", file=sys.stderr)
        if as_json:
            print_json({"ok": False, "error": message})
        raise typer.Exit(BAD_INPUT) from None


def taking(options: type[Any]) -> Callable[[Command], Command]:
    """Decorates a command whose first parameter is a dataclass of `options`.

    Typer then sees the dataclass's fields in its place. The command's bad input is reported.
    """
    shared = inspect.signature(options).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_options(**given: Any) -> None:
            values = {name: given.pop(name) for name in shared}
            chosen = options(**values)
            with reporting_bad_input(chosen.as_json):
                command(chosen, **given)

        _options, *own = inspect.signature(command).parameters.values()
        _declare(with_options, [*own, *shared.values()])
        return with_options

    return decorate


def _declare(command: Command, parameters: list[inspect.Parameter]) -> None:
    """Gives a command the parameters that Typer is to read."""
    by_keyword = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    vars(command)["__signature__"] = inspect.Signature(by_keyword)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal. In a log, a line every five seconds."""
    if not sys.stderr.isatty():
        yield _log_progress(label)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=5,
    )
    with bar:
        task = bar.add_task(label, total=None)
        yield lambda done, planned: bar.update(task, completed=done, total=planned)


def _log_progress(label: str) -> Callable[[int, int], None]:
    last = time.monotonic()

    def report(done: int, planned: int) -> None:
        nonlocal last
        if time.monotonic() - last > LOG_SECONDS:
            last = time.monotonic()
            print(f"{label}: {done:,} of {planned:,}", file=sys.stderr)

    return report
