"""Plans, tuned values and recommendations."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from twin_cli.terminal import printable
from twin_cli.views.parts import say, sparkline, table, title, with_margin

if TYPE_CHECKING:
    import pandas as pd

    import scenarios

MOST_ROWS = 15


def show_gains(gains: "pd.DataFrame", before: str = "before") -> None:
    import twin

    rows = []
    for _, row in gains[gains[["before", "after"]].fillna(0).any(axis=1)].iterrows():
        kpi, size = twin.KPIS[row.kpi], max(abs(row.before), abs(row.after))
        change = with_margin(kpi, row, "change", sign="+") + " points" * (kpi.unit == "share")
        rows.append([row.kpi, kpi.spell(row.before, size), kpi.spell(row.after, size), change])
    table(["KPI", before, "after", "change"], rows)
    say("± is the 95% interval, from replications that the search never saw.")


def show_plan(tables: Mapping[str, "pd.DataFrame"]) -> None:
    import twin

    outcome, money, share = (
        tables["outcome"].iloc[0],
        twin.KPIS["total_cost"],
        twin.KPIS["fill_rate"],
    )
    nearness = (
        "is optimal"
        if outcome.status == "optimal"
        else f"is at most {outcome.gap:.2%} above the least possible"
    )
    say(f"The plan costs {money.spell(outcome.cost)}, which {nearness}.", "bold")
    say(
        f"It has {len(tables['plan']):,} rows, and promises a fill rate of {share.spell(outcome.fill_rate) or '-'}."
    )
    costs = outcome[[name for name in outcome.index if name.endswith("_cost") and outcome[name]]]
    table(["", "cost"], ([name, money.spell(cost, outcome.cost)] for name, cost in costs.items()))
    load = tables["load"][tables["load"].available_hours > 0]
    rows = [
        [
            line,
            f"{own.planned_hours.sum() / own.available_hours.sum():.0%}",
            sparkline((own.planned_hours / own.available_hours).clip(0, 1).tolist(), 0, 1, 52, max),
        ]
        for line, own in load.groupby("line")
    ]
    if rows:
        table(["line", "load", "by bucket"], rows[:MOST_ROWS], left=(0, 2))
    if "rounds" in tables:
        rows = [
            [
                f"{row.round}{' (chosen)' * row.chosen}",
                share.spell(row.promised_fill_rate),
                share.spell(row.simulated_fill_rate),
                money.spell(row.simulated_profit),
            ]
            for row in tables["rounds"].itertuples()
        ]
        table(["round", "fill rate promised", "simulated", "profit simulated"], rows)
        if "gains_over_model" in tables:
            show_gains(tables["gains_over_model"], "as it is")
        if len(tables["rounds"]) > 1 or "gains_over_model" not in tables:
            show_gains(tables["gains"], "first plan")


def show_levers(results: "scenarios.Results") -> None:
    title(results, f"levers for the best {results.manifest['study']['kpi']}")
    table(
        ["lever", "value"],
        ([row.lever, f"{row.value:,.5g}"] for row in results.levers.itertuples()),
    )
    show_gains(results.gains)
    show_scenario(results.tuned.scenarios[0])


def show_scenario(written: str) -> None:
    print(
        "To keep it, add this to scenarios.yaml:\n", *map(printable, written.splitlines()), sep="\n"
    )


def show_levels(results: "scenarios.Results") -> None:
    title(results, f"the levels of {len(results.levels):,} stocks")
    rows = (
        [row.site, row.product, f"{row.before:,.0f}", f"{row.after:,.0f}"]
        for row in results.levels.head(MOST_ROWS).itertuples()
    )
    table(["site", "product", "top level", "tuned"], rows, left=(0, 1))
    show_gains(results.gains)


def show_recommendation(results: "scenarios.Results") -> None:
    import twin

    choice, kpi = results.recommendation.iloc[0], twin.KPIS[results.manifest["study"]["kpi"]]
    money, share = twin.KPIS["total_cost"], twin.KPIS["fill_rate"]
    title(results, f"{choice.combinations:,} combinations of actions")
    say(
        f"Do this: {choice.actions}."
        if choice.actions
        else "Do nothing: no priced action does better.",
        "bold",
    )
    show_gains(results.gains)
    for heading, found in (
        ("the frontier of cost and service", results.frontier),
        ("each action alone", results.actions),
    ):
        size = found.gain.abs().max()
        rows = [
            [
                row.actions or "nothing",
                money.spell(row.action_cost, found.action_cost.max())
                if row.get("priced", True)
                else "no price",
                share.spell(row.fill_rate),
                with_margin(kpi, row, "gain", size, "+"),
            ]
            for _, row in found.iterrows()
        ]
        table([heading, "action cost", "fill rate", f"{kpi.name}, change"], rows)
    if not results.actions.priced.all():
        say(
            "An action with no price isn't combined or chosen; its gain is the most it is worth. --price gives it one."
        )
