"""Explains a change in a KPI by the subgroups behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.frames import labels, moment, numbers, spell_time, times, title
from analytics.omissions import left_out, reading_notes
from analytics.regression.factors import text_among_numbers
from analytics.sources import as_frame
from analytics.subgroups.conditions import Feature, feature
from analytics.subgroups.evidence import LEAST_ROWS, Means
from analytics.subgroups.search import Find, Search
from twin import toolkit

MOST_FINDS, MOST_MIXES = 20, 5
MOST_FEATURES = 40
TIME_BLOCKS = 40
ENOUGH_CLUSTERS = 10
COURSE_POINTS = 120
_COLUMNS = [
    "kind",
    "description",
    "conditions",
    "rows",
    "share_before",
    "share_after",
    "before",
    "after",
    "part",
    "z",
    "p_value",
]


@dataclass(frozen=True)
class Explanation:
    """`subgroups` lists what changed: a `rate` within a group, the `mix` of groups, or the rate `everywhere` else.

    Their `part`s and the `unexplained` add up to `after` − `before`. `course` is the KPI over time, overall and for the
    first few. `sides` names the two periods, and `change` is when the second starts.
    """

    kpi: str
    sides: tuple[str, str]
    change: Any
    before: float
    after: float
    subgroups: pd.DataFrame
    course: pd.DataFrame
    tried: int
    notes: list[str]

    @property
    def headline(self) -> str:
        groups = self.subgroups[self.subgroups.kind != "everywhere"]
        before, after = _told_apart(self.before, self.after)
        said = f"{self.kpi} went from {before} ({self.sides[0]}) to {after} ({self.sides[1]})"
        if len(groups):
            how = "through the share of" if groups.kind.iloc[0] == "mix" else "where"
            return f"{said}, most clearly {how} {groups.description.iloc[0]}."
        return f"{said}, {'much alike everywhere' if len(self.subgroups) else 'which could be chance'}."

    @property
    def unexplained(self) -> float:
        return float(self.after - self.before - self.subgroups.part.sum())


def _told_apart(*figures: float) -> list[str]:
    """To four digits, or as many as their whole parts or their difference need."""
    size = max(*map(abs, figures), 1e-300)
    digits = max(4, np.log10(size) + 1, np.log10(size / max(np.ptp(figures), 1e-12 * size)) + 2)
    return [f"{each:,.{int(digits)}g}" for each in figures]


def _change_point(place: np.ndarray, values: np.ndarray, weights: np.ndarray | None) -> int:
    """The first period of the split that best parts the means."""
    values = values - values.mean()
    rows, weight, total = (
        np.bincount(place, each).cumsum()
        for each in (None, weights, values if weights is None else weights * values)
    )
    gain = (total[:-1] - weight[:-1] * total[-1] / weight[-1]) ** 2 / (
        weight[:-1] * (weight[-1] - weight[:-1])
    )
    return (
        int(
            np.argmax(
                gain
                * (np.minimum(rows[:-1], rows[-1] - rows[:-1]) >= max(LEAST_ROWS, 0.02 * rows[-1]))
            )
        )
        + 1
    )


def _describe(find: Find, features: Sequence[Feature]) -> tuple[str, dict[str, object]]:
    conditions = {
        features[each].name: features[each].labels[condition]
        for each, condition in find.description
    }
    words = (
        f"{name} is blank"
        if label is None
        else f"{name} {label}"
        if str(label)[:2] in ("<=", "> ")
        else f"{name} = {label}"
        for name, label in conditions.items()
    )
    return " and ".join(words) or "everywhere else", conditions


class _Rows:
    """The rows with a KPI, a time and a weight; each in a numbered `place` in time."""

    def __init__(
        self,
        frame: pd.DataFrame,
        kpi: str,
        time: str,
        weight: str | None,
        between: Sequence[object] | None,
    ) -> None:
        values, weights, column = (
            numbers(frame, kpi),
            numbers(frame, weight) if weight else None,
            frame[title(frame, time)],
        )
        stamps = times(frame, time) if between is None else _side(column, between)
        kept = ~np.isnan(values) & stamps.notna().to_numpy() & (weights is None or weights > 0)
        # A row on neither side, or of no weight, has no part in the means that were asked for.
        is_asked = (stamps.notna() | column.isna()).to_numpy() & (weights is None or weights != 0)
        reason = f"for blanks in {kpi} or {time}"
        if weight:
            reason += f", or a blank or negative {weight}"
        self.notes = reading_notes(frame) + left_out(
            int((is_asked & ~kept).sum()), int(is_asked.sum()), reason
        )
        if not kept.all():
            frame, values, stamps, weights = (
                frame[kept],
                values[kept],
                stamps[kept],
                None if weights is None else weights[kept],
            )
        self.place, self.times = pd.factorize(stamps, sort=True)
        if len(self.times) < 2:
            raise twin.InputError(f"{time} needs rows with {kpi} on both sides of the change.")
        self.frame, self.values, self.weights = frame, values, weights

    def means(
        self, label: np.ndarray, rows: np.ndarray | None = None, count: int = 2
    ) -> tuple[np.ndarray, np.ndarray]:
        """And the weights, of some rows or all, by their label."""
        own = slice(None) if rows is None else np.flatnonzero(rows)
        label, values, weights = (
            label[own],
            self.values[own],
            None if self.weights is None else self.weights[own],
        )
        weight = np.bincount(label, weights, count)
        return np.bincount(
            label, values if weights is None else weights * values, count
        ) / weight, weight

    def course(self, groups: Mapping[str, np.ndarray | None]) -> pd.DataFrame:
        step = -(-len(self.times) // COURSE_POINTS)
        starts, label = self.times[::step], self.place // step if step > 1 else self.place
        return pd.DataFrame(
            {"time": starts}
            | {name: self.means(label, rows, len(starts))[0] for name, rows in groups.items()}
        )


def _side(column: pd.Series, between: Sequence[object]) -> pd.Series:
    written, names = labels(column), list(map(str, between))
    if len(set(names)) != 2 or not set(names) <= set(known := written.dropna().unique()):
        raise twin.InputError(
            f"Name two values of {column.name} to compare. It has {', '.join(known[:10])}."
        )
    return written.map({names[0]: 0, names[1]: 1})


def explain(
    source: twin.TableSource,
    kpi: str,
    time: str,
    change: object = None,
    *,
    between: Sequence[object] | None = None,
    by: Sequence[str] = (),
    weight: str | None = None,
    cluster: str | None = None,
    depth: int = 3,
) -> Explanation:
    """Compares the rows from the `change` on, which is found if it isn't given, with those before.

    With `between`, it compares two values of the column `time` instead. It searches the columns `by`, or all others.
    Rows that share a `cluster`, or lie close in time, aren't taken to be independent.
    """
    if depth not in (1, 2, 3):
        raise twin.InputError(f"The depth is {depth}. Give 1, 2 or 3.")
    rows = _Rows(as_frame(source, [kpi, time]), kpi, time, weight, between)
    frame, tests = rows.frame, len(rows.times) if change is None and between is None else 1
    if between is not None or change is None:
        first = 1 if between is not None else _change_point(rows.place, rows.values, rows.weights)
    else:
        first = int(rows.times.searchsorted(moment(change, rows.times)))
    is_after = rows.place >= first
    if min(is_after.sum(), (~is_after).sum()) < LEAST_ROWS:
        span = f" {time} runs from {spell_time(rows.times[0])} to {spell_time(rows.times[-1])}." * (
            between is None
        )
        raise twin.InputError(f"There must be {LEAST_ROWS} rows on each side of the change.{span}")
    taken = {title(frame, name) for name in (kpi, time, weight, cluster) if name}
    names = [title(frame, name) for name in by] or [name for name in frame if name not in taken]
    features = [found for name in names if (found := feature(frame[name], 2 * LEAST_ROWS))]
    if len(features) > MOST_FEATURES:
        raise twin.InputError(
            f"There are {len(features)} columns to search, and the limit is {MOST_FEATURES}. "
            f"Name some with {toolkit.option('by')}."
        )
    clusters = (
        {"given": pd.factorize(frame[title(frame, cluster)], use_na_sentinel=False)[0]}
        if cluster
        else {}
    )
    if (count := len(rows.times)) > 5:
        clusters["time"] = (np.arange(count) * min(TIME_BLOCKS, count) // count)[rows.place]
    with np.errstate(all="ignore"):
        search = Search(features, rows.values, rows.weights, is_after, clusters, depth)
        (before, after), finds = (
            rows.means(is_after.astype(int))[0],
            _finds(search, rows, is_after, tests),
        )
        table = pd.DataFrame(
            [(kind, *_describe(find, features), *figures) for kind, find, figures in finds],
            columns=_COLUMNS,
        )
        shown = {
            name: find.rows
            for name, (kind, find, _) in zip(table.description[:3], finds, strict=False)
            if kind == "rate"
        }
        course = rows.course({"all rows": None, **shown}) if between is None else pd.DataFrame()
    notes = list(rows.notes)
    for name in names:
        if (cell := text_among_numbers(frame[name])) is not None:
            notes.append(
                f"{name} is mostly numbers, but has {cell[:40]!r}, so it is searched as labels, not ranges."
            )
    if search.cubes.skipped:
        notes.append(
            f"{search.cubes.skipped:,} sets of columns have too many levels to search together."
        )
    if cluster and (count := clusters["given"].max() + 1) < ENOUGH_CLUSTERS:
        notes.append(
            f"With only {count} values of {cluster}, even a large change may pass for chance."
        )
    when = None if between is not None else rows.times[first]
    sides = (
        (str(between[0]), str(between[1]))
        if between is not None
        else (f"before {spell_time(when)}", "since")
    )
    return Explanation(
        title(frame, kpi),
        sides,
        when,
        float(before),
        float(after),
        table,
        course,
        search.tried,
        notes,
    )


def _finds(
    search: Search, rows: _Rows, is_after: np.ndarray, tests: int
) -> list[tuple[str, Find, tuple[float, ...]]]:
    period = is_after.astype(int)
    overall, weight = rows.means(period)
    mixes = [
        ("mix", find, part)
        for find, part in search.mixes(0.05 * abs(overall[1] - overall[0]), MOST_MIXES)
    ]
    rates = [("rate", find) for find in search.rates(MOST_FINDS)]
    rates += [("everywhere", find)] if (find := search.everywhere(tests)) else []
    parts = [
        (
            kind,
            find,
            float((own := Means.of(search.total(find.rows))).change * own.weight[1] / weight[1]),
        )
        for kind, find in rates
    ]
    found = []
    for kind, find, part in sorted([*parts, *mixes], key=lambda each: each[0] == "everywhere"):
        means, weights = rows.means(period, find.rows)
        found.append(
            (
                kind,
                find,
                (int(find.rows.sum()), *(weights / weight), *means, part, find.score, find.p_value),
            )
        )
    return found
