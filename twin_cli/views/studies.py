"""The findings of each study."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from twin_cli.views.parts import bar, cut_short, say, sparkline, table, title, with_margin

if TYPE_CHECKING:
    import scenarios
    import twin

MOST_ROWS = 40


def _days(value: float, blank: str) -> str:
    return blank if math.isnan(value) else f"{value:,.4g}"


def _shown(results: "scenarios.Results", kpis: Sequence["twin.Kpi"]) -> list["twin.Kpi"]:
    return list(kpis or map(results.objective, results.chief_kpis()))


def show_bottlenecks(results: "scenarios.Results") -> None:
    import twin

    title(results, results.scenarios[0])
    found = results.bottlenecks
    if found.empty:
        say("No unit missed its due moment in any replication, so nothing limits service.")
        return
    found = found[(found.share >= 0.01) | (found.index == 0)].head(MOST_ROWS)
    months = results.bottleneck_months.pivot(
        index="month", columns=["kind", "name"], values="units"
    )
    months = months.asfreq("MS").fillna(0)
    rows, gains = [], []
    for _, row in found.iterrows():
        label = f"{row.kind.replace('_', ' ')} {'at ' * (row['name'] == row.site)}{row['name']}"
        label += f" at {row.site}" * (row["name"] != row.site)
        picture = sparkline(
            months[row.kind, row["name"]].tolist(), 0, months.max(axis=None), 18, max
        )
        rows.append([label, f"{row.share:.0%}", row.months, picture])
        if row.relaxation:
            figures = (
                with_margin(twin.KPIS[kpi], row, f"{kpi}_gain", sign="+")
                for kpi in ("fill_rate", "profit")
            )
            gains.append([row["name"], row.relaxation, *figures, "yes" if row.confirmed else "no"])
    say(
        f"The main limit is {rows[0][0]}, with {rows[0][1]} of the shortage, in {rows[0][2]}.",
        "bold",
    )
    if found.relaxation[0] and not found.confirmed[0]:
        if found.fill_rate_gain_high[0] < 0.1 * (1 - results.matrix("fill_rate").iloc[:, 0].mean()):
            say("Relaxing it alone hardly helps, so something else binds as well.", "bold")
        else:
            say("There are too few replications to tell whether relaxing it helps.", "bold")
    table(["limit", "share", "months", f"from {months.index[0]:%Y-%m}"], rows, left=(0, 2, 3))
    if gains:
        table(["relaxed", "how", "fill rate, points", "profit", "confirmed"], gains, left=(0, 1))
        say("± is the 95% interval. Profit is before the cost of any added capacity.")


def show_stress(results: "scenarios.Results") -> None:
    import twin

    study, found = results.manifest["study"], results.stress.head(MOST_ROWS)
    title(results, f"outages from day {study['start']:g}")
    last = study["start"] + (found.duration + found.time_to_recover.fillna(math.inf)).max() + 7
    curves = results.service_curves[
        results.service_curves.day.between(study["start"] - 1, last)
    ].groupby(["target", "duration"])
    units, money, sizes = (
        twin.KPIS["lost_units"],
        twin.KPIS["profit"],
        found[["unfilled_units", "profit_loss"]].abs().max(),
    )
    drops = {
        key: (curve.fill_rate - curve.undisturbed_fill_rate).clip(upper=0) for key, curve in curves
    }
    deepest = min(drop.min() for drop in drops.values())
    rows = [
        [
            *(row.target, f"{row.duration:g}"),
            _days(row.time_to_survive, "?" if row.in_doubt else "all")
            + "*" * bool(row.unlimited_backups),
            _days(row.time_to_recover, "?")
            + "+" * bool(row.recovered and not row.time_to_recover_high <= row.time_to_recover),
            with_margin(units, row._asdict(), "unfilled_units", sizes.unfilled_units),
            with_margin(money, row._asdict(), "profit_loss", sizes.profit_loss),
            sparkline(
                drops[row.target, row.duration].tolist(), deepest if deepest < 0 else -1, 0, 16
            ),
        ]
        for row in found.itertuples()
    ]
    table(
        ["shut", "days", "survives", "recovers", "unfilled", "profit loss", "service"],
        rows,
        left=(0, 6),
    )
    cut_short(len(results.stress), MOST_ROWS)
    say(
        "It survives so many days from the shutdown, and recovers so many after reopening; + is at least."
    )
    for row in found.itertuples():
        backups = f"* it rests on {row.unlimited_backups}, with unlimited capacity" * bool(
            row.unlimited_backups
        )
        if note := "; ".join(filter(None, [backups, row.note])):
            say(f"{row.scenario}: {note}.")


def show_reverse_stress(results: "scenarios.Results") -> None:
    import twin

    study, found = results.manifest["study"], results.reverse_stress
    ((name, target),) = study["target"].items()
    kpi = twin.KPIS[name]
    title(results, f"outages from day {study['start']:g}")
    say(f"The shortest outage that takes the mean {name} past {kpi.spell(target)}:")
    rows = [
        [
            row.target,
            _days(row.duration, "none"),
            with_margin(kpi, row, name),
            bar(0, row.duration, 0, found.duration.max()),
        ]
        for _, row in found.head(MOST_ROWS).iterrows()
    ]
    table(["shut", "days", name, ""], rows, left=(0, 3))
    cut_short(len(found), MOST_ROWS)


def show_points(results: "scenarios.Results", kpis: Sequence["twin.Kpi"]) -> None:
    shown, points = _shown(results, kpis), results.points
    levers, first = list(points.columns[1 : 1 + len(results.manifest["study"]["levers"])]), shown[0]
    points, sizes = (
        points.sort_values(first.name, ascending=first.sign < 0),
        points[[each.name for each in shown]].abs().max(),
    )
    least, most = points[first.name].min(), points[first.name].max()
    title(results, f"{len(points):,} points, best {first.name} first")
    rows = [
        [
            *(f"{row[lever]:,.4g}" for lever in levers),
            *(with_margin(kpi, row, kpi.name, sizes[kpi.name]) for kpi in shown),
            bar(least, row[first.name], least, most, 12),
        ]
        for _, row in points.head(MOST_ROWS).iterrows()
    ]
    table([*levers, *(kpi.name for kpi in shown), ""], rows, left=())
    cut_short(len(points), MOST_ROWS)
    say(
        "± is the 95% interval of each mean. The points share random numbers, so their order is surer than that."
    )


def show_tornado(results: "scenarios.Results", kpis: Sequence["twin.Kpi"]) -> None:
    title(results, "each lever at the ends of its range")
    for kpi in _shown(results, kpis):
        found = results.tornado[results.tornado.kpi == kpi.name]
        ends = found[["at_min", "at_max"]]
        least, most, size = (
            min(ends.min(axis=None), 0),
            max(ends.max(axis=None), 0),
            ends.abs().max(axis=None),
        )
        rows = [
            [
                *(row.lever, f"{row['min']:g} to {row['max']:g}"),
                *(with_margin(kpi, row, end, size, "+") for end in ends),
                bar(min(row.at_min, row.at_max), max(row.at_min, row.at_max), least, most, 12)
                if row.clear
                else "noise",
            ]
            for _, row in found.iterrows()
        ]
        table(
            [kpi.name + ", points" * (kpi.unit == "share"), "range", "low end", "high end", ""],
            rows,
            left=(0, 4),
        )
    say("Each is the change from the model as it is, ± its 95% interval.")


def show_sobol(results: "scenarios.Results", kpis: Sequence["twin.Kpi"]) -> None:
    title(results, f"{len(results.scenarios):,} variants")
    for kpi in _shown(results, kpis):
        found = results.sobol[results.sobol.kpi == kpi.name]
        if found.total.isna().all():
            say(
                f"The levers have no effect on {kpi.name} beyond noise. More points or replications may show one."
            )
            continue
        rows = [
            [
                row.lever,
                *(
                    f"{row[name]:.0%} ({row[f'{name}_low']:.0%} to {row[f'{name}_high']:.0%})"
                    for name in ("first_order", "total")
                ),
                bar(0, row.total, 0, 1, 12),
            ]
            for _, row in found.iterrows()
        ]
        table([kpi.name, "alone", "with interactions", ""], rows, left=(0, 3))
        say(
            f"These share out the variance of its mean. In one replication, {found.noise.iloc[0]:.0%} is noise."
        )


def show_warmup(results: "scenarios.Results", days: float | None) -> None:
    title(results, "without profiles or disruptions")
    rows = []
    for level, needed in results.warmup.itertuples(index=False):
        weekly = results.weekly_levels[level]
        rows.append(
            [
                level,
                _days(needed, "never"),
                sparkline(weekly.tolist(), weekly.min(), weekly.max(), 52, max),
            ]
        )
    table(["level", "settles, day", "over the run"], rows, left=(0, 2))
    if days is None:
        say(
            "It doesn't settle in the first half of the run. Lengthen the horizon, or look for an overload.",
            "bold",
        )
    else:
        say(f"Set warmup to {days:g} in settings." if days else "It needs no warm-up.", "bold")
