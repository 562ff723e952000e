"""What every family gives back."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit

import twin
from analytics.regression.design import Design
from analytics.regression.standard import LinearPredictor
from analytics.sources import as_frame

SEPARATED = "Some terms predict the response perfectly, so their estimates mean nothing."
InverseLink = Callable[[np.ndarray], np.ndarray]
"""Turns the sum of the terms into a prediction."""


@dataclass(frozen=True)
class Regression:
    """A fitted regression, from `regress`, `select` or `advise`.

    Attributes:
        family: Its family; or for a penalised fit, the method.
        coefficients: For each `term`, its `estimate` in the table's units. Where the method gives
            them, also its `se`, the 95% interval from `low` to `high`, and its `p_value`.
        statistics: The number of `rows`, and the family's own figures, such as `log_likelihood`,
            `aic` and `r_squared`.
        notes: Warnings, such as of rows and terms that are left out.
        tables: What only some families have: `granger` for `var`, and `regimes` for `markov`.
        response: What it explains.
    """

    family: str
    coefficients: pd.DataFrame
    statistics: Mapping[str, float]
    notes: Sequence[str] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    response: str = ""
    _design: Design | None = field(default=None, repr=False)
    _predictor: LinearPredictor | None = field(default=None, repr=False)
    _inverse_link: InverseLink | None = field(default=None, repr=False)

    @property
    def estimates(self) -> pd.Series:
        """The coefficients alone, by term."""
        return self.coefficients.set_index("term").estimate

    @property
    def multiplied(self) -> str | None:
        """The `mean`, `odds` or `hazard`, if the coefficients are changes in its logarithm."""
        if self._inverse_link is expit:
            return "odds"
        if self._inverse_link is np.exp:
            return "hazard" if self.family == "cox" else "mean"
        return None

    @property
    def ratios(self) -> pd.DataFrame:
        """By `term`, the `ratio` that one more of it brings, from `low` to `high`.

        It is empty unless something is `multiplied`. The intercept's is that thing itself.
        """
        table = self.coefficients if self.multiplied else self.coefficients[:0]
        with np.errstate(over="ignore"):
            ratios = np.exp(table[["estimate", "low", "high"]])
        return table[["term"]].join(ratios).rename(columns={"estimate": "ratio"})

    def predict(self, rows: twin.TableSource) -> pd.Series:
        """Predicts the response.

        Args:
            rows: A file or a DataFrame with the formula's columns.

        Returns:
            By row, the mean response; for `cox` the hazard ratio, and for `quantile` that quantile.

        Raises:
            InputError: For a level that the fit never saw, or a family in which rows depend on
                each other: `var`, `markov` and `spatial_lag`.
        """
        if self._design is None or self._predictor is None or self._inverse_link is None:
            raise twin.InputError(f"A {self.family} regression can't predict single rows.")
        frame = as_frame(rows)
        sums = self._predictor.at(self._design.values(frame), len(frame))
        return pd.Series(self._inverse_link(sums), frame.index)


def coefficients(
    terms: Iterable[str], estimates: ArrayLike, errors: ArrayLike, freedom: float = np.inf
) -> pd.DataFrame:
    """A regression's table, with intervals and p-values by Student's t."""
    from scipy import stats

    table = pd.DataFrame({"term": list(terms), "estimate": np.ravel(estimates), "se": errors})
    margin = stats.t.ppf(0.975, freedom) * table.se
    scores = table.estimate / table.se
    return table.assign(
        low=table.estimate - margin,
        high=table.estimate + margin,
        p_value=2 * stats.t.sf(scores.abs(), freedom),
    )


@contextmanager
def noting(notes: list[str]) -> Iterator[None]:
    """Turns a library's warnings into `notes`, and its failures into InputError."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            yield
        except twin.InputError:
            raise
        except (np.linalg.LinAlgError, ValueError, ArithmeticError, RuntimeError) as error:
            reason = str(error).strip()
            raise twin.InputError(f"The fit failed: {reason[:300]}") from error
    kinds = {each.category.__name__ for each in caught}
    if "PerfectSeparationWarning" in kinds:
        notes.append(SEPARATED)
    if kinds & {"ConvergenceWarning", "IterationLimitWarning"}:
        notes.append("The fit may not have converged. Try fewer terms.")
