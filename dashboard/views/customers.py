"""Who is served worst, who costs most to serve, and whom a scenario hurts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import scenarios
from dashboard import words
from dashboard.digest import Digest
from dashboard.views import orders
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Bar, Findings, Listing, View

MOST_DRAWN = 15
MOST_ATTRIBUTES = 3
"""A report also groups the customers by so many of their attributes."""
_MONEY = "total_cost"
"""A KPI to spell money like."""
_ONLY_CLEAR = (
    "Only changes that are clear of noise count, with allowance for how many are tested. "
    "One marked * may be chance. A fall in fill rate ranks before one in margin."
)
_SERVICE = "^(ordered_units|lost_units|fill_rate|line_fill_rate|otif|wait)"
"""The columns that tell of it, with their intervals."""
_PARTS = {
    "Goods": ["purchase_cost", "production_cost", "stock_change_cost"],
    "Inbound": ["inbound_cost"],
    "Duty": ["duty_cost"],
    "Holding": ["holding_cost"],
    "Sites": ["fixed_cost"],
    "Outbound": ["outbound_cost"],
    "Shortage": ["shortage_without_fines"],
    "Fines": ["fines"],
}


@dataclass(frozen=True)
class _Grouping:
    """What the rows are grouped `by`, and the words for that."""

    by: str

    @property
    def heading(self) -> str:
        return words.label(self.by)

    def name(self, group: object) -> str:
        """Such as `Acme`, or `channel wholesale`."""
        is_named = self.by in ("customer", "product")
        return str(group) if is_named else f"{self.heading.lower()} {group}"

    def opening(self, group: object) -> str:
        """The `name`, at the start of a sentence."""
        name = self.name(group)
        return name if name == group else words.capitalised(name)

    def count(self, many: int) -> str:
        return words.count(many, self.by if self.by in ("customer", "product") else "group")

    def title(self, subject: str) -> str:
        return subject if self.by == "customer" else f"{subject}, by {self.heading.lower()}"


def findings(digest: Digest, focus: Focus) -> Findings:
    """The service, cost to serve and orders of the scenario in `focus`, and whom others hurt."""
    found = _of_scenario(digest, focus)
    by_number = orders.views(digest, focus.scenario_of(digest.results), focus.top)
    return replace(found, views=[*found.views, *by_number, *harm(digest, focus)])


def if_kept(digest: Digest, focus: Focus) -> list[Findings]:
    """The `findings`, if the results kept the detail that they need."""
    return [findings(digest, focus)] if digest.has("customers") else []


def by_attributes(digest: Digest, focus: Focus) -> list[Findings]:
    """The findings by customer and by the first of their attributes, but for those in `focus`."""
    splits = digest.customer_splits
    is_few = splits.groups.between(2, MOST_DRAWN)
    attributes = splits.name[splits.is_of_customers & is_few & (splits.name != "customer")]
    others = [by for by in ["customer", *attributes[:MOST_ATTRIBUTES]] if by != focus.customers_by]
    return [_of_scenario(digest, replace(focus, by=by)) for by in others]


def _of_scenario(digest: Digest, focus: Focus) -> Findings:
    scenario = focus.scenario_of(digest.results)
    grouping = _Grouping(focus.customers_by)
    title = grouping.title(f"Customers in {scenario}")
    table = digest.customers(scenario, grouping.by)
    customers = table.drop(scenarios.NO_CUSTOMER)
    if not customers.ordered_units.any():
        return Findings(title, "No customer ordered anything that was due in the run.")
    service = _service(customers, grouping, focus.top)
    views = [replace(service, finding="")]
    if table.cost_to_serve.any() or table.revenue.any():
        views.append(_money(table, grouping, focus.top, digest.currency))
    return Findings(title, service.finding, views)


def _service(customers: pd.DataFrame, grouping: _Grouping, top: int) -> View:
    ranked = customers.dropna(subset="fill_rate").sort_values(["fill_rate", "otif"], kind="stable")
    size = ranked.ordered_units.max()
    longest = ranked.wait.max()
    columns = {
        grouping.heading: lambda row: row.Index,
        "Units ordered": lambda row: words.number(row.ordered_units, size),
        "Lost": lambda row: words.number(row.lost_units, size),
        "Fill rate": lambda row: words.estimate_of(row, "fill_rate", "fill_rate"),
        "Line fill rate": lambda row: words.amount("line_fill_rate", row.line_fill_rate),
        "On time in full": lambda row: words.amount("otif", row.otif),
        "Days waited": lambda row: words.number(row.wait, longest),
    }
    shortest = 1 - ranked.fill_rate.iloc[0]

    def unfilled(row: Any) -> Bar | None:
        return Bar(0, 1 - row.fill_rate, 0, shortest) if shortest > 0 else None

    return View(
        "Service",
        _served_worst(ranked, grouping),
        lambda: figures.customer_service(ranked.head(MOST_DRAWN)),
        Listing.of(ranked, columns, most=top, mark=unfilled, mark_heading="Late or lost"),
        ranked.filter(regex=_SERVICE),
        note="The worst served come first. Each figure is of a mean run; ± is the 95% interval.",
        wide=True,
    )


def _served_worst(ranked: pd.DataFrame, grouping: _Grouping) -> str:
    least, most = (words.amount("fill_rate", ranked.fill_rate.iloc[end]) for end in (0, -1))
    worst = grouping.opening(ranked.index[0])
    if len(ranked) == 1:
        return f"{worst} has a fill rate of {least}."
    if least == most:
        return f"All {grouping.count(len(ranked))} have a fill rate of {least}."
    best = grouping.name(ranked.index[-1])
    finding = f"{worst} is served worst, with a fill rate of {least}; {best} has {most}."
    may_be_chance = ranked.fill_rate_high.iloc[0] >= ranked.fill_rate_low.iloc[-1]
    return f"{finding} That gap may be chance." if may_be_chance else finding


def cost_parts(customers: pd.DataFrame) -> pd.DataFrame:
    """The parts of the cost to serve that any of these customers has, under their headings."""
    costs = customers.assign(shortage_without_fines=customers.shortage_cost - customers.fines)
    sums = {name: costs.filter(columns).sum(axis=1) for name, columns in _PARTS.items()}
    parts = pd.DataFrame(sums)
    return parts.loc[:, parts.round(6).any()]


def _money(table: pd.DataFrame, grouping: _Grouping, top: int, currency: str) -> View:
    customers = table.drop(scenarios.NO_CUSTOMER)
    revenue = customers.revenue.where(customers.revenue > 0)
    customers = customers.assign(margin_share=customers.margin / revenue)
    has_revenue = revenue.notna().any()
    if has_revenue:
        # The largest losses come first, and then the thinnest margins.
        order = np.lexsort([customers.margin_share, customers.margin.clip(upper=0)])
    else:
        order = np.argsort(-customers.cost_to_serve.to_numpy(), kind="stable")
    ranked = customers.iloc[order]
    parts = cost_parts(ranked)
    size = ranked[["revenue", "cost_to_serve"]].abs().max(axis=None)

    def part(name: str) -> Any:
        return lambda row: words.money(parts.at[row.Index, name], size)

    columns = {grouping.heading: lambda row: row.Index} | {name: part(name) for name in parts}
    columns["Cost to serve"] = lambda row: words.money(row.cost_to_serve, size)
    if has_revenue:
        columns["Margin"] = lambda row: words.estimate_of(row, "margin", _MONEY, size)
        columns["Of revenue"] = lambda row: words.percent(row.margin_share)
    sentences = [
        _costs_most(ranked, grouping, currency),
        _fines(ranked.fines, grouping, currency),
        _unassigned(table.loc[scenarios.NO_CUSTOMER], currency),
    ]
    return View(
        "Cost to serve",
        words.joined(sentences),
        lambda: figures.cost_to_serve(
            parts.head(MOST_DRAWN), ranked.revenue[:MOST_DRAWN], currency
        ),
        Listing.of(ranked, columns, most=top),
        parts.rename(columns=str.lower).join(
            ranked.filter(regex="^(cost_to_serve|revenue|margin)")
        ),
        note="Upstream costs follow the goods. Much of them would stay if a customer left.",
        wide=True,
    )


def _costs_most(ranked: pd.DataFrame, grouping: _Grouping, currency: str) -> str:
    first = ranked.iloc[0]
    if not (ranked.revenue > 0).any():
        cost = words.amount(_MONEY, first.cost_to_serve, currency)
        return f"{grouping.opening(first.name)} costs most to serve, at {cost}."
    # One replication gives no interval.
    surely_loses = ranked.margin_high.fillna(ranked.margin).round(6) < 0
    may_lose = (ranked.margin_low.round(6) < 0) & ~surely_loses
    if surely_loses.any():
        losses = _losses(ranked[surely_loses], len(ranked), grouping, currency)
        return f"{losses} {may_lose.sum():,} more may." if may_lose.any() else losses
    if may_lose.any():
        likeliest = ranked[may_lose].iloc[0]
        margin = words.estimate_of(likeliest, "margin", _MONEY, likeliest.margin_low)
        return (
            f"None clearly loses money, but {may_lose.sum():,} may: "
            f"{grouping.name(likeliest.name)} has a margin of {words.joined([margin, currency])}."
        )
    thinnest = f"{grouping.name(first.name)}, at {words.percent(first.margin_share)} of revenue"
    return f"None loses money. The thinnest margin is that of {thinnest}."


def _losses(losing: pd.DataFrame, groups: int, grouping: _Grouping, currency: str) -> str:
    worst = losing.iloc[0]
    loss = words.amount(_MONEY, -worst.margin, currency)
    if len(losing) == 1:
        return f"{grouping.opening(worst.name)} loses money: {loss} in a mean run."
    most = f"{grouping.name(worst.name)} loses most, {loss} in a mean run"
    return f"{len(losing):,} of {grouping.count(groups)} lose money; {most}."


def _fines(fines: pd.Series, grouping: _Grouping, currency: str) -> str:
    fined = fines[fines.round(6) > 0]
    if fined.empty:
        return ""
    total = words.amount(_MONEY, fined.sum(), currency)
    part = "all" if len(fined) == 1 else words.percent(fined.max() / fined.sum(), 0)
    whose = grouping.name(fined.idxmax())
    return f"Fines come to {total} in a mean run, {part} of it for {whose}."


def _unassigned(row: pd.Series, currency: str) -> str:
    """The costs that no customer caused, with the largest part of them."""
    if not round(row.cost_to_serve, 6):
        return ""
    parts = row[[name for name in row.index if name.endswith("_cost")]]
    largest = words.label(parts.abs().idxmax()).lower()
    cost = words.amount(_MONEY, row.cost_to_serve, currency)
    return f"No customer caused a further {cost}, whose largest part is the {largest}."


def harm(digest: Digest, focus: Focus) -> list[View]:
    """Whom each scenario hurts, with the detail of the one in `focus`, or else of the worst."""
    results = digest.results
    if len(results.scenarios) < 2:
        return []
    grouping = _Grouping(focus.customers_by)
    changes = digest.customer_differences(grouping.by).drop(scenarios.NO_CUSTOMER, level=1)
    # A shorter run has less margin, and hurts nobody by that.
    timings = results.manifest["scenarios"]
    days = {name: each["horizon"] - each["warmup"] for name, each in timings.items()}
    is_as_long = changes.index.get_level_values("scenario").map(days) == days[results.reference]
    changes = changes.assign(
        is_served_worse=_falls(changes, "fill_rate") | _falls(changes, "otif"),
        earns_less=_falls(changes, "margin") & is_as_long,
    )
    hurt = changes[changes.is_served_worse | changes.earns_less]
    # A change that may be noise mustn't decide the order.
    fill_rate = hurt.fill_rate.where(_falls(hurt, "fill_rate"), 0)
    margin = hurt.margin.where(hurt.earns_less, 0)
    otif = hurt.otif.where(_falls(hurt, "otif"), 0)
    hurt = hurt.iloc[np.lexsort([otif, margin, fill_rate])]
    title = grouping.title("Whom the scenarios hurt")
    if hurt.empty:
        finding = f"No scenario clearly hurts any customer against {results.reference}."
        return [View(title, finding, wide=True)]
    hurting = hurt.index.unique("scenario")
    scenario = focus.scenario if focus.scenario in hurting else hurting[0]
    views = [_hurt_by(digest, scenario, hurt.loc[scenario], grouping, focus.top)]
    if len(results.scenarios) > 2:
        views.insert(0, _harm_by_scenario(digest, title, changes, hurt))
    return views


def _falls(changes: pd.DataFrame, column: str) -> pd.Series:
    return changes[f"{column}_clear"] & (changes[column] < 0)


def _change(row: Any, column: str, kpi: str, size: float | None = None) -> str:
    """With a star if it may be chance."""
    text = words.change_of(row, column, kpi, size)
    may_be_chance = abs(getattr(row, column)) > 0 and not getattr(row, f"{column}_clear")
    return f"{text} *" if may_be_chance else text


def _harm_by_scenario(
    digest: Digest, title: str, changes: pd.DataFrame, hurt: pd.DataFrame
) -> View:
    counts = changes.groupby("scenario", sort=False)[["is_served_worse", "earns_less"]].sum()
    size = hurt.margin.abs().max()
    worst = hurt.rename_axis(["scenario", "group"]).reset_index().drop_duplicates("scenario")
    rows = counts.join(worst.set_index("scenario").drop(columns=counts.columns), how="right")
    columns = {
        "Scenario": lambda row: row.Index,
        "Hurt most": lambda row: row.group,
        "Its fill rate": lambda row: _change(row, "fill_rate", "fill_rate"),
        "Its margin": lambda row: _change(row, "margin", _MONEY, size),
        "Served worse": lambda row: f"{row.is_served_worse:,}",
        "With less margin": lambda row: f"{row.earns_less:,}",
    }
    hurting = f"{len(rows):,} of {words.count(len(counts), 'scenario')}"
    finding = f"Against {digest.results.reference}, some customers do clearly worse in {hurting}."
    listing = Listing.of(rows, columns, 2, len(rows))
    return View(title, finding, None, listing, rows, _ONLY_CLEAR, wide=True)


def _hurt_by(
    digest: Digest, scenario: str, hurt: pd.DataFrame, grouping: _Grouping, top: int
) -> View:
    size = hurt.margin.abs().max()
    columns = {
        grouping.heading: lambda row: row.Index,
        "Fill rate": lambda row: _change(row, "fill_rate", "fill_rate"),
        "On time in full": lambda row: _change(row, "otif", "otif"),
        "Margin": lambda row: _change(row, "margin", _MONEY, size),
    }
    first = hurt.iloc[0]
    if _falls(hurt, "fill_rate").iloc[0]:
        column = kpi = "fill_rate"
    else:
        column, kpi = ("margin", "profit") if first.earns_less else ("otif", "otif")
    change = words.joined([words.change_of(first, column, kpi), words.unit(kpi, digest.currency)])
    finding = (
        f"Against {digest.results.reference}, {scenario} hurts {grouping.count(len(hurt))}, and "
        f"{grouping.name(first.name)} most: {words.label(column).lower()} {change}."
    )
    drawn = hurt[_falls(hurt, column)]
    bars = pd.DataFrame({"difference": drawn[column], "difference_high": drawn[f"{column}_high"]})
    return View(
        grouping.title(f"Whom {scenario} hurts"),
        finding,
        lambda: figures.gains(bars.head(MOST_DRAWN), kpi, digest.currency),
        Listing.of(hurt, columns, most=top),
        hurt,
        note=_ONLY_CLEAR,
        wide=True,
    )
