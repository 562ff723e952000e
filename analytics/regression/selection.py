"""Which of many terms matter."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from itertools import combinations

import numpy as np

import twin
from analytics.regression.data import Data
from analytics.regression.design import INTERCEPT
from analytics.regression.families import FAMILIES, fit
from analytics.regression.formula import Term
from analytics.regression.result import Regression, coefficients, noting
from analytics.regression.standard import Line, Standard
from twin import toolkit

MOST_ENUMERATED = 8
_AFTER_SELECTION = (
    "These terms were chosen on the same rows, so the intervals are too narrow "
    "and the p-values too small."
)
Terms = frozenset[Term]


class _Subsets:
    """Fits subsets of the terms, each with all its columns, and scores them by BIC."""

    def __init__(self, data: Data, family: str) -> None:
        self._data, self._family = data, family
        blocks = {
            term: [name for name in names if name in data.columns]
            for term, names in data.design.blocks.items()
        }
        self._blocks = {term: names for term, names in blocks.items() if names}
        self.terms = list(self._blocks)
        self.tried: dict[Terms, tuple[float, Regression]] = {}

    def bic(self, terms: Terms) -> float:
        if terms not in self.tried:
            columns = [
                INTERCEPT,
                *(name for term in self.terms if term in terms for name in self._blocks[term]),
            ]
            found = fit(self._data.only(columns), self._family)
            self.tried[terms] = (
                len(columns) * np.log(len(self._data.y)) - 2 * found.statistics["log_likelihood"],
                found,
            )
        return self.tried[terms][0]

    def climb(self) -> Regression:
        """Adds or drops one term at a time, from none and from all."""
        for terms in (Terms(), Terms(self.terms)):
            while (
                step := min([terms, *(terms ^ {each} for each in self.terms)], key=self.bic)
            ) != terms:
                terms = step
        return min(self.tried.values(), key=lambda each: each[0])[1]


def _stepwise(data: Data, family: str) -> Regression:
    best = _Subsets(data, family).climb()
    return replace(best, notes=[*best.notes, _AFTER_SELECTION])


def _averaging(data: Data, family: str) -> Regression:
    """By BIC weights: over every subset of few terms, and else over those that a stepwise search meets."""
    subsets = _Subsets(data, family)
    best = subsets.climb()
    for size in range(len(subsets.terms) + 1) if len(subsets.terms) <= MOST_ENUMERATED else ():
        for terms in combinations(subsets.terms, size):
            subsets.bic(Terms(terms))
    scores = np.array([score for score, _ in subsets.tried.values()])
    weights = np.exp((scores.min() - scores) / 2) / np.exp((scores.min() - scores) / 2).sum()
    tables = [
        found.coefficients.set_index("term").reindex(list(data.columns))
        for _, found in subsets.tried.values()
    ]
    estimates, errors = (np.array([table[name] for table in tables]) for name in ("estimate", "se"))
    mean = weights @ np.nan_to_num(estimates)
    variance = weights @ (np.nan_to_num(errors) ** 2 + (np.nan_to_num(estimates) - mean) ** 2)
    table = coefficients(data.columns, mean, np.sqrt(variance)).assign(
        inclusion=weights @ ~np.isnan(estimates)
    )
    line = Line.averaged(
        [found._line for _, found in subsets.tried.values() if found._line], weights
    )
    return replace(
        best,
        coefficients=table,
        statistics={"rows": len(data.y), "models": len(tables)},
        _line=line,
    )


def _penalised(
    slope: Callable[[np.ndarray, float], np.ndarray] | None, model: Standard
) -> tuple[np.ndarray, dict[str, float]]:
    """The lasso by cross-validation; a folded penalty by Zou and Li's reweighting of the lasso, and BIC."""
    from sklearn.linear_model import Lasso, LassoCV

    from analytics.regression.adapters import varying

    x = varying(model)
    y = (model.y - model.y.mean()).to_numpy()
    if slope is None:
        lasso = LassoCV(cv=_folds(), max_iter=20_000).fit(x, y)
        return lasso.coef_, {"penalty": model.unit * lasso.alpha_}
    fits = []
    for penalty in np.abs(x.T @ y).max() / len(y) * np.geomspace(1, 0.003, 40):
        weights = np.zeros(x.shape[1])
        for _ in range(4):
            ease = penalty / slope(np.abs(weights), penalty).clip(1e-4 * penalty)
            weights = (
                ease
                * Lasso(penalty, fit_intercept=False, precompute=True, max_iter=20_000)
                .fit(x * ease, y)
                .coef_
            )
        fits.append(
            (
                len(y) * np.log(np.mean((y - x @ weights) ** 2) + 1e-300)
                + np.count_nonzero(weights) * np.log(len(y)),
                penalty,
                weights,
            )
        )
    _, penalty, weights = min(fits, key=lambda each: each[0])
    return weights, {"penalty": model.unit * penalty}


@cache
def _folds() -> object:
    from sklearn.model_selection import KFold

    return KFold(5, shuffle=True, random_state=0)


def _components(model: Standard) -> tuple[np.ndarray, dict[str, float]]:
    from sklearn.decomposition import PCA
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    from analytics.regression.adapters import varying

    x = varying(model)
    counts = {
        "pca__n_components": np.unique(np.linspace(1, min(x.shape[1], len(x) // 2), 20).astype(int))
    }
    search = GridSearchCV(
        make_pipeline(PCA(), LinearRegression()),
        counts,
        scoring="neg_mean_squared_error",
        cv=_folds(),
    )
    axes, line = search.fit(x, model.y).best_estimator_
    return line.coef_ @ axes.components_, {"components": axes.n_components_}


_SHRINKERS = {
    "lasso": partial(_penalised, None),
    "scad": partial(
        _penalised, lambda size, penalty: ((3.7 * penalty - size) / 2.7).clip(0, penalty)
    ),
    "mcp": partial(_penalised, lambda size, penalty: (penalty - size / 3).clip(0)),
    "components": _components,
}
_SEARCHES = {"stepwise": _stepwise, "averaging": _averaging}
METHODS = (*_SEARCHES, *_SHRINKERS)
_WITH_LIKELIHOOD = ("linear", "logistic", "poisson", "negative_binomial", "gamma")


def select(
    source: twin.TableSource, formula: str, method: str = "stepwise", family: str = "linear"
) -> Regression:
    """Chooses among a formula's terms. Only `stepwise` and `averaging` take another family than linear."""
    method, family = toolkit.keyword(method), toolkit.keyword(family)
    if method not in METHODS:
        raise twin.InputError(f"There is no method {method!r}. {toolkit.advise(method, METHODS)}")
    if family not in (known := _WITH_LIKELIHOOD if method in _SEARCHES else ("linear",)):
        raise twin.InputError(f"{method} takes the families {', '.join(known)}.")
    if INTERCEPT not in (data := Data.of(source, formula, {})).columns:
        raise twin.InputError("Selection needs the intercept. Leave out the -1.")
    if method in _SEARCHES:
        return _SEARCHES[method](data, family)
    with noting(data.notes):
        model = Standard(data, "identity", apart=data.columns)
        weights, figures = _SHRINKERS[method](model)  # type: ignore[operator]
    estimates = np.append(model.y.mean(), weights)
    table = coefficients(model.names, *model.restored(estimates))[
        np.append(True, weights != 0)
    ].reset_index(drop=True)
    statistics = {"rows": len(data.y)} | figures
    line = model.line(estimates)
    return Regression(
        method, table, statistics, data.notes, {}, data.design, line, FAMILIES["linear"].mean
    )
