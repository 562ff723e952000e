"""From a formula's terms to the columns of a design matrix."""

from collections.abc import Mapping
from itertools import chain, product
from math import prod
from typing import NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.frames import is_ordered, labels, title
from analytics.regression.factors import CATEGORY, SPLINE, Factor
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
        """Whether it is neither a category's dummy nor a spline's basis function."""
        return self.part < 0


Product = tuple[Variable, ...]
"""Sorted. The intercept has no variable, and a square has one twice."""
Values = Mapping[Variable, np.ndarray]
"""Each variable, by row."""


class _Amount:
    """One column: a number, a function of one, or its square."""

    def __init__(self, factor: Factor) -> None:
        is_square = factor.function == "square"
        self._base = Factor(factor.column) if is_square else factor
        variable = Variable(self._base.column, self._base.function)
        self._variable = variable
        self.columns: dict[str, Product] = {
            str(factor): (variable, variable) if is_square else (variable,)
        }

    def values(self, frame: pd.DataFrame) -> Values:
        """Of its variables, in the rows of `frame`."""
        return {self._variable: self._base.values(frame)}


def _labels(column: pd.Series) -> pd.Series:
    """Rounding leaves a -0, which is the same level as 0."""
    if column.dtype.kind == "f":
        column = column + 0.0
    return labels(column)


class _Category:
    """A dummy for each level."""

    def __init__(self, factor: Factor, frame: pd.DataFrame) -> None:
        name = factor.column
        distinct = frame[name].drop_duplicates().sort_values()
        levels = _labels(distinct).drop_duplicates().tolist()
        if len(levels) > MOST_LEVELS:
            raise twin.InputError(
                f"{name} has {len(levels):,} levels, and the limit is {MOST_LEVELS}. Group them."
            )
        self._name = name
        self._levels = levels
        self.columns: dict[str, Product] = {
            f"{name}[{level}]": (Variable(name, CATEGORY, part),)
            for part, level in enumerate(levels)
        }

    def values(self, frame: pd.DataFrame) -> Values:
        """Of its variables, in the rows of `frame`."""
        column = frame[title(frame, self._name)]
        written = _labels(column)
        places = pd.Index(self._levels).get_indexer(written)
        is_blank = column.isna().to_numpy()
        is_unknown = (places < 0) & ~is_blank
        if is_unknown.any():
            level = written[is_unknown].min()
            raise twin.InputError(f"The fit never saw {level!r} in {self._name}.")
        return {
            dummy: np.where(is_blank, np.nan, places == dummy.part)
            for (dummy,) in self.columns.values()
        }


class _Spline:
    """Cubic B-splines with knots at quantiles, which go on straight beyond the ends."""

    def __init__(self, factor: Factor, frame: pd.DataFrame) -> None:
        from sklearn.preprocessing import SplineTransformer

        values = factor.values(frame)
        knot_count = int(np.clip(len(values) ** 0.22, 3, 10))
        shares = np.linspace(0, 1, knot_count)
        knots = np.unique(np.quantile(values, shares))
        if len(knots) < 2:
            raise twin.InputError(f"{factor.column} doesn't vary, so it can't be a spline.")
        self._factor = factor
        self._spline = SplineTransformer(
            knots=knots[:, None],
            extrapolation="linear",
            include_bias=False,
            handle_missing="zeros",
        )
        self._spline.fit(values[:, None])
        self.columns: dict[str, Product] = {
            f"{factor} {part}": (Variable(factor.column, SPLINE, part),)
            for part in range(self._spline.n_features_out_)
        }

    def values(self, frame: pd.DataFrame) -> Values:
        """Of its variables, in the rows of `frame`."""
        values = self._factor.values(frame)
        by_part = self._spline.transform(values[:, None]).T
        by_part = np.where(np.isnan(values), np.nan, by_part)
        return {each: by_part[each.part] for (each,) in self.columns.values()}


def _coder(factor: Factor, frame: pd.DataFrame) -> _Amount | _Category | _Spline:
    is_text = not factor.function and not is_ordered(frame[factor.column])
    if is_text or factor.function == CATEGORY:
        return _Category(factor, frame)
    if factor.function == SPLINE:
        return _Spline(factor, frame)
    return _Amount(factor)


class Design:
    """A formula's columns, with the levels and knots of the rows that it was made from.

    Attributes:
        columns: By name, the variables that each is the product of.
        blocks: The names of each term's columns.
    """

    def __init__(self, formula: Formula, frame: pd.DataFrame) -> None:
        self._coders = {factor: _coder(factor, frame) for factor in formula.factors}
        self._terms = set(map(frozenset, formula.terms))
        self.columns: dict[str, Product] = {}
        self.blocks: dict[Term, list[str]] = {}
        if formula.has_intercept:
            self.columns[INTERCEPT] = ()
        for term in formula.terms:
            self._add(term)

    def values(self, frame: pd.DataFrame) -> Values:
        """Of each variable, in the rows of `frame`."""
        values: dict[Variable, np.ndarray] = {}
        for coder in self._coders.values():
            values.update(coder.values(frame))
        return values

    def _add(self, term: Term) -> None:
        """Adds a column for each way to choose one column of each of its factors."""
        choices = [self._choices(factor, term) for factor in term]
        if len(self.columns) + prod(map(len, choices)) > MOST_COLUMNS:
            raise twin.InputError(
                f"The terms would take over {MOST_COLUMNS:,} columns. Group their levels."
            )
        self.blocks[term] = []
        for chosen in product(*choices):
            names, products = zip(*chosen, strict=True)
            name = ":".join(names)
            # A table's own column may be called intercept, or log(x).
            while name in self.columns or name == INTERCEPT:
                name = f"`{name}`"
            self.columns[name] = tuple(sorted(chain(*products)))
            self.blocks[term].append(name)

    def _has_level(self) -> bool:
        """Whether the columns so far have an intercept, or all the levels of a category."""
        if INTERCEPT in self.columns:
            return True
        main_effects = [term[0] for term in self.blocks if len(term) == 1]
        return any(isinstance(self._coders[each], _Category) for each in main_effects)

    def _choices(self, factor: Factor, term: Term) -> list[tuple[str, Product]]:
        """Treatment coding: a category loses its first level where something stands in for it."""
        coder = self._coders[factor]
        columns = list(coder.columns.items())
        if not isinstance(coder, _Category):
            return columns
        others = frozenset(term) - {factor}
        has_stand_in = others in self._terms if others else self._has_level()
        return columns[1:] if has_stand_in else columns
