"""What every family is given, and what it gives back."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

import numpy as np
import pandas as pd

import twin
from analytics.frames import as_frame, in_time_order, is_number, title
from analytics.regression.formula import INTERCEPT, Design, Factor, Formula

SEPARATED = "Some terms predict the response perfectly, so their estimates mean nothing."


class Options(TypedDict, total=False):
    """Each family says which of these it needs."""

    group: str | None
    event: str | None
    endogenous: Sequence[str]
    instruments: Sequence[str]
    coordinates: Sequence[str]
    quantile: float
    lags: int | None


@dataclass(frozen=True)
class Data:
    """The complete rows: as they were, and as a response `y` and a matrix `x`."""

    frame: pd.DataFrame
    design: Design
    y: pd.Series
    x: pd.DataFrame
    options: Options
    notes: list[str]

    @classmethod
    def of(cls, source: twin.TableSource, text: str, options: Options, smooth: bool = False) -> "Data":
        """With `smooth`, each plain numeric term becomes a spline."""
        frame = in_time_order(as_frame(source, [text.partition("~")[0].strip(" `")]))
        named = [
            options.get("group"),
            options.get("event"),
            *options.get("instruments", ()),
            *options.get("coordinates", ()),
        ]
        reserved = [title(frame, name) for name in named if name]
        formula = Formula.read(text, frame, reserved)
        if smooth:
            formula = replace(formula, terms=tuple(_smoothed(term, frame) for term in formula.terms))
        used = frame[list(dict.fromkeys([*formula.columns, *reserved]))].replace([np.inf, -np.inf], np.nan)
        rows, notes = used.dropna(), []
        if len(rows) < len(used):
            notes.append(
                f"{len(used) - len(rows):,} rows are left out for blanks, most in {used.isna().sum().idxmax()}."
            )
        if len(rows) < 5:
            raise twin.InputError(f"There are only {len(rows)} complete rows. {' '.join(notes)}")
        design = Design(formula, rows)
        x, y = design.matrix(rows), _response(formula.response, rows, notes)
        if len(x) <= x.shape[1] + 1 or y.nunique() < 2 or x.empty:
            raise twin.InputError(
                f"Nothing can be fitted: {len(x):,} rows, {x.shape[1]:,} terms and {y.nunique():,} different responses."
            )
        if redundant := _redundant(x):
            notes.append(f"These terms only repeat earlier ones, and are left out: {', '.join(redundant[:10])}.")
        return cls(rows, design, y, x.drop(columns=redundant), options, notes)

    @property
    def slopes(self) -> pd.DataFrame:
        return self.x.drop(columns=INTERCEPT, errors="ignore")

    def column(self, option: str) -> pd.Series:
        return self.frame[title(self.frame, str(self.options.get(option)))]


def _smoothed(term: tuple[Factor, ...], frame: pd.DataFrame) -> tuple[Factor, ...]:
    column = frame[term[0].column]
    is_plain = len(term) == 1 and not term[0].function and is_number(column) and column.nunique() > 12
    return (Factor(term[0].column, "s"),) if is_plain else term


def _response(factor: Factor, rows: pd.DataFrame, notes: list[str]) -> pd.Series:
    column = rows[factor.column]
    if not is_number(column) and len(levels := sorted(column.astype("str").unique(), key=str.casefold)) == 2:
        notes.append(f"{factor.column} counts as 1 where it is {levels[1]!r}.")
        return (column.astype("str") == levels[1]).astype(float)
    return pd.Series(factor.values(rows), rows.index, name=str(factor))


def _redundant(x: pd.DataFrame) -> list[str]:
    sizes = np.linalg.norm(x, axis=0)
    own_part = np.abs(np.diag(np.linalg.qr(x.to_numpy() / np.where(sizes > 0, sizes, 1), mode="r")))
    return list(x.columns[own_part < 1e-9])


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
    _data: Data | None = field(default=None, repr=False)
    _mean: Callable[[Any], Any] | None = field(default=None, repr=False)

    @property
    def estimates(self) -> pd.Series:
        return self.coefficients.set_index("term").estimate

    def predict(self, rows: twin.TableSource) -> pd.Series:
        """The mean response; for `cox` the hazard ratio, and for `quantile` that quantile."""
        if self._data is None or self._mean is None:
            raise twin.InputError(f"A {self.family} regression can't predict single rows.")
        x = self._data.design.matrix(as_frame(rows))
        terms = x.columns.intersection(self.estimates.index)
        return pd.Series(self._mean(x[terms].to_numpy() @ self.estimates[terms].to_numpy()), x.index)


def coefficients(terms: Any, estimates: Any, errors: Any = np.nan, freedom: float = np.inf) -> pd.DataFrame:
    from scipy import stats

    table = pd.DataFrame({"term": list(terms), "estimate": np.ravel(estimates)}).assign(
        se=np.asarray(errors, float).squeeze()
    )
    margin, scores = stats.t.ppf(0.975, freedom) * table.se, table.estimate / table.se
    return table.assign(
        low=table.estimate - margin, high=table.estimate + margin, p_value=2 * stats.t.sf(scores.abs(), freedom)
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
    notes += [SEPARATED] * ("PerfectSeparationWarning" in kinds)
    notes += ["The fit may not have converged. Try fewer terms."] * bool(
        kinds & {"ConvergenceWarning", "IterationLimitWarning"}
    )
