"""What the levers do: sweeps, tornadoes and Sobol indices."""

import math
from typing import Any

import pandas as pd

import twin
from dashboard import words
from dashboard.digest import Digest
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Bar, Findings, Listing, View

MOST_LEVERS = 12
MOST_POINTS_DRAWN = 2000
MOST_POINTS_LISTED = 40


def sweep(digest: Digest, focus: Focus) -> Findings:
    """The points of a sweep, with the best for the first KPI in `focus` on top."""
    study = digest.results
    kpis = focus.kpis_of(study)
    goal = kpis[0]
    lever_count = len(study.manifest["study"]["levers"])
    levers = list(study.points.columns[1 : 1 + lever_count])
    less_is_better = twin.KPIS[goal].sign < 0
    points = study.points.sort_values(goal, ascending=less_is_better, ignore_index=True)

    table = View(
        "Sweep",
        f"{words.count(len(points), 'point')}, best {words.label(goal).lower()} first.",
        listing=_points(points, levers, kpis),
        data=_with_intervals(points, levers, kpis),
        note="± is the 95% interval of each mean. "
        "The points share random numbers, so their order is surer than that.",
        wide=True,
    )
    drawn = points.iloc[:: math.ceil(len(points) / MOST_POINTS_DRAWN)]
    dots = [_by_lever(drawn, lever, goal, digest.currency) for lever in levers[:MOST_LEVERS]]
    return Findings("Sweep", _best_point(points.iloc[0], levers, goal), [table, *dots])


def _with_intervals(points: pd.DataFrame, levers: list[str], kpis: list[str]) -> pd.DataFrame:
    means = [f"{kpi}{end}" for kpi in kpis for end in ("", "_low", "_high")]
    return points[levers + means]


def _best_point(best: pd.Series, levers: list[str], goal: str) -> str:
    if math.isnan(best[goal]):
        return f"{words.label(goal)} is blank at every point."
    values = ", ".join(f"{lever} {words.number(best[lever])}" for lever in levers)
    return f"{words.label(goal)} is best at {values}."


def _points(points: pd.DataFrame, levers: list[str], kpis: list[str]) -> Listing:
    sizes = points[kpis].abs().max()
    goal = points[kpis[0]]
    least = goal.min()
    rows = []
    marks = []
    # A lever's name needn't be one that itertuples keeps.
    for _, point in points.head(MOST_POINTS_LISTED).iterrows():
        values = [words.number(point[lever]) for lever in levers]
        means = [words.estimate_of(point, kpi, kpi, sizes[kpi]) for kpi in kpis]
        rows.append(values + means)
        marks.append(Bar(least, point[goal.name], least, goal.max()))
    return Listing([*levers, *map(words.label, kpis)], rows, 0, len(points), marks)


def _by_lever(points: pd.DataFrame, lever: str, kpi: str, currency: str) -> View:
    return View(
        f"{words.label(kpi)} by {lever}",
        "",
        lambda: figures.sweep_points(points, lever, kpi, currency),
        data=_with_intervals(points, [lever], [kpi]),
        caption="A dot for each point, with its 95% interval.",
    )


def tornado(digest: Digest, focus: Focus) -> Findings:
    """What each lever changes at the ends of its range, for each KPI in `focus`."""
    views = [_tornado(digest, kpi) for kpi in focus.kpis_of(digest.results)]
    return Findings.led_by_first("Tornado", views)


def _tornado(digest: Digest, kpi: str) -> View:
    table = digest.results.tornado
    ends = table[table.kpi == kpi]
    return View(
        f"Tornado of {words.label(kpi).lower()}",
        _largest_swing(ends, kpi, digest.results.replications),
        lambda: figures.tornado(ends.head(MOST_LEVERS), kpi, digest.currency),
        _ends(ends, kpi),
        ends,
        note="Each is the change from the model as it is, ± its 95% interval.",
    )


def _largest_swing(ends: pd.DataFrame, kpi: str, replications: int) -> str:
    name = words.label(kpi).lower()
    if not ends.clear.any():
        return f"No lever's swing in {name} is clear in {words.count(replications, 'run')}."
    top = next(ends[ends.clear].itertuples())
    swing = words.change_of(top, "swing", kpi)
    return f"{top.lever} matters most: from {_range(top)}, the {name} changes by {swing}."


def _range(lever: Any) -> str:
    return f"{lever.min:g} to {lever.max:g}"


def _ends(ends: pd.DataFrame, kpi: str) -> Listing:
    changes = ends[["at_min", "at_max"]]
    least = min(changes.min(axis=None), 0)
    most = max(changes.max(axis=None), 0)
    size = max(-least, most)
    columns = {
        "Lever": lambda row: row.lever if row.clear else f"{row.lever} (noise)",
        "Range": _range,
        "Low end": lambda row: words.change_of(row, "at_min", kpi, size),
        "High end": lambda row: words.change_of(row, "at_max", kpi, size),
    }

    def swing(row: Any) -> Bar | None:
        low, high = sorted([row.at_min, row.at_max])
        return Bar(low, high, least, most) if row.clear else None

    return Listing.of(ends, columns, most=len(ends), mark=swing)


def sobol(digest: Digest, focus: Focus) -> Findings:
    """Each lever's share in the variance of each KPI in `focus`."""
    study = digest.results
    views = [_sobol(study.sobol, kpi, len(study.scenarios)) for kpi in focus.kpis_of(study)]
    return Findings.led_by_first("Sobol indices", views)


def _sobol(table: pd.DataFrame, kpi: str, variants: int) -> View:
    indices = table[table.kpi == kpi]
    name = words.label(kpi).lower()
    title = f"Sobol indices of {name}"
    if indices.total.isna().all():
        finding = f"The levers have no effect on the {name} beyond noise."
        return View(title, finding, note="More points or replications may show one.")
    columns = {
        "Lever": lambda row: row.lever,
        "Alone": lambda row: _index(row.first_order, row.first_order_low, row.first_order_high),
        "With interactions": lambda row: _index(row.total, row.total_low, row.total_high),
    }
    top = indices.iloc[0]
    return View(
        title,
        f"{top.lever} has a part in {_share(top.total)} of the variance of the mean {name}.",
        lambda: figures.sobol_shares(indices.head(MOST_LEVERS)),
        Listing.of(indices, columns, most=len(indices), mark=lambda row: Bar(0, row.total, 0, 1)),
        indices,
        note=f"From {variants:,} variants. "
        f"In one run, {_share(top.noise)} of the variance is noise.",
    )


def _share(value: float) -> str:
    """Sobol indices are rough, so they get no decimals."""
    return words.BLANK if math.isnan(value) else f"{value:z.0%}"


def _index(value: float, low: float, high: float) -> str:
    return f"{_share(value)} ({_share(low)} to {_share(high)})"
