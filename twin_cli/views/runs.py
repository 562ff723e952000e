"""Summaries, risk, comparisons and the shortage forecast."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from twin_cli.views.parts import between, say, sparkline, table, title, with_margin

if TYPE_CHECKING:
    import pandas as pd

    import scenarios

_SECTION_ENDS = ("wait", "emissions")
_ALWAYS_SHOWN = ("fill_rate", "otif", "orders", "total_cost")


def show_summary(results: "scenarios.Results") -> None:
    import twin

    causes = results.causes()
    for scenario, summary in results.summary().groupby("scenario", sort=False):
        rows: list[list[str]] = []
        for (_, name), (mean, _, high, *percentiles) in zip(
            summary.index, summary.to_numpy().tolist(), strict=True
        ):
            values = mean, high - mean, *percentiles
            size = max((abs(value) for value in (mean, *percentiles) if value == value), default=0)
            if name in _ALWAYS_SHOWN or size:
                rows.append([name, *(twin.KPIS[name].spell(value, size) for value in values)])
            rows += [[]] * (name in _SECTION_ENDS)
        title(results, scenario)
        width = 6 if results.replications > 1 else 2
        table(["KPI", "mean", "± (95%)", "P5", "P50", "P95"][:width], [row[:width] for row in rows])
        if scenario in causes.index:
            say("Why units missed their due moment:")
            for (cause, site), row in (
                causes.loc[scenario].head(4).query("share >= 0.01").iterrows()
            ):
                say(f"  {row['share']:4.0%}  {cause.replace('_', ' ')} at {site}")
            say()
    if results.replications > 1:
        say("± is the 95% interval of the mean. Nine runs in ten fall between P5 and P95.")
    say("KPIs that are always 0 or blank are left out.")


def show_risk(risk: "pd.DataFrame", level: float, targets: Mapping[str, float]) -> None:
    import twin

    for name, measures in risk.groupby("kpi", sort=False):
        kpi, size, rows = twin.KPIS[name], measures.estimate.abs().max(), list[list[str]]()
        labels = {"var": f"value at risk ({100 * level:g}%)", "cvar": "mean beyond it (CVaR)"}
        labels["miss_probability"] = f"chance of missing {kpi.spell(targets.get(name, 0))}"
        for (scenario, _, measure), row in measures.iterrows():
            unit = twin.KPIS["fill_rate"] if measure == "miss_probability" else kpi
            figures = unit.spell(row.estimate, size), between(unit, row.low, row.high, size)
            rows += [[]] * (measure == "mean" and bool(rows))
            rows.append(
                [
                    scenario * (measure == "mean"),
                    labels.get(measure, measure.replace("p", "P")),
                    *figures,
                ]
            )
        say()
        say(f"Risk in {name}", "bold")
        table(["scenario", "measure", "estimate", "95% interval"], rows, left=(0, 1))


def show_comparison(
    results: "scenarios.Results", names: Sequence[str], level: float, targets: Mapping[str, float]
) -> None:
    import twin

    title(results, f"{len(results.scenarios)} scenarios")
    for name in names:
        kpi, ranking = twin.KPIS[name], results.ranking(name, level)
        size, change = ranking["mean"].abs().max(), ranking.difference.abs().max()
        rows = [
            [
                scenario,
                kpi.spell(row["mean"], size),
                with_margin(kpi, row, "difference", change, "+")
                * (scenario != results.scenarios[0]),
                f"{row.p_best:.0%}" * bool(row.p_best >= 0),
                *(kpi.spell(row[measure], size) for measure in ("var", "cvar")),
            ]
            for scenario, row in ranking.iterrows()
        ]
        say()
        say(results.verdict(name), "bold")
        table(["scenario", name, f"against {results.scenarios[0]}", "P(best)", "VaR", "CVaR"], rows)
    if len(results.scenarios) > 1:
        others = [name for name in ("fill_rate", "total_cost") if name not in names]
        changes = results.differences().rename(
            columns={"low": "difference_low", "high": "difference_high"}
        )
        sizes = changes.difference.abs().groupby("kpi").max()
        rows = [
            [
                each,
                *(
                    with_margin(
                        twin.KPIS[name], changes.loc[each, name], "difference", sizes[name], "+"
                    )
                    for name in others
                ),
            ]
            for each in results.scenarios[1:]
        ]
        table(
            [
                f"against {results.scenarios[0]}",
                *(name + ", points" * (name == "fill_rate") for name in others),
            ],
            rows,
        )
    say(
        f"± is the 95% interval. {100 * (1 - level):.3g}% of runs are worse than VaR, and CVaR is their mean."
    )
    if targets:
        show_risk(results.risk(level=level, targets=targets), level, targets)


def show_forecast(results: "scenarios.Results", forecast: "pd.DataFrame", top: int) -> None:
    import twin

    units = twin.KPIS["lost_units"]
    for scenario in results.scenarios:
        title(results, scenario)
        if (own := forecast[forecast.scenario == scenario]).empty:
            say("No unit missed its due moment in any replication.")
            continue
        weekly, size = (
            own.groupby("week").expected_units.sum().asfreq("7D", fill_value=0),
            own.expected_units.max(),
        )
        picture = sparkline(weekly.tolist(), 0, weekly.max(), 50, max)
        say(f"{weekly.index[0]:%Y-%m-%d} {picture} {weekly.index[-1]:%Y-%m-%d}")
        rows = [
            [
                *(row["product"], row.site, f"{row.week:%Y-%m-%d}", f"{row.probability:.0%}"),
                *(
                    with_margin(units, row, "expected_units", size),
                    units.spell(row.units_if_short, size),
                ),
            ]
            for _, row in own.head(top).iterrows()
        ]
        table(
            ["product", "site", "week of", "chance", "expected units", "if short"],
            rows,
            left=(0, 1, 2),
        )
        say(
            f"The largest {len(rows):,} of {len(own):,}, by the units expected to miss their due moment."
        )
