"""The values to fit, taken from a table's rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from twin.fitting.samples import Samples, snapped_to_whole
from twin.tables import Array, Reading, Records, Sieve, describe_left_out, drop_cancelled, is_status

FEWEST_CLOSED = 10
_UNSET = r"(?i)null|none|nat|open|[-–0./: ]+|.*9999.*"
"""How systems write a date that hasn't come yet."""
_OPEN = ("yes", "y", "true", "1", "x", "open")
_CLOSED = ("no", "n", "false", "0", "", "closed")


@dataclass(frozen=True)
class Observations:
    """A value for every row of a table.

    Attributes:
        values: The numbers, with times in days.
        is_open: Whether each is still growing, as the lead time of an open order is.
        sieve: Which rows count, and why the others don't.
    """

    values: Array
    is_open: Array
    sieve: Sieve

    @classmethod
    def of_column(
        cls, records: Records, column: str, are_times: bool, open_if: str | None = None
    ) -> "Observations":
        """The numbers in a column.

        Args:
            records: The table.
            column: The title of the numbers.
            are_times: Whether they may have units, such as `36 h`.
            open_if: The title of a column that says yes where the value is still growing.

        Raises:
            ModelError: Too few rows can be used.
        """
        title = records.title(column)
        sieve = records.sieve()
        if not is_status(title):
            drop_cancelled(records, sieve)
        values = sieve.require(records.numbers(column, are_times=are_times))
        sieve.drop(values < 0, f"{title} is negative")
        is_open = np.zeros(len(records), bool)
        if open_if:
            is_open = _read_open_flags(records, open_if, sieve)
        _check_enough(records, is_open, sieve)
        return cls(values, is_open, sieve)

    @classmethod
    def between(
        cls, records: Records, since: str, until: str, today: float | None, latest: float = np.inf
    ) -> "Observations":
        """The days from one column's dates to another's.

        Args:
            records: The table.
            since: The title of the start dates.
            until: The title of the end dates. A row with none is still open.
            today: When open rows were last seen open, in days from 1970. By default, on the
                table's last date.
            latest: The latest that this default may be.

        Raises:
            ModelError: Too few rows can be used.
        """
        sieve = records.sieve()
        drop_cancelled(records, sieve)
        first, last = records.dates(since, until)
        start = sieve.require(first)
        end = _read_ends(records, first, last, sieve)

        is_open = np.isnan(end)
        durations = (end - start)[sieve.kept & ~is_open]
        longest = durations.max(initial=0)
        if today is None:
            today = min(_last_date(start[sieve.kept], end[sieve.kept], longest), latest)
        values = (np.where(is_open, today, end) - start).round(8)
        sieve.drop(values < 0, f"{first.title} is still to come", is_meant=True)

        is_stale = is_open & (values > 2 * longest + 1) & sieve.kept
        if is_stale.sum() < len(durations) / 4:
            reason = "the row has been open twice as long as any other took, as if cancelled"
            sieve.drop(is_stale, reason)
        _check_enough(records, is_open, sieve)
        return cls(values, is_open, sieve)

    def grouped(self, keys: Sequence[Array]) -> tuple[Samples, list[tuple[str, ...]], Array]:
        """Splits the rows that count into groups.

        Args:
            keys: Columns of names, with one for every row. Without any, all is one group.

        Returns:
            The samples; each group's names; and a number for each group's parent, which groups
            share if they differ only in their last name.
        """
        kept = self.sieve.kept
        rows = _table_of_names(keys, kept)
        group = _number_alike(rows)
        _, first_rows = np.unique(group, return_index=True)
        groups = rows.iloc[first_rows]

        values = snapped_to_whole(self.values[kept])
        samples = Samples.of(len(groups), group, values, self.is_open[kept])
        names = list(map(tuple, groups.to_numpy().tolist()))
        parents = _number_alike(groups.iloc[:, :-1])
        return samples, names, parents


def _table_of_names(keys: Sequence[Array], kept: Array) -> pd.DataFrame:
    columns = {place: names[kept] for place, names in enumerate(keys)}
    return pd.DataFrame(columns, range(kept.sum()), dtype=object)


def _number_alike(rows: pd.DataFrame) -> Array:
    """A number that equal rows share, in the order of their names. Without a column, all are 0."""
    if rows.columns.empty:
        return np.zeros(len(rows), int)
    return np.asarray(rows.groupby(list(rows)).ngroup().to_numpy())


def _read_open_flags(records: Records, column: str, sieve: Sieve) -> Array:
    flags = pd.Series(records.texts(column), dtype="str").str.lower()
    is_open = flags.isin(_OPEN).to_numpy()
    is_closed = flags.isin(_CLOSED).to_numpy()
    sieve.drop(~is_open & ~is_closed, f"{records.title(column)} is neither yes nor no")
    return np.asarray(is_open)


def _read_ends(records: Records, first: Reading, last: Reading, sieve: Sieve) -> Array:
    """Each row's end by the clock of its start, or NaN if it has none yet."""
    texts = pd.Series(last.texts, dtype="str")
    is_unset = texts.str.fullmatch(_UNSET).to_numpy()
    blanked = last._replace(texts=np.where(is_unset, "", last.texts))
    end = sieve.require(blanked, may_be_blank=True)
    end = end - _clocks_ahead(records, first, last)

    # An end with no time of day may be at any time on it.
    start = first.values
    is_same_day = last.values == np.floor(start)
    end = np.where(is_same_day & (end < start), start, end)
    sieve.drop(end < start, f"{last.title} is before {first.title}")
    return end


def _clocks_ahead(records: Records, first: Reading, last: Reading) -> Array:
    """The days by which each row's `last` clock is ahead of its `first`."""
    _check_has_zone(records, first, other=last)
    _check_has_zone(records, last, other=first)
    return np.asarray(np.nan_to_num(_offsets(last) - _offsets(first)))


def _offsets(reading: Reading) -> Array:
    if reading.offsets is None:
        return np.full(len(reading.values), np.nan)
    return reading.offsets


def _check_has_zone(records: Records, own: Reading, other: Reading) -> None:
    has_time_of_day = own.values % 1 > 0
    lacks_zone = has_time_of_day & np.isnan(_offsets(own)) & ~np.isnan(_offsets(other))
    if lacks_zone.any():
        place = lacks_zone.argmax()
        text = records.texts(own.title)[place]
        problem = f"{text!r} has no time zone, but the row's other time has"
        row = int(records.sheet.cells.index[place])
        raise records.fault(own.title, problem, "Give both an offset, or neither", row)


def _last_date(start: Array, end: Array, longest: float) -> float:
    """The table's last date, but for starts so long after every end that they are only planned."""
    last_end = np.nanmax(end, initial=0)
    has_begun = start <= last_end + longest
    return float(start[has_begun].max(initial=last_end))


def _check_enough(records: Records, is_open: Array, sieve: Sieve) -> None:
    closed = (sieve.kept & ~is_open).sum()
    still_open = (sieve.kept & is_open).sum()
    if not closed:
        cause = describe_left_out(sieve.left_out) or "none is closed"
        raise records.fault(None, f"no row has a value to fit: {cause}", "Check the column")
    sieve.refuse_most()
    if closed < min(FEWEST_CLOSED, still_open / 2):
        problem = (
            f"{still_open:,} rows are still open, and only {closed} closed, which shows "
            "no more than a lower bound"
        )
        raise records.fault(None, problem, "Add older rows")
