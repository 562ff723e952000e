"""What the commands that read a table share: their options, their reading and their ending."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.session import compile_engine
from twin_cli.terminal import (
    AsJson,
    print_json,
    print_warnings,
    records,
    reporting_bad_input,
    taking,
)

if TYPE_CHECKING:
    import pandas as pd

    import scenarios
    import twin

File = Annotated[
    Path, typer.Argument(metavar="FILE", help="A CSV, TSV or Parquet file, or a workbook.")
]
FileOrResults = Annotated[
    Path, typer.Argument(metavar="FILE", help="A table, or a folder of results.")
]
Column = Annotated[str | None, typer.Option(metavar="C")]
Columns = Annotated[list[str] | None, typer.Option(metavar="C", help="May be repeated.")]
Scenario = Annotated[str | None, typer.Option(metavar="NAME", help="Of results.")]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="Of a workbook.")]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="Where the dates don't show it.")
]
Decimal = Annotated[
    str | None,
    typer.Option(metavar="MARK", help="The decimal mark, where the numbers don't show it."),
]
Titles = Annotated[
    list[str] | None,
    typer.Option(
        "--column", metavar="NAME=TITLE", help="The file's own title for a column; may be repeated."
    ),
]
Plot = Annotated[
    Path | None,
    typer.Option(metavar="FILE.html", help="Draw it, in a page that needs nothing else."),
]


@dataclass
class Reading:
    sheet: Sheet = None
    day_first: DayFirst = None
    decimal: Decimal = None
    columns: Titles = None
    as_json: AsJson = False

    @property
    def spelling(self) -> "twin.Spelling":
        from twin import toolkit

        titles = toolkit.read_titles(self.columns or ())
        return {
            "sheet": self.sheet,
            "day_first": self.day_first,
            "decimal": self.decimal,
            "columns": titles,
        }

    def table(
        self,
        path: Path,
        expected: list[str | None],
        scenario: str | None = None,
        is_loose: bool = False,
        labels: Iterable[str | None] = (),
    ) -> "pd.DataFrame":
        """Results become their weekly KPIs."""
        import analytics

        if results := open_results(path):
            import scenarios

            return scenarios.weekly(results, scenario)
        return analytics.as_frame(path, expected, is_loose, labels=labels, **self.spelling)


@dataclass
class Analysis(Reading):
    plot: Plot = None

    def __post_init__(self) -> None:
        """A file that is in the way is refused before any work is done."""
        if self.plot:
            from dashboard import check_report

            with reporting_bad_input(self.as_json):
                check_report(self.plot)

    def conclude(self, found: Any, document: dict[str, Any], show: Callable[[Any], None]) -> None:
        if self.plot:
            from dashboard import report_analysis

            report_analysis(found, self.plot)
        print_warnings(notes := list(getattr(found, "notes", ())))
        print_json({"ok": True, **document, "warnings": notes}) if self.as_json else show(found)


reading, analysing = taking(Reading), taking(Analysis)


def open_results(path: Path) -> "scenarios.Results | None":
    if not path.is_dir() or (
        path.suffix.lower() == ".parquet" and not (path / "manifest.json").exists()
    ):
        return None
    import scenarios

    results = scenarios.Results.open(path)
    compile_engine()
    return results


def plain_numbers(values: Any) -> Any:
    import pandas as pd

    return records(pd.DataFrame([values]))[0]


def check_new(*files: Path | None) -> None:
    """Before the work, so that none is wasted."""
    import twin
    from twin import toolkit

    for file in filter(None, files):
        if file.suffix.lower() not in (".csv", ".xlsx", ".parquet"):
            raise twin.InputError(f"{file}: name a file that ends in .csv, .xlsx or .parquet.")
        toolkit.check_new_file(file)
