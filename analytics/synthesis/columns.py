"""Each column as a choice of mode, and for numbers a normal score; and back again."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analytics.frames import is_date
from analytics.synthesis.amounts import MIN_ROWS, Limits, amounts, as_column, is_amount
from analytics.synthesis.orderings import Ordering, find_bases

MOST_MODES = 100
COMMON = 0.03
"""A value that so many rows share is a mode of its own, as 0 often is. So is each of a short list of labels."""
_SCORES = np.linspace(-3, 3, 121)


def _base(frame: pd.DataFrame, bases: tuple[str, ...]) -> np.ndarray:
    found = np.full(len(frame), np.nan if bases else 0.0)
    for name in bases:
        found = np.where(np.isnan(found), amounts(frame, name), found)
    return found


def _gaps(frame: pd.DataFrame, name: str, bases: tuple[str, ...]) -> pd.Series:
    values = amounts(frame, name)
    return pd.Series((values - _base(frame, bases)).round(9) if bases else values)


def _quantiles(values: np.ndarray, limits: Limits, min_rows: int) -> np.ndarray:
    """Each is a mean of `min_rows` neighbours, after the extremes are drawn in, so that none is one row's value."""
    from scipy.ndimage import convolve1d
    from scipy.special import ndtr

    if len(values) < min_rows or limits.low > limits.high:
        return values[:0]
    ordered = np.sort(values).clip(limits.low / limits.scale, limits.high / limits.scale)
    means = convolve1d(ordered, np.full(min_rows, 1 / min_rows), mode="reflect")
    return np.asarray(np.quantile(means, ndtr(_SCORES)))


def _nearest(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    return np.asarray(np.searchsorted((ordered[1:] + ordered[:-1]) / 2, values))


@dataclass(frozen=True, eq=False)
class Column:
    """The modes are the `common` values, then any other, then a blank. `others` are less common labels, or quantiles.

    An amount has `limits`, and counts from its `bases` if it has any. Where amounts repeat a lot, as in a price list,
    `repeated` lists those that are no mode, and a new amount becomes the nearest of them unless that is rare.
    """

    name: str
    kind: Any
    common: pd.Index
    others: np.ndarray
    repeated: np.ndarray | None = None
    limits: Limits | None = None
    bases: tuple[str, ...] = ()

    @classmethod
    def of_labels(cls, column: pd.Series) -> "Column":
        values = column.astype(object).dropna()
        counts = values.value_counts()
        is_short_list = len(counts) <= 10 or counts[:MOST_MODES].sum() > 0.8 * len(values)
        common = counts.index[is_short_list | (counts >= max(COMMON * len(column), 2))][:MOST_MODES]
        return cls(str(column.name), column.dtype, common, values[~values.isin(common)].to_numpy())

    @classmethod
    def of_amounts(
        cls, frame: pd.DataFrame, name: str, bases: tuple[str, ...], limits: Limits, min_rows: int
    ) -> "Column":
        are_dates = is_date(frame[name])
        values = _gaps(frame, name, bases).dropna()
        counts = values.value_counts()
        is_common = (counts >= max(COMMON * len(frame), 2)) | (len(counts) <= 10)
        common = counts.index[is_common & (counts >= min_rows)][:MOST_MODES]
        others = values[~values.isin(common)]
        quantiles = _quantiles(
            others.to_numpy(), Limits.of(values.to_numpy(), are_dates, min_rows), min_rows
        )
        repeats = not (are_dates or bases) and len(counts) < len(values) / 10 and len(quantiles) > 0
        repeated = np.unique(others) if repeats else None
        return cls(name, frame[name].dtype, common, quantiles, repeated, limits, bases)

    @property
    def is_numeric(self) -> bool:
        return self.limits is not None

    @property
    def modes(self) -> int:
        return len(self.common) + 2

    @property
    def has_score(self) -> bool:
        return self.is_numeric and bool(len(self.others))

    def encode(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        values = (
            _gaps(frame, self.name, self.bases)
            if self.is_numeric
            else frame[self.name].astype(object)
        )
        modes = np.where(values.isna(), self.modes - 1, self.common.get_indexer(values))
        if not self.has_score:
            return np.where(modes < 0, self.modes - 2, modes), np.zeros(len(modes))
        # From both ends, so that tied quantiles give their middle.
        inside = values.clip(self.others[0], self.others[-1])
        scores = np.interp(inside, self.others, _SCORES) - np.interp(
            -inside, -self.others[::-1], _SCORES
        )
        return np.where(modes < 0, self.modes - 2, modes), np.where(modes < 0, scores / 2, 0)

    def decode(
        self, modes: np.ndarray, scores: np.ndarray, made: pd.DataFrame, random: np.random.Generator
    ) -> pd.Series:
        """`made` holds its bases. An amount that counts from one may still be beyond its limits."""
        values = np.array([*self.common, np.nan, np.nan], float if self.is_numeric else object)[
            modes
        ]
        is_other = modes == self.modes - 2
        if (limits := self.limits) is None:
            if len(self.others):
                values[is_other] = random.choice(self.others, is_other.sum())
            return pd.Series(values).astype(self.kind)
        if self.has_score:
            values[is_other] = self._made_up(scores[is_other], limits)
        elif len(self.common):
            values[is_other] = self.common[0]
        if self.bases:
            values = limits.steps(values + _base(made, self.bases)) / limits.scale
        else:
            values = limits.moved(values, random)
        return as_column(values, self.kind, limits.scale)

    def _made_up(self, scores: np.ndarray, limits: Limits) -> np.ndarray:
        values: np.ndarray = limits.steps(np.interp(scores, _SCORES, self.others)) / limits.scale
        if self.repeated is None:
            return values
        nearest = self.repeated[_nearest(values, self.repeated)]
        return np.where(limits.among(nearest, limits.shared), nearest, values)


class Columns:
    """Learns from `frame`, which is part of the `whole` table. No amount is rare in it by `min_rows`."""

    def __init__(
        self,
        frame: pd.DataFrame,
        whole: pd.DataFrame,
        orderings: Iterable[Ordering] = (),
        min_rows: int = MIN_ROWS,
    ) -> None:
        bases = find_bases(whole[list(frame)], orderings)
        self._bases_first = [*bases, *(name for name in frame if name not in bases)]
        self.each = []
        for name in frame:
            if is_amount(frame[name]):
                limits = Limits.of(amounts(whole, name), is_date(frame[name]), min_rows)
                self.each.append(
                    Column.of_amounts(frame, name, bases.get(name, ()), limits, min_rows)
                )
            else:
                self.each.append(Column.of_labels(frame[name]))

    def encode(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The modes and the scores, by row and column."""
        modes, scores = zip(*(column.encode(frame) for column in self.each), strict=True)
        return np.column_stack(modes), np.column_stack(scores)

    def decode(
        self, modes: np.ndarray, scores: np.ndarray, random: np.random.Generator
    ) -> pd.DataFrame:
        names = [column.name for column in self.each]
        made = pd.DataFrame(index=range(len(modes)))
        for place in map(names.index, self._bases_first):
            made[names[place]] = self.each[place].decode(
                modes[:, place], scores[:, place], made, random
            )
        return made[names]

    def features(self, frame: pd.DataFrame) -> np.ndarray:
        """For trees: a column of numbers for each, with labels numbered from the commonest."""
        return np.column_stack(
            [
                _gaps(frame, each.name, each.bases).fillna(-1e300)
                if each.is_numeric
                else each.encode(frame)[0]
                for each in self.each
            ]
        )
