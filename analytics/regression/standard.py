"""Puts a regression in standard units for the library that fits it, and its results back.

Libraries drop small singular values and stop at fixed tolerances, so what they give depends on a
column's unit.
"""

from collections.abc import Collection, Sequence
from itertools import compress
from typing import Literal, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

import twin
from analytics.regression.centring import CentredProduct, centred, matrix, within
from analytics.regression.data import RegressionData
from analytics.regression.design import INTERCEPT, Values
from analytics.scales import centre_and_spread, common_step

Link = Literal["identity", "log", "count"] | None
"""How the terms give a response with a unit. None for yes and no, and for times that are ranked."""


class LinearPredictor(NamedTuple):
    """The sum of the terms, for any rows: the `columns` times their `weights`, plus the `level`.

    It keeps the precision that the coefficients of a product may lack.
    """

    columns: Sequence[CentredProduct]
    weights: np.ndarray
    level: float = 0.0

    @classmethod
    def averaged(cls, predictors: Sequence[Self], shares: np.ndarray) -> Self:
        """The mean of some `predictors`, each counting by its share."""
        columns: list[CentredProduct] = []
        weights: list[float] = []
        for predictor, share in zip(predictors, shares, strict=True):
            for column, weight in zip(predictor.columns, predictor.weights, strict=True):
                if column not in columns:
                    columns.append(column)
                    weights.append(0)
                weights[columns.index(column)] += share * weight
        levels = [each.level for each in predictors]
        return cls(columns, np.array(weights), float(shares @ levels))

    def at(self, values: Values, rows: int) -> np.ndarray:
        """For so many `rows` with those `values`. A blank in a column of no weight does no harm."""
        is_used = self.weights != 0
        table = matrix(list(compress(self.columns, is_used)), values, rows)
        return np.asarray(table @ self.weights[is_used] + self.level)


class Standardised:
    """A regression in standard units. Nothing is centred without an intercept.

    Args:
        data: The regression in the table's units.
        link: How the terms give the response.
        apart: Columns that each mean something by themselves to the family. The others are made
            orthogonal.
        groups: By row, a numbered group whose means are taken out first.

    Attributes:
        x: Spans the same as the data's columns, each with a mean square of 1.
        y: The response, less the `centre`, over the `unit`.
        names: Of the columns.
        to_table: The matrix that turns coefficients of `x` into the table's, but for the `level`.
        level: By column, what is then added.
    """

    def __init__(
        self,
        data: RegressionData,
        link: Link,
        apart: Collection[str] = (),
        groups: np.ndarray | None = None,
    ) -> None:
        self.data = data
        self.names = list(data.columns)
        self.has_intercept = INTERCEPT in data.columns
        self._set_response(link)
        joint = [name for name in self.names if name == INTERCEPT or name not in apart]
        self._columns = _centred_columns(data, joint)
        table = matrix(self._columns, data.values, len(data.y))
        if groups is not None:
            table = within(table, groups)
        self._set_terms(table, np.isin(self.names, joint))
        self.to_table = self._multiplied_out() @ self._to_centred * self._slope_unit
        self.level = self._level * np.isin(self.names, data.level_columns)

    def _set_response(self, link: Link) -> None:
        """Under a log link, the response's unit moves the level, and leaves the slopes alone."""
        response = self.data.y
        self.centre = 0.0
        self.unit = 1.0
        self._slope_unit = 1.0
        self._level = 0.0
        self._is_counted = link == "count"
        if link == "identity":
            self.centre, self.unit = centre_and_spread(response.to_numpy(), self.has_intercept)
            self._level = self.centre
            self._slope_unit = self.unit
        elif link == "log" and self.data.level_columns:
            self.unit = float(response.median())
            self._level = np.log(self.unit)
        elif link == "count" and self.data.level_columns:
            self.unit = common_step(response.to_numpy())
            self._level = np.log(self.unit)
        self.y = (response - self.centre) / self.unit
        if self._is_counted:
            self.y = self.y.round()

    def _set_terms(self, table: np.ndarray, is_joint: np.ndarray) -> None:
        """Centres, scales and rotates the `table`, and keeps the matrix that undoes all three."""
        is_intercept = np.array([name == INTERCEPT for name in self.names])
        is_centred = ~is_intercept & self.has_intercept
        means = table.mean(axis=0) * is_centred
        table -= means
        sizes = np.sqrt(np.mean(table**2, axis=0))
        table /= sizes
        identity = np.eye(len(sizes))
        rotation = identity.copy()
        is_rotated = is_joint & ~is_intercept
        if is_rotated.sum() > 1:
            block = np.ix_(is_rotated, is_rotated)
            rotation[block] = _orthogonaliser(table[:, is_rotated])
            table = table @ rotation
        self.x = pd.DataFrame(table, self.data.y.index, self.names)
        centring = identity - np.outer(is_intercept, means)
        self._to_centred = centring / sizes @ rotation

    def _multiplied_out(self) -> np.ndarray:
        """By column of the formula and centred column: the weights that make up the latter."""
        products = self.data.columns.values()
        places = {product: place for place, product in enumerate(products)}
        weights = np.zeros((len(products), len(products)))
        for place, column in enumerate(self._columns):
            for product, weight in column.multiplied_out().items():
                weights[places[product], place] = weight
        return weights

    @property
    def slopes(self) -> pd.DataFrame:
        """`x` without the intercept."""
        return self.x.drop(columns=INTERCEPT, errors="ignore")

    def required_slopes(self) -> np.ndarray:
        """The `slopes`, by row and column. Raises InputError if there are none."""
        if self.slopes.empty:
            raise twin.InputError(
                "This needs some terms besides the intercept, and each must vary."
            )
        return np.asarray(self.slopes)

    def restored(
        self, estimates: ArrayLike, covariance: ArrayLike | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The `estimates` for `x` in the table's units, and their errors by any `covariance`."""
        restored = self.to_table @ np.asarray(estimates) + self.level
        return restored, standard_errors(self.to_table, covariance)

    def predictor(self, estimates: ArrayLike) -> LinearPredictor:
        """From the `estimates` for the columns of `x`."""
        weights = self._to_centred @ np.asarray(estimates) * self._slope_unit
        return LinearPredictor(self._columns, weights, self._level)

    def log_likelihood(self, standard: float) -> float:
        """That of the response in its own unit. A count's chance, unlike a density, has none."""
        if self._is_counted:
            return float(standard)
        return float(standard - len(self.y) * np.log(self.unit))


def _centred_columns(data: RegressionData, joint: list[str]) -> list[CentredProduct]:
    """All the data's columns, of which the `joint` ones are centred among themselves."""
    columns = {name: CentredProduct(product, {}) for name, product in data.columns.items()}
    products = [data.columns[name] for name in joint]
    columns.update(zip(joint, centred(products, data.values), strict=True))
    return list(columns.values())


def _orthogonaliser(table: np.ndarray) -> np.ndarray:
    """R⁻¹ of its QR: the `table` times this has orthogonal columns with a mean square of 1."""
    from scipy.linalg import solve_triangular

    upper = np.linalg.qr(table, mode="r") / np.sqrt(len(table))
    signs = np.sign(np.diag(upper))
    upper *= signs[:, None]
    return np.asarray(solve_triangular(upper, np.eye(len(upper))))


def standard_errors(transform: np.ndarray, covariance: ArrayLike | None) -> np.ndarray:
    """Of `transform` @ estimates with that `covariance`. NaN without one."""
    if covariance is None:
        return np.full(len(transform), np.nan)
    variances = np.sum(transform @ np.asarray(covariance) * transform, axis=1)
    return np.asarray(np.sqrt(variances))
