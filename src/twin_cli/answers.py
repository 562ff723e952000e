"""What the commands that analyse a table share: their options, their reading and their ending."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.session import compile_engine
from twin_cli.terminal import print_json, print_warnings, records

if TYPE_CHECKING:
    import pandas as pd

    import scenarios

File = Annotated[Path, typer.Argument(metavar="FILE", help="A table, or a folder of results.")]
Column = Annotated[str | None, typer.Option(metavar="C")]
Columns = Annotated[list[str] | None, typer.Option(metavar="C", help="May be repeated.")]
Scenario = Annotated[str | None, typer.Option(metavar="NAME", help="Of results.")]


def open_results(path: Path) -> "scenarios.Results | None":
    if not path.is_dir():
        return None
    import scenarios

    results = scenarios.Results.open(path)
    compile_engine()
    return results


def read_table(path: Path, expected: list[str | None], scenario: str | None = None, **spelling: Any) -> "pd.DataFrame":
    import analytics

    if results := open_results(path):
        import scenarios

        return scenarios.weekly(results, scenario)
    return analytics.as_frame(path, expected, **spelling)


def conclude(found: Any, document: dict[str, Any], show: Any, plot: Path | None, as_json: bool) -> None:
    if plot:
        from dashboard import report_analysis

        report_analysis(found, plot)
    print_warnings(notes := list(getattr(found, "notes", ())))
    print_json({"ok": True, **document, "warnings": notes}) if as_json else show(found)


def plain_numbers(values: Any) -> Any:
    import pandas as pd

    return records(pd.DataFrame([values]))[0]


def check_new(*files: Path) -> None:
    """Before the work, so that none is wasted."""
    import twin

    for file in files:
        if file.suffix.lower() not in (".csv", ".xlsx", ".parquet"):
            raise twin.InputError(f"{file}: name a file that ends in .csv, .xlsx or .parquet.")
        if file.exists():
            raise twin.InputError(f"{file} exists already. Remove it, or name another file.")
        file.parent.mkdir(parents=True, exist_ok=True)
