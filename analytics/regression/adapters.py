"""Each family, as a call into the library that fits it. All are given standard units.

`families.fit` finds an adapter by the family's name. This module is slow to import.
"""

import io
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm
from numpy.typing import ArrayLike
from scipy.linalg import block_diag

import twin
from analytics.frames import numbers, title
from analytics.regression.design import INTERCEPT
from analytics.regression.result import SEPARATED, coefficients
from analytics.regression.standard import LinearPredictor, Standardised, standard_errors
from analytics.scales import centre_and_spread, in_steps
from twin import toolkit

NEIGHBOURS = 5
MOST_ELONGATION = 1e6
"""No map is so many times as long as it is wide."""
PRIOR_SD = 2.5
"""Of a logistic coefficient, for one sd of its term."""
WEAK_F = 10
"""Staiger and Stock's rule of thumb for instruments."""
MOST_LAGS = 12


@dataclass(frozen=True)
class FamilyFit:
    """The parts of a `Regression` that depend on its family, in the table's units."""

    coefficients: pd.DataFrame
    statistics: Mapping[str, float]
    predictor: LinearPredictor | None = None
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)


def _restored(
    model: Standardised,
    estimates: ArrayLike,
    covariance: ArrayLike,
    statistics: Mapping[str, float],
    freedom: float = np.inf,
) -> FamilyFit:
    restored, errors = model.restored(estimates, covariance)
    table = coefficients(model.names, restored, errors, freedom)
    return FamilyFit(table, statistics, model.predictor(estimates))


def _likelihood(model: Standardised, standard: float, aic: float) -> dict[str, float]:
    """The `standard` log likelihood and its `aic`, for the response in its own unit."""
    own = model.log_likelihood(standard)
    return {"log_likelihood": own, "aic": aic + 2 * (standard - own)}


def _covariance_options(model: Standardised, otherwise: str = "nonrobust") -> dict[str, object]:
    """For statsmodels: errors are clustered if there is a group."""
    if not model.data.options.get("group"):
        return {"cov_type": otherwise}
    return {"cov_type": "cluster", "cov_kwds": {"groups": model.data.groups}}


def _hc3(fit: Any) -> np.ndarray:
    """MacKinnon and White's robust covariance.

    A row with a term to itself leaves no residual, and statsmodels divides 0 by 0. Here, it counts
    as having the usual variance.
    """
    influence = fit.model.pinv_wexog
    leverage = np.einsum("ij,ji->i", fit.model.exog, influence)
    left_out_residuals = fit.resid / (1 - leverage)
    variances = np.where(1 - leverage > 1e-9, left_out_residuals**2, fit.scale)
    return np.asarray(influence * variances @ influence.T)


def linear(model: Standardised) -> FamilyFit:
    """Least squares, with robust or clustered errors."""
    fit = sm.OLS(model.y, model.x).fit(**_covariance_options(model))
    statistics = _likelihood(model, fit.llf, fit.aic)
    statistics["r_squared"] = fit.rsquared
    if model.data.options.get("group"):
        freedom = model.data.groups.max()
        return _restored(model, fit.params, fit.cov_params(), statistics, freedom)
    return _restored(model, fit.params, _hc3(fit), statistics, fit.df_resid)


def _generalised(model: Standardised, family: object, errors: str = "nonrobust") -> FamilyFit:
    fit = sm.GLM(model.y, model.x, family).fit(**_covariance_options(model, errors))
    is_certain = fit.family.variance(fit.mu) < 1e-8
    if is_certain.any() and model.y.min() == 0:
        model.data.notes.append(SEPARATED)
    statistics = _likelihood(model, fit.llf, fit.aic)
    statistics["dispersion"] = fit.pearson_chi2 / fit.df_resid
    return _restored(model, fit.params, fit.cov_params(), statistics)


def logistic(model: Standardised) -> FamilyFit:
    """A binomial GLM, with the logit link."""
    return _generalised(model, sm.families.Binomial())


def poisson(model: Standardised) -> FamilyFit:
    """A Poisson GLM, with robust errors, since real counts vary more than Poisson's."""
    return _generalised(model, sm.families.Poisson(), errors="HC0")


def gamma(model: Standardised) -> FamilyFit:
    """A gamma GLM, with the log link."""
    return _generalised(model, sm.families.Gamma(sm.families.links.Log()))


