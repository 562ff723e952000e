"""Chooses among subsets of the terms by BIC: the best one, or a weighted average of them."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from analytics.regression.data import RegressionData
from analytics.regression.design import INTERCEPT
from analytics.regression.families import fit
from analytics.regression.formula import Term
from analytics.regression.result import Regression, coefficients
from analytics.regression.standard import LinearPredictor

MOST_ENUMERATED = 8
"""With no more terms, every subset is fitted."""
_AFTER_SELECTION = (
    "These terms were chosen on the same rows, so the intervals are too narrow "
    "and the p-values too small."
)
Subset = frozenset[Term]


class _SubsetSearch:
    """Fits subsets of the terms, each with all its columns, and keeps their `fits` and `bics`."""

    def __init__(self, data: RegressionData, family: str) -> None:
        self._data = data
        self._family = family
        self._blocks = data.blocks
        self.terms = list(self._blocks)
        self.fits: dict[Subset, Regression] = {}
        self.bics: dict[Subset, float] = {}

    def bic(self, subset: Subset) -> float:
        """Schwarz's criterion, of which less is better. Each `subset` is fitted once."""
        if subset in self.bics:
            return self.bics[subset]
        columns = [INTERCEPT]
        for term, names in self._blocks.items():
            if term in subset:
                columns += names
        regression = fit(self._data.only(columns), self._family)
        penalty = len(columns) * np.log(len(self._data.y))
        self.fits[subset] = regression
        self.bics[subset] = penalty - 2 * regression.statistics["log_likelihood"]
        return self.bics[subset]

    def best(self) -> Regression:
        """By stepwise search, from no terms and from all."""
        self._descend(Subset())
        self._descend(Subset(self.terms))
        return self.fits[min(self.bics, key=self.bic)]

    def _descend(self, subset: Subset) -> None:
        """Adds or drops one term at a time, for as long as that lowers the BIC."""
        while True:
            neighbours = [subset ^ {term} for term in self.terms]
            best = min([subset, *neighbours], key=self.bic)
            if best == subset:
                return
            subset = best

    def try_all(self) -> None:
        """Fits every subset."""
        for size in range(len(self.terms) + 1):
            for terms in combinations(self.terms, size):
                self.bic(Subset(terms))


def stepwise(data: RegressionData, family: str) -> Regression:
    """The subset with the lowest BIC that a stepwise search meets."""
    best = _SubsetSearch(data, family).best()
    return replace(best, notes=[*best.notes, _AFTER_SELECTION])


def averaging(data: RegressionData, family: str) -> Regression:
    """Bayesian model averaging: over every subset of few terms, or else those of a search."""
    search = _SubsetSearch(data, family)
    best = search.best()
    if len(search.terms) <= MOST_ENUMERATED:
        search.try_all()
    fits = list(search.fits.values())
    bics = np.array(list(search.bics.values()))
    odds = np.exp((bics.min() - bics) / 2)
    weights = odds / odds.sum()

    # By model and column. A column that a model lacks counts as exactly 0.
    names = list(data.columns)
    tables = [each.coefficients.set_index("term").reindex(names) for each in fits]
    estimates = np.array([table.estimate for table in tables])
    is_included = ~np.isnan(estimates)
    estimates = np.nan_to_num(estimates)
    errors = np.nan_to_num([table.se for table in tables])
    mean = weights @ estimates
    # Within the models, and between them.
    variance = weights @ (errors**2 + (estimates - mean) ** 2)

    table = coefficients(names, mean, np.sqrt(variance))
    predictors = [each._predictor for each in fits if each._predictor]
    return replace(
        best,
        coefficients=table.assign(inclusion=weights @ is_included),
        statistics={"rows": len(data.y), "models": len(fits)},
        _predictor=LinearPredictor.averaged(predictors, weights),
    )
