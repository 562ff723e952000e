"""The families of regression, and what each needs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.special import expit

import twin
from analytics.frames import title
from analytics.regression.data import Data, Options
from analytics.regression.result import Regression, noting
from analytics.regression.standard import Link, Standard
from analytics.scales import common_step, in_steps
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
    """`mean` turns the sum of the terms into a prediction. `adapter` is by default the one of the family's name.

    One that `has_level` can't do without an intercept. One that `keeps_terms_apart` would give another answer for sums
    of its terms, as a prior on each does.
    """

    response: str = "numbers"
    mean: Callable[[Any], Any] | None = np.asarray
    needs: tuple[str, ...] = ()
    takes: tuple[str, ...] = ()
    adapter: str = ""
    has_level: bool = False
    keeps_terms_apart: bool = False


FAMILIES = {
    "linear": Family(takes=("group",)),
    "additive": Family(takes=("group",), adapter="linear"),
    "logistic": Family("0 or 1", expit, takes=("group",)),
    "poisson": Family("counts", np.exp, takes=("group",)),
    "negative_binomial": Family("counts", np.exp, takes=("group",)),
    "gamma": Family("above 0", np.exp, takes=("group",)),
    "quantile": Family(takes=("quantile",)),
    "cox": Family("0 or more", np.exp, takes=("event",), has_level=True),
    "panel": Family(needs=("group",), has_level=True),
    "mixed": Family(needs=("group",)),
    "instrumental": Family(needs=("endogenous", "instruments")),
    "spatial_lag": Family(mean=None, needs=("coordinates",), has_level=True),
    "spatial_error": Family(needs=("coordinates",), has_level=True),
    "bayesian_linear": Family(has_level=True, keeps_terms_apart=True),
    "bayesian_logistic": Family("0 or 1", expit, has_level=True, keeps_terms_apart=True),
    "var": Family(mean=None, takes=("lags",), has_level=True, keeps_terms_apart=True),
    "markov": Family(mean=None, has_level=True),
}
_LINKS: dict[str, Link] = {"numbers": "identity", "above 0": "log", "counts": "count"}


def _standard(data: Data, name: str) -> Standard:
    family = FAMILIES[name]
    link = _LINKS.get(family.response)
    if name == "panel":
        varying = data.without_repeats("These terms don't vary within a group", data.groups)
        return Standard(varying, link, groups=data.groups)
    if family.keeps_terms_apart:
        return Standard(data, link, apart=data.columns)
    names = pd.DataFrame(columns=list(data.columns))
    return Standard(
        data, link, apart=[title(names, each) for each in data.options.get("endogenous") or ()]
    )


def _checked(data: Data, name: str) -> Data:
    """With a response that suits the family of that `name`. Counts, and yes and no, may come in any one step."""
    kind = FAMILIES[name].response
    counted = data.y
    # Only a model with a level can take up a count's unit.
    has_step = kind == "0 or 1" or (kind == "counts" and bool(data.level_columns))
    step = common_step(data.y.to_numpy()) if has_step else 1
    if step != 1:
        counted = pd.Series(in_steps(data.y.to_numpy()), data.y.index, name=data.y.name)
    if not (suits := _RESPONSES[kind](counted)).all():
        raise twin.InputError(
            f"A {name} regression needs a response of {kind}, and one is {data.y[~suits].iloc[0]:g}."
        )
    if step == 1:
        return data
    if kind == "counts":
        return replace(data, notes=[*data.notes, f"{data.y.name} is counted in steps of {step:g}."])
    return replace(
        data, y=counted, notes=[*data.notes, f"{data.y.name} counts as 1 where it is {step:g}."]
    )


def fit(data: Data, name: str) -> Regression:
    """Fits `data` by the family of that `name`."""
    from analytics.regression import adapters

    family = FAMILIES[name]
    data = _checked(data, name)
    doubts: list[str] = []
    with noting(doubts):
        model = _standard(data, name)
        table, figures, line = getattr(adapters, family.adapter or name)(model)
    tables = {key: each for key, each in figures.items() if isinstance(each, pd.DataFrame)}
    statistics = {"rows": len(data.y)} | {
        key: float(each) for key, each in figures.items() if key not in tables
    }
    notes = list(dict.fromkeys([*model.data.notes, *doubts]))
    return Regression(name, table, statistics, notes, tables, data.design, line, family.mean)


def regress(
    source: twin.TableSource, formula: str, family: str = "linear", **options: Unpack[Options]
) -> Regression:
    """Fits a formula such as `late ~ mode + log(weight)` to the complete rows of a file or DataFrame."""
    if (name := toolkit.keyword(family)) not in FAMILIES:
        raise twin.InputError(f"There is no family {family!r}. {toolkit.advise(name, FAMILIES)}")
    given, own = {key for key, value in options.items() if value or value == 0}, FAMILIES[name]
    if missing := [key for key in own.needs if key not in given]:
        raise twin.InputError(
            f"A {name} regression needs {' and '.join(map(toolkit.option, missing))}."
        )
    if extra := given - {*own.needs, *own.takes}:
        raise twin.InputError(f"A {name} regression takes no {toolkit.option(min(extra))}.")
    return fit(
        Data.of(source, formula, options, smooth=name == "additive", has_level=own.has_level), name
    )
