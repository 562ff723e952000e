"""Which of many terms matter."""

import numpy as np

import twin
from analytics.regression import shrinkage, subsets
from analytics.regression.data import RegressionData
from analytics.regression.design import INTERCEPT
from analytics.regression.families import FAMILIES
from analytics.regression.result import Regression, coefficients, noting
from analytics.regression.standard import Standardised
from twin import toolkit

_SEARCHES = {"stepwise": subsets.stepwise, "averaging": subsets.averaging}
_SHRINKERS = {
    "lasso": shrinkage.lasso,
    "scad": shrinkage.scad,
    "mcp": shrinkage.mcp,
    "components": shrinkage.components,
}
METHODS = (*_SEARCHES, *_SHRINKERS)
"""The names that `select` takes."""
_WITH_LIKELIHOOD = ("linear", "logistic", "poisson", "negative_binomial", "gamma")


def select(
    source: twin.TableSource, formula: str, method: str = "stepwise", family: str = "linear"
) -> Regression:
    """Chooses among a formula's terms.

    Args:
        source: A file or a DataFrame.
        formula: As for `regress`, with all the terms to choose from, such as `cost ~ .`.
        method: `stepwise` or `averaging`, over subsets by BIC; `lasso` or principal `components`,
            by cross-validation; or the penalties `scad` or `mcp`, by BIC. The last four give no
            intervals.
        family: `linear`. The first two methods also take `logistic`, `poisson`,
            `negative_binomial` and `gamma`.

    Returns:
        The regression on the terms that were kept. With `averaging` it has all of them, and each
        one's chance of `inclusion`.

    Raises:
        InputError: If the method doesn't take the family, or the formula has no intercept.
    """
    method = toolkit.keyword(method)
    family = toolkit.keyword(family)
    if method not in METHODS:
        raise twin.InputError(f"There is no method {method!r}. {toolkit.advise(method, METHODS)}")
    families = _WITH_LIKELIHOOD if method in _SEARCHES else ("linear",)
    if family not in families:
        raise twin.InputError(f"{method} takes the families {', '.join(families)}.")
    data = RegressionData.of(source, formula, {})
    if INTERCEPT not in data.columns:
        raise twin.InputError("Selection needs the intercept. Leave out the -1.")
    if method in _SEARCHES:
        return _SEARCHES[method](data, family)
    return _shrunk(data, method)


def _shrunk(data: RegressionData, method: str) -> Regression:
    with noting(data.notes):
        model = Standardised(data, "identity", apart=data.columns)
        slopes, statistics = _SHRINKERS[method](model)
    estimates = np.append(model.y.mean(), slopes)
    table = coefficients(model.names, *model.restored(estimates))
    is_kept = np.append(True, slopes != 0)
    return Regression(
        family=method,
        coefficients=table[is_kept].reset_index(drop=True),
        statistics={"rows": len(data.y), **statistics},
        notes=data.notes,
        response=str(data.y.name),
        _design=data.design,
        _predictor=model.predictor(estimates),
        _inverse_link=FAMILIES["linear"].inverse_link,
    )
