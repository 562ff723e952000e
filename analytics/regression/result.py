"""What every family gives back."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

import twin
from analytics.regression.design import Design
from analytics.regression.standard import Line
from analytics.sources import as_frame

SEPARATED = "Some terms predict the response perfectly, so their estimates mean nothing."


@dataclass(frozen=True)
class Regression:
    """`coefficients` has each `term`'s `estimate`, and any `se`, 95% interval (`low`, `high`) and `p_value`.

    `tables` holds what only some families have, such as Granger tests.
    """

    family: str
    coefficients: pd.DataFrame
    statistics: Mapping[str, float]
    notes: Sequence[str] = ()
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    _design: Design | None = field(default=None, repr=False)
    _line: Line | None = field(default=None, repr=False)
    _mean: Callable[[Any], Any] | None = field(default=None, repr=False)

    @property
    def estimates(self) -> pd.Series:
        return self.coefficients.set_index("term").estimate

    def predict(self, rows: twin.TableSource) -> pd.Series:
        """The mean response for those `rows`; for `cox` the hazard ratio, and for `quantile` that quantile."""
        if self._design is None or self._line is None or self._mean is None:
            raise twin.InputError(f"A {self.family} regression can't predict single rows.")
        frame = as_frame(rows)
        return pd.Series(
            self._mean(self._line.at(self._design.values(frame), len(frame))), frame.index
        )


def coefficients(
    terms: Any, estimates: Any, errors: Any = np.nan, freedom: float = np.inf
) -> pd.DataFrame:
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
    """Turns a library's doubts into notes, and its failures into InputError."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            yield
        except twin.InputError:
            raise
        except (np.linalg.LinAlgError, ValueError, ArithmeticError, RuntimeError) as error:
            raise twin.InputError(f"The fit failed: {str(error).strip()[:300]}") from error
    kinds = {each.category.__name__ for each in caught}
    if "PerfectSeparationWarning" in kinds:
        notes.append(SEPARATED)
    if kinds & {"ConvergenceWarning", "IterationLimitWarning"}:
        notes.append("The fit may not have converged. Try fewer terms.")
