"""From a table's columns to a net's inputs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from analytics.frames import is_date, is_flag, is_number, labels, numbers, times, title

MOST_LEVELS = 200
SKEWED = 1.0


def as_numbers(frame: pd.DataFrame, name: str, are_dates: bool) -> np.ndarray:
    """Dates are days since 1970."""
    if not are_dates:
        return numbers(frame, name)
    return np.asarray(
        (pd.to_datetime(times(frame, name)) - pd.Timestamp(0)) / pd.Timedelta(days=1), float
    )


def is_text(column: pd.Series) -> bool:
    """Yes and no are numbers."""
    return not (is_number(column) or is_date(column) or is_flag(map(str, column.dropna().unique())))


@dataclass(frozen=True)
class Coding:
    """Text is one-hot over its `levels`. A number is standardised, with a flag for blanks if it `has_blanks`.

    A long tail is drawn in first: beyond the `knee`, it is logarithmic.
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
        column = frame[name]
        if is_text(column):
            counts = labels(column.dropna()).value_counts()[:MOST_LEVELS]
            return cls(
                name, sorted(counts.index[(counts > 1) | (len(counts) == 1)]) or [counts.index[0]]
            )
        values = as_numbers(frame, name, is_date(column))
        known = pd.Series(values).dropna()
        is_skewed = known.nunique() > 10 and abs(known.skew()) > SKEWED and not is_date(column)
        knee = float(known[known != 0].abs().quantile(0.25)) if is_skewed else 0
        known = np.arcsinh(known / knee) if knee else known
        centre, scale = np.nan_to_num([known.mean(), known.std(ddof=0)]).tolist()
        return cls(name, [], is_date(column), knee, centre, scale or 1, len(known) < len(values))

    def __call__(self, frame: pd.DataFrame) -> np.ndarray:
        if self.levels:
            codes = pd.Index(self.levels).get_indexer(labels(frame[title(frame, self.name)]))
            return np.asarray(codes[:, None] == np.arange(len(self.levels)), np.float32)
        values = as_numbers(frame, self.name, self.is_date)
        scaled = (
            (np.arcsinh(values / self.knee) if self.knee else values) - self.centre
        ) / self.scale
        return np.column_stack(
            [np.nan_to_num(scaled), *[np.isnan(values)] * self.has_blanks]
        ).astype(np.float32)


def codings(frame: pd.DataFrame) -> list[Coding]:
    return [Coding.of(frame, name) for name in frame]


def coded(frame: pd.DataFrame, columns: Sequence[Coding]) -> np.ndarray:
    return np.hstack([each(frame) for each in columns])
