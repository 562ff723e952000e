"""Distributions fitted to a table, overall and by group."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd

from twin import distributions
from twin.faults import InputError
from twin.fitting.observations import Observations
from twin.fitting.pooling import pool
from twin.fitting.samples import Samples
from twin.options import reading_option
from twin.tables import (
    Array,
    LeftOut,
    Records,
    Spelling,
    TableSource,
    as_days,
    in_one_case,
    read_date,
)

MOST_BARS = 40
MOST_POINTS = 150
_FINE_STEPS = 20_000
"""A fitted distribution is drawn from so many of its quantiles."""
_HIDDEN_TAIL = 0.005
"""The share that a histogram may leave off at an end."""


@dataclass(frozen=True)
class Fits:
    """The distributions fitted to some groups of values.

    Attributes:
        table: A row for each group. It has the chosen `family`, the `distribution` as a cell would
            spell it, and that one's `mean`, `sd` and `aic`; the Kolmogorov-Smirnov `distance` and
            its `p_value`; the number of `values`, and of those that are still `open`; and whether
            the group had so few that it was `pooled` with its peers.
        candidates: A row for each `group` and family tried, best first, and whether it `fits`.
        samples: Each group's own values.
    """

    table: pd.DataFrame
    candidates: pd.DataFrame
    samples: Samples

    @classmethod
    def of(
        cls, samples: Samples, parents: Array | None, wanted: Array, families: Array | None = None
    ) -> "Fits":
        """Fits values that are already in groups. `twin.fit` starts from a table.

        Args:
            samples: All the groups.
            parents: A number for each group, which its nearest peers share. Without these, thin
                groups aren't pooled.
            wanted: The numbers of the groups to fit.
            families: The name of the family for each of those, if it isn't to be chosen.

        Returns:
            The fits, with the `wanted` groups numbered from 0.
        """
        # SciPy's distributions are slow to import, and most models fit nothing.
        from twin.fitting.choice import candidates, choose

        pooled = samples
        is_pooled = np.zeros(samples.count, bool)
        if parents is not None:
            pooled, is_pooled = pool(samples, parents)
        pooled = pooled.take(wanted)
        tried = candidates(pooled, families)
        eligible = tried if families is None else tried.assign(fits=True)

        own = samples.take(wanted)
        table = choose(pooled, eligible).assign(
            values=own.size.round().astype(int),
            open=(own.size - own.closed).round().astype(int),
            pooled=is_pooled[wanted],
        )
        return cls(table, tried.drop(columns="is_discrete"), own)

    def ranking(self, group: int = 0) -> pd.DataFrame:
        """The families that were tried on a group.

        Args:
            group: Its row in `table`, from 0.

        Returns:
            Its `candidates`, best first, and whether each was `chosen`.
        """
        tried = self.candidates[self.candidates.group == group]
        tried = tried.drop(columns="group").reset_index(drop=True)
        return tried.assign(chosen=tried.distribution == self.table.distribution[group])

    def density(self, group: int = 0) -> pd.DataFrame:
        """A histogram of a group's values, beside its distribution.

        Args:
            group: Its row in `table`, from 0.

        Returns:
            A row for each band from `low` to `high`, with its `observed` and `fitted` shares.
        """
        sample = self._sample(group)
        fitted_values = self._distribution(group).at(_even_chances(_FINE_STEPS))
        edges = _band_edges(sample, fitted_values)
        observed, _ = np.histogram(sample.value, edges, weights=sample.chance)
        fitted, _ = np.histogram(fitted_values, edges)
        columns = {
            "low": edges[:-1],
            "high": edges[1:],
            "observed": observed,
            "fitted": fitted / _FINE_STEPS,
        }
        return pd.DataFrame(columns)

    def quantiles(self, group: int = 0) -> pd.DataFrame:
        """The points of a group's Q-Q plot.

        Args:
            group: Its row in `table`, from 0.

        Returns:
            A row for each of up to 150 values of `chance`, with the `observed` and `fitted`
            quantiles. Those that lie beyond every closed value are left out.
        """
        sample = self._sample(group)
        count = int(np.clip(sample.closed[0], 1, MOST_POINTS))
        chances = _even_chances(count)
        entries = _entries_at(sample, chances)
        columns = {
            "chance": chances,
            "observed": sample.value[entries],
            "fitted": self._distribution(group).at(chances),
        }
        return pd.DataFrame(columns)[~sample.is_open[entries]]

    def _sample(self, group: int) -> Samples:
        return self.samples.take(np.array([group]))

    def _distribution(self, group: int) -> distributions.Distribution:
        return distributions.parse(self.table.distribution[group])


def _even_chances(count: int) -> Array:
    return (np.arange(count) + 0.5) / count


def _entries_at(sample: Samples, chances: Array | float) -> Array:
    """The entries of a lone group that are its quantiles."""
    reached = sample.chance.cumsum()
    return np.asarray(np.searchsorted(reached[:-1], chances))


def _band_edges(sample: Samples, fitted_values: Array) -> Array:
    """Bands that cover nearly all of a lone group, and of the sorted `fitted_values`."""
    low, high = _range_shown(sample, fitted_values)
    if sample.is_whole[0]:
        width = np.ceil((high - low + 1) / MOST_BARS)
        return np.asarray(np.arange(np.floor(low) - 0.5, high + width, width))
    bars = np.clip(2 * sample.size[0] ** 0.4, 5, MOST_BARS)
    return np.histogram_bin_edges([low, high], int(bars))


def _range_shown(sample: Samples, fitted_values: Array) -> tuple[float, float]:
    tail = round(_HIDDEN_TAIL * len(fitted_values))
    highest_shown = _entries_at(sample, 1 - _HIDDEN_TAIL)
    low = min(sample.value[0], fitted_values[tail])
    high = max(sample.value[highest_shown], fitted_values[-tail])
    return float(low), float(high)


@dataclass(frozen=True)
class Fitted:
    """What `twin.fit` found.

    Attributes:
        overall: The fit to all the rows together, as one group.
        groups: The fit to each group of `by`, with its names first in `table`; or None.
        left_out: How many rows weren't used, for each reason. Its `lines()` puts that in words.
    """

    overall: Fits
    groups: Fits | None
    left_out: LeftOut

    def __repr__(self) -> str:
        groups = f", and {len(self.groups.table):,} in groups.table" if self.groups else ""
        return f"<Fitted {self.distribution}{groups}>"

    @property
    def distribution(self) -> str:
        """The overall fit, as a model's cell would spell it: `gamma(mean=12, sd=3)`, say."""
        return str(self.overall.table.distribution[0])


