"""A column of a table, or a function of one, such as `log(weight)`."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

import twin
from analytics.frames import is_date, is_number, numbers, times, title

_FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "square": np.square,
}
FUNCTION_NAMES = ("C", "s", *_FUNCTIONS)
_CALL = re.compile(rf"({'|'.join(FUNCTION_NAMES)})\((.*)\)")
_NUMBER = r"[-+−(€$£ ]*[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?[-%€$£) ]{0,3}"


@dataclass(frozen=True)
class Factor:
    column: str
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function not in ("", "C") else self.column

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        """For the rows of `frame`. Dates count in days from 1970."""
        if is_date(frame[title(frame, self.column)]):
            values = (
                (times(frame, self.column) - pd.Timestamp(0)) / pd.Timedelta(days=1)
            ).to_numpy()
        else:
            values = numbers(frame, self.column)
        with np.errstate(all="ignore"):
            changed = _FUNCTIONS.get(self.function, np.asarray)(values)
        if (is_wrong := ~np.isfinite(changed) & ~np.isnan(values)).any():
            raise twin.InputError(
                f"{self} can't be taken of {values[is_wrong][0]:g}. Use log1p, or leave such rows out."
            )
        return np.asarray(changed)


def as_written(text: str, frame: pd.DataFrame) -> Factor:
    """The factor that `text` spells, whether or not `frame` has its column. A title comes before a function."""
    text = text.strip()
    if text not in frame and (call := _CALL.fullmatch(text)):
        return Factor(call[2].strip().strip("`"), call[1])
    return Factor(text.strip("`"))


def read_factor(text: str, frame: pd.DataFrame) -> Factor:
    """The factor that `text` spells, with its column's title as `frame` has it."""
    written = as_written(text, frame)
    return Factor(title(frame, written.column), written.function)


def text_among_numbers(column: pd.Series) -> str | None:
    """The commonest cell that is no number, in a column of text that is mostly numbers."""
    if is_number(column) or is_date(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    counts = column.dropna().astype("str").value_counts()
    others = counts[~counts.index.str.fullmatch(_NUMBER)]
    return str(others.index[0]) if 0 < 2 * others.sum() < counts.sum() else None
