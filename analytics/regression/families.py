"""The families of regression, and what each needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np
import pandas as pd
from scipy.special import expit

import twin
from analytics.frames import title_among
from analytics.regression.data import FamilyOptions, RegressionData
from analytics.regression.result import InverseLink, Regression, noting
from analytics.regression.standard import Link, Standardised
from analytics.scales import common_step, in_steps
from twin import toolkit

_RESPONSES: dict[str, Callable[[pd.Series], pd.Series]] = {
    "numbers": np.isfinite,
    "0 or 1": lambda y: y.isin([0, 1]),
    "counts": lambda y: (y >= 0) & (y % 1 == 0),
    "above 0": lambda y: y > 0,
    "0 or more": lambda y: y >= 0,
}
_LINKS: dict[str, Link] = {"numbers": "identity", "above 0": "log", "counts": "count"}


@dataclass(frozen=True)
class RegressionFamily:
    """What a family asks of its data.

    Attributes:
        response: The kind of values that it explains.
        inverse_link: Turns the sum of the terms into a prediction. None if it predicts no rows.
        needs: The options that must be given.
        takes: Those that may be.
        adapter: The function in `adapters` that fits it, if that isn't of the family's name.
        has_level: Whether it can't do without an intercept.
        keeps_terms_apart: Whether it would give another answer for sums of its terms, as a prior
            on each does.
    """

    response: str = "numbers"
    inverse_link: InverseLink | None = np.asarray
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    adapter: str = ""
    has_level: bool = False
    keeps_terms_apart: bool = False


FAMILIES = {
    "linear": RegressionFamily(takes=("group",)),
    "additive": RegressionFamily(takes=("group",), adapter="linear"),
    "logistic": RegressionFamily("0 or 1", expit, takes=("group",)),
    "poisson": RegressionFamily("counts", np.exp, takes=("group",)),
    "negative_binomial": RegressionFamily("counts", np.exp, takes=("group",)),
    "gamma": RegressionFamily("above 0", np.exp, takes=("group",)),
    "quantile": RegressionFamily(takes=("quantile",)),
    "cox": RegressionFamily("0 or more", np.exp, takes=("event",), has_level=True),
    "panel": RegressionFamily(needs=("group",), has_level=True),
    "mixed": RegressionFamily(needs=("group",)),
    "instrumental": RegressionFamily(needs=("endogenous", "instruments")),
    "spatial_lag": RegressionFamily(inverse_link=None, needs=("coordinates",), has_level=True),
    "spatial_error": RegressionFamily(needs=("coordinates",), has_level=True),
    "bayesian_linear": RegressionFamily(has_level=True, keeps_terms_apart=True),
    "bayesian_logistic": RegressionFamily("0 or 1", expit, has_level=True, keeps_terms_apart=True),
    "var": RegressionFamily(
        inverse_link=None, takes=("lags",), has_level=True, keeps_terms_apart=True
    ),
    "markov": RegressionFamily(inverse_link=None, has_level=True),
}
"""Each family that `regress` fits, by name."""


def regress(
    source: twin.TableSource,
    formula: str,
    family: str = "linear",
    **options: Unpack[FamilyOptions],
) -> Regression:
    """Fits a formula to the complete rows of a table.

    Args:
        source: A file or a DataFrame.
        formula: Such as `late ~ mode * plant + log(weight)`. `.` is all other columns, `a:b` an
            interaction, `- 1` no intercept, `C(x)` categories and `s(x)` a spline. It is never run
            as code.
        family: `linear`, `additive`, `logistic`, `poisson`, `negative_binomial`, `gamma`,
            `quantile`, `cox`, `panel`, `mixed`, `instrumental`, `spatial_lag`, `spatial_error`,
            `bayesian_linear`, `bayesian_logistic`, `var` or `markov`.
        **options: Those of the family:

            - `group`: A column. `panel` and `mixed` need it for their effects, and the first six
              families cluster their errors by it.
            - `quantile`: For that family, a share; by default 0.5.
            - `event`: For `cox`, a column that is yes where the time has ended.
            - `endogenous` and `instruments`: For `instrumental`, lists of terms and of columns.
            - `coordinates`: For the spatial families, a list of columns in one unit.
            - `lags`: For `var`, their number; by default it is chosen by BIC.

    Returns:
        The coefficients and statistics, in the table's units.

    Raises:
        InputError: If the formula can't be read, or the response or options don't suit the family.
    """
    name = toolkit.keyword(family)
    if name not in FAMILIES:
        raise twin.InputError(f"There is no family {family!r}. {toolkit.advise(name, FAMILIES)}")
    _check_options(name, options)
    data = RegressionData.of(
        source,
        formula,
        options,
        smooth=name == "additive",
        has_level=FAMILIES[name].has_level,
    )
    return fit(data, name)


def _check_options(name: str, options: FamilyOptions) -> None:
    family = FAMILIES[name]
    given = {key for key, value in options.items() if value or value == 0}
    missing = [toolkit.option(key) for key in family.needs if key not in given]
    if missing:
        raise twin.InputError(f"A {name} regression needs {' and '.join(missing)}.")
    extra = given.difference(family.needs, family.takes)
    if extra:
        raise twin.InputError(f"A {name} regression takes no {toolkit.option(min(extra))}.")


def fit(data: RegressionData, name: str) -> Regression:
    """Fits `data` by the family of that `name`."""
    from analytics.regression import adapters

    family = FAMILIES[name]
    adapter = getattr(adapters, family.adapter or name)
    warnings: list[str] = []
    with noting(warnings):
        model = in_standard_units(data, name)
        found: adapters.FamilyFit = adapter(model)
    statistics = {key: float(value) for key, value in found.statistics.items()}
    return Regression(
        family=name,
        coefficients=found.coefficients,
        statistics={"rows": len(data.y), **statistics},
        notes=list(dict.fromkeys(model.data.notes + warnings)),
        tables=found.tables,
        response=str(data.y.name),
        _design=data.design,
        _predictor=found.predictor,
        _inverse_link=family.inverse_link,
    )


def in_standard_units(data: RegressionData, name: str) -> Standardised:
    """The `data`, as the family of that `name` is fitted to them."""
    data = _checked(data, name)
    family = FAMILIES[name]
    link = _LINKS.get(family.response)
    if name == "panel":
        varying = data.without_repeats("These terms don't vary within a group", data.groups)
        return Standardised(varying, link, groups=data.groups)
    if family.keeps_terms_apart:
        return Standardised(data, link, apart=data.columns)
    terms = list(data.columns)
    endogenous = data.options.get("endogenous") or ()
    return Standardised(data, link, apart=[title_among(terms, each) for each in endogenous])


def _checked(data: RegressionData, name: str) -> RegressionData:
    """With a response that suits the family. Counts, and yes and no, may come in any one step."""
    kind = FAMILIES[name].response
    y = data.y
    # Only a model with a level can take up a count's unit.
    has_step = kind == "0 or 1" or (kind == "counts" and bool(data.level_columns))
    step = common_step(y.to_numpy()) if has_step else 1
    counted = y
    if step != 1:
        counted = pd.Series(in_steps(y.to_numpy()), y.index, name=y.name)
    suits = _RESPONSES[kind](counted)
    if not suits.all():
        odd = y[~suits].iloc[0]
        raise twin.InputError(
            f"A {name} regression needs a response of {kind}, and one is {odd:g}."
        )
    if step == 1:
        return data
    if kind == "counts":
        return data.noted(f"{y.name} is counted in steps of {step:g}.")
    return replace(data, y=counted).noted(f"{y.name} counts as 1 where it is {step:g}.")
