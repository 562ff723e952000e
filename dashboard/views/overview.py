"""The KPIs of one scenario, and their risk."""

import twin
from dashboard import figures, words
from dashboard.digest import Digest
from dashboard.views.view import Card, Listing, View

MOST_SCENARIOS = 12
FEWEST_FOR_RISK = 20
_CARDS = ("fill_rate", "otif", "total_cost", "profit", "on_hand", "utilization", "wait", "backlog")


def headline(digest: Digest, scenario: str) -> str:
    kpis = digest.summary.loc[scenario]
    fill_rate, money = (
        kpis.loc["fill_rate"],
        "profit" if kpis.loc["revenue", "mean"] else "total_cost",
    )
    if not fill_rate["mean"] >= 0:
        return "No customer order fell due in the measured days."
    service = f"The chain ships {words.percent(fill_rate['mean'])} of its demand on time"
    if not kpis.loc[money, "mean"]:
        return f"{service}."
    spent = words.amount(money, abs(mean := kpis.loc[money, "mean"]), digest.currency)
    return f"{service}, at a {'cost' if money == 'total_cost' else 'profit' if mean > 0 else 'loss'} of {spent}."


def cards(digest: Digest, scenario: str) -> list[Card]:
    kpis, found = digest.summary.loc[scenario], []
    for name in _CARDS:
        row, spell = (
            kpis.loc[name],
            words.percent if twin.KPIS[name].unit == "share" else words.number,
        )
        if row["mean"] == row["mean"] and (name != "profit" or kpis.loc["revenue", "mean"]):
            known = row.high >= row.low
            interval = (
                f"95% interval {spell(row.low)} to {spell(row.high)}"
                if known
                else "One replication"
            )
            spread = f"9 runs in 10: {spell(row.p5)} to {spell(row.p95)}" * bool(known)
            unit = digest.currency if twin.KPIS[name].unit == "money" else words.unit(name, "")
            found.append(Card(words.label(name), spell(row["mean"]), unit, interval, spread))
    return found[:6]


def _spread(digest: Digest, scenario: str, kpi: str) -> View:
    row, matrix = digest.summary.loc[scenario, kpi], digest.results.matrix(kpi)
    worst, word = (row.p5, "below") if twin.KPIS[kpi].sign > 0 else (row.p95, "above")
    amount, name = words.amount(kpi, worst, digest.currency), words.label(kpi).lower()
    if (count := len(matrix)) < FEWEST_FOR_RISK:
        ends = dict.fromkeys(
            words.amount(kpi, end, digest.currency) for end in matrix[scenario].agg(["min", "max"])
        )
        finding = f"The {name} is {' to '.join(ends)} in {words.count(count, 'run')}, too few to show the risk."
    elif row.p95 > row.p5:
        finding = f"One run in twenty has a {name} {word} {amount}."
    else:
        finding = f"The {name} is {amount} in nearly every run."
    shown = matrix[list(dict.fromkeys([*matrix.columns[: MOST_SCENARIOS - 1], scenario]))]
    note = "A box holds half of the runs, and its whiskers nine in ten."
    return View(
        f"Risk in {name}",
        finding,
        figures.box_plot(shown, kpi, digest.currency),
        data=matrix,
        note=note,
    )


def _over_time(digest: Digest, scenario: str) -> View:
    series = digest.tables(scenario)["series"]
    bands = series[series.measure == "fill_rate"].drop(columns=["measure", "group"])
    worst, best = bands.loc[bands.p50.idxmin()], bands.p50.max()
    when = f"{'on' if worst.days == 1 else 'in the week of' if worst.days == 7 else 'from'} {words.day(worst.date)}"
    finding = f"The fill rate falls as low as {words.percent(worst.p50)}, {when}."
    if best - worst.p50 < 0.005:
        finding = f"The fill rate stays near {words.percent(bands.p50.median())} throughout."
    return View("Fill rate over time", finding, figures.fan(bands), data=bands)


def _costs(digest: Digest, scenario: str) -> View:
    kpis = digest.summary.loc[scenario]
    costs = kpis.loc[list(twin.COSTS)]
    if not costs["mean"].any():
        return View("Cost breakdown", "The model has no costs.")
    largest = costs["mean"].idxmax()
    share = costs["mean"][largest] / max(costs["mean"].clip(0).sum(), 1e-300)
    finding = f"{words.label(largest)} is the largest, at {share:.0%} of what is spent."
    return View(
        "Cost breakdown", finding, figures.cost_breakdown(kpis, digest.currency), data=costs
    )


def _shortages(digest: Digest, scenario: str) -> View:
    forecast, title = digest.tables(scenario)["forecast"], "Shortages to expect"
    if forecast.empty:
        return View(title, "No unit missed its due moment in any run.", wide=True)
    top, count = forecast.iloc[0], digest.results.replications
    finding = (
        f"The largest is {top['product']} at {top.site} in the week of {words.day(top.week)}: "
        f"{words.number(top.expected_units)} units expected, "
        f"and short in {round(top.probability * count):,} of {words.count(count, 'run')}."
    )
    columns = {
        "Product": lambda row: row.product,
        "Site": lambda row: row.site,
        "Week of": lambda row: words.day(row.week),
        "Chance": lambda row: words.percent(row.probability),
        "Expected units": lambda row: words.number(row.expected_units),
        "Units, if short": lambda row: words.number(row.units_if_short),
    }
    return View(
        title,
        finding,
        listing=Listing.of(forecast, columns, left=3, most=8),
        data=forecast,
        wide=True,
    )


def views(digest: Digest, scenario: str) -> list[View]:
    tables, has_demand = (
        digest.tables(scenario),
        digest.summary.loc[(scenario, "fill_rate"), "mean"] >= 0,
    )
    found = [
        _spread(digest, scenario, kpi) for kpi in ["fill_rate"] * bool(has_demand) + ["total_cost"]
    ]
    if "series" in tables and (tables["series"].measure == "fill_rate").any():
        found.append(_over_time(digest, scenario))
    found.append(_costs(digest, scenario))
    return [*found, _shortages(digest, scenario)] if "forecast" in tables else found
