"""Columns that keep their precision, and which of them only repeat others.

The square of 1e9 + 3 has lost the 9 that sets it apart from a line. So amounts are centred before
they are multiplied, wherever the model has the lower terms that make this the same model.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from analytics.regression.design import Product, Values, Variable

SLIGHT = 1e-9
"""A column adds nothing if no more than this share of its variation is its own."""
ROUNDING = 1e-14
"""Nor if its own part is within this share of the numbers that it comes from."""


class CentredProduct(NamedTuple):
    """A column: the product of some `variables`, each less its centre if it has one."""

    variables: Product
    centres: Mapping[Variable, float]

    def values(self, values: Values, rows: int) -> np.ndarray:
        """For so many `rows`, in which the variables have those `values`."""
        product = np.ones(rows)
        for variable in self.variables:
            product *= values[variable] - self.centres.get(variable, 0)
        return product

    def multiplied_out(self) -> dict[Product, float]:
        """The plain products that add up to it, each with its weight."""
        weights: dict[Product, float] = {(): 1.0}
        for variable in self.variables:
            earlier = weights
            weights = {(*product, variable): weight for product, weight in earlier.items()}
            if variable in self.centres:
                centre = self.centres[variable]
                for product, weight in earlier.items():
                    weights[product] = weights.get(product, 0) - centre * weight
        return weights


def centred(products: Sequence[Product], values: Values) -> list[CentredProduct]:
    """Columns that span the same as the `products`, with as many amounts centred as that allows."""
    known = set(products)
    means = {each: float(values[each].mean()) for each in values if each.is_amount}
    columns = []
    for product in products:
        column = CentredProduct(product, {})
        for variable in dict.fromkeys(product):
            if variable not in means:
                continue
            trial = CentredProduct(product, {**column.centres, variable: means[variable]})
            if known.issuperset(trial.multiplied_out()):
                column = trial
        columns.append(column)
    return columns


def matrix(columns: Sequence[CentredProduct], values: Values, rows: int) -> np.ndarray:
    """By row and column."""
    table = np.empty((rows, len(columns)), order="F")
    for place, column in enumerate(columns):
        table[:, place] = column.values(values, rows)
    return table


def within(table: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The within transformation: the mean of each of the `groups` moves to the overall mean."""
    overall = table.mean(axis=0)
    deviations = table - overall
    totals = np.column_stack([np.bincount(groups, column) for column in deviations.T])
    means = totals / np.bincount(groups)[:, None]
    return np.asarray(deviations - means[groups] + overall)


def repeats(
    columns: Mapping[str, Product],
    values: Values,
    rows: int,
    groups: np.ndarray | None = None,
    last: Collection[str] = (),
) -> list[str]:
    """The names of the `columns` that are collinear with simpler or earlier ones.

    With numbered `groups`, only variation within those counts. The columns that come `last` are
    held against all the others. Raises OverflowError with the name of one that is too large.
    """

    def rank(name: str) -> tuple[bool, int]:
        return name in last, len(columns[name])

    names = sorted(columns, key=rank)
    ordered = centred([columns[name] for name in names], values)
    table = matrix(ordered, values, rows)
    lengths = np.linalg.norm(table, axis=0)
    is_finite = np.isfinite(lengths)
    if not is_finite.all():
        raise OverflowError(names[is_finite.argmin()])
    lengths[lengths == 0] = 1
    variations = np.array([_variation(each, values, rows) for each in ordered]) / lengths
    magnitudes = np.array([_magnitude(each, values, rows) for each in ordered]) / lengths
    if groups is not None:
        table = within(table, groups)
    # R has the same angles between its columns as the table, in far fewer rows.
    upper = np.asarray(np.linalg.qr(table / lengths, mode="r"))
    are_new = _are_independent(upper, SLIGHT * variations, ROUNDING * magnitudes)
    is_new = dict(zip(names, are_new, strict=True))
    return [name for name in columns if not is_new[name]]


def _variation(column: CentredProduct, values: Values, rows: int) -> float:
    """Its length, were all its amounts centred."""
    means = {each: values[each].mean() for each in column.variables if each.is_amount}
    fully_centred = CentredProduct(column.variables, means)
    return float(np.linalg.norm(fully_centred.values(values, rows)))


def _magnitude(column: CentredProduct, values: Values, rows: int) -> float:
    """The length of the numbers whose rounding it carries."""
    carried = np.abs(column.values(values, rows))
    variables = column.variables
    for place, variable in enumerate(variables):
        if variable in column.centres:
            others = column._replace(variables=variables[:place] + variables[place + 1 :])
            carried += np.abs(values[variable] * others.values(values, rows))
    return float(np.linalg.norm(carried))


def _are_independent(table: np.ndarray, least: np.ndarray, rounding: np.ndarray) -> np.ndarray:
    """For each column, whether it adds to those before it, by Gram–Schmidt.

    Its own part must pass its `least`, and the `rounding` of all the columns that it is made of.
    """
    count = table.shape[1]
    basis = np.zeros((count, len(table)))
    # For each vector of the basis, its weights on the columns.
    basis_weights = np.zeros((count, count))
    is_independent = np.zeros(count, bool)
    for place in range(count):
        residual = table[:, place].copy()
        weights = np.zeros(count)
        weights[place] = 1
        # The second pass takes out what rounding left of the first.
        for _ in range(2):
            shared = basis[:place] @ residual
            residual -= shared @ basis[:place]
            weights -= shared @ basis_weights[:place]
        length = np.linalg.norm(residual)
        if length > max(least[place], np.abs(weights) @ rounding):
            basis[place] = residual / length
            basis_weights[place] = weights / length
            is_independent[place] = True
    return is_independent
