"""Explains a change in a KPI by the subgroups behind it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.frames import moment, spell_time, title
from analytics.regression.factors import text_among_numbers
from analytics.sources import as_frame
from analytics.subgroups import naming
from analytics.subgroups.conditions import Feature, feature
from analytics.subgroups.evidence import LEAST_ROWS
from analytics.subgroups.rows import KpiRows
from analytics.subgroups.search import TIME, Subgroup, SubgroupSearch
from twin import toolkit

MOST_RATES = 20
MOST_MIXES = 5
LEAST_MIX = 0.05
"""The share of the change that a mix must account for."""
MOST_FEATURES = 40
TIME_BLOCKS = 40
ENOUGH_CLUSTERS = 10
"""With fewer, even a large change may pass for chance."""
ROUNDING = 1e-11
"""Of the means' size, what adding up many rows may be out by."""
_GIVEN = "given"


@dataclass(frozen=True)
class Explanation:
    """What lies behind a change in a KPI, as `explain` finds it.

    Attributes:
        kpi: The KPI's column.
        sides: The names of the two periods.
        change: The first time of the second period; None if two values were compared.
        before: The KPI's mean in the first period.
        after: Its mean in the second.
        subgroups: A row for each finding. Its `kind` is `rate` if the KPI moved within the group,
            `mix` if the group's share did, and `everywhere` for the rows that are left. It has a
            `description`, the same as a dictionary of `conditions`, its number of `rows`, its
            `share_before` and `share_after`, its mean `before` and `after`, its `part` of the
            change, a `z`, and a `p_value` that allows for the whole search. Its `equivalents` are
            other conditions that pick the same rows as one of its own, in words.
        course: The KPI by `time`, for `all rows` and for the first few subgroups.
        tried: The number of subgroups that were scored.
        notes: Warnings, such as of rows that are left out.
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
        """The change and its clearest cause, in a sentence."""
        before, after = _told_apart(self.before, self.after)
        first, second = self.sides
        change = f"{self.kpi} went from {before} ({first}) to {after} ({second})"
        if self.subgroups.empty:
            return f"{change}, which could be chance."
        clearest = self.subgroups.iloc[0]
        if clearest.kind == "everywhere":
            return f"{change}, much alike everywhere."
        how = "through the share of" if clearest.kind == "mix" else "where"
        alike = f" (the same rows as {clearest.equivalents})" if clearest.equivalents else ""
        return f"{change}, most clearly {how} {clearest.description}{alike}."

    @property
    def unexplained(self) -> float:
        """What is left of `after` − `before`, once each subgroup's `part` is taken off."""
        parts = self.subgroups.part
        left = float(self.after - self.before - parts.sum())
        size = abs(self.after) + abs(self.before) + parts.abs().sum()
        return left if abs(left) > ROUNDING * size else 0.0


def _told_apart(one: float, other: float) -> tuple[str, str]:
    """To four digits, or as many as their whole parts or their difference need."""
    size = max(abs(one), abs(other), 1e-300)
    difference = max(abs(one - other), 1e-12 * size)
    whole_digits = np.log10(size) + 1
    differing_digits = np.log10(size / difference) + 2
    digits = int(max(4, whole_digits, differing_digits))
    return f"{one:,.{digits}g}", f"{other:,.{digits}g}"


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
    """Finds the subgroups behind a change in a KPI.

    Every subgroup of up to `depth` conditions is scored by a t-test, with Bonferroni's correction.
    The strongest is taken out, and the search repeats. Pure noise gives any finding in under 5% of
    tables.

    Args:
        source: A file or a DataFrame, with a row for each shipment, order line or the like.
        kpi: The column whose mean changed: numbers, or yes and no.
        time: The column of dates or numbers that orders the rows.
        change: The first time of the second period. By default, the one that best parts the means.
        between: Two values of the column `time` to compare, in place of two periods.
        by: The columns to search; by default, all others. There may be 40.
        weight: A column that makes the KPI a weighted mean.
        cluster: A column whose rows may move together, as those close in time may.
        depth: The most conditions that describe a subgroup: 1, 2 or 3.

    Returns:
        The subgroups, each with its part of the change.

    Raises:
        InputError: If a column is missing, either side has under ten rows, or most rows are blank.
    """
    if depth not in (1, 2, 3):
        raise twin.InputError(f"{toolkit.option('depth')} is {depth}. Give 1, 2 or 3.")
    rows = KpiRows.of(as_frame(source, [kpi, time]), kpi, time, weight, between)
    split = _split(rows, time, change, between)
    names = _searched_columns(rows.frame, by, [kpi, time, weight, cluster])
    features = _features(rows.frame, names)
    clusters = _clusters(rows, cluster)
    period = split.is_after.astype(int)

    with np.errstate(all="ignore"):
        search = SubgroupSearch(
            features, rows.values, rows.weights, split.is_after, clusters, depth
        )
        (before, after), _ = rows.means(period)
        subgroups = _subgroups(search, after - before, split.dates_tried)
        table = _table(subgroups, features, rows, period)
        course = pd.DataFrame()
        if between is None:
            course = rows.course(_charted(subgroups, table.description))

    notes = rows.notes + _notes_on_columns(rows.frame, names, search.cubes.skipped)
    if cluster:
        notes += _notes_on_clusters(cluster, clusters[_GIVEN])
    return Explanation(
        kpi=title(rows.frame, kpi),
        sides=split.sides,
        change=split.change,
        before=float(before),
        after=float(after),
        subgroups=table,
        course=course,
        tried=search.tried,
        notes=notes,
    )