def negative_binomial(model: Standardised) -> FamilyFit:
    """By profile likelihood, since the GLM's iterations are sure where a general search isn't."""
    from scipy.optimize import minimize_scalar

    def fitted(log_alpha: float) -> Any:
        family = sm.families.NegativeBinomial(alpha=np.exp(log_alpha))
        return sm.GLM(model.y, model.x, family).fit(**_covariance_options(model))

    search = minimize_scalar(
        lambda log_alpha: -fitted(log_alpha).llf,
        bounds=(-9, 5),
        options={"xatol": 1e-3},
    )
    fit = fitted(search.x)
    statistics = {
        "log_likelihood": fit.llf,
        # Alpha is one more parameter.
        "aic": fit.aic + 2,
        "alpha": np.exp(search.x),
    }
    return _restored(model, fit.params, fit.cov_params(), statistics)


def quantile(model: Standardised) -> FamilyFit:
    """Koenker's quantile regression."""
    level = model.data.options.get("quantile", 0.5)
    if not 0 < level < 1:
        name = toolkit.option("quantile")
        raise twin.InputError(f"{name} is {level}. Give a share, such as 0.9.")
    fit = sm.QuantReg(model.y, model.x).fit(level, max_iter=5000)
    unit = 1.0
    usual_residual = np.median(np.abs(fit.resid))
    # Its tolerances are absolute, so a close fit is done again in the unit of its residuals.
    if 0 < usual_residual < 0.01:
        unit = max(usual_residual, 1e-6)
        fit = sm.QuantReg(model.y / unit, model.x).fit(level, max_iter=5000)
    estimates = unit * fit.params
    covariance = unit**2 * fit.cov_params()
    statistics = {"quantile": level, "pseudo_r_squared": fit.prsquared}
    return _restored(model, estimates, covariance, statistics, fit.df_resid)


def _events(model: Standardised) -> np.ndarray:
    """By row, 1 if its time has ended, and 0 if it is censored."""
    event = model.data.options.get("event")
    if not event:
        return np.ones(len(model.y))
    ended = in_steps(numbers(model.data.frame, event))
    if not (np.isin(ended, (0, 1)).all() and ended.any()):
        raise twin.InputError(
            f"{event} must be 1 or yes where the time has ended, in some rows, and else 0 or no."
        )
    return ended


def cox(model: Standardised) -> FamilyFit:
    """Proportional hazards, with Efron's correction for ties."""
    ended = _events(model)
    fit = sm.PHReg(model.y, model.required_slopes(), ended, ties="efron").fit()
    # The baseline hazard takes the intercept's place.
    estimates = np.append(0, fit.params)
    covariance = block_diag(0, fit.cov_params())
    restored, errors = model.restored(estimates, covariance)
    table = coefficients(model.names, restored, errors)
    return FamilyFit(
        coefficients=table[1:].reset_index(drop=True),
        statistics={"log_likelihood": fit.llf, "events": ended.sum()},
        predictor=model.predictor(estimates)._replace(level=-restored[0]),
    )


def panel(model: Standardised) -> FamilyFit:
    """A fixed effect for each group, with errors clustered by it."""
    from linearmodels import PanelOLS

    groups = pd.Series(model.data.groups)
    place_in_group = groups.groupby(groups).cumcount()
    index = pd.MultiIndex.from_arrays([groups, place_in_group])
    effects = PanelOLS(model.y.set_axis(index), model.x.set_axis(index), entity_effects=True)
    fit = effects.fit(cov_type="clustered", cluster_entity=True, group_debias=True)
    statistics = {"r_squared": fit.rsquared_within}
    return _restored(model, fit.params, fit.cov, statistics, groups.max())


def mixed(model: Standardised) -> FamilyFit:
    """A random intercept for each group, by restricted maximum likelihood."""
    fit = sm.MixedLM(model.y, model.x, model.data.groups).fit(method=["powell", "bfgs"])
    count = len(model.names)
    covariance = fit.cov_params().iloc[:count, :count]
    # The restricted likelihood depends on the terms' units too.
    _, log_determinant = np.linalg.slogdet(model.to_table)
    statistics = {
        "log_likelihood": model.log_likelihood(fit.llf) + log_determinant,
        "group_sd": model.unit * np.sqrt(fit.cov_re.iloc[0, 0]),
        "residual_sd": model.unit * np.sqrt(fit.scale),
    }
    return _restored(model, fit.fe_params, covariance, statistics)


def _instruments(model: Standardised) -> pd.DataFrame:
    instruments = pd.DataFrame(index=model.x.index)
    for name in model.data.options["instruments"]:
        values = numbers(model.data.frame, name)
        centre, spread = centre_and_spread(values, model.has_intercept)
        instruments[name] = (values - centre) / spread
    return instruments


