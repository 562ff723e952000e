"""Each column as a choice of mode, and for numbers a normal score; and back again.

A column's modes are its common values, then any other value, then a blank. An amount that isn't
common also has a score: its quantile, as a standard normal variate.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.frames import is_date
from analytics.synthesis.amounts import MIN_ROWS, AmountLimits, amounts, as_column, is_amount
from analytics.synthesis.orderings import Ordering, find_bases

MOST_MODES = 100
COMMON = 0.03
"""A value that so many rows share is a mode of its own, as 0 often is."""
SHORT_LIST = 10
"""With no more different values, each is a mode."""
BLANK_FEATURE = -1e300
"""What trees see for a blank amount."""
_SCORES = np.linspace(-3, 3, 121)
"""Those at which a column's quantiles are kept."""


def _base(frame: pd.DataFrame, bases: tuple[str, ...]) -> np.ndarray:
    """By row, the first of the columns `bases` that isn't blank."""
    base = np.full(len(frame), np.nan)
    for name in bases:
        base = np.where(np.isnan(base), amounts(frame, name), base)
    return base


def _gaps(frame: pd.DataFrame, name: str, bases: tuple[str, ...]) -> pd.Series:
    """An amount, less its base if it has one."""
    values = amounts(frame, name)
    if bases:
        values = np.round(values - _base(frame, bases), 9)
    return pd.Series(values)


def _quantiles(values: np.ndarray, limits: AmountLimits, min_rows: int) -> np.ndarray:
    """At the _SCORES, by microaggregation, so that none is one row's value.

    The extremes are drawn in, and each value becomes a mean of `min_rows` neighbours.
    """
    from scipy.ndimage import convolve1d
    from scipy.special import ndtr

    if len(values) < min_rows or limits.allow_nothing:
        return values[:0]
    ordered = np.sort(values).clip(limits.low / limits.scale, limits.high / limits.scale)
    window = np.full(min_rows, 1 / min_rows)
    means = convolve1d(ordered, window, mode="reflect")
    return np.asarray(np.quantile(means, ndtr(_SCORES)))


