"""A column of a table, or a function of one, such as `log(weight)`."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

import twin
from analytics.frames import days_since_1970, is_date, is_ordered, numbers, times, title

CATEGORY = "C"
SPLINE = "s"
_FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "square": np.square,
}
_INVERSES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.exp,
    "log1p": np.expm1,
    "sqrt": lambda roots: roots.clip(0) ** 2,
}
FUNCTION_NAMES = (CATEGORY, SPLINE, *_FUNCTIONS)
_CALL = re.compile(rf"({'|'.join(FUNCTION_NAMES)})\((.*)\)")
_NUMBER = r"[-+−(€$£ ]*[.,]?\d[\d.,' ]*(?:[eE][-+]?\d+)?[-%€$£) ]{0,3}"


@dataclass(frozen=True)
class Factor:
    """A `column`, with the name of any `function` that is taken of it."""

    column: str
    function: str = ""

    def __str__(self) -> str:
        if self.function in ("", CATEGORY):
            return self.column
        return f"{self.function}({self.column})"

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        """For the rows of `frame`. Dates count in days from 1970."""
        if is_date(frame[title(frame, self.column)]):
            plain = days_since_1970(times(frame, self.column))
        else:
            plain = numbers(frame, self.column)
        function = _FUNCTIONS.get(self.function, np.asarray)
        with np.errstate(all="ignore"):
            values = function(plain)
        is_undefined = ~np.isfinite(values) & ~np.isnan(plain)
        if is_undefined.any():
            raise twin.InputError(
                f"{self} can't be taken of {plain[is_undefined][0]:g}. "
                "Use log1p, or leave such rows out."
            )
        return np.asarray(values)

    def undone(self, values: np.ndarray) -> np.ndarray:
        """The `values` back in the column's own unit, if the function has an inverse."""
        inverse = _INVERSES.get(self.function, np.asarray)
        return np.asarray(inverse(values))

    def is_labelled_text(self, frame: pd.DataFrame) -> bool:
        """Whether it is C() round text, which only says that the text is meant as labels."""
        return self.function == CATEGORY and not is_ordered(frame[self.column])


def parse_factor(text: str, frame: pd.DataFrame) -> Factor:
    """The factor that `text` spells, even if `frame` lacks it. A title comes before a function."""
    text = text.strip()
    call = _CALL.fullmatch(text)
    if call is None or text in frame:
        return Factor(text.strip("`"))
    function, argument = call.groups()
    return Factor(argument.strip().strip("`"), function)


def read_factor(text: str, frame: pd.DataFrame) -> Factor:
    """The factor that `text` spells, with its column's title as `frame` has it."""
    written = parse_factor(text, frame)
    return Factor(title(frame, written.column), written.function)


def text_among_numbers(column: pd.Series) -> str | None:
    """The commonest cell that is no number, in a column of text that is mostly numbers."""
    if is_ordered(column) or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    counts = column.dropna().astype("str").value_counts()
    texts = counts[~counts.index.str.fullmatch(_NUMBER)]
    is_minority = 0 < 2 * texts.sum() < counts.sum()
    return str(texts.index[0]) if is_minority else None
