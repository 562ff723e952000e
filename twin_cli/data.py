"""Commands that bring company data into a model, and check the model against it."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.answers import (
    Analysis,
    DayFirst,
    Decimal,
    File,
    Sheet,
    TableOptions,
    Titles,
    check_new,
    reading,
)
from twin_cli.session import Kpis, Replications, Scenario, Session, focus_on, simulating
from twin_cli.terminal import (
    AsJson,
    ModelPath,
    print_json,
    print_warnings,
    printable,
    records,
    reporting_bad_input,
    taking,
)
from twin_cli.views import show

if TYPE_CHECKING:
    import twin
    from twin import toolkit

Title = Annotated[
    str | None, typer.Option(metavar="C", help="Its column, unless that has a usual title.")
]
Sign = Annotated[
    str | None,
    typer.Option(
        metavar="positive|negative", help="Which rows are demand, where there are many of both."
    ),
]


def _left_out(left_out: "toolkit.LeftOut") -> dict[str, Any]:
    return {"left_out": left_out, "left_out_shares": left_out.shares}


@dataclass
class Fitting(Analysis):
    """For `twin fit`, `--column` also says what to fit."""

    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            metavar="C",
            help="What to fit; with --since, the end date. NAME=TITLE renames one.",
        ),
    ] = None

    def take_column(self) -> str | None:
        """The one to fit: the `--column` that renames nothing, or else the first."""
        given = self.columns or []
        plain = [each for each in given if "=" not in each]
        self.columns = [each for each in given if "=" in each]
        if plain:
            return plain[-1]
        if not given:
            return None
        name, _, _ = given[0].partition("=")
        return name.strip()


@taking(Fitting)
def fit(
    job: Fitting,
    file: File,
    since: Annotated[
        str | None, typer.Option(metavar="C", help="Fit the days from this column's date.")
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="C", help="Fit each group too; may be repeated.")
    ] = None,
    open_if: Annotated[
        str | None, typer.Option(metavar="C", help="Says yes where the value is still growing.")
    ] = None,
    today: Annotated[
        str | None,
        typer.Option(
            metavar="DATE", help="Rows with no end are open until this.  [default: the last date]"
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the fits as CSV or a workbook.")
    ] = None,
) -> None:
    """Fit a distribution to past values, and spell it as a cell.

    Example: twin fit receipts.csv --column delivered --since ordered --by supplier
    """
    import twin
    from dashboard.views import fits

    check_new(out)
    column = job.take_column()
    found = twin.fit(
        file, column, since=since, by=by or (), open_if=open_if, today=today, **job.spelling
    )
    if out:
        import scenarios

        scenarios.export_frames({"fits": (found.groups or found.overall).table}, out)
    if job.plot:
        from dashboard import report_fit

        report_fit(found, job.plot, f"{column or 'Values'} in {file.name}")
    if job.as_json:
        print_json(_fit_json(found))
    else:
        show(fits.findings(found))


def _fit_json(found: "twin.Fitted") -> dict[str, Any]:
    (best,) = records(found.overall.table)
    return {
        "ok": True,
        **best,
        **_left_out(found.left_out),
        "candidates": records(found.overall.ranking()),
        "groups": records(found.groups.table) if found.groups else None,
    }


@reading
def demand(
    job: TableOptions,
    file: File,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Start a model with it, in a new folder.")
    ] = None,
    date: Title = None,
    product: Title = None,
    customer: Title = None,
    quantity: Title = None,
    count: Annotated[bool, typer.Option("--count", help="Each row is one unit.")] = False,
    sign: Sign = None,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="C", help="A column to pass over; may be repeated.")
    ] = None,
    until: Annotated[
        str | None, typer.Option(metavar="DATE", help="Read only what came before.")
    ] = None,
) -> None:
    """Find the pattern of demand in past orders or sales, in long or wide layout.

    Example: twin demand sales.csv --out my-chain
    """
    import twin
    from dashboard.views.demand import findings

    history = twin.read_demand(
        file,
        date=date,
        product=product,
        customer=customer,
        quantity=quantity,
        count=count,
        sign=sign,
        skip=skip or (),
        until=until,
        **job.spelling,
    )
    if out:
        twin.write_starter(history, out)
    if job.as_json:
        _print_demand_json(history, file)
        return
    show(findings(history))
    if out:
        print(
            f"Started a model in {printable(out)}. "
            "Its supplier and stocks are made up: put in your own."
        )


def _print_demand_json(history: "twin.DemandHistory", file: Path) -> None:
    warnings = [f"{file.name}: {problem}. {remedy}." for problem, remedy in history.doubts()]
    print_warnings(warnings)
    document = {
        "ok": True,
        "period": history.period,
        "periods": len(history.days),
        "columns": history.titles,
        **_left_out(history.left_out),
        "series": records(history.summary()),
        "warnings": warnings,
    }
    print_json(document)


def inputs(path: ModelPath, scenario: Scenario = "baseline", as_json: AsJson = False) -> None:
    """Show what a model's fit, empirical and resample cells came to.

    Example: twin inputs my-chain
    """
    from dashboard.views.inputs import findings

    with reporting_bad_input(as_json):
        table = Session().load(path, scenario).inputs()
    if as_json:
        print_json({"ok": True, "inputs": records(table)})
    else:
        show(findings(table))


def sync(
    path: ModelPath,
    snapshot: Annotated[
        Path,
        typer.Argument(
            metavar="SNAPSHOT",
            help="Tables of stock, orders, pipeline, work_in_progress and history.",
        ),
    ],
    date: Annotated[
        str | None,
        typer.Option("--date", metavar="DATE", help="Of the snapshot.  [default: today]"),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Of the versions.  [default: MODEL-versions]")
    ] = None,
    day_first: DayFirst = None,
    decimal: Decimal = None,
    columns: Titles = None,
    sign: Sign = None,
    skip: Annotated[
        list[str] | None,
        typer.Option(metavar="TITLE", help="A column to pass over; may be repeated."),
    ] = None,
    read_as: Annotated[
        list[str] | None,
        typer.Option(metavar="THEIRS=OURS", help="What a status or name means; may be repeated."),
    ] = None,
    none_open: Annotated[
        list[str] | None,
        typer.Option(metavar="orders|pipeline", help="It lacks this table since none is open."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Save a new version of a model that starts from a snapshot.

    Example: twin sync my-chain today --date 2027-03-01
    """
    import twin
    from dashboard.views.sync import findings
    from twin import toolkit

    with reporting_bad_input(as_json):
        titles = toolkit.read_titles(columns or ())
        synced = twin.sync(
            path,
            snapshot,
            date,
            out,
            day_first,
            decimal=decimal,
            columns=titles,
            sign=sign,
            skip=skip or (),
            read_as=toolkit.read_meanings(read_as or ()),
            none_open=none_open or (),
        )
    if not as_json:
        show(findings(synced))
        return
    print_warnings(synced.warnings)
    document = {
        "ok": True,
        "folder": str(synced.folder),
        "new": synced.is_new,
        "start": synced.model.network.settings.start.isoformat(),
        "changes": records(synced.changes),
        "warnings": [str(each) for each in synced.warnings],
    }
    print_json(document)