def fit(
    source: TableSource,
    column: str | None = None,
    *,
    since: str | None = None,
    by: str | Sequence[str] = (),
    open_if: str | None = None,
    today: object = None,
    **spelling: Unpack[Spelling],
) -> Fitted:
    """Finds the distribution that a column of numbers follows, or the days between two dates.

    Each family that suits the values is fitted by maximum likelihood. Of those that come near the
    values, and have their mean and spread, the best by AIC is chosen. If none does, the values
    themselves are the distribution. A value that is still open counts as a lower bound.

    Args:
        source: A file or DataFrame.
        column: What to fit; with `since`, the end dates. A table of one column needs none.
        since: The column of start dates. A row with no end date is still open.
        by: Columns whose groups are fitted too. A group with few values borrows from its peers.
        open_if: A column that says yes where the value is still growing. Not with `since`.
        today: With `since`, the date until which rows have been open. By default, the table's last.
        sheet: The sheet to read, in a workbook.
        day_first: Whether 01/02/2027 is in February, where no date in the file settles that.
        decimal: The decimal mark, `.` or `,`, where no number in the file settles that.
        columns: The file's title for a name, such as `{"days": "Lead time"}`.

    Returns:
        The `distribution` to put in a cell, with the evidence for it and the rows left out.

    Raises:
        InputError: A column is missing or could be read two ways, or too few rows can be used.

    Example:
        twin.fit("receipts.csv", "received", since="ordered", by="supplier").groups.table
    """
    by = [by] if isinstance(by, str) else list(by)
    records = Records.read(source, [column, since, open_if, *by], **spelling)
    observations = _observe(records, column or _only_title(records), since, open_if, today)
    samples, _, _ = observations.grouped([])
    overall = Fits.of(samples, None, np.arange(1))
    groups = _fit_groups(records, observations, by) if by else None
    return Fitted(overall, groups, observations.sieve.left_out)


def _only_title(records: Records) -> str:
    if len(records.titles) == 1:
        return records.titles[0]
    remedy = f"Name the column to fit: {', '.join(records.titles[:40])}."
    raise InputError(remedy if records.sheet.has_header else f"There is no header. {remedy}")


def _observe(
    records: Records, column: str, since: str | None, open_if: str | None, today: object
) -> Observations:
    if (since and open_if) or (today is not None and not since):
        raise InputError(
            "Open rows are marked either by a column of yes and no, or by two dates and today's."
        )
    if not since:
        return Observations.of_column(records, column, are_times=True, open_if=open_if)
    with reading_option("today"):
        day = None if today is None else as_days(read_date(today))
    return Observations.between(records, since, column, day)


def _fit_groups(records: Records, observations: Observations, by: Sequence[str]) -> Fits:
    keys = [in_one_case(records.names(name)) for name in by]
    samples, names, parents = observations.grouped(keys)
    fits = Fits.of(samples, parents, np.arange(samples.count))
    titles = [
        f"{title} (group)" if title in fits.table else title for title in map(records.title, by)
    ]
    named = pd.DataFrame(names, columns=titles, dtype="str")
    return replace(fits, table=named.join(fits.table))
