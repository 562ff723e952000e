"""Distributions fitted to a table, overall and by group."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

import numpy as np
import pandas as pd

from twin import distributions
from twin.faults import InputError
from twin.fitting.observations import Observations
from twin.fitting.pooling import pool
from twin.fitting.samples import Samples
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

BARS = 40
POINTS = 150
_FINE = (np.arange(20_000) + 0.5) / 20_000


@dataclass(frozen=True)
class Fits:
    """`table` has a row for each group, and `candidates` every family tried on it, best first."""

    table: pd.DataFrame
    candidates: pd.DataFrame
    samples: Samples

    @classmethod
    def of(
        cls, samples: Samples, kin: Array | None, wanted: Array, families: Array | None = None
    ) -> "Fits":
        """Of the `wanted` groups. With `kin`, thin ones are pooled. `families` settles the family of each."""
        from twin.fitting.choice import candidates, choose

        pooled, is_thin = (
            (samples, np.zeros(samples.count, bool)) if kin is None else pool(samples, kin)
        )
        own, pooled = samples.take(wanted), pooled.take(wanted)
        tried = candidates(pooled, families)
        table = choose(pooled, tried if families is None else tried.assign(fits=True))
        counts = {
            "values": own.size.round().astype(int),
            "open": (own.size - own.closed).round().astype(int),
        }
        return cls(
            table.assign(**counts, pooled=is_thin[wanted]), tried.drop(columns="counts"), own
        )

    def ranking(self, group: int = 0) -> pd.DataFrame:
        tried = (
            self.candidates[self.candidates.group == group]
            .drop(columns="group")
            .reset_index(drop=True)
        )
        return tried.assign(chosen=tried.distribution == self.table.distribution[group])

    def _both(self, group: int) -> tuple[Samples, distributions.Distribution]:
        return self.samples.take(np.array([group])), distributions.parse(
            self.table.distribution[group]
        )

    def density(self, group: int = 0) -> pd.DataFrame:
        """The share of the values, `observed` and `fitted`, in each band from `low` to `high`."""
        sample, law = self._both(group)
        drawn, reached = law.at(_FINE), sample.chance.cumsum()
        low, high = sample.value[0], sample.value[np.searchsorted(reached[:-1], 0.995)]
        low, high = min(low, drawn[100]), max(high, drawn[-100])
        if sample.is_whole[0]:
            width = np.ceil((high - low + 1) / BARS)
            edges = np.arange(np.floor(low) - 0.5, high + width, width)
        else:
            edges = np.histogram_bin_edges(
                [low, high], int(np.clip(2 * sample.size[0] ** 0.4, 5, BARS))
            )
        observed, fitted = (
            np.histogram(sample.value, edges, weights=sample.chance)[0],
            np.histogram(drawn, edges)[0],
        )
        return pd.DataFrame(
            {
                "low": edges[:-1],
                "high": edges[1:],
                "observed": observed,
                "fitted": fitted / len(drawn),
            }
        )

    def quantiles(self, group: int = 0) -> pd.DataFrame:
        """For a Q-Q plot."""
        sample, law = self._both(group)
        count = int(np.clip(sample.closed[0], 1, POINTS))
        chances = (np.arange(count) + 0.5) / count
        places = np.searchsorted(sample.chance.cumsum()[:-1], chances)
        table = pd.DataFrame(
            {"chance": chances, "observed": sample.value[places], "fitted": law.at(chances)}
        )
        return table[~sample.is_open[places]]


@dataclass(frozen=True)
class Fitted:
    """`overall` has one group, of all the rows that weren't `left_out`; `groups` has those of `by`, if any."""

    overall: Fits
    groups: Fits | None
    left_out: LeftOut

    def __repr__(self) -> str:
        groups = f", and {len(self.groups.table):,} in groups.table" if self.groups else ""
        return f"<Fitted {self.distribution}{groups}>"

    @property
    def distribution(self) -> str:
        """As a cell would spell it."""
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
    """Fits a column of a file or DataFrame; with `since`, the days from that column's dates to this one's.

    Args:
        source: A file or DataFrame.
        column: What to fit; with `since`, the end date.
        since: The column of start dates.
        by: Columns whose groups are fitted too.
        open_if: A column that says yes where the value is still growing.
        today: A row with no end date is open until then.
        spelling: The `sheet`, `day_first`, `decimal` and `columns` of `twin.Spelling`.
    """
    by = [by] if isinstance(by, str) else list(by)
    records = Records.read(source, [column, since, open_if, *by], **spelling)
    if column is None and len(records.titles) > 1:
        lack = "" if records.sheet.has_header else "There is no header. "
        raise InputError(f"{lack}Name the column to fit: {', '.join(records.titles[:40])}.")
    if (since and open_if) or (today is not None and not since):
        raise InputError(
            "Open rows are marked either by a column of yes and no, or by two dates and today's."
        )
    column = column or records.titles[0]
    if since:
        seen = Observations.between(
            records, since, column, None if today is None else as_days(read_date(today))
        )
    else:
        seen = Observations.of_column(records, column, True, open_if)
    overall, groups = Fits.of(seen.grouped([])[0], None, np.zeros(1, int)), None
    if by:
        samples, keys, kin = seen.grouped([in_one_case(records.names(name)) for name in by])
        found = Fits.of(samples, kin, np.arange(samples.count))
        names = pd.DataFrame(keys, columns=list(map(records.title, by)), dtype="str")
        names = names.rename(
            columns=lambda title: f"{title} (group)" if title in found.table else title
        )
        groups = Fits(names.join(found.table), found.candidates, found.samples)
    return Fitted(overall, groups, seen.sieve.left_out)
