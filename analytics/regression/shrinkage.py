"""Linear fits that shrink their slopes: by a penalty, or to a few principal components."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analytics.regression.standard import Standardised

SCAD_SHAPE = 3.7
"""Fan and Li's."""
MCP_SHAPE = 3
REWEIGHTINGS = 4
MOST_ITERATIONS = 20_000
PenaltySlope = Callable[[np.ndarray, float], np.ndarray]
"""A penalty's derivative, from the sizes of the slopes and its own strength."""


class Shrunk(NamedTuple):
    """The `slopes` in standard units, and `statistics` that say how far they were shrunk."""

    slopes: np.ndarray
    statistics: dict[str, float]


def _folds() -> object:
    from sklearn.model_selection import KFold

    return KFold(5, shuffle=True, random_state=0)


def _centred_response(model: Standardised) -> np.ndarray:
    return np.asarray(model.y - model.y.mean())


def lasso(model: Standardised) -> Shrunk:
    """With the penalty chosen by cross-validation."""
    from sklearn.linear_model import LassoCV

    fit = LassoCV(cv=_folds(), max_iter=MOST_ITERATIONS)
    fit.fit(model.required_slopes(), _centred_response(model))
    return Shrunk(fit.coef_, {"penalty": model.unit * fit.alpha_})


def scad(model: Standardised) -> Shrunk:
    """The smoothly clipped absolute deviation, with its strength chosen by BIC."""

    def slope(sizes: np.ndarray, penalty: float) -> np.ndarray:
        tapering = (SCAD_SHAPE * penalty - sizes) / (SCAD_SHAPE - 1)
        return np.asarray(tapering.clip(0, penalty))

    return _folded_concave(model, slope)


def mcp(model: Standardised) -> Shrunk:
    """The minimax concave penalty, with its strength chosen by BIC."""

    def slope(sizes: np.ndarray, penalty: float) -> np.ndarray:
        return np.asarray((penalty - sizes / MCP_SHAPE).clip(0))

    return _folded_concave(model, slope)


def _folded_concave(model: Standardised, penalty_slope: PenaltySlope) -> Shrunk:
    x = model.required_slopes()
    y = _centred_response(model)
    # From the least penalty that keeps every slope at 0.
    strongest = np.abs(x.T @ y).max() / len(y)
    penalties = strongest * np.geomspace(1, 0.003, 40)
    path = [_reweighted_lasso(x, y, penalty, penalty_slope) for penalty in penalties]
    best = np.argmin([_bic(x, y, slopes) for slopes in path])
    return Shrunk(path[best], {"penalty": model.unit * penalties[best]})


def _reweighted_lasso(
    x: np.ndarray, y: np.ndarray, penalty: float, penalty_slope: PenaltySlope
) -> np.ndarray:
    """Zou and Li's local linear approximation. A column that is stretched is penalised less."""
    from sklearn.linear_model import Lasso

    slopes = np.zeros(x.shape[1])
    for _ in range(REWEIGHTINGS):
        own_penalties = penalty_slope(np.abs(slopes), penalty).clip(1e-4 * penalty)
        stretch = penalty / own_penalties
        fit = Lasso(penalty, fit_intercept=False, precompute=True, max_iter=MOST_ITERATIONS)
        fit.fit(x * stretch, y)
        slopes = stretch * fit.coef_
    return slopes


def _bic(x: np.ndarray, y: np.ndarray, slopes: np.ndarray) -> float:
    rows = len(y)
    residuals = y - x @ slopes
    variance = np.mean(residuals**2) + 1e-300
    return float(rows * np.log(variance) + np.count_nonzero(slopes) * np.log(rows))


def components(model: Standardised) -> Shrunk:
    """Principal component regression, with their number chosen by cross-validation."""
    from sklearn.decomposition import PCA
    from sklearn.linear_model import LinearRegression
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    x = model.required_slopes()
    most = min(x.shape[1], len(x) // 2)
    counts = np.unique(np.linspace(1, most, 20).astype(int))
    search = GridSearchCV(
        make_pipeline(PCA(), LinearRegression()),
        {"pca__n_components": counts},
        scoring="neg_mean_squared_error",
        cv=_folds(),
    )
    axes, line = search.fit(x, model.y).best_estimator_
    return Shrunk(line.coef_ @ axes.components_, {"components": axes.n_components_})