def instrumental(model: Standardised) -> FamilyFit:
    """Two-stage least squares. The endogenous terms are listed last."""
    from linearmodels import IV2SLS

    endogenous = [title(model.x, name) for name in model.data.options["endogenous"]]
    instruments = _instruments(model)
    exogenous = model.x.drop(columns=endogenous)
    fit = IV2SLS(model.y, exogenous, model.x[endogenous], instruments).fit()
    wald_statistics = fit.first_stage.diagnostics["f.stat"]
    strength = wald_statistics.min() / instruments.shape[1]
    if strength < WEAK_F:
        model.data.notes.append(
            f"The instruments are weak (F = {strength:.1f}, under {WEAK_F}), "
            "so the estimates can't be trusted."
        )
    names = model.names
    statistics = {"first_stage_f": strength}
    found = _restored(model, fit.params[names], fit.cov.loc[names, names], statistics)
    by_term = found.coefficients.set_index("term")
    reordered = by_term.loc[list(fit.params.index)]
    return replace(found, coefficients=reordered.reset_index())


def _places(model: Standardised) -> np.ndarray:
    """By row and coordinate, in one unit, since stretching one would change who is a neighbour."""
    names = model.data.options["coordinates"]
    places = np.column_stack([numbers(model.data.frame, name) for name in names])
    extents = np.ptp(places, axis=0)
    widest = extents.argmax()
    is_narrow = (extents > 0) & (extents * MOST_ELONGATION < extents[widest])
    if is_narrow.any():
        narrow = is_narrow.argmax()
        raise twin.InputError(
            f"{names[widest]} spans {extents[widest]:.3g} and {names[narrow]} only "
            f"{extents[narrow]:.3g}. Give the coordinates in one unit."
        )
    offsets = places - places.min(axis=0)
    # On a grid many neighbours are equally near, and rounding noise mustn't choose among them.
    return np.asarray(np.round(offsets / (extents[widest] or 1), 10))


def _spatial(model: Standardised, estimator: str, term: str, term_centre: float) -> FamilyFit:
    """By one of spreg's estimators, which adds a last `term` that was centred on `term_centre`."""
    try:
        import spreg
        from libpysal.weights import KNN
    except ImportError:
        raise twin.InputError(
            "Spatial regression needs the extra `spatial`: pip install '.[spatial]'"
        ) from None
    weights = KNN(_places(model), NEIGHBOURS)
    # Each row's weights add up to 1.
    weights.transform = "r"
    y = model.y.to_numpy()[:, None]
    with redirect_stdout(io.StringIO()):
        fit = getattr(spreg, estimator)(y, model.slopes.to_numpy(), weights, method="LU")
    estimates = fit.betas.ravel()
    to_table = block_diag(model.to_table, 1)
    to_table[0, -1] -= term_centre
    restored = to_table @ estimates + np.append(model.level, 0)
    errors = standard_errors(to_table, fit.vm)
    return FamilyFit(
        coefficients=coefficients([*model.names, term], restored, errors),
        statistics=_likelihood(model, fit.logll, fit.aic),
        predictor=model.predictor(estimates[:-1]),
    )


def spatial_lag(model: Standardised) -> FamilyFit:
    """The response depends on its nearest neighbours', by maximum likelihood."""
    return _spatial(model, "ML_Lag", "neighbours' response", model.centre)


def spatial_error(model: Standardised) -> FamilyFit:
    """The error depends on its nearest neighbours', by maximum likelihood."""
    return _spatial(model, "ML_Error", "neighbours' error", 0.0)


def bayesian_linear(model: Standardised) -> FamilyFit:
    """Ridge regression, with the prior's width chosen by empirical Bayes."""
    from sklearn.linear_model import BayesianRidge

    sd = model.y.std()
    fit = BayesianRidge().fit(model.required_slopes(), model.y / sd)
    noise_precision = fit.alpha_
    intercept_variance = 1 / noise_precision / len(model.y)
    estimates = sd * np.append(fit.intercept_, fit.coef_)
    covariance = sd**2 * block_diag(intercept_variance, fit.sigma_)
    statistics = {"residual_sd": model.unit * sd * noise_precision**-0.5}
    return _restored(model, estimates, covariance, statistics)


def bayesian_logistic(model: Standardised) -> FamilyFit:
    """A normal prior on each slope, and Laplace's approximation at the posterior's mode."""
    from sklearn.linear_model import LogisticRegression

    slopes = model.required_slopes()
    fit = LogisticRegression(C=PRIOR_SD**2, solver="newton-cholesky", tol=1e-8)
    fit.fit(slopes, model.y)
    x = model.x.to_numpy()
    variances = fit.predict_proba(slopes).prod(axis=1)
    information = x.T @ (x * variances[:, None])
    prior_precisions = np.full(x.shape[1], PRIOR_SD**-2)
    prior_precisions[0] = 0
    covariance = np.linalg.inv(information + np.diag(prior_precisions))
    estimates = np.append(fit.intercept_, fit.coef_)
    return _restored(model, estimates, covariance, {"prior_sd": PRIOR_SD})


