"""Commands that look ahead from the model's opening state."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from twin_cli.answers import Plot, plain_numbers
from twin_cli.decisions import fill_rate_of
from twin_cli.saved import describe_applied
from twin_cli.session import Document, Scenario, Seed, compile_engine, given
from twin_cli.terminal import (
    AsJson,
    ModelPath,
    print_json,
    print_warnings,
    printable,
    progress_bar,
    records,
    taking,
)
from twin_cli.views import show

if TYPE_CHECKING:
    import pandas as pd

    import optimizer
    import twin
    from dashboard.views import Findings

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save the table here, as CSV.")]
Site = Annotated[str | None, typer.Option(metavar="NAME", help="Show this site's stocks.")]
Product = Annotated[str | None, typer.Option(metavar="NAME", help="Show this product.")]
MOST_DRAWN = 12


@dataclass
class Output:
    """The options that say where an answer about a model goes."""

    out: Out = None
    plot: Plot = None
    as_json: AsJson = False

    def __post_init__(self) -> None:
        self._warnings: list[str] = []

    def load(self, path: Path, scenario: str) -> "twin.Model":
        """Reads a model, once it is sure that the answer can be saved."""
        import twin

        if self.plot:
            from dashboard import check_report

            check_report(self.plot)
        if self.out and (
            self.out.is_file() or (self.out.suffix == ".csv" and not self.out.exists())
        ):
            raise twin.InputError(f"--out names a folder, not {self.out}.")
        model = twin.load(path).scenario(scenario)
        print_warnings(model.warnings)
        self._warnings = list(map(str, model.warnings))
        return model

    def save(self, **tables: "pd.DataFrame") -> None:
        """Writes each table in a file of its name, for `--out`."""
        import scenarios

        if self.out and (kept := scenarios.save_tables(tables, self.out)):
            print_warnings([f"The files that were in {self.out} before are kept in {kept}."])

    def answer(
        self, findings: "Findings", document: Document, done: str = "", hint: str = ""
    ) -> None:
        """Prints the `findings`, what else was `done` and a `hint`; or else the `document`."""
        if self.plot:
            from dashboard import report_analysis

            report_analysis(findings, self.plot)
        if self.as_json:
            print_warnings(findings.warnings, most=None)
            warnings = [*self._warnings, *findings.warnings]
            print_json(
                {"ok": True, **document(), **given(applied=done or None), "warnings": warnings}
            )
            return
        show(findings)
        for line in filter(None, [hint, self.out and f"Saved in {self.out}.", done]):
            print(printable(line))


looking_ahead = taking(Output)


@looking_ahead
def forecast(
    output: Output,
    path: ModelPath,
    horizon: Annotated[
        str | None, typer.Option(metavar="D", help="Such as '13 w'.  [default: the model's]")
    ] = None,
    quantiles: Annotated[
        list[float] | None,
        typer.Option("--quantile", metavar="SHARE", help="May be repeated.  [default: five]"),
    ] = None,
    backtests: Annotated[
        int | None, typer.Option(min=0, help="How many stretches of the past.  [default: 4]")
    ] = None,
    scenario: Scenario = "baseline",
    customer: Annotated[str | None, typer.Option(metavar="NAME", help="Show its series.")] = None,
    product: Product = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Make it the model's table forecast.")
    ] = False,
) -> None:
    """Forecast each demand from its history, with quantiles and a backtest.

    Example: twin forecast shop --horizon "13 w" --out next
    """
    import twin
    from dashboard.views import forecasts

    model = output.load(path, scenario)
    _check_names(model, customer=customer, product=product)
    if apply and (scenario != twin.BASELINE or not path.is_dir()):
        raise twin.InputError("--apply takes the baseline of a model in a folder. Use --out DIR.")
    options = given(horizon=horizon, quantiles=quantiles or None, backtests=backtests)
    with progress_bar("Backtesting") as progress:
        found = twin.forecast(model, progress=progress, **options)
    output.save(forecast=found.table, quantiles=found.periods, backtest=found.backtest)

    findings = forecasts.findings(found, options)
    if customer or product or output.plot:
        series = _chosen(forecasts.ranked(found), customer=customer, product=product)
        fans = [forecasts.fan(found, row.customer, row.product) for row in series.itertuples()]
        findings = replace(findings, views=[*findings.views, *fans])

    def document() -> dict[str, Any]:
        tables = {"forecast": records(found.periods), "backtest": records(found.backtest)}
        return {"scores": plain_numbers(found.scores), **tables}

    output.answer(findings, document, _put_forecast(found, path) if apply else "")


def _put_forecast(found: "twin.Forecast", path: Path) -> str:
    from twin import toolkit

    previous = toolkit.Draft.open(path).with_plain_table("forecast", found.table).save(path)
    kept = f" The file from before is in {previous}." if previous else ""
    return f"It is the table forecast of {path}.{kept}"


@looking_ahead
def mrp(
    output: Output,
    path: ModelPath,
    site: Site = None,
    product: Product = None,
    day: Annotated[
        str, typer.Option(metavar="WHEN", help="Plan on this day or date of one replication.")
    ] = "0",
    days: Annotated[
        int | None, typer.Option(min=1, help="How many to show.  [default: 28, or the look-ahead]")
    ] = None,
    scenario: Scenario = "baseline",
    seed: Seed = 0,
) -> None:
    """Show the requirements, receipts, projected stock and planned orders of the policy mrp.

    Example: twin mrp my-chain --site DC-1 --product Tea-1
    """
    import twin
    from dashboard.views import mrp as views
    from twin import toolkit

    model = output.load(path, scenario)
    with toolkit.reading_option("day"):
        options: dict[str, Any] = {"day": model.moment(day), "days": days, "seed": seed}
    compile_engine()
    table = twin.mrp_table(model, site, product, **options)
    output.save(mrp=table)
    findings = views.findings(table, views.describe(model, options))
    stocks = views.summary(table)
    if output.plot and len(stocks) > 1:
        own = table.groupby(["site", "product"], observed=True)
        drawn = [
            views.days(own.get_group((row.site, row.product)))
            for row in _chosen(stocks).itertuples()
        ]
        findings = replace(findings, views=[*findings.views, *drawn])
    hint = "--site and --product show one stock's days." if len(stocks) > 1 else ""
    output.answer(findings, lambda: {"mrp": records(table)}, hint=hint)


@looking_ahead
def advise(
    output: Output,
    path: ModelPath,
    targets: Annotated[
        list[str] | None,
        typer.Option("--target", metavar="fill_rate=SHARE", help="In place of the least cost."),
    ] = None,
    scenario: Scenario = "baseline",
    replications: Annotated[
        int | None,
        typer.Option("--replications", "-n", min=1, help="How many futures.  [default: by size]"),
    ] = None,
    seed: Seed = 0,
    site: Site = None,
    product: Product = None,
    apply: Annotated[
        bool, typer.Option("--apply", help="Add the orders to the model's plan.")
    ] = False,
) -> None:
    """Say what to order and make today, and why.

    Example: twin advise my-chain --out today
    """
    import optimizer
    from dashboard.views import advice as views

    model = output.load(path, scenario)
    fill_rate = fill_rate_of(targets)
    _check_names(model, site=site, product=product)
    compile_engine()
    with progress_bar("Advising, per cent") as progress:
        advice = optimizer.advise(model, fill_rate, replications, seed, progress)
    output.save(advice=advice.orders)

    findings = views.findings(advice)
    if site or product or output.plot:
        by_gain = advice.stocks.sort_values("gain", ascending=False, kind="stable")
        rows = _chosen(by_gain, site=site, product=product).index
        outlooks = [views.outlook(advice, row) for row in rows]
        findings = replace(findings, views=[*findings.views, *outlooks])

    def document() -> dict[str, Any]:
        tables = {"advice": records(advice.orders), "stocks": records(advice.stocks)}
        return {"replications": advice.replications, "seed": seed, **tables}

    output.answer(findings, document, _put_advice(advice, path) if apply else "")


def _put_advice(advice: "optimizer.Advice", path: Path) -> str:
    import optimizer

    if advice.orders.empty:
        return ""
    applied = optimizer.apply(advice, path)
    print_warnings(applied.warnings)
    return describe_applied(applied, path)


def _check_names(model: "twin.Model", **names: str | None) -> None:
    """Refuses a site or a product that the model doesn't have."""
    import twin
    from twin import toolkit

    network = model.network
    for role, name in names.items():
        known = network.products.product if role == "product" else network.sites.site
        if name and name not in known:
            raise twin.InputError(f"There is no {role} {name!r}. {toolkit.advise(name, known)}")


def _chosen(table: "pd.DataFrame", **names: str | None) -> "pd.DataFrame":
    """The first few rows that have the `names` which are given."""
    for column, name in given(**names).items():
        table = table[table[column] == name]
    return table.head(MOST_DRAWN)


COMMANDS = (advise, forecast, mrp)
