"""Each column as a choice of mode, and for numbers a normal score; and back again."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analytics.frames import is_date, is_number
from analytics.neural.coding import as_numbers

MOST_MODES = 100
COMMON = 0.03
"""A value that so many rows share is a mode of its own, as 0 often is. So is each of a short list of labels."""
_SCORES = np.linspace(-3, 3, 121)


def _decimals(values: np.ndarray) -> int:
    return next((each for each in range(7) if np.allclose(values, values.round(each), 1e-12, 1e-12)), 15)


@dataclass(frozen=True, eq=False)
class Column:
    """The modes are the `common` values, then any other, then a blank. `others` are rare labels, or quantiles.

    A date is in days, from the date in the column `since` if there is one.
    """

    name: str
    kind: Any
    common: pd.Index
    others: np.ndarray
    allowed: np.ndarray
    is_numeric: bool
    decimals: int
    since: str | None

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str, since: str | None) -> "Column":
        from scipy.special import ndtr

        column = frame[name]
        is_numeric = (is_number(column) and not pd.api.types.is_bool_dtype(column)) or is_date(column)
        values = (_amounts(frame, name, since) if is_numeric else column.astype(object)).dropna()
        counts = values.value_counts()
        is_common = (counts >= max(COMMON * len(frame), 2)) | (len(counts) <= 10)
        is_common |= not is_numeric and counts[:MOST_MODES].sum() > 0.8 * len(values)
        common = counts.index[is_common][:MOST_MODES]
        others = values[~values.isin(common)].to_numpy()
        # Numbers that repeat a lot may be codes or a price list, so no new ones are made up.
        allowed = (
            np.unique(others) if is_numeric and not is_date(column) and len(counts) < len(values) / 10 else others[:0]
        )
        if is_numeric and len(others):
            others = np.quantile(others, np.clip(ndtr(_SCORES), 1 / (len(others) + 1), 1 - 1 / (len(others) + 1)))
        return cls(
            name,
            column.dtype,
            common,
            others,
            allowed,
            is_numeric,
            _decimals(values.to_numpy()) if is_numeric else 0,
            since,
        )

    @property
    def modes(self) -> int:
        return len(self.common) + 2

    @property
    def has_score(self) -> bool:
        return self.is_numeric and bool(len(self.others))

    def encode(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        values = _amounts(frame, self.name, self.since) if self.is_numeric else frame[self.name].astype(object)
        modes = np.where(values.isna(), self.modes - 1, self.common.get_indexer(values))
        if not self.has_score:
            return np.where(modes < 0, self.modes - 2, modes), np.zeros(len(modes))
        # From both ends, so that tied quantiles give their middle.
        scores = np.interp(values, self.others, _SCORES) - np.interp(-values, -self.others[::-1], _SCORES)
        return np.where(modes < 0, self.modes - 2, modes), np.where(modes < 0, scores / 2, 0)

    def decode(
        self, modes: np.ndarray, scores: np.ndarray, made: pd.DataFrame, random: np.random.Generator
    ) -> pd.Series:
        values = np.array([*self.common, np.nan, np.nan], float if self.is_numeric else object)[modes]
        if len(self.others) and (is_other := modes == self.modes - 2).any():
            values[is_other] = (
                np.interp(scores[is_other], _SCORES, self.others).round(self.decimals)
                if self.is_numeric
                else random.choice(self.others, is_other.sum())
            )
            if len(self.allowed):
                values[is_other] = self.allowed[
                    np.searchsorted((self.allowed[1:] + self.allowed[:-1]) / 2, values[is_other])
                ]
        if pd.api.types.is_datetime64_any_dtype(self.kind):
            days = values + (as_numbers(made, self.since, True) if self.since else 0)
            return pd.Series(pd.to_datetime(days, unit="D").round("s").as_unit("s"))
        is_whole = self.is_numeric and self.decimals == 0 and not (np.abs(values) > 2**53).any()
        return pd.Series(values).astype("Int64" if is_whole else float if self.is_numeric else self.kind)


def _amounts(frame: pd.DataFrame, name: str, since: str | None) -> pd.Series:
    values = as_numbers(frame, name, is_date(frame[name]))
    return pd.Series((values - as_numbers(frame, since, True)).round(8) if since else values)


class Columns:
    """Other dates count from the first that is never blank in the `whole` table, which keeps lead times."""

    def __init__(self, frame: pd.DataFrame, whole: pd.DataFrame) -> None:
        dates = [name for name in frame if is_date(frame[name])]
        first = next((name for name in dates if whole[name].notna().all()), None)
        self.each = [Column.of(frame, name, first if name in dates and name != first else None) for name in frame]

    def encode(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The modes and the scores, by row and column."""
        modes, scores = zip(*(column.encode(frame) for column in self.each), strict=True)
        return np.column_stack(modes), np.column_stack(scores)

    def decode(self, modes: np.ndarray, scores: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
        made = pd.DataFrame()
        for place, column in sorted(enumerate(self.each), key=lambda each: bool(each[1].since)):
            made[column.name] = column.decode(modes[:, place], scores[:, place], made, random)
        return made[[column.name for column in self.each]]

    def features(self, frame: pd.DataFrame) -> np.ndarray:
        """For trees: a column of numbers for each, with labels numbered from the commonest."""
        return np.column_stack(
            [
                _amounts(frame, each.name, each.since).fillna(-1e300) if each.is_numeric else each.encode(frame)[0]
                for each in self.each
            ]
        )
