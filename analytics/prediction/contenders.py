"""The models that a test for luck fits again and again."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.omissions import reading_notes
from analytics.prediction.learners import LEARNERS, encoded, examples, learner
from analytics.regression.adviser import propose
from analytics.regression.choosing import as_formula
from analytics.regression.data import RegressionData
from analytics.regression.families import FAMILIES, in_standard_units
from twin import toolkit

REGRESSION = "regression"
TESTABLE_FAMILIES = ("linear", "additive", "logistic", "poisson", "negative_binomial", "gamma")
"""In the others rows aren't interchangeable, or the fit has no deviance."""
_PENALTY = 1e-8
"""Too slight to move an estimate. It keeps a fit finite where a fold lacks a level."""


class Contender(NamedTuple):
    """An `estimator`, with the inputs `x` from which it is to predict the `truth`.

    Attributes:
        name: What it is, such as `gamma regression`.
        notes: On the rows and terms that are left out.
        unit: The size of 1 in the `truth`, in the table's own unit.
        is_regression: Whether it maximises a likelihood, and so can be judged by that.
    """

    name: str
    estimator: Any
    x: np.ndarray
    truth: pd.Series
    notes: list[str]
    unit: float = 1.0
    is_regression: bool = False


def contender(frame: pd.DataFrame, target: str, model: object, family: str | None) -> Contender:
    """For the arguments of `shuffle_target`."""
    if model == REGRESSION or (family and model is None):
        return _regression(frame, target, family)
    if family:
        raise twin.InputError(f"Only a regression takes {toolkit.option('family')}.")
    if model is not None:
        return _learner(frame, target, model)
    try:
        return _regression(frame, target, None)
    except twin.InputError as error:
        return _tree_instead(frame, target, error)


def _tree_instead(frame: pd.DataFrame, target: str, error: twin.InputError) -> Contender:
    """A tree takes blank inputs, and more of them than there are rows."""
    try:
        tree = _learner(frame, target, "tree")
    except twin.InputError:
        raise error from None
    note = f"A tree is tested, since no regression can be fitted. {error}"
    return tree._replace(notes=[*tree.notes, note])


def _learner(frame: pd.DataFrame, target: str, model: object) -> Contender:
    if isinstance(model, str) and model not in LEARNERS:
        advice = toolkit.advise(model, [REGRESSION, *LEARNERS])
        raise twin.InputError(f"There is no model {model!r}. {advice}")
    inputs, truth = examples(frame, target, [])
    estimator = learner(model, truth.isin([0, 1]).all())
    name = f"{model} model" if isinstance(model, str) else "model"
    return Contender(name, estimator, encoded(inputs), truth, reading_notes(inputs))


def _regression(frame: pd.DataFrame, target: str, family: str | None) -> Contender:
    family = family and toolkit.keyword(family)
    if family and family not in TESTABLE_FAMILIES:
        kind = f"A {family} regression can't be tested for luck"
        fault = kind if family in FAMILIES else f"There is no family {family!r}"
        raise twin.InputError(
            f"{fault}. For {toolkit.option('family')}, give {', '.join(TESTABLE_FAMILIES)}."
        )
    data = RegressionData.of(frame, as_formula(target), {}, smooth=family == "additive")
    family = family or propose(data)[0]
    model = in_standard_units(data, family)
    model.required_slopes()
    return Contender(
        name=f"{family.replace('_', ' ')} regression",
        estimator=_estimator(family),
        x=model.x.to_numpy(),
        truth=model.y.rename(data.y.name),
        notes=model.data.notes,
        unit=model.unit,
        is_regression=True,
    )


def _estimator(family: str) -> Any:
    """It fits as `regress` does, but sooner. The mean of any count is fitted as Poisson's."""
    from sklearn import linear_model

    if family in ("linear", "additive"):
        return linear_model.Ridge(_PENALTY, fit_intercept=False)
    settings = {"fit_intercept": False, "solver": "newton-cholesky"}
    if family == "logistic":
        return linear_model.LogisticRegression(C=1 / _PENALTY, **settings)
    kind = linear_model.GammaRegressor if family == "gamma" else linear_model.PoissonRegressor
    return kind(alpha=_PENALTY, **settings)
