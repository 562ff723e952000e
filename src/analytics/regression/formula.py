"""Formulas such as `log(cost) ~ weight + C(mode) * s(distance)`. Patsy and Formulaic would run them as Python."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations

import numpy as np
import pandas as pd

import twin
from analytics.frames import is_date, is_number, labels, numbers, title

INTERCEPT = "intercept"
MOST_LEVELS = 200
MOST_COLUMNS = 2000
_FUNCTIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "log": np.log,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "square": np.square,
}
_FACTOR = re.compile(rf"(C|s|{'|'.join(_FUNCTIONS)})\((.*)\)")


@dataclass(frozen=True)
class Factor:
    column: str
    function: str = ""

    def __str__(self) -> str:
        return f"{self.function}({self.column})" if self.function not in ("", "C") else self.column

    def values(self, frame: pd.DataFrame) -> np.ndarray:
        column = frame[title(frame, self.column)]
        values = (
            ((column - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()
            if is_date(column)
            else numbers(frame, self.column)
        )
        with np.errstate(all="ignore"):
            changed = _FUNCTIONS.get(self.function, np.asarray)(values)
        if (is_wrong := ~np.isfinite(changed) & ~np.isnan(values)).any():
            raise twin.InputError(
                f"{self} can't be taken of {values[is_wrong][0]:g}. Use log1p, or leave such rows out."
            )
        return np.asarray(changed)


Term = tuple[Factor, ...]


def _split(text: str, marks: str) -> list[str]:
    """Outside backticks; each mark stays at the start of its part."""
    return re.split(rf"(?=[{marks}](?:[^`]*`[^`]*`)*[^`]*$)", text)


def read_factor(text: str, frame: pd.DataFrame) -> Factor:
    call = None if text.strip() in frame else _FACTOR.fullmatch(text.strip())
    return Factor(title(frame, (call[2] if call else text).strip().strip("`")), call[1] if call else "")


@dataclass(frozen=True)
class Formula:
    response: Factor
    terms: tuple[Term, ...]
    has_intercept: bool = True

    @classmethod
    def read(cls, text: str, frame: pd.DataFrame, reserved: Sequence[str] = ()) -> "Formula":
        """`.` is every other column that could explain anything, but for the `reserved`."""
        if len(text) > 5000 or len(sides := _split(text, "~")) != 2:
            raise twin.InputError("Write the formula like cost ~ weight + mode, or cost ~ . for all columns.")
        response, has_intercept = read_factor(sides[0], frame), True
        terms: dict[frozenset[Factor], Term] = {}
        for part in filter(str.strip, _split(f"+{sides[1][1:]}", "-+")):
            is_added, body = part[0] == "+", part[1:].strip()
            if body in ("0", "1", ""):
                has_intercept = has_intercept if not body else is_added == (body == "1")
                continue
            for term in _others(frame, [response.column, *reserved]) if body == "." else _crossed(body, frame):
                terms.setdefault(frozenset(term), term) if is_added else terms.pop(frozenset(term), None)
        return cls(response, tuple(terms.values()), has_intercept)

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([self.response.column, *(factor.column for term in self.terms for factor in term)]))


def _crossed(text: str, frame: pd.DataFrame) -> list[Term]:
    parts = [
        tuple(read_factor(each.lstrip(":"), frame) for each in _split(part.lstrip("*"), ":"))
        for part in _split(text, "*")
    ]
    if len(parts) > 5:
        raise twin.InputError("A formula can cross up to five terms with *.")
    return [sum(chosen, ()) for size in range(len(parts)) for chosen in combinations(parts, size + 1)]


def _others(frame: pd.DataFrame, taken: Sequence[str]) -> list[Term]:
    """Neither constants, dates nor names of single rows."""
    counts = {name: frame[name].nunique() for name in frame if name not in taken and not is_date(frame[name])}
    most = min(MOST_LEVELS, len(frame) // 4)
    return [
        (Factor(name),) for name, count in counts.items() if count > 1 and (is_number(frame[name]) or count <= most)
    ]


class Design:
    """Turns rows into a matrix, with the levels and knots of the rows that it was made from."""

    def __init__(self, formula: Formula, frame: pd.DataFrame) -> None:
        self.formula, self._coders = (
            formula,
            {factor: _coder(factor, frame) for term in formula.terms for factor in term},
        )

    def blocks(self, frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
        """Each term's columns."""
        found = {INTERCEPT: pd.DataFrame({INTERCEPT: 1.0}, frame.index)} if self.formula.has_intercept else {}
        terms = set(map(frozenset, self.formula.terms))
        for term in self.formula.terms:
            # A category keeps its first level where nothing else stands in for that.
            keeps_first = [not found if len(term) == 1 else frozenset(term) - {each} not in terms for each in term]
            found[":".join(map(str, term))] = reduce(
                _product, (self._coders[f](frame, k) for f, k in zip(term, keeps_first, strict=True))
            )
        return found

    def matrix(self, frame: pd.DataFrame) -> pd.DataFrame:
        return pd.concat([pd.DataFrame(index=frame.index), *self.blocks(frame).values()], axis=1)


def _product(one: pd.DataFrame, other: pd.DataFrame) -> pd.DataFrame:
    if one.shape[1] * other.shape[1] > MOST_COLUMNS:
        raise twin.InputError(f"An interaction would have over {MOST_COLUMNS:,} columns. Group its levels.")
    return pd.DataFrame({f"{a}:{b}": one[a] * other[b] for a in one for b in other}, one.index)


Coder = Callable[[pd.DataFrame, bool], pd.DataFrame]


class _Category:
    def __init__(self, factor: Factor, frame: pd.DataFrame) -> None:
        self._name = factor.column
        self.levels = labels(frame[self._name].drop_duplicates().sort_values()).tolist()
        if len(self.levels) > MOST_LEVELS:
            raise twin.InputError(
                f"{self._name} has {len(self.levels):,} levels, and the limit is {MOST_LEVELS}. Group them."
            )

    def __call__(self, frame: pd.DataFrame, keeps_first: bool) -> pd.DataFrame:
        column = frame[title(frame, self._name)]
        written = labels(column)
        if unknown := set(written[column.notna()]) - set(self.levels):
            raise twin.InputError(f"The fit never saw {min(unknown)!r} in {self._name}.")
        flags = {
            f"{self._name}[{level}]": (written == level).astype(float).where(column.notna())
            for level in self.levels[not keeps_first :]
        }
        return pd.DataFrame(flags, frame.index)


def _coder(factor: Factor, frame: pd.DataFrame) -> Coder:
    column = frame[factor.column]
    if factor.function == "C" or not (factor.function or is_number(column) or is_date(column)):
        return _Category(factor, frame)
    if factor.function != "s":
        return lambda rows, _: pd.DataFrame({str(factor): factor.values(rows)}, rows.index)
    from sklearn.preprocessing import SplineTransformer

    values = factor.values(frame)
    knots = np.unique(np.quantile(values, np.linspace(0, 1, int(np.clip(len(values) ** 0.22, 3, 10)))))
    if len(knots) < 2:
        raise twin.InputError(f"{factor.column} doesn't vary, so it can't be a spline.")
    spline = SplineTransformer(knots=knots[:, None], extrapolation="linear", include_bias=False, handle_missing="zeros")
    spline.fit(values[:, None])
    return lambda rows, _: pd.DataFrame(spline.transform(factor.values(rows)[:, None]), rows.index).add_prefix(
        f"{factor} "
    )
