"""The values to fit, taken from a table's rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from twin.fitting.samples import Samples, without_dust
from twin.tables import Array, Reading, Records, Sieve, describe_left_out, drop_cancelled, is_status

FEWEST_CLOSED = 10
_UNSET = r"(?i)null|none|nat|open|[-–0./: ]+|.*9999.*"
"""How systems write a date that hasn't come yet."""


def _clocks_ahead(records: Records, first: Reading, last: Reading) -> Array:
    """The days by which each row's `last` clock is ahead of its `first`."""
    one, other = (
        np.full(len(records), np.nan) if each.offsets is None else each.offsets
        for each in (first, last)
    )
    for own, offsets, their_offsets in ((first, one, other), (last, other, one)):
        if (
            lacks_zone := np.isnan(offsets) & ~np.isnan(their_offsets) & (own.values % 1 > 0)
        ).any():
            problem = f"{own.texts[lacks_zone][0]!r} has no time zone, but the row's other time has"
            row = int(records.sheet.cells.index[lacks_zone][0])
            raise records.fault(own.title, problem, "Give both an offset, or neither", row)
    return np.asarray(np.nan_to_num(other - one))


@dataclass(frozen=True)
class Observations:
    """`values` and `is_open` have an entry for every row, kept by the `sieve` or not."""

    values: Array
    is_open: Array
    sieve: Sieve

    @classmethod
    def of_column(
        cls, records: Records, column: str, are_times: bool, open_if: str | None = None
    ) -> "Observations":
        sieve, is_open = records.sieve(), np.zeros(len(records), bool)
        if not is_status(records.title(column)):
            drop_cancelled(records, sieve)
        values = sieve.require(records.numbers(column, are_times=are_times))
        sieve.drop(values < 0, f"{records.title(column)} is negative")
        if open_if:
            flags = pd.Series(records.texts(open_if), dtype="str").str.lower()
            is_open = flags.isin(["yes", "y", "true", "1", "x", "open"]).to_numpy()
            is_closed = flags.isin(["no", "n", "false", "0", "", "closed"]).to_numpy()
            sieve.drop(~is_open & ~is_closed, f"{records.title(open_if)} is neither yes nor no")
        return cls(values, is_open, sieve)._checked(records)

    @classmethod
    def between(
        cls, records: Records, since: str, until: str, today: float | None, latest: float = np.inf
    ) -> "Observations":
        """A row with no `until` is still open `today`; by default on the table's last date, or on `latest`."""
        sieve = records.sieve()
        drop_cancelled(records, sieve)
        first, last = records.dates(since, until)
        is_unset = pd.Series(last.texts, dtype="str").str.fullmatch(_UNSET).to_numpy()
        start = sieve.require(first)
        end = sieve.require(
            last._replace(texts=np.where(is_unset, "", last.texts)), may_be_blank=True
        )
        end = end - _clocks_ahead(records, first, last)
        # An end with no time of day may be at any time on it.
        end = np.where((last.values == np.floor(start)) & (end < start), start, end)
        sieve.drop(end < start, f"{last.title} is before {first.title}")
        is_open, closed = np.isnan(end), (end - start)[sieve.kept & ~np.isnan(end)]
        if today is None:
            last_end = np.nanmax(end[sieve.kept], initial=0)
            today = min(
                start[sieve.kept & (start <= last_end + closed.max(initial=0))].max(
                    initial=last_end
                ),
                latest,
            )
        values = (np.where(is_open, today, end) - start).round(8)
        sieve.drop(values < 0, f"{first.title} is still to come", is_meant=True)
        if (
            is_stale := is_open & (values > 2 * closed.max(initial=0) + 1) & sieve.kept
        ).sum() < len(closed) / 4:
            sieve.drop(
                is_stale, "the row has been open twice as long as any other took, as if cancelled"
            )
        return cls(values, is_open, sieve)._checked(records)

    def _checked(self, records: Records) -> "Observations":
        closed, still_open = (
            (self.sieve.kept & each).sum() for each in (~self.is_open, self.is_open)
        )
        if not closed:
            cause = describe_left_out(self.sieve.left_out) or "none is closed"
            raise records.fault(None, f"no row has a value to fit: {cause}", "Check the column")
        self.sieve.refuse_most()
        if closed < min(FEWEST_CLOSED, still_open / 2):
            problem = (
                f"{still_open:,} rows are still open, and only {closed} closed, which shows "
                "no more than a lower bound"
            )
            raise records.fault(None, problem, "Add older rows")
        return self

    def grouped(self, keys: Sequence[Array]) -> tuple[Samples, list[tuple[str, ...]], Array]:
        """The samples; each one's key; and its kin, who share all of that but the last part."""
        kept = self.sieve.kept
        frame = pd.DataFrame(
            {place: key[kept] for place, key in enumerate([np.full(len(kept), ""), *keys])},
            dtype=object,
        )
        group = frame.groupby(list(frame)).ngroup().to_numpy()
        named = frame.iloc[np.unique(group, return_index=True)[1]]
        kin = named.groupby(list(frame)[: max(len(keys), 1)]).ngroup().to_numpy()
        samples = Samples.of(len(named), group, without_dust(self.values[kept]), self.is_open[kept])
        return samples, [tuple(row[1:]) for row in named.to_numpy().tolist()], kin