def _granger_tests(fit: Any, names: list[str]) -> pd.DataFrame:
    rows = []
    for effect, cause in permutations(names, 2):
        test = fit.test_causality(effect, cause)
        rows.append((cause, effect, test.pvalue))
    return pd.DataFrame(rows, columns=["cause", "effect", "p_value"])


def _lag_order(model: Standardised, system: Any, series: pd.DataFrame) -> int:
    """As given, or else by BIC."""
    if given := model.data.options.get("lags"):
        return given
    rows, count = series.shape
    most = min(MOST_LAGS, rows // (5 * count))
    return int(max(system.select_order(most).bic, 1))


def _lags_to_table(model: Standardised, ratios: np.ndarray, lags: int) -> np.ndarray:
    """As `to_table`, for an intercept and then each lag of each series.

    A lag goes back to the table's units as its series would, whose slope grows by its `ratios`.
    """
    scales = np.append(model.unit, np.tile(ratios, lags))
    offsets = np.append(-model.centre, model.to_table[0, 1:])
    to_table = np.diag(scales)
    to_table[0, 1:] = np.tile(offsets, lags)
    return to_table


def _response_equation(
    model: Standardised, fit: Any, names: list[str], to_table: np.ndarray
) -> pd.DataFrame:
    terms = [INTERCEPT]
    for lag in range(1, fit.k_ar + 1):
        terms += [f"{name}, lag {lag}" for name in names]
    estimates = to_table @ fit.params.iloc[:, 0].to_numpy()
    estimates[0] += model.centre
    # The parameters go by term and then by equation.
    stride = len(names)
    covariance = np.asarray(fit.cov_params())[::stride, ::stride]
    errors = standard_errors(to_table, covariance)
    return coefficients(terms, estimates, errors, fit.df_resid)


def var(model: Standardised) -> FamilyFit:
    """A vector autoregression of the response and the terms. The table is the response's."""
    series = pd.concat([model.y, model.slopes], axis=1).reset_index(drop=True)
    names = list(series)
    system = sm.tsa.VAR(series)
    lags = _lag_order(model, system, series)
    fit = system.fit(lags)
    # By series, the response's unit over its own.
    ratios = np.append(1, np.diag(model.to_table)[1:])
    to_table = _lags_to_table(model, ratios, lags)
    log_units = np.log(model.unit / ratios).sum()
    return FamilyFit(
        coefficients=_response_equation(model, fit, names, to_table),
        statistics={"lags": lags, "log_likelihood": fit.llf - fit.nobs * log_units},
        tables={"granger": _granger_tests(fit, names)},
    )


def _markov_start(switching: Any, y: np.ndarray, x: pd.DataFrame) -> np.ndarray:
    """Two lasting regimes, one to either side of the least-squares line."""
    line = sm.OLS(y, x).fit()
    shift = np.where(x.columns == INTERCEPT, 0.7 * line.scale**0.5, 0)
    places = switching.parameters
    start = np.zeros(switching.k_params)
    start[places["regime_transition"]] = (0.9, 0.1)
    start[places["variance"]] = line.scale / 2
    start[places[0, "exog"]] = line.params - shift
    start[places[1, "exog"]] = line.params + shift
    return start


def markov(model: Standardised) -> FamilyFit:
    """Hamilton's switching between two regimes, each with its own coefficients and variance.

    They are numbered from the one with the lower mean.
    """
    sd = model.y.std()
    y = model.y.to_numpy() / sd
    slopes = None if model.slopes.empty else model.slopes.to_numpy()
    switching = sm.tsa.MarkovRegression(y, 2, exog=slopes, switching_variance=True)
    fit = switching.fit(_markov_start(switching, y, model.x))
    # By row and regime.
    chances = fit.smoothed_marginal_probabilities
    means = y @ chances / chances.sum(axis=0)
    lower, higher = np.argsort(means).tolist()
    tables = []
    statistics = {}
    for number, regime in enumerate((lower, higher), 1):
        places = switching.parameters[regime, "exog"]
        covariance = sd**2 * fit.cov_params()[np.ix_(places, places)]
        estimates, errors = model.restored(sd * fit.params[places], covariance)
        terms = [f"{name}, regime {number}" for name in model.names]
        tables.append(coefficients(terms, estimates, errors))
        statistics[f"regime_{number}_length"] = fit.expected_durations[regime]
    regimes = pd.DataFrame({"row": model.y.index, "chance_of_regime_2": chances[:, higher]})
    return FamilyFit(
        coefficients=pd.concat(tables, ignore_index=True),
        statistics=statistics,
        tables={"regimes": regimes},
    )
