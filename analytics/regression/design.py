"""From a formula's terms to columns of numbers."""

from collections.abc import Mapping
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.frames import is_date, is_number, labels, title
from analytics.regression.factors import Factor
from analytics.regression.formula import MOST_LEVELS, Formula, Term

INTERCEPT = "intercept"
MOST_COLUMNS = 10_000


class Variable(NamedTuple):
    """What columns are products of: an amount, or else one `part` of a category or a spline."""

    column: str
    function: str = ""
    part: int = -1

    @property
    def is_amount(self) -> bool:
        return self.part < 0


Product = tuple[Variable, ...]
"""Sorted. The intercept has no variable, and a square has one twice."""
Values = Mapping[Variable, np.ndarray]


class _Amount:
    def __init__(self, factor: Factor) -> None:
        is_square = factor.function == "square"
        self._base = Factor(factor.column) if is_square else factor
        self._variable = Variable(self._base.column, self._base.function)
        self.columns: dict[str, Product] = {
            str(factor): (self._variable,) * (2 if is_square else 1)
        }

    def values(self, frame: pd.DataFrame) -> Values:
        return {self._variable: self._base.values(frame)}


def _labels(column: pd.Series) -> pd.Series:
    """Rounding leaves a -0, which is the same level as 0."""
    return labels(column + 0.0 if column.dtype.kind == "f" else column)


class _Category:
    def __init__(self, factor: Factor, frame: pd.DataFrame) -> None:
        self._name = factor.column
        self._levels = (
            _labels(frame[self._name].drop_duplicates().sort_values()).drop_duplicates().tolist()
        )
        if len(self._levels) > MOST_LEVELS:
            raise twin.InputError(
                f"{self._name} has {len(self._levels):,} levels, and the limit is {MOST_LEVELS}. Group them."
            )
        self.columns: dict[str, Product] = {
            f"{self._name}[{level}]": (Variable(self._name, "C", part),)
            for part, level in enumerate(self._levels)
        }

    def values(self, frame: pd.DataFrame) -> Values:
        column = frame[title(frame, self._name)]
        written = _labels(column)
        is_blank = column.isna().to_numpy()
        places = pd.Index(self._levels).get_indexer(written)
        if (is_unknown := (places < 0) & ~is_blank).any():
            raise twin.InputError(
                f"The fit never saw {written[is_unknown].min()!r} in {self._name}."
            )
        return {
            each: np.where(is_blank, np.nan, places == each.part)
            for (each,) in self.columns.values()
        }


class _Spline:
    def __init__(self, factor: Factor, frame: pd.DataFrame) -> None:
        from sklearn.preprocessing import SplineTransformer

        self._factor = factor
        values = factor.values(frame)
        knots = np.unique(
            np.quantile(values, np.linspace(0, 1, int(np.clip(len(values) ** 0.22, 3, 10))))
        )
        if len(knots) < 2:
            raise twin.InputError(f"{factor.column} doesn't vary, so it can't be a spline.")
        self._spline = SplineTransformer(
            knots=knots[:, None], extrapolation="linear", include_bias=False, handle_missing="zeros"
        ).fit(values[:, None])
        self.columns: dict[str, Product] = {
            f"{factor} {part}": (Variable(factor.column, "s", part),)
            for part in range(self._spline.n_features_out_)
        }

    def values(self, frame: pd.DataFrame) -> Values:
        values = self._factor.values(frame)
        curves = np.where(np.isnan(values), np.nan, self._spline.transform(values[:, None]).T)
        return {each: curves[each.part] for (each,) in self.columns.values()}


def _coder(factor: Factor, frame: pd.DataFrame) -> _Amount | _Category | _Spline:
    column = frame[factor.column]
    if factor.function == "C" or not (factor.function or is_number(column) or is_date(column)):
        return _Category(factor, frame)
    return _Spline(factor, frame) if factor.function == "s" else _Amount(factor)


class Design:
    """A formula's `columns` by name, with the levels and knots of the rows that it was made from.

    `blocks` has the names of each term's columns.
    """

    def __init__(self, formula: Formula, frame: pd.DataFrame) -> None:
        factors = dict.fromkeys(factor for term in formula.terms for factor in term)
        self._coders = {factor: _coder(factor, frame) for factor in factors}
        self._terms = set(map(frozenset, formula.terms))
        self.columns: dict[str, Product] = {INTERCEPT: ()} if formula.has_intercept else {}
        self.blocks: dict[Term, list[str]] = {}
        for term in formula.terms:
            self._add(term)

    def _add(self, term: Term) -> None:
        choices = [self._choices(factor, term) for factor in term]
        if len(self.columns) + prod(map(len, choices)) > MOST_COLUMNS:
            raise twin.InputError(
                f"The terms would take over {MOST_COLUMNS:,} columns. Group their levels."
            )
        self.blocks[term] = []
        for chosen in product(*choices):
            name = ":".join(name for name, _ in chosen)
            # A table's own column may be called intercept, or log(x).
            while name in self.columns or name == INTERCEPT:
                name = f"`{name}`"
            self.columns[name] = tuple(sorted(variable for _, own in chosen for variable in own))
            self.blocks[term].append(name)

    def _has_level(self) -> bool:
        """Whether the columns so far have an intercept, or all the levels of a category."""
        alone = (self._coders[term[0]] for term in self.blocks if len(term) == 1)
        return INTERCEPT in self.columns or any(isinstance(coder, _Category) for coder in alone)

    def _choices(self, factor: Factor, term: Term) -> list[tuple[str, Product]]:
        """A category loses its first level where something else stands in for that."""
        coder = self._coders[factor]
        has_stand_in = (
            self._has_level() if len(term) == 1 else frozenset(term) - {factor} in self._terms
        )
        columns = list(coder.columns.items())
        return columns[1:] if has_stand_in and isinstance(coder, _Category) else columns

    def values(self, frame: pd.DataFrame) -> Values:
        """Of each variable, in the rows of `frame`."""
        return {
            variable: own
            for coder in self._coders.values()
            for variable, own in coder.values(frame).items()
        }
