"""How much of an effect passes through another column, by the product of two linear slopes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.causality.cases import Cases
from analytics.causality.estimates import estimates_table, from_influence
from analytics.frames import numbers, title
from analytics.omissions import left_out


class _Slope(NamedTuple):
    """A coefficient, with each row's `influence` on it."""

    value: float
    influence: np.ndarray


def _first_slopes(response: np.ndarray, terms: np.ndarray, count: int) -> list[_Slope]:
    """Those of the first so many `terms`, by least squares."""
    from statsmodels.regression.linear_model import OLS

    model = OLS(response, terms)
    fit = model.fit()
    influences = model.pinv_wexog[:count] * fit.resid
    return list(map(_Slope, fit.params[:count], influences))


def _with_mediator(cases: Cases, mediator: str) -> tuple[Cases, list[str]]:
    """The rows that have it, and a note on any others."""
    is_known = np.isfinite(numbers(cases.rows, mediator))
    notes = []
    if not is_known.all():
        reason = f"of the mediation, with the {np.sum(~is_known):,} that lack {mediator}"
        lost = cases.table_rows - int(is_known.sum())
        notes = left_out(lost, cases.table_rows, reason)
    return cases.only(is_known), notes


def mediated(cases: Cases, mediator: str) -> pd.DataFrame:
    """The table of `Effects.mediation`."""
    mediator = title(cases.rows, mediator)
    if mediator in cases.covariates:
        raise twin.InputError(f"{mediator} can't be both a mediator and a covariate.")
    cases, notes = _with_mediator(cases, mediator)
    values = numbers(cases.rows, mediator)
    controls = np.column_stack([np.ones(len(values)), cases.x_with_tails])
    terms = np.column_stack([cases.is_treated, values, controls])
    if np.linalg.matrix_rank(terms) < np.linalg.matrix_rank(controls) + 2:
        raise twin.InputError(
            f"{mediator} or {cases.treatment} follows from the other columns alone."
        )
    (to_mediator,) = _first_slopes(values, np.delete(terms, 1, axis=1), 1)
    direct, to_outcome = _first_slopes(cases.y, terms, 2)
    indirect = _product(to_mediator, to_outcome)
    total = _Slope(direct.value + indirect.value, direct.influence + indirect.influence)
    table = estimates_table(
        {
            "indirect": from_influence(*indirect, cases.clusters),
            "direct": from_influence(*direct, cases.clusters),
            "total": from_influence(*total, cases.clusters),
        }
    )
    table.attrs["notes"] = tuple(notes)
    return table


def _product(one: _Slope, other: _Slope) -> _Slope:
    """By the delta method."""
    influence = other.value * one.influence + one.value * other.influence
    return _Slope(one.value * other.value, influence)
