"""Each family, as a call into the library that fits it. All are given standard units."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy.linalg import block_diag

import twin
from analytics.frames import numbers, title
from analytics.regression.design import INTERCEPT
from analytics.regression.result import SEPARATED, coefficients
from analytics.regression.standard import Line, Standard, errors
from analytics.scales import centre_and_spread, in_steps

NEIGHBOURS = 5
MOST_ELONGATION = 1e6
"""No map is so many times as long as it is wide."""
PRIOR_SD = 2.5
"""Of a logistic coefficient, for one sd of its term."""


class Fit(NamedTuple):
    """In the table's units. `figures` are the statistics, with any further tables."""

    coefficients: pd.DataFrame
    figures: dict[str, Any]
    line: Line | None = None


def _fit(
    model: Standard,
    estimates: Any,
    covariance: Any,
    figures: dict[str, Any],
    freedom: float = np.inf,
) -> Fit:
    table = coefficients(model.names, *model.restored(estimates, covariance), freedom)
    return Fit(table, figures, model.line(estimates))


def _likelihood(model: Standard, standard: float, aic: float) -> dict[str, Any]:
    own = model.log_likelihood(standard)
    return {"log_likelihood": own, "aic": aic + 2 * (standard - own)}


def _errors(model: Standard, otherwise: str = "nonrobust") -> dict[str, Any]:
    if not model.data.options.get("group"):
        return {"cov_type": otherwise}
    return {"cov_type": "cluster", "cov_kwds": {"groups": model.data.groups}}


def _hc3(fit: Any) -> np.ndarray:
    """A row that has a term to itself leaves no residual, and statsmodels divides 0 by 0. It counts as usual here."""
    influence = fit.model.pinv_wexog
    room = 1 - np.einsum("ij,ji->i", fit.model.exog, influence)
    variances = np.where(room > 1e-9, (fit.resid / room) ** 2, fit.scale)
    return np.asarray(influence * variances @ influence.T)


def linear(model: Standard) -> Fit:
    fit = sm.OLS(model.y, model.x).fit(**_errors(model))
    figures = _likelihood(model, fit.llf, fit.aic) | {"r_squared": fit.rsquared}
    if model.data.options.get("group"):
        return _fit(model, fit.params, fit.cov_params(), figures, model.data.groups.max())
    return _fit(model, fit.params, _hc3(fit), figures, fit.df_resid)


def _generalised(
    family: Callable[[], Any], kind_of_errors: str = "nonrobust"
) -> Callable[[Standard], Fit]:
    def adapter(model: Standard) -> Fit:
        fit = sm.GLM(model.y, model.x, family()).fit(**_errors(model, kind_of_errors))
        if (fit.family.variance(fit.mu) < 1e-8).any() and model.y.min() == 0:
            model.data.notes.append(SEPARATED)
        figures = _likelihood(model, fit.llf, fit.aic) | {
            "dispersion": fit.pearson_chi2 / fit.df_resid
        }
        return _fit(model, fit.params, fit.cov_params(), figures)

    return adapter


logistic = _generalised(sm.families.Binomial)
poisson = _generalised(sm.families.Poisson, "HC0")
gamma = _generalised(lambda: sm.families.Gamma(sm.families.links.Log()))


def negative_binomial(model: Standard) -> Fit:
    """The GLM's own iterations are sure where a general search isn't, so only its dispersion is searched for."""
    from scipy.optimize import minimize_scalar

    def fitted(log_alpha: float) -> Any:
        return sm.GLM(model.y, model.x, sm.families.NegativeBinomial(alpha=np.exp(log_alpha))).fit(
            **_errors(model)
        )

    best = minimize_scalar(
        lambda each: -fitted(each).llf, bounds=(-9, 5), options={"xatol": 1e-3}
    ).x
    fit = fitted(best)
    figures = {"log_likelihood": fit.llf, "aic": fit.aic + 2, "alpha": np.exp(best)}
    return _fit(model, fit.params, fit.cov_params(), figures)


def quantile(model: Standard) -> Fit:
    if not 0 < (level := model.data.options.get("quantile", 0.5)) < 1:
        raise twin.InputError(f"The quantile is {level}. Give a share, such as 0.9.")
    fit = sm.QuantReg(model.y, model.x).fit(level, max_iter=5000)
    unit = 1.0
    # Its tolerances are absolute, so a close fit is done again in the unit of its residuals.
    if 0 < (miss := np.median(np.abs(fit.resid))) < 0.01:
        unit = max(miss, 1e-6)
        fit = sm.QuantReg(model.y / unit, model.x).fit(level, max_iter=5000)
    figures = {"quantile": level, "pseudo_r_squared": fit.prsquared}
    return _fit(model, unit * fit.params, unit**2 * fit.cov_params(), figures, fit.df_resid)


