"""Keeps count of the rows that are left out of an export, and of their share."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from twin import spelling
from twin.faults import Fault, ModelError
from twin.tables.rows import Array

TOTAL = "it is a total"
_INAPPLICABLE = r"(?i)(n/?a|not applicable)\W+\w.*"
"""Such as `N/A - collected`, which says why the row has no such value."""


class Reading(NamedTuple):
    """A column. `values` is NaN where the `texts` are blank or unreadable.

    Dates are days since 1970 by their own clocks. `offsets` has the days by which those are ahead of UTC, or NaN.
    """

    title: str
    kind: str
    texts: Array
    values: Array
    offsets: Array | None = None


def _percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 or not share else "under 0.1%"


class LeftOut(dict[str, int]):
    """The count of rows for each reason.

    `shares` has, for each reason, its share of the `rows` or `cells`; and of the `units`, where there are any.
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
            f"{_percent(share)} of the {whole}"
            for whole, share in self.shares.get(reason, {}).items()
        ]
        return f" ({', '.join(parts)})" if parts else ""


def describe_left_out(left_out: LeftOut) -> str:
    """All that is `left_out`, in one phrase."""
    return "; ".join(left_out.lines())


class Sieve:
    """Which of a `file`'s `rows` are `kept`. Each of the others is left out for the first reason that it meets.

    `noun` is what they are called, if they are cells.
    """

    def __init__(self, rows: int, file: str = "the table", noun: str = "rows") -> None:
        self.kept = np.ones(rows, bool)
        self.file = file
        self._noun = noun
        self.rows_above = 0
        self._units: Array | None = None
        self._dropped: dict[str, Array] = {}
        self._meant: set[str] = set()

    def drop(self, rows: Array, reason: str, is_meant: bool = False) -> None:
        """Leaves out the `rows` of a mask. It `is_meant` if they are understood, and no part of what is asked."""
        if (new := rows & self.kept).any():
            self._dropped[reason] = np.append(
                self._dropped.get(reason, []), np.flatnonzero(new)
            ).astype(int)
            self.kept &= ~new
            if is_meant:
                self._meant.add(reason)

    def weigh(self, units: Array) -> None:
        """Gives each row its `units`, so that their share is told too."""
        self._units = np.abs(np.nan_to_num(units))

    def require(self, reading: Reading, may_be_blank: bool = False) -> Array:
        """The `reading`'s values. Leaves out the rows where it is unreadable, or blank unless it `may_be_blank`."""
        is_blank = reading.texts == ""
        if not may_be_blank:
            self.drop(is_blank, f"{reading.title} is blank")
        unreadable = np.isnan(reading.values) & ~is_blank & self.kept
        inapplicable = unreadable.copy()
        inapplicable[unreadable] = pd.Series(reading.texts[unreadable], dtype="str").str.fullmatch(
            _INAPPLICABLE
        )
        for rows, problem, is_meant in (
            (inapplicable, "doesn't apply", True),
            (unreadable & ~inapplicable, f"is not {reading.kind}", False),
        ):
            if rows.any():
                commonest = Counter(reading.texts[rows].tolist()).most_common(1)[0][0]
                self.drop(
                    rows,
                    f"{reading.title} {problem}, such as {spelling.quote(commonest)}",
                    is_meant,
                )
        return reading.values

    @property
    def left_out(self) -> LeftOut:
        found = LeftOut({"the row is above the header": self.rows_above} if self.rows_above else {})
        # A total repeats the units of other rows.
        counted = np.ones(len(self.kept), bool)
        counted[self._dropped.get(TOTAL, [])] = False
        whole = 0.0 if self._units is None else self._units[counted].sum()
        for reason, places in self._dropped.items():
            found[reason] = len(places)
            found.shares[reason] = {self._noun: len(places) / len(self.kept)}
            if self._units is not None and whole and reason != TOTAL and self._units[places].any():
                found.shares[reason]["units"] = float(self._units[places].sum() / whole)
        return found

    def refuse_most(self) -> None:
        """Raises ModelError if more rows, or more units, are unusable than are kept."""
        unusable = np.zeros(len(self.kept), bool)
        for reason in self._dropped.keys() - self._meant:
            unusable[self._dropped[reason]] = True
        for whole, sizes in ((self._noun, np.ones(len(self.kept))), ("units", self._units)):
            if sizes is not None and sizes[unusable].sum() > sizes[self.kept].sum():
                problem = f"most of the {whole} can't be used: {describe_left_out(self.left_out)}"
                remedy = "The rest can't stand for them: correct those rows, or remove them"
                raise ModelError([Fault(self.file, None, None, problem, remedy)])
