"""What the commands that read a table share: their options, their reading and their ending."""

from collections.abc import Iterable, Mapping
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
from twin_cli.views import show

if TYPE_CHECKING:
    import pandas as pd

    import scenarios
    import twin
    from dashboard.views import Findings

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
class TableOptions:
    """The options of a command that reads a table."""

    sheet: Sheet = None
    day_first: DayFirst = None
    decimal: Decimal = None
    columns: Titles = None
    as_json: AsJson = False

    @property
    def spelling(self) -> "twin.Spelling":
        """How to read the file."""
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
        expected: Iterable[str | None],
        scenario: str | None = None,
        is_loose: bool = False,
        labels: Iterable[str | None] = (),
    ) -> "pd.DataFrame":
        """Reads a file, whose header has the `expected` titles. Results become weekly KPIs."""
        import analytics

        if results := open_results(path):
            import scenarios

            return scenarios.weekly_for(scenarios.weekly(results, scenario), *expected, *labels)
        return analytics.as_frame(path, expected, is_loose, labels=labels, **self.spelling)

    def answer(self, findings: "Findings", document: Mapping[str, Any]) -> None:
        """Prints the findings; or for `--json`, the document with their warnings."""
        if not self.as_json:
            show(findings)
            return
        print_warnings(findings.warnings, most=None)
        print_json({"ok": True, **document, "warnings": list(findings.warnings)})


@dataclass
class Analysis(TableOptions):
    """The options of a command whose findings can be drawn."""

    plot: Plot = None

    def __post_init__(self) -> None:
        """A file that is in the way is refused before any work is done."""
        if self.plot:
            from dashboard import check_report

            with reporting_bad_input(self.as_json):
                check_report(self.plot)

    def answer(self, findings: "Findings", document: Mapping[str, Any]) -> None:
        """Also draws them, for `--plot`."""
        if self.plot:
            from dashboard import report_analysis

            report_analysis(findings, self.plot)
        super().answer(findings, document)


reading = taking(TableOptions)
analysing = taking(Analysis)


def open_results(path: Path) -> "scenarios.Results | None":
    """The results in that folder, or None if it is a table."""
    is_parquet = path.suffix.lower() == ".parquet" and not (path / "manifest.json").exists()
    if is_parquet or not path.is_dir():
        return None
    import scenarios

    results = scenarios.Results.open(path)
    compile_engine()
    return results


def plain_numbers(values: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON takes them: with dates as text, and blanks as null."""
    import pandas as pd

    (row,) = records(pd.DataFrame([values]))
    return dict(row)


def attributes(found: object, *names: str) -> dict[str, Any]:
    """Those attributes of a result, by name."""
    return {name: getattr(found, name) for name in names}


def tables(found: object, *names: str) -> dict[str, Any]:
    """Those tables of a result, by name, for JSON."""
    return {name: records(getattr(found, name)) for name in names}


def check_new(*files: Path | None) -> None:
    """Refuses files that can't be saved, before the work, so that none is wasted."""
    import twin
    from twin import toolkit

    for file in filter(None, files):
        if file.suffix.lower() not in (".csv", ".xlsx", ".parquet"):
            raise twin.InputError(f"{file}: name a file that ends in .csv, .xlsx or .parquet.")
        toolkit.check_new_file(file)