def cox(model: Standard) -> Fit:
    event = model.data.options.get("event")
    ended = in_steps(numbers(model.data.frame, event)) if event else np.ones(len(model.y))
    if not (np.isin(ended, (0, 1)).all() and ended.any()):
        raise twin.InputError(
            f"{event} must be 1 or yes where the time has ended, in some rows, and else 0 or no."
        )
    fit = sm.PHReg(model.y, varying(model), ended, ties="efron").fit()
    estimates = np.append(0, fit.params)
    table = coefficients(model.names, *model.restored(estimates, block_diag(0, fit.cov_params())))
    # The baseline hazard takes the intercept's place.
    line = model.line(estimates)._replace(level=-table.estimate[0])
    return Fit(
        table[1:].reset_index(drop=True), {"log_likelihood": fit.llf, "events": ended.sum()}, line
    )


def panel(model: Standard) -> Fit:
    from linearmodels import PanelOLS

    groups = pd.Series(model.data.groups)
    index = pd.MultiIndex.from_arrays([groups, groups.groupby(groups).cumcount()])
    effects = PanelOLS(model.y.set_axis(index), model.x.set_axis(index), entity_effects=True)
    fit = effects.fit(cov_type="clustered", cluster_entity=True, group_debias=True)
    return _fit(model, fit.params, fit.cov, {"r_squared": fit.rsquared_within}, groups.max())


def mixed(model: Standard) -> Fit:
    fit = sm.MixedLM(model.y, model.x, model.data.groups).fit(method=["powell", "bfgs"])
    count = len(model.names)
    figures = {
        # The restricted likelihood depends on the terms' units too.
        "log_likelihood": model.log_likelihood(fit.llf) + np.linalg.slogdet(model.back)[1],
        "group_sd": model.unit * np.sqrt(fit.cov_re.iloc[0, 0]),
        "residual_sd": model.unit * np.sqrt(fit.scale),
    }
    return _fit(model, fit.fe_params, fit.cov_params().iloc[:count, :count], figures)


def instrumental(model: Standard) -> Fit:
    from linearmodels import IV2SLS

    inner = [title(model.x, name) for name in model.data.options["endogenous"]]
    outer = pd.DataFrame(index=model.x.index)
    for name in model.data.options["instruments"]:
        values = numbers(model.data.frame, name)
        centre, spread = centre_and_spread(values, model.has_intercept)
        outer[name] = (values - centre) / spread
    fit = IV2SLS(model.y, model.x.drop(columns=inner), model.x[inner], outer).fit()
    if (strength := fit.first_stage.diagnostics["f.stat"].min() / outer.shape[1]) < 10:
        model.data.notes.append(
            f"The instruments are weak (F = {strength:.1f}, under 10), so the estimates can't be trusted."
        )
    found = _fit(
        model,
        fit.params[model.names],
        fit.cov.loc[model.names, model.names],
        {"first_stage_f": strength},
    )
    return found._replace(
        coefficients=found.coefficients.set_index("term").loc[list(fit.params.index)].reset_index()
    )


def _places(model: Standard) -> np.ndarray:
    """The coordinates share one unit, since stretching one alone would change who is whose neighbour."""
    names = model.data.options["coordinates"]
    places = np.column_stack([numbers(model.data.frame, name) for name in names])
    extents = np.ptp(places, axis=0)
    if (is_narrow := (extents > 0) & (extents * MOST_ELONGATION < extents.max())).any():
        raise twin.InputError(
            f"{names[extents.argmax()]} spans {extents.max():.3g} and {names[is_narrow.argmax()]} only "
            f"{extents[is_narrow][0]:.3g}. Give the coordinates in one unit."
        )
    # On a grid many neighbours are equally near, and rounding noise mustn't choose among them.
    return np.asarray(((places - places.min(axis=0)) / (extents.max() or 1)).round(10))


def _spatial(estimator: str, link: str) -> Callable[[Standard], Fit]:
    def adapter(model: Standard) -> Fit:
        try:
            import spreg
            from libpysal.weights import KNN
        except ImportError:
            raise twin.InputError(
                "Spatial regression needs the extra `spatial`: pip install '.[spatial]'"
            ) from None
        weights = KNN(_places(model), NEIGHBOURS)
        weights.transform = "r"
        with redirect_stdout(io.StringIO()):
            fit = getattr(spreg, estimator)(
                model.y.to_numpy()[:, None], model.slopes.to_numpy(), weights, method="LU"
            )
        estimates = fit.betas.ravel()
        back = block_diag(model.back, 1)
        if estimator == "ML_Lag":
            # The neighbours' response was centred too.
            back[0, -1] = -model.centre
        restored = back @ estimates + np.append(model.level, 0)
        table = coefficients([*model.names, link], restored, errors(back, fit.vm))
        return Fit(table, _likelihood(model, fit.logll, fit.aic), model.line(estimates[:-1]))

    return adapter


