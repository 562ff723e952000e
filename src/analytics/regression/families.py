"""The families of regression, and what each needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.special import expit

import twin
from analytics.regression.result import Data, Options, Regression, noting
from twin import toolkit

_RESPONSES: dict[str, Callable[[pd.Series], Any]] = {
    "numbers": np.isfinite,
    "0 or 1": lambda y: y.isin([0, 1]),
    "counts": lambda y: (y >= 0) & (y % 1 == 0),
    "above 0": lambda y: y > 0,
    "0 or more": lambda y: y >= 0,
}


@dataclass(frozen=True)
class Family:
    """`mean` turns the sum of the terms into a prediction. `adapter` is by default the one of the family's name."""

    response: str = "numbers"
    mean: Callable[[Any], Any] | None = np.asarray
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    adapter: str = ""


FAMILIES = {
    "linear": Family(takes=("group",)),
    "additive": Family(takes=("group",), adapter="linear"),
    "logistic": Family("0 or 1", expit, takes=("group",)),
    "poisson": Family("counts", np.exp, takes=("group",)),
    "negative_binomial": Family("counts", np.exp, takes=("group",)),
    "gamma": Family("above 0", np.exp, takes=("group",)),
    "quantile": Family(takes=("quantile",)),
    "cox": Family("0 or more", np.exp, takes=("event",)),
    "panel": Family(needs=("group",)),
    "mixed": Family(needs=("group",)),
    "instrumental": Family(needs=("endogenous", "instruments")),
    "spatial_lag": Family(mean=None, needs=("coordinates",)),
    "spatial_error": Family(needs=("coordinates",)),
    "bayesian_linear": Family(),
    "bayesian_logistic": Family("0 or 1", expit),
    "var": Family(mean=None, takes=("lags",)),
    "markov": Family(mean=None),
}


def fit(data: Data, name: str) -> Regression:
    from analytics.regression import adapters

    family = FAMILIES[name]
    if not (suits := _RESPONSES[family.response](data.y)).all():
        raise twin.InputError(
            f"A {name} regression needs a response of {family.response}, and one is {data.y[~suits].iloc[0]:g}."
        )
    with noting(data.notes):
        table, found = getattr(adapters, family.adapter or name)(data)
    tables = {key: each for key, each in found.items() if isinstance(each, pd.DataFrame)}
    statistics = {"rows": len(data.y)} | {key: float(each) for key, each in found.items() if key not in tables}
    return Regression(name, table, statistics, list(dict.fromkeys(data.notes)), tables, data, family.mean)


def regress(source: twin.TableSource, formula: str, family: str = "linear", **options: Unpack[Options]) -> Regression:
    """Fits a formula such as `late ~ mode + log(weight)` to the complete rows of a file or DataFrame."""
    if (name := toolkit.keyword(family)) not in FAMILIES:
        raise twin.InputError(f"There is no family {family!r}. {toolkit.advise(name, FAMILIES)}")
    given, own = {key for key, value in options.items() if value or value == 0}, FAMILIES[name]
    if missing := [key for key in own.needs if key not in given]:
        raise twin.InputError(f"A {name} regression needs {' and '.join(missing)}.")
    if extra := given - {*own.needs, *own.takes}:
        raise twin.InputError(f"A {name} regression takes no {min(extra)}.")
    return fit(Data.of(source, formula, options, smooth=name == "additive"), name)