class _Periods(NamedTuple):
    """The two periods. The choice among `dates_tried` dates counts as so many tests."""

    is_after: np.ndarray
    sides: tuple[str, str]
    change: object = None
    dates_tried: int = 1


def _split(rows: KpiRows, time: str, change: object, between: Sequence[object] | None) -> _Periods:
    if between is not None:
        is_after = rows.place >= 1
        _check_sides(is_after)
        return _Periods(is_after, (str(between[0]), str(between[1])))
    if change is None:
        first = rows.change_point()
        dates_tried = len(rows.times)
    else:
        first = int(rows.times.searchsorted(moment(change, rows.times)))
        dates_tried = 1
    is_after = rows.place >= first
    start = spell_time(rows.times[0])
    end = spell_time(rows.times[-1])
    _check_sides(is_after, f" {time} runs from {start} to {end}.")
    when = rows.times[first]
    sides = (f"before {spell_time(when)}", "since")
    return _Periods(is_after, sides, when, dates_tried)


def _check_sides(is_after: np.ndarray, hint: str = "") -> None:
    if min(is_after.sum(), np.sum(~is_after)) < LEAST_ROWS:
        raise twin.InputError(f"There must be {LEAST_ROWS} rows on each side of the change.{hint}")


def _searched_columns(
    frame: pd.DataFrame, by: Sequence[str], reserved: Sequence[str | None]
) -> list[str]:
    taken = {title(frame, name) for name in reserved if name}
    chosen = [title(frame, name) for name in by]
    return chosen or [name for name in frame if name not in taken]


def _features(frame: pd.DataFrame, names: Sequence[str]) -> list[Feature]:
    candidates = (feature(frame[name], 2 * LEAST_ROWS) for name in names)
    features = [each for each in candidates if each]
    if len(features) > MOST_FEATURES:
        raise twin.InputError(
            f"There are {len(features)} columns to search, and the limit is {MOST_FEATURES}. "
            f"Name some with {toolkit.option('by')}."
        )
    return features


def _clusters(rows: KpiRows, cluster: str | None) -> dict[str, np.ndarray]:
    """Numbers the rows by the column `cluster`, and by stretches of time if there are enough."""
    clusters = {}
    if cluster:
        column = rows.frame[title(rows.frame, cluster)]
        clusters[_GIVEN], _ = pd.factorize(column, use_na_sentinel=False)
    count = len(rows.times)
    if count > 5:
        block_of_time = np.arange(count) * min(TIME_BLOCKS, count) // count
        clusters[TIME] = block_of_time[rows.place]
    return clusters


def _subgroups(search: SubgroupSearch, change: float, dates_tried: int) -> list[Subgroup]:
    """In the order that they are listed in, which isn't the one that they are found in."""
    mixes = list(search.mixes(LEAST_MIX * abs(change), MOST_MIXES))
    rates = list(search.rates(MOST_RATES))
    subgroups = rates + mixes
    if everywhere := search.everywhere(dates_tried):
        subgroups.append(everywhere)
    return subgroups


class _TableRow(NamedTuple):
    kind: str
    description: str
    conditions: dict[str, object]
    rows: int
    share_before: float
    share_after: float
    before: float
    after: float
    part: float
    z: float
    p_value: float
    equivalents: str


def _table(
    subgroups: Sequence[Subgroup],
    features: Sequence[Feature],
    rows: KpiRows,
    period: np.ndarray,
) -> pd.DataFrame:
    _, whole_weight = rows.means(period)
    table = []
    all_rows = np.ones(len(period), bool)
    is_left = all_rows
    for subgroup in subgroups:
        among = is_left if subgroup.kind == "rate" else all_rows
        conditions, equivalents = naming.name(subgroup.description, features, among)
        is_left = is_left & ~subgroup.rows
        (before, after), weight = rows.means(period, subgroup.rows)
        share_before, share_after = weight / whole_weight
        row = _TableRow(
            kind=subgroup.kind,
            description=naming.in_words(conditions),
            conditions=conditions,
            rows=int(subgroup.rows.sum()),
            share_before=share_before,
            share_after=share_after,
            before=before,
            after=after,
            part=subgroup.part,
            z=subgroup.score,
            p_value=subgroup.p_value,
            equivalents=", or ".join(equivalents),
        )
        table.append(row)
    return pd.DataFrame(table, columns=list(_TableRow._fields))


def _charted(subgroups: Sequence[Subgroup], names: pd.Series) -> dict[str, np.ndarray | None]:
    """The rows of each line in the chart."""
    lines: dict[str, np.ndarray | None] = {"all rows": None}
    for name, subgroup in zip(names[:3], subgroups, strict=False):
        if subgroup.kind == "rate":
            lines[name] = subgroup.rows
    return lines


def _notes_on_columns(frame: pd.DataFrame, names: Sequence[str], skipped_sets: int) -> list[str]:
    notes = []
    for name in names:
        cell = text_among_numbers(frame[name])
        if cell is not None:
            notes.append(
                f"{name} is mostly numbers, but has {cell[:40]!r}, "
                "so it is searched as labels, not ranges."
            )
    if skipped_sets:
        notes.append(f"{skipped_sets:,} sets of columns have too many levels to search together.")
    return notes


def _notes_on_clusters(name: str, cluster: np.ndarray) -> list[str]:
    count = cluster.max() + 1
    if count >= ENOUGH_CLUSTERS:
        return []
    return [f"With only {count} values of {name}, even a large change may pass for chance."]