spatial_lag = _spatial("ML_Lag", "neighbours' response")
spatial_error = _spatial("ML_Error", "neighbours' error")


def varying(model: Standard) -> np.ndarray:
    """The columns but for the intercept, of which there must be some."""
    if model.slopes.empty:
        raise twin.InputError("This needs some terms besides the intercept, and each must vary.")
    return np.asarray(model.slopes)


def bayesian_linear(model: Standard) -> Fit:
    from sklearn.linear_model import BayesianRidge

    sd = model.y.std()
    fit = BayesianRidge().fit(varying(model), model.y / sd)
    covariance = sd**2 * block_diag(1 / fit.alpha_ / len(model.y), fit.sigma_)
    figures = {"residual_sd": model.unit * sd * fit.alpha_**-0.5}
    return _fit(model, sd * np.append(fit.intercept_, fit.coef_), covariance, figures)


def bayesian_logistic(model: Standard) -> Fit:
    """By Laplace's approximation."""
    from sklearn.linear_model import LogisticRegression

    slopes = varying(model)
    fit = LogisticRegression(C=PRIOR_SD**2, solver="newton-cholesky", tol=1e-8).fit(slopes, model.y)
    x = model.x.to_numpy()
    variances = fit.predict_proba(slopes).prod(axis=1)
    precision = x.T @ (x * variances[:, None]) + np.diag([0, *[PRIOR_SD**-2] * slopes.shape[1]])
    return _fit(
        model,
        np.append(fit.intercept_, fit.coef_),
        np.linalg.inv(precision),
        {"prior_sd": PRIOR_SD},
    )


def var(model: Standard) -> Fit:
    """The response and the terms are all series, in the order of the rows."""
    series = pd.concat([model.y, model.slopes], axis=1).reset_index(drop=True)
    system = sm.tsa.VAR(series)
    most_lags = min(12, len(series) // (5 * series.shape[1]))
    lags = model.data.options.get("lags") or max(system.select_order(most_lags).bic, 1)
    fit = system.fit(lags)
    tests = [
        (cause, effect, fit.test_causality(effect, cause).pvalue)
        for effect in series
        for cause in series
        if cause != effect
    ]
    # Each lag of a series goes back to the table's units as the series itself would.
    ratios = np.append(1, np.diag(model.back)[1:])
    back = np.diag(np.append(model.unit, np.tile(ratios, lags)))
    back[0, 1:] = np.tile(np.append(-model.centre, model.back[0, 1:]), lags)
    estimates = back @ fit.params.iloc[:, 0].to_numpy()
    estimates[0] += model.centre
    covariance = np.asarray(fit.cov_params())[:: series.shape[1], :: series.shape[1]]
    terms = [INTERCEPT, *(f"{name}, lag {lag + 1}" for lag in range(lags) for name in series)]
    figures = {
        "lags": lags,
        "log_likelihood": fit.llf - fit.nobs * np.log(model.unit / ratios).sum(),
        "granger": pd.DataFrame(tests, columns=["cause", "effect", "p_value"]),
    }
    return Fit(coefficients(terms, estimates, errors(back, covariance), fit.df_resid), figures)


def markov(model: Standard) -> Fit:
    """Two regimes, numbered from the one with the lower mean, each with its own coefficients and variance."""
    sd = model.y.std()
    y = model.y.to_numpy() / sd
    slopes = None if model.slopes.empty else model.slopes.to_numpy()
    switching = sm.tsa.MarkovRegression(y, 2, exog=slopes, switching_variance=True)
    line = sm.OLS(y, model.x).fit()
    start = np.zeros(switching.k_params)
    start[switching.parameters["regime_transition"]] = (0.9, 0.1)
    start[switching.parameters["variance"]] = line.scale / 2
    shift = np.where(model.x.columns == INTERCEPT, 0.7 * line.scale**0.5, 0)
    start[switching.parameters[0, "exog"]] = line.params - shift
    start[switching.parameters[1, "exog"]] = line.params + shift
    fit = switching.fit(start)
    chances = fit.smoothed_marginal_probabilities
    order = np.argsort(y @ chances / chances.sum(axis=0))
    tables = []
    figures: dict[str, Any] = {}
    for number, regime in enumerate(order, 1):
        own = switching.parameters[int(regime), "exog"]
        restored = model.restored(sd * fit.params[own], sd**2 * fit.cov_params()[np.ix_(own, own)])
        tables.append(coefficients([f"{name}, regime {number}" for name in model.names], *restored))
        figures[f"regime_{number}_length"] = fit.expected_durations[regime]
    figures["regimes"] = pd.DataFrame(
        {"row": model.y.index, "chance_of_regime_2": chances[:, order[1]]}
    )
    return Fit(pd.concat(tables, ignore_index=True), figures)
