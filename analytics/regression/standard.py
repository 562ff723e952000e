"""Puts a regression in standard units for the library that fits it, and its results back in the table's.

Libraries drop small singular values and stop at fixed tolerances, so what they give depends on a column's unit.
"""

from collections.abc import Collection, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from analytics.regression.centring import Column, centred, matrix, within
from analytics.regression.data import Data
from analytics.regression.design import INTERCEPT, Values
from analytics.scales import centre_and_spread, common_step

Link = Literal["identity", "log", "count"] | None
"""How the terms give a response that has a unit. None for yes and no, and times that are only ranked."""


class Line(NamedTuple):
    """The sum of the terms, for any rows. It keeps the precision that the coefficients of a product may lack."""

    columns: Sequence[Column]
    weights: np.ndarray
    level: float = 0.0

    @classmethod
    def averaged(cls, lines: Sequence["Line"], shares: np.ndarray) -> "Line":
        """The mean of `lines`, each counting by its share."""
        columns: list[Column] = []
        weights: list[float] = []
        for line, share in zip(lines, shares, strict=True):
            for column, weight in zip(line.columns, share * line.weights, strict=True):
                if column not in columns:
                    columns.append(column)
                    weights.append(0)
                weights[columns.index(column)] += weight
        return cls(columns, np.array(weights), float(shares @ [line.level for line in lines]))

    def at(self, values: Values, rows: int) -> np.ndarray:
        """For so many `rows`, with those `values`. A blank in a column of no weight does no harm."""
        used = [column for column, weight in zip(self.columns, self.weights, strict=True) if weight]
        return np.asarray(matrix(used, values, rows) @ self.weights[self.weights != 0] + self.level)


class Standard:
    """`x` spans the same as the columns of `data`, with a mean square of 1; `y` is (response − `centre`) / `unit`.

    The columns are made orthogonal, except those that stay `apart`, for a family to which each means something by
    itself. With numbered `groups`, their means are taken out first. Nothing is centred without an intercept.
    """

    def __init__(
        self, data: Data, link: Link, apart: Collection[str] = (), groups: np.ndarray | None = None
    ) -> None:
        self.data = data
        self.names = list(data.columns)
        self.has_intercept = INTERCEPT in data.columns
        self._is_intercept = np.array([name == INTERCEPT for name in self.names])
        self._set_response(link)
        joint = [name for name in self.names if name == INTERCEPT or name not in apart]
        columns = {name: Column(product, {}) for name, product in data.columns.items()}
        columns |= dict(
            zip(joint, centred([data.columns[name] for name in joint], data.values), strict=True)
        )
        self._columns = list(columns.values())
        table = matrix(self._columns, data.values, len(data.y))
        self._set_terms(
            table if groups is None else within(table, groups), np.isin(self.names, joint)
        )
        self.back = self._multiplied_out() @ self._to_columns * self._slope_unit
        """Turns standard coefficients into the table's, but for the `level`."""
        self.level = self._level * np.isin(self.names, data.level_columns)

    def _set_response(self, link: Link) -> None:
        centre, spread = centre_and_spread(self.data.y.to_numpy(), self.has_intercept)
        self.centre = 0.0
        self.unit = self._slope_unit = 1.0
        self._level = 0.0
        if link == "identity":
            self.centre = self._level = centre
            self.unit = self._slope_unit = spread
        elif link == "log" and self.data.level_columns:
            self.unit = float(self.data.y.median())
            self._level = np.log(self.unit)
        elif link == "count" and self.data.level_columns:
            self.unit = common_step(self.data.y.to_numpy())
            self._level = np.log(self.unit)
        self.y = (self.data.y - self.centre) / self.unit
        if link == "count":
            self.y = self.y.round()
        self._is_counted = link == "count"

    def _set_terms(self, table: np.ndarray, is_joint: np.ndarray) -> None:
        from scipy.linalg import solve_triangular

        is_slope = ~self._is_intercept
        means = table.mean(axis=0) * (is_slope & self.has_intercept)
        table -= means
        sizes = np.sqrt(np.mean(table**2, axis=0))
        table /= sizes
        turn = np.eye(len(sizes))
        if (is_turned := is_joint & is_slope).sum() > 1:
            upper = np.linalg.qr(table[:, is_turned], mode="r") / np.sqrt(len(table))
            upper *= np.sign(np.diag(upper))[:, None]
            turn[np.ix_(is_turned, is_turned)] = solve_triangular(upper, np.eye(len(upper)))
            table = table @ turn
        self.x = pd.DataFrame(table, self.data.y.index, self.names)
        self._to_columns = (np.eye(len(sizes)) - np.outer(self._is_intercept, means)) / sizes @ turn

    def _multiplied_out(self) -> np.ndarray:
        """Each centred column, as a sum of the formula's."""
        places = {product: place for place, product in enumerate(self.data.columns.values())}
        weights = np.zeros((len(self.names), len(self.names)))
        for place, column in enumerate(self._columns):
            for product, weight in column.multiplied_out().items():
                weights[places[product], place] = weight
        return weights

    @property
    def slopes(self) -> pd.DataFrame:
        return self.x.drop(columns=INTERCEPT, errors="ignore")

    def restored(self, estimates: Any, covariance: Any = None) -> tuple[np.ndarray, np.ndarray]:
        """The `estimates` for the columns of `x` in the table's units, and their errors, if there is a `covariance`."""
        return self.back @ np.asarray(estimates) + self.level, errors(self.back, covariance)

    def line(self, estimates: Any) -> Line:
        """From the `estimates` for the columns of `x`."""
        return Line(
            self._columns, self._to_columns @ np.asarray(estimates) * self._slope_unit, self._level
        )

    def log_likelihood(self, standard: float) -> float:
        """That of the response in its own unit. A count's chance, unlike a density, has none."""
        if self._is_counted:
            return float(standard)
        return float(standard - len(self.y) * np.log(self.unit))


def errors(back: np.ndarray, covariance: Any) -> np.ndarray:
    """Of `back` @ estimates with that `covariance`. NaN without one."""
    if covariance is None:
        return np.full(len(back), np.nan)
    return np.asarray(np.sqrt(np.sum(back @ np.asarray(covariance) * back, axis=1)))
