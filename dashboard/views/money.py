"""Where the money goes, how much of it is tied up, and the cash over time."""

import math
from typing import Any

import pandas as pd

import scenarios
from dashboard import words
from dashboard.digest import Digest
from dashboard.views import customers, emissions, overview
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Findings, Listing, Sparkline, View

MOST_DRAWN = 10
_CARDS = ("profit", "cash_flow", "working_capital", "turns", "cash_to_cash", "emissions")
_LISTED = (
    *("revenue", "total_cost", "duty_cost", "profit", "cash_flow", "stock_value", "turns"),
    *("days_of_supply", "working_capital", "cash_to_cash", "emissions"),
)
_SIZEABLE = 0.01
_MONEY = "total_cost"
"""A KPI to spell money like."""


def findings(digest: Digest, focus: Focus) -> Findings:
    """The cash, working capital, cost to serve and emissions of the scenario in `focus`."""
    scenario = focus.scenario_of(digest.results)
    kpis = digest.summary.loc[scenario]
    means = kpis["mean"].fillna(0)
    tables = digest.money(scenario)
    currency = digest.currency
    views = []
    if "course" in tables and means[["cash_flow", "working_capital"]].any():
        views.append(_cash(tables["course"], tables["lowest"].cash, currency))
        views.append(_working_capital(tables["course"], currency))
    if digest.has("customers"):
        views += _by_customer(digest.customers(scenario), focus.top, currency)
    if "lanes" in tables:
        views += _by_lane(tables["lanes"], focus.top, currency)
    if "lanes" in tables and "lines" in tables:
        views += emissions.views(tables["lanes"], tables["lines"], focus.top)
    listed = kpis.loc[list(_LISTED)]
    views.append(overview.kpi_table("In figures", listed, digest.results.replications))
    cards = [overview.card(name, kpis.loc[name], currency) for name in _CARDS if means[name]]
    return Findings(f"Money in {scenario}", _headline(kpis["mean"], currency), views, cards=cards)


def _headline(means: pd.Series, currency: str) -> str:
    if math.isnan(means.cash_flow):
        return "These results didn't measure cash or working capital. Run the model again."
    if not (means.cash_flow or means.working_capital):
        return "No cash flows, and none is tied up."
    cash = words.amount(_MONEY, abs(means.cash_flow), currency)
    flow = f"brings in {cash} of cash" if means.cash_flow >= 0 else f"uses {cash} of cash"
    capital = words.amount(_MONEY, abs(means.working_capital), currency)
    if means.working_capital < 0:
        return f"The chain {flow}. Its suppliers' credit exceeds what it ties up by {capital}."
    return f"The chain {flow}, and ties up {capital} in working capital."


def _bands(course: pd.DataFrame, measure: str) -> pd.DataFrame:
    return course[course.measure == measure].drop(columns="measure").reset_index(drop=True)


def _over_time(name: str, finding: str, bands: pd.DataFrame, currency: str, note: str) -> View:
    median = Sparkline(bands.p50.tolist(), bands.p50.min(), bands.p50.max(), 48, "mean")
    return View(
        f"{name} over time",
        finding,
        lambda: figures.money_fan(bands, name, currency),
        data=bands,
        note=note,
        marks={"Median": median},
    )


def _cash(course: pd.DataFrame, lowest: pd.Series, currency: str) -> View:
    """The lowest points are each run's own, so they can lie below the bands."""
    usual, bad = -lowest.quantile([0.5, 0.05]).round(6)
    if len(lowest) < overview.FEWEST_FOR_RISK:
        bad = -round(lowest.min(), 6)
        in_bad_runs = f"in the worst of {words.count(len(lowest), 'run')}"
    else:
        in_bad_runs = "or more in one run in twenty"
    usual_need, bad_need = (words.amount(_MONEY, each, currency) for each in (usual, bad))
    if lowest.round(6).min() == 0:
        finding = "No day closes with less cash than there was at the start."
    elif bad == 0:
        finding = "Under one run in twenty has a day that closes with less cash than at the start."
    elif usual_need == bad_need:
        finding = f"At its lowest, cash is {usual_need} below the start."
    elif usual == 0:
        finding = f"Cash mostly stays above the start, but falls {bad_need} below {in_bad_runs}."
    else:
        finding = f"At its lowest, cash is {usual_need} below the start; {bad_need} {in_bad_runs}."
    note = "Cash is the sum of the daily cash flow, from the day on which the warm-up ends."
    return _over_time("Cash", finding, _bands(course, "cash"), currency, note)


