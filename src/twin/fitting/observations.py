"""The values to fit, taken from a table's rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from twin.fitting.samples import Samples
from twin.tables import Array, Records, Sieve, account


@dataclass(frozen=True)
class Observations:
    """`values` and `is_open` have an entry for every row, kept by the `sieve` or not."""

    values: Array
    is_open: Array
    sieve: Sieve

    @classmethod
    def of_column(cls, records: Records, column: str, are_times: bool, open_if: str | None = None) -> "Observations":
        sieve, is_open = Sieve(len(records)), np.zeros(len(records), bool)
        values = sieve.require(records.numbers(column, are_times=are_times))
        sieve.drop(values < 0, f"{records.title(column)} is negative")
        if open_if:
            flags = pd.Series(records.texts(open_if), dtype="str").str.lower()
            is_open = flags.isin(["yes", "y", "true", "1", "x", "open"]).to_numpy()
            is_closed = flags.isin(["no", "n", "false", "0", "", "closed"]).to_numpy()
            sieve.drop(~is_open & ~is_closed, f"{records.title(open_if)} is neither yes nor no")
        return cls(values, is_open, sieve)._checked(records)

    @classmethod
    def between(cls, records: Records, since: str, until: str, today: float | None) -> "Observations":
        """A row with no `until` is still open `today`; by default, on the last date in the table."""
        sieve, (first, last) = Sieve(len(records)), records.dates(since, until)
        start, end = sieve.require(first), sieve.require(last, may_be_blank=True)
        sieve.drop(end < start, f"{last.title} is before {first.title}")
        if today is None:
            today = np.nanmax(np.append(start[sieve.kept], end[sieve.kept]), initial=0)
        is_open = np.isnan(end)
        sieve.drop(is_open & (start > today), f"{first.title} is still to come")
        return cls((np.where(is_open, today, end) - start).round(8), is_open, sieve)._checked(records)

    def _checked(self, records: Records) -> "Observations":
        if not (self.sieve.kept & ~self.is_open).any():
            cause = account(self.sieve.left_out) or "none is closed"
            raise records.fault(None, f"no row has a value to fit: {cause}", "Check the column")
        return self

    def grouped(self, keys: Sequence[Array]) -> tuple[Samples, list[tuple[str, ...]], Array]:
        """The samples; each one's key; and its kin, who share all of that but the last part."""
        kept = self.sieve.kept
        frame = pd.DataFrame(
            {place: key[kept] for place, key in enumerate([np.full(len(kept), ""), *keys])}, dtype=object
        )
        group = frame.groupby(list(frame)).ngroup().to_numpy()
        named = frame.iloc[np.unique(group, return_index=True)[1]]
        kin = named.groupby(list(frame)[: max(len(keys), 1)]).ngroup().to_numpy()
        # Twelve digits, so that a spreadsheet's 342.0000000000001 is a whole number.
        values = self.values[kept]
        values = np.where(np.abs(values - values.round()) <= 1e-12 * values, values.round(), values)
        samples = Samples.of(len(named), group, values, self.is_open[kept])
        return samples, [tuple(row[1:]) for row in named.to_numpy().tolist()], kin
