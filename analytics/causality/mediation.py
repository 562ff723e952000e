"""How much of an effect passes through another column. statsmodels fits linear models of both."""

import numpy as np
import pandas as pd

import twin
from analytics.causality.cases import Cases
from analytics.causality.estimates import from_influence
from analytics.frames import numbers, title
from analytics.omissions import left_out


def _regression(
    response: np.ndarray, terms: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The first `count` coefficients, and each row's influence on them."""
    from statsmodels.regression.linear_model import OLS

    model = OLS(response, terms)
    fit = model.fit()
    return fit.params[:count], (model.pinv_wexog[:count] * fit.resid).T


def mediated(cases: Cases, mediator: str) -> pd.DataFrame:
    """The covariates must also hold all that moves both the mediator and the outcome.

    The table's `attrs["notes"]` say how many rows are left out, if some lack the mediator.
    """
    if (mediator := title(cases.rows, mediator)) in cases.covariates:
        raise twin.InputError(f"{mediator} can't be both a mediator and a covariate.")
    is_known = np.isfinite(numbers(cases.rows, mediator))
    notes = []
    if not is_known.all():
        reason = f"of the mediation, with the {(~is_known).sum():,} that lack {mediator}"
        notes = left_out(cases.table_rows - int(is_known.sum()), cases.table_rows, reason)
    cases = cases.only(is_known)
    middle, others = (
        numbers(cases.rows, mediator),
        np.column_stack([np.ones(len(cases.y)), cases.x_with_tails]),
    )
    terms = np.column_stack([cases.is_treated, middle, others])
    if np.linalg.matrix_rank(terms) < np.linalg.matrix_rank(others) + 2:
        raise twin.InputError(
            f"{mediator} or {cases.treatment} follows from the other columns alone."
        )
    (push,), on_push = _regression(middle, np.delete(terms, 1, axis=1), 1)
    (direct, slope), on_outcome = _regression(cases.y, terms, 2)
    on_indirect = slope * on_push[:, 0] + push * on_outcome[:, 1]
    parts = {
        "indirect": (push * slope, on_indirect),
        "direct": (direct, on_outcome[:, 0]),
        "total": (direct + push * slope, on_indirect + on_outcome[:, 0]),
    }
    table = pd.DataFrame(
        [
            {"quantity": name} | from_influence(*part, cases.clusters)._asdict()
            for name, part in parts.items()
        ]
    )
    table.attrs["notes"] = tuple(notes)
    return table