def _working_capital(course: pd.DataFrame, currency: str) -> View:
    bands = _bands(course, "working_capital")
    peak = bands.p50.idxmax()
    least, most = (words.amount(_MONEY, each, currency) for each in bands.p50.agg(["min", "max"]))
    finding = f"Its median stays at {most}."
    if least != most:
        when = words.day(bands.date[peak])
        finding = f"Its median lies between {least} and a peak of {most}, on {when}."

    def part(measure: str) -> str:
        return words.money(round(_bands(course, measure).p50[peak], 6))

    note = (
        f"At the peak, the goods are worth {part('stock_value')}, customers owe "
        f"{part('receivables')} and suppliers are owed {part('payables')}, as medians."
    )
    return _over_time("Working capital", finding, bands, currency, note)


def _per_unit(cost: pd.Series, units: pd.Series) -> pd.Series:
    return cost / units.where(units > 0)


def _largest(ranked: pd.DataFrame, column: str, currency: str) -> str:
    """Of rows with a `cost_a_unit`, in order of the `column`."""
    first = ranked.iloc[0]
    cost = words.amount(_MONEY, first[column], currency)
    if len(ranked) == 1:
        return f"{first.name} costs {cost}."
    share = words.percent(first[column] / ranked[column].clip(0).sum(), 0)
    finding = f"{first.name} costs most, at {cost} or {share} of these costs."
    if ranked.cost_a_unit.nunique() < 2:
        return finding
    # A handful of units would always be the dearest.
    sizeable = ranked[
        ranked[column] >= min(_SIZEABLE * ranked[column].clip(0).sum(), first[column])
    ]
    dearest = sizeable.iloc[sizeable.cost_a_unit.fillna(0).argmax()]
    unit_cost = words.amount(_MONEY, dearest.cost_a_unit, currency)
    return f"{finding} A unit costs most for {dearest.name}, at {unit_cost}."


def _by_customer(table: pd.DataFrame, top: int, currency: str) -> list[View]:
    served = table.drop(scenarios.NO_CUSTOMER)
    if not (served.cost_to_serve.round(6) > 0).any():
        return []
    served = served.assign(cost_a_unit=_per_unit(served.cost_to_serve, served.shipped_units))
    ranked = served.sort_values("cost_to_serve", ascending=False, kind="stable")
    sizes = ranked.abs().max()
    columns = {
        "Customer": lambda row: row.Index,
        "Units shipped": lambda row: words.number(row.shipped_units, sizes.shipped_units),
        "Cost to serve": lambda row: words.estimate_of(
            row, "cost_to_serve", _MONEY, sizes.cost_to_serve
        ),
        "A unit": lambda row: words.money(row.cost_a_unit, sizes.cost_a_unit),
    }
    if ranked.revenue.any():
        columns["Margin"] = lambda row: words.estimate_of(row, "margin", _MONEY, sizes.margin)
    parts = customers.cost_parts(ranked)
    view = View(
        "Cost to serve by customer",
        _largest(ranked, "cost_to_serve", currency),
        lambda: figures.parts_by_row(parts.head(MOST_DRAWN), "Cost to serve", currency),
        Listing.of(ranked, columns, most=top),
        ranked.filter(regex="^(shipped_units|cost_|margin)").join(parts.rename(columns=str.lower)),
        note="Upstream costs follow the goods. ± is the 95% interval.",
        wide=True,
    )
    return [view]


def _by_lane(lanes: pd.DataFrame, top: int, currency: str) -> list[View]:
    parts = [
        name for name in ("transport_cost", "duty_cost") if name in lanes and lanes[name].any()
    ]
    if not parts:
        return []
    lanes = lanes.set_axis(words.lane_names(lanes))
    cost = lanes[parts].sum(axis=1)
    table = lanes[["units", "shipments", *parts]]
    table = table.assign(cost=cost, cost_a_unit=_per_unit(cost, lanes.units))[cost > 0]
    ranked = table.sort_values("cost", ascending=False, kind="stable")
    sizes = ranked.abs().max()

    def money(column: str, size: float) -> Any:
        return lambda row: words.money(getattr(row, column), size)

    columns = {
        "Lane": lambda row: row.Index,
        "Units": lambda row: words.number(row.units, sizes.units),
        "Shipments": lambda row: words.number(row.shipments, sizes.shipments),
        **{words.label(name): money(name, sizes.cost) for name in parts},
        "A unit": money("cost_a_unit", sizes.cost_a_unit),
    }
    drawn = ranked[parts].head(MOST_DRAWN).rename(columns=words.label)
    view = View(
        "Cost to serve by lane",
        _largest(ranked, "cost", currency),
        lambda: figures.parts_by_row(drawn, "Cost", currency),
        Listing.of(ranked, columns, most=top),
        ranked,
        note="Of a mean run. Transport has handling and receiving, but not the fleets' daily cost.",
        wide=True,
    )
    return [view]
