"""Columns that keep their precision, and which of them only repeat others.

The square of 1e9 + 3 has lost the 9 that sets it apart from a line. So amounts are centred before they are multiplied,
wherever the model has the lower terms that make this the same model.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from analytics.regression.design import Product, Values, Variable

SLIGHT = 1e-9
"""A column adds nothing if no more than this share of its variation is its own."""
ROUNDING = 1e-14
"""Nor if its own part is within this share of the numbers that it comes from."""


class Column(NamedTuple):
    """The product of some variables, each less its centre."""

    variables: Product
    centres: Mapping[Variable, float]

    def values(self, values: Values, rows: int) -> np.ndarray:
        found = np.ones(rows)
        for each in self.variables:
            found *= values[each] - self.centres.get(each, 0)
        return found

    def multiplied_out(self) -> dict[Product, float]:
        """The plain products that add up to it, each with its weight."""
        weights: dict[Product, float] = {(): 1.0}
        for each in self.variables:
            earlier = weights
            weights = {(*product, each): weight for product, weight in earlier.items()}
            for product, weight in earlier.items() if each in self.centres else ():
                weights[product] = weights.get(product, 0) - self.centres[each] * weight
        return weights


def centred(products: Sequence[Product], values: Values) -> list[Column]:
    """Columns that span the same as the `products`, with as many amounts centred as that allows."""
    known = set(products)
    means = {each: float(own.mean()) for each, own in values.items() if each.is_amount}
    columns = []
    for product in products:
        column = Column(product, {})
        for each in dict.fromkeys(product):
            if each in means:
                trial = Column(product, {**column.centres, each: means[each]})
                column = trial if trial.multiplied_out().keys() <= known else column
        columns.append(column)
    return columns


def matrix(columns: Sequence[Column], values: Values, rows: int) -> np.ndarray:
    """By row and column."""
    found = np.empty((rows, len(columns)), order="F")
    for place, column in enumerate(columns):
        found[:, place] = column.values(values, rows)
    return found


def within(table: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each column of `table`, with the mean of each of the numbered `groups` moved to the overall mean."""
    overall = table.mean(axis=0)
    deviations = table - overall
    means = (
        np.column_stack([np.bincount(groups, each) for each in deviations.T])
        / np.bincount(groups)[:, None]
    )
    return np.asarray(deviations - means[groups] + overall)


def repeats(
    columns: Mapping[str, Product],
    values: Values,
    rows: int,
    groups: np.ndarray | None = None,
    last: Collection[str] = (),
) -> list[str]:
    """The names of the `columns` that add nothing to simpler or earlier ones, or to the means of any `groups`.

    Those that come `last` are held against all the others.
    """
    names = sorted(columns, key=lambda name: (name in last, len(columns[name])))
    own = centred([columns[name] for name in names], values)
    table = matrix(own, values, rows)
    sizes = np.linalg.norm(table, axis=0)
    if not np.isfinite(sizes).all():
        raise OverflowError(names[np.isfinite(sizes).argmin()])
    sizes[sizes == 0] = 1
    variations, roundings = np.transpose([_sizes(column, values, rows) for column in own]) / sizes
    table = table if groups is None else within(table, groups)
    upper = np.asarray(np.linalg.qr(table / sizes, mode="r"))
    is_new = _are_new(upper, SLIGHT * variations, ROUNDING * roundings)
    repeated = {name for name, is_kept in zip(names, is_new, strict=True) if not is_kept}
    return [name for name in columns if name in repeated]


def _sizes(column: Column, values: Values, rows: int) -> tuple[float, float]:
    """The length of its variation, and that of the numbers whose rounding it carries."""
    means = {each: values[each].mean() for each in column.variables if each.is_amount}
    variation = np.linalg.norm(Column(column.variables, means).values(values, rows))
    carried = np.abs(column.values(values, rows))
    for place, each in enumerate(column.variables):
        if each in column.centres:
            others = Column(
                column.variables[:place] + column.variables[place + 1 :], column.centres
            )
            carried += np.abs(values[each] * others.values(values, rows))
    return float(variation), float(np.linalg.norm(carried))


def _are_new(table: np.ndarray, least: np.ndarray, rounding: np.ndarray) -> np.ndarray:
    """By Gram and Schmidt. A column's own part must pass its `least`, and the `rounding` of all that it is made of."""
    count = table.shape[1]
    axes = np.zeros((count, len(table)))
    recipes = np.zeros((count, count))
    is_new = np.zeros(count, bool)
    for place in range(count):
        own = table[:, place].copy()
        recipe = np.eye(1, count, place)[0]
        # The second pass takes out what rounding left of the first.
        for _ in range(2):
            shared = axes[:place] @ own
            own -= shared @ axes[:place]
            recipe -= shared @ recipes[:place]
        size = np.linalg.norm(own)
        if size > max(least[place], np.abs(recipe) @ rounding):
            axes[place] = own / size
            recipes[place] = recipe / size
            is_new[place] = True
    return is_new
