"""A production plan: its cost, its load and its schedule, and how it fared in simulation."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from dashboard import words
from dashboard.digest import Digest
from dashboard.views.decisions import gains, targets_in_words
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Findings, Listing, Sparkline, View

MOST_LINES = 15
_ROUND_COLUMNS = [
    "round",
    "chosen",
    "promised_fill_rate",
    "simulated_fill_rate",
    "promised_unfilled_units",
    "simulated_unfilled_units",
    "simulated_profit",
]


def findings(digest: Digest, focus: Focus) -> Findings:
    """Those of a plan that was made in rounds."""
    study = digest.results
    tables = {name: getattr(study, name) for name in study.manifest["findings"]}
    return of_tables(tables, digest.currency, study.manifest["study"]["fill_rate"])


def of_tables(tables: Mapping[str, pd.DataFrame], currency: str, floor: float | None) -> Findings:
    """Those of a plan's tables, which have `rounds` and `gains` only if it was simulated.

    `floor` is the least fill rate that it was to have, if any.
    """
    outcome = tables["outcome"].iloc[0]
    views = [_cost(outcome, len(tables["plan"]), currency, floor)]
    if "rounds" in tables:
        views += [*_gains(tables, currency), _rounds(tables["rounds"])]
    if (tables["load"].available_hours > 0).any():
        views.append(_load(tables["load"]))
    return Findings("Production plan", _headline(outcome, tables.get("gains")), views)


def _headline(outcome: pd.Series, simulated: pd.DataFrame | None) -> str:
    if math.isnan(outcome.fill_rate):
        return "The plan has no demand to meet."
    promise = f"The plan promises a fill rate of {words.amount('fill_rate', outcome.fill_rate)}"
    if simulated is None:
        return f"{promise}."
    fill_rate = simulated.set_index("kpi").after["fill_rate"]
    return f"{promise}, and simulates at {words.amount('fill_rate', fill_rate)}."


def _cost(outcome: pd.Series, rows: int, currency: str, floor: float | None) -> View:
    nearness = "optimal"
    if outcome.status != "optimal":
        nearness = f"at most {words.percent(outcome.gap, 2)} above the least possible"
    total = words.amount("total_cost", outcome.cost, currency)
    parts = [name for name in outcome.index if name.endswith("_cost") and outcome[name]]
    cells = [[words.label(name), words.money(outcome[name], outcome.cost)] for name in parts]
    targets = ["with no target"]
    if floor is not None:
        targets = targets_in_words({"fill_rate": floor}, currency)
    return View(
        "Cost",
        f"The goal was the least cost, {targets[0]}. The plan costs {total}, which is {nearness}.",
        listing=Listing(["Part", "Cost"], cells, 1, len(cells)),
        data=pd.DataFrame({"part": parts, "cost": outcome[parts].tolist()}),
        note="This counts the warm-up and lost revenue, as the simulated cost doesn't. "
        f"The plan has {words.count(rows, 'row')}.",
    )


def _gains(tables: Mapping[str, pd.DataFrame], currency: str) -> list[View]:
    views = []
    if "gains_over_model" in tables:
        over_model = tables["gains_over_model"]
        views.append(gains(over_model, currency, "The gain over the model", "As it is"))
    if len(tables["rounds"]) > 1 or not views:
        views.append(gains(tables["gains"], currency, "The gain over the first plan", "First plan"))
    return views


def _rounds(rounds: pd.DataFrame) -> View:
    chosen = next(rounds[rounds.chosen].itertuples())
    unfilled = words.quantity(chosen.simulated_unfilled_units)
    finding = f"Round {chosen.round} leaves {unfilled} units unfilled"
    if chosen.round > 1:
        at_first = words.quantity(rounds.simulated_unfilled_units.iloc[0])
        finding += f", against {at_first} in the first"
    columns = {
        "Round": lambda row: f"{row.round} (chosen)" if row.chosen else row.round,
        "Fill rate promised": lambda row: words.amount("fill_rate", row.promised_fill_rate),
        "Simulated": lambda row: words.amount("fill_rate", row.simulated_fill_rate),
        "Profit simulated": lambda row: words.money(row.simulated_profit),
    }
    return View(
        "The rounds",
        f"{finding}.",
        lambda: figures.loop_progress(rounds),
        Listing.of(rounds, columns, most=len(rounds)),
        rounds[_ROUND_COLUMNS],
    )


def _load(load: pd.DataFrame) -> View:
    buckets = load[load.available_hours > 0]
    hours = buckets.groupby("line")[["planned_hours", "available_hours"]].sum()
    lines = hours.assign(share=hours.planned_hours / hours.available_hours)
    lines = lines.sort_values("share", ascending=False, kind="stable")
    listed = lines.head(MOST_LINES)

    def by_bucket(line: Any) -> Sparkline:
        own = buckets[buckets.line == line.Index]
        return Sparkline((own.planned_hours / own.available_hours).tolist(), 0, 1, width=52)

    columns = {"Line": lambda row: row.Index, "Load": lambda row: words.percent(row.share)}
    return View(
        "Load by line and bucket",
        f"{lines.index[0]} is the fullest, at {words.percent(lines.share.max())} of its hours.",
        lambda: figures.line_load(load),
        Listing.of(listed, columns, most=MOST_LINES, mark=by_bucket, mark_heading="By bucket"),
        buckets.assign(load=buckets.planned_hours / buckets.available_hours),
        note=f"The fullest {len(listed)} of {len(lines):,}." if len(listed) < len(lines) else "",
        wide=True,
    )
