"""Keeps count of the rows that are left out of an export, and of their share."""

import statistics
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from twin import spelling
from twin.faults import Fault, ModelError
from twin.tables.rows import Array
from twin.tables.sheets import Texts

TOTAL = "it is a total"
_NO_ROWS = np.array([], int)
_INAPPLICABLE = r"(?i)(n/?a|not applicable)\W+\w.*"
"""Such as `N/A - collected`, which says why the row has no such value."""


class Reading(NamedTuple):
    """A column.

    `values` is NaN where the `texts` are blank or unreadable; elsewhere a typed column has only
    stand-ins for its texts. Dates are days since 1970 by their own clocks. `offsets` has the days
    by which those are ahead of UTC, or NaN.
    """

    title: str
    kind: str
    texts: Array
    values: Array
    offsets: Array | None = None


class LeftOut(dict[str, int]):
    """The count of rows for each reason.

    `shares` has, for each reason, its share of the `rows` or `cells`; and of the `units`, where
    there are any.
    """

    def __init__(self, counts: Mapping[str, int] | None = None) -> None:
        super().__init__(counts or {})
        self.shares: dict[str, dict[str, float]] = {}

    def lines(self) -> list[str]:
        """One phrase for each reason."""
        return [
            f"{count:,} where {reason}{self._spell_shares(reason)}"
            for reason, count in self.items()
        ]

    def _spell_shares(self, reason: str) -> str:
        parts = [
            f"{spelling.share(share)} of the {whole}"
            for whole, share in self.shares.get(reason, {}).items()
        ]
        return f" ({', '.join(parts)})" if parts else ""


def describe_left_out(left_out: LeftOut) -> str:
    """All that is `left_out`, in one phrase."""
    return "; ".join(left_out.lines())


class Sieve:
    """Which of a `file`'s `rows` are `kept`.

    Each of the others is left out for the first reason that it meets. `noun` is what they are
    called, if they are cells.
    """

    def __init__(self, rows: int, file: str = "the table", noun: str = "rows") -> None:
        self.kept = np.ones(rows, bool)
        self.file = file
        self._noun = noun
        self.rows_above = 0
        self._units: Array = np.zeros(rows)
        self._dropped: dict[str, Array] = {}
        self._meant: set[str] = set()

    def drop(self, rows: Array, reason: str, is_meant: bool = False) -> None:
        """Leaves out the `rows` of a mask. That `is_meant` if they are no part of what is asked."""
        places = np.flatnonzero(rows & self.kept)
        if not len(places):
            return
        self.kept[places] = False
        self._dropped[reason] = np.append(self._dropped.get(reason, _NO_ROWS), places)
        if is_meant:
            self._meant.add(reason)

    def weigh(self, units: Array) -> None:
        """Gives each row its `units`, so that their share is told too."""
        self._units = np.abs(np.nan_to_num(units))

    def require(self, reading: Reading, may_be_blank: bool = False) -> Array:
        """The `reading`'s values.

        Rows go where it is unreadable, or blank unless it `may_be_blank`.
        """
        lacks_value = np.isnan(reading.values) & self.kept
        is_blank = lacks_value.copy()
        is_blank[lacks_value] = reading.texts[lacks_value] == ""
        if not may_be_blank:
            self.drop(is_blank, f"{reading.title} is blank")
        is_unreadable = lacks_value & ~is_blank
        gives_reason = is_unreadable.copy()
        gives_reason[is_unreadable] = Texts.of(reading.texts[is_unreadable]).matching(_INAPPLICABLE)
        self._drop_quoting(gives_reason, reading, "doesn't apply", is_meant=True)
        self._drop_quoting(is_unreadable & ~gives_reason, reading, f"is not {reading.kind}")
        return reading.values

    def _drop_quoting(
        self, rows: Array, reading: Reading, problem: str, is_meant: bool = False
    ) -> None:
        if rows.any():
            commonest = spelling.quote(statistics.mode(reading.texts[rows]))
            self.drop(rows, f"{reading.title} {problem}, such as {commonest}", is_meant)

    @property
    def left_out(self) -> LeftOut:
        """The count and the shares of each reason."""
        found = LeftOut({"the row is above the header": self.rows_above} if self.rows_above else {})
        # A total repeats the units of other rows.
        units = self._units.copy()
        units[self._dropped.get(TOTAL, _NO_ROWS)] = 0
        for reason, places in self._dropped.items():
            found[reason] = len(places)
            found.shares[reason] = {self._noun: len(places) / len(self.kept)}
            if units[places].any():
                found.shares[reason]["units"] = float(units[places].sum() / units.sum())
        return found

    def refuse_most(self) -> None:
        """Raises ModelError if more rows, or more units, are unusable than are kept."""
        is_unusable = np.zeros(len(self.kept), bool)
        for reason in self._dropped.keys() - self._meant:
            is_unusable[self._dropped[reason]] = True
        if is_unusable.sum() > self.kept.sum():
            whole = self._noun
        elif self._units[is_unusable].sum() > self._units[self.kept].sum():
            whole = "units"
        else:
            return
        problem = f"most of the {whole} can't be used: {describe_left_out(self.left_out)}"
        remedy = "The rest can't stand for them: correct those rows, or remove them"
        raise ModelError([Fault(self.file, None, None, problem, remedy)])