@simulating
def validate(
    session: Session,
    path: ModelPath,
    actual: Annotated[
        Path, typer.Option(metavar="FILE", help="The real KPIs: by period, or of the whole run.")
    ],
    orders: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The orders that were really placed.")
    ] = None,
    scenario: Scenario = "baseline",
    replications: Annotated[
        int, typer.Option("--replications", "-n", help="How many to simulate: 40 or more.")
    ] = 100,
    sheet: Sheet = None,
    day_first: DayFirst = None,
    decimal: Decimal = None,
    columns: Titles = None,
) -> None:
    """Hold the simulation against what really happened.

    Example: twin validate my-chain --orders last-year.csv --actual kpis.csv
    """
    spelling = TableOptions(sheet, day_first, decimal, columns).spelling
    results = session.run(
        "validation",
        session.load(path, scenario),
        actual=actual,
        replications=replications,
        orders=orders,
        spelling=spelling,
    )
    session.present("validation", results)


@simulating
def uncertainty(
    session: Session,
    path: ModelPath,
    samples: Annotated[int, typer.Option(help="Bootstrap samples of the histories.")] = 40,
    kpis: Kpis = None,
    scenario: Scenario = "baseline",
    replications: Replications = 4,
) -> None:
    """Show how much of the KPIs' variance is owed to limited data, and to which inputs.

    Example: twin uncertainty my-chain --kpi fill_rate
    """
    focus = focus_on(kpis)
    model = session.load(path, scenario)
    results = session.run("uncertainty", model, samples=samples, replications=replications)
    session.present("uncertainty", results, focus)