def _nearest(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    midpoints = (ordered[1:] + ordered[:-1]) / 2
    return np.asarray(ordered[np.searchsorted(midpoints, values)])


def _is_frequent(counts: pd.Series, rows: int) -> pd.Series:
    return counts >= max(COMMON * rows, 2)


@dataclass(frozen=True, eq=False)
class ColumnCoder:
    """Turns one column into modes and scores, and back.

    Attributes:
        name: The column's title.
        dtype: Its type.
        common: The values that are modes.
        others: For labels, those of all other rows. For amounts, the others' quantiles.
        repeated: Where amounts repeat a lot, as in a price list, those that are no mode. A new
            amount becomes the nearest of them, unless that is rare.
        limits: What an amount may show. Labels have none.
        bases: The columns that an amount counts from, if any.
    """

    name: str
    dtype: object
    common: pd.Index
    others: np.ndarray
    repeated: np.ndarray | None = None
    limits: AmountLimits | None = None
    bases: tuple[str, ...] = ()

    @classmethod
    def of_labels(cls, column: pd.Series) -> "ColumnCoder":
        """All of the commonest labels are modes if they cover most rows; else the frequent ones."""
        values = column.astype(object).dropna()
        counts = values.value_counts()
        covers_most = counts[:MOST_MODES].sum() > 0.8 * len(values)
        if len(counts) > SHORT_LIST and not covers_most:
            counts = counts[_is_frequent(counts, len(column))]
        common = counts.index[:MOST_MODES]
        others = values[~values.isin(common)]
        return cls(str(column.name), column.dtype, common, others.to_numpy())

    @classmethod
    def of_amounts(
        cls,
        frame: pd.DataFrame,
        name: str,
        bases: tuple[str, ...],
        limits: AmountLimits,
        min_rows: int,
    ) -> "ColumnCoder":
        """No value in under `min_rows` rows is a mode."""
        are_dates = is_date(frame[name])
        values = _gaps(frame, name, bases).dropna()
        counts = values.value_counts()
        is_mode = counts >= min_rows
        if len(counts) > SHORT_LIST:
            is_mode &= _is_frequent(counts, len(frame))
        common = counts.index[is_mode][:MOST_MODES]
        others = values[~values.isin(common)].to_numpy()
        gap_limits = AmountLimits.of(values.to_numpy(), are_dates, min_rows)
        quantiles = _quantiles(others, gap_limits, min_rows)
        is_plain = not (are_dates or bases)
        repeats_a_lot = len(counts) < len(values) / 10
        is_price_list = is_plain and repeats_a_lot and len(quantiles) > 0
        return cls(
            name=name,
            dtype=frame[name].dtype,
            common=common,
            others=quantiles,
            repeated=np.unique(others) if is_price_list else None,
            limits=limits,
            bases=bases,
        )

    @property
    def is_numeric(self) -> bool:
        """Whether it holds amounts."""
        return self.limits is not None

    @property
    def other_mode(self) -> int:
        """That of any value that isn't common."""
        return len(self.common)

    @property
    def blank_mode(self) -> int:
        """The last."""
        return len(self.common) + 1

    @property
    def has_score(self) -> bool:
        """Whether its other mode comes with one."""
        return self.is_numeric and len(self.others) > 0

    def _values(self, frame: pd.DataFrame) -> pd.Series:
        if self.is_numeric:
            return _gaps(frame, self.name, self.bases)
        return frame[self.name].astype(object)

    def encode(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """By row, its mode, and its score or 0."""
        values = self._values(frame)
        modes = np.where(values.isna(), self.blank_mode, self.common.get_indexer(values))
        is_other = modes < 0
        modes[is_other] = self.other_mode
        if not self.has_score:
            return modes, np.zeros(len(modes))
        return modes, np.where(is_other, self._scores(values), 0)

    def _scores(self, values: pd.Series) -> np.ndarray:
        """Interpolated from both ends, so that tied quantiles give their middle."""
        quantiles = self.others
        inside = values.clip(quantiles[0], quantiles[-1])
        from_below = np.interp(inside, quantiles, _SCORES)
        from_above = -np.interp(-inside, -quantiles[::-1], _SCORES)
        return np.asarray((from_below + from_above) / 2)

    def feature(self, frame: pd.DataFrame) -> np.ndarray:
        """One number a row, for trees. Labels are numbered from the commonest."""
        if self.is_numeric:
            return np.asarray(self._values(frame).fillna(BLANK_FEATURE))
        modes, _ = self.encode(frame)
        return modes

    def decode(
        self, modes: np.ndarray, scores: np.ndarray, made: pd.DataFrame, random: np.random.Generator
    ) -> pd.Series:
        """`made` holds its bases. An amount that counts from one may still be beyond its limits."""
        by_mode = np.array([*self.common, np.nan, np.nan], float if self.is_numeric else object)
        values = by_mode[modes]
        is_other = modes == self.other_mode
        limits = self.limits
        if limits is None:
            if len(self.others):
                values[is_other] = random.choice(self.others, is_other.sum())
            return pd.Series(values).astype(self.dtype)
        if self.has_score:
            values[is_other] = self._from_scores(scores[is_other], limits)
        elif len(self.common):
            values[is_other] = self.common[0]
        if self.bases:
            base = _base(made, self.bases)
            values = limits.rounded(values + base)
        else:
            values = limits.moved(values, random)
        return as_column(values, self.dtype, limits.scale)

    def _from_scores(self, scores: np.ndarray, limits: AmountLimits) -> np.ndarray:
        values = limits.rounded(np.interp(scores, _SCORES, self.others))
        if self.repeated is None:
            return values
        nearest = _nearest(values, self.repeated)
        return np.where(limits.among(nearest, limits.shared), nearest, values)


class TableCoder:
    """Turns rows into modes and scores, each by row and column; and back.

    Args:
        frame: The rows to learn from.
        whole: The table that they are part of, which decides what is rare.
        orderings: Those between its columns, by which some count from others.
        min_rows: A value in fewer rows is rare.

    Attributes:
        columns: A coder for each.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        whole: pd.DataFrame,
        orderings: Iterable[Ordering] = (),
        min_rows: int = MIN_ROWS,
    ) -> None:
        bases = find_bases(whole[list(frame)], orderings)
        self._bases_first = list(dict.fromkeys([*bases, *frame]))
        self.columns: list[ColumnCoder] = []
        for name, column in frame.items():
            if is_amount(column):
                limits = AmountLimits.of(amounts(whole, name), is_date(column), min_rows)
                coder = ColumnCoder.of_amounts(frame, name, bases.get(name, ()), limits, min_rows)
            else:
                coder = ColumnCoder.of_labels(column)
            self.columns.append(coder)

    @property
    def scored_modes(self) -> np.ndarray:
        """By column, the mode that comes with a score, or -1."""
        return np.array([each.other_mode if each.has_score else -1 for each in self.columns])

    def encode(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The modes and the scores."""
        by_column = [column.encode(frame) for column in self.columns]
        modes, scores = zip(*by_column, strict=True)
        return np.column_stack(modes), np.column_stack(scores)

    def decode(
        self, modes: np.ndarray, scores: np.ndarray, random: np.random.Generator
    ) -> pd.DataFrame:
        """The rows that have those `modes` and `scores`."""
        names = [column.name for column in self.columns]
        made = pd.DataFrame(index=range(len(modes)))
        for name in self._bases_first:
            place = names.index(name)
            column = self.columns[place]
            made[name] = column.decode(modes[:, place], scores[:, place], made, random)
        return made[names]

    def features(self, frame: pd.DataFrame) -> np.ndarray:
        """For trees: a number for each row and column."""
        return np.column_stack([column.feature(frame) for column in self.columns])
