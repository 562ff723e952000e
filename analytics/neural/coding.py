"""From a table's columns to a net's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from analytics.frames import (
    days_since_1970,
    is_date,
    is_flag,
    is_ordered,
    labels,
    numbers,
    times,
    title,
)

MOST_LEVELS = 200
SKEWED = 1.0


def as_numbers(frame: pd.DataFrame, name: str, are_dates: bool) -> np.ndarray:
    """A column as floats. Dates are days since 1970."""
    if are_dates:
        return days_since_1970(pd.to_datetime(times(frame, name)))
    return numbers(frame, name)


def is_text(column: pd.Series) -> bool:
    """Whether it holds labels. Yes and no are numbers."""
    if is_ordered(column):
        return False
    return not is_flag(map(str, column.dropna().unique()))


@dataclass(frozen=True)
class Coding:
    """How one column becomes inputs: text is one-hot, and a number is standardised.

    Attributes:
        name: The column's title.
        levels: For text, the labels that get an input.
        is_date: Whether it is counted in days.
        knee: Unless 0, a long tail is drawn in first by asinh, which is logarithmic beyond this.
        centre: What is then taken off.
        scale: What it is then divided by.
        has_blanks: Whether a second input flags the blanks.
    """

    name: str
    levels: list[str] = field(default_factory=list)
    is_date: bool = False
    knee: float = 0
    centre: float = 0
    scale: float = 1
    has_blanks: bool = False

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str) -> "Coding":
        """Learns from the column `name` of `frame`."""
        column = frame[name]
        if is_text(column):
            return cls(name, _levels(column))
        are_dates = is_date(column)
        known = pd.Series(as_numbers(frame, name, are_dates)).dropna()
        knee = 0 if are_dates else _knee(known)
        if knee:
            known = np.arcsinh(known / knee)
        centre = float(np.nan_to_num(known.mean()))
        scale = float(np.nan_to_num(known.std(ddof=0)))
        return cls(
            name=name,
            is_date=are_dates,
            knee=knee,
            centre=centre,
            scale=scale or 1,
            has_blanks=len(known) < len(column),
        )

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        """By row of `frame` and input."""
        if self.levels:
            return self._one_hot(frame[title(frame, self.name)])
        values = as_numbers(frame, self.name, self.is_date)
        is_blank = np.isnan(values)
        if self.knee:
            values = np.arcsinh(values / self.knee)
        inputs = [np.nan_to_num((values - self.centre) / self.scale)]
        if self.has_blanks:
            inputs.append(is_blank)
        return np.column_stack(inputs).astype(np.float32)

    def _one_hot(self, column: pd.Series) -> np.ndarray:
        codes = pd.Index(self.levels).get_indexer(labels(column))
        return np.asarray(codes[:, None] == np.arange(len(self.levels)), np.float32)


def _levels(column: pd.Series) -> list[str]:
    """The commonest labels that occur twice, or failing those any one."""
    counts = labels(column.dropna()).value_counts()[:MOST_LEVELS]
    return sorted(counts.index[counts > 1]) or [counts.index[0]]


def _knee(values: pd.Series) -> float:
    """The lower quartile of the sizes of skewed `values`, zeros aside; and 0 for others."""
    is_skewed = values.nunique() > 10 and abs(values.skew()) > SKEWED
    if not is_skewed:
        return 0
    return float(values[values != 0].abs().quantile(0.25))


def codings(frame: pd.DataFrame) -> list[Coding]:
    """One for each column."""
    return [Coding.of(frame, name) for name in frame]


def coded(frame: pd.DataFrame, columns: Sequence[Coding]) -> np.ndarray:
    """By row and input."""
    return np.hstack([coding(frame) for coding in columns])
