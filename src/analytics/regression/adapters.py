"""Each family, as a call into the library that fits it."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

import numpy as np
import pandas as pd
import statsmodels.api as sm

import twin
from analytics.frames import numbers, title
from analytics.regression.formula import INTERCEPT
from analytics.regression.result import SEPARATED, Data, coefficients

Fit = tuple[pd.DataFrame, dict[str, Any]]
"""The coefficients; and the statistics, with any further tables."""
NEIGHBOURS = 5
PRIOR_SD = 2.5
"""Of a logistic coefficient, for one sd of its term."""


def _table(fit: Any, freedom: float = np.inf) -> pd.DataFrame:
    return coefficients(fit.params.index, fit.params, fit.bse, freedom)


def _likelihood(fit: Any) -> dict[str, Any]:
    return {"log_likelihood": fit.llf, "aic": fit.aic}


def _errors(data: Data, otherwise: str = "nonrobust") -> dict[str, Any]:
    if not data.options.get("group"):
        return {"cov_type": otherwise}
    return {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(data.column("group"))[0]}}


def linear(data: Data) -> Fit:
    fit = sm.OLS(data.y, data.x).fit(**_errors(data, "HC3"))
    freedom = data.column("group").nunique() - 1 if data.options.get("group") else fit.df_resid
    return _table(fit, freedom), _likelihood(fit) | {"r_squared": fit.rsquared}


def _generalised(family: Callable[[], Any], errors: str = "nonrobust") -> Callable[[Data], Fit]:
    def adapter(data: Data) -> Fit:
        fit = sm.GLM(data.y, data.x, family()).fit(**_errors(data, errors))
        if (fit.family.variance(fit.mu) < 1e-8).any() and data.y.min() == 0:
            data.notes.append(SEPARATED)
        return _table(fit), _likelihood(fit) | {"dispersion": fit.pearson_chi2 / fit.df_resid}

    return adapter


logistic = _generalised(sm.families.Binomial)
poisson = _generalised(sm.families.Poisson, "HC0")
gamma = _generalised(lambda: sm.families.Gamma(sm.families.links.Log()))


def negative_binomial(data: Data) -> Fit:
    """The GLM's own iterations are sure where a general search isn't, so only its dispersion is searched for."""
    from scipy.optimize import minimize_scalar

    def fitted(log_alpha: float) -> Any:
        return sm.GLM(data.y, data.x, sm.families.NegativeBinomial(alpha=np.exp(log_alpha))).fit(**_errors(data))

    best = minimize_scalar(lambda each: -fitted(each).llf, bounds=(-9, 5), options={"xatol": 1e-3}).x
    fit = fitted(best)
    return _table(fit), {"log_likelihood": fit.llf, "aic": fit.aic + 2, "alpha": np.exp(best)}


def quantile(data: Data) -> Fit:
    if not 0 < (level := data.options.get("quantile", 0.5)) < 1:
        raise twin.InputError(f"The quantile is {level}. Give a share, such as 0.9.")
    fit = sm.QuantReg(data.y, data.x).fit(level, max_iter=5000)
    return _table(fit, fit.df_resid), {"quantile": level, "pseudo_r_squared": fit.prsquared}


def cox(data: Data) -> Fit:
    ended = numbers(data.frame, event) if (event := data.options.get("event")) else np.ones(len(data.y))
    if not (np.isin(ended, (0, 1)).all() and ended.any()):
        raise twin.InputError(f"{event} must be 1 or yes where the time has ended, in some rows, and else 0 or no.")
    fit = sm.PHReg(data.y, data.slopes - data.slopes.mean(), ended, ties="efron").fit()
    return coefficients(data.slopes, fit.params, fit.bse), {"log_likelihood": fit.llf, "events": ended.sum()}


def panel(data: Data) -> Fit:
    from linearmodels import PanelOLS

    group = data.column("group")
    index = pd.MultiIndex.from_arrays([pd.factorize(group)[0], group.groupby(group).cumcount()])
    model = PanelOLS(data.y.set_axis(index), data.x.set_axis(index), entity_effects=True, drop_absorbed=True)
    fit = model.fit(cov_type="clustered", cluster_entity=True, group_debias=True)
    if absorbed := ", ".join(data.x.columns.difference(fit.params.index)):
        data.notes.append(f"These terms don't vary within a group, and are left out: {absorbed}.")
    return coefficients(fit.params.index, fit.params, fit.std_errors, group.nunique() - 1), {
        "r_squared": fit.rsquared_within
    }


def mixed(data: Data) -> Fit:
    fit = sm.MixedLM(data.y, data.x, data.column("group").to_numpy()).fit(method=["powell", "bfgs"])
    spreads = {"group_sd": np.sqrt(fit.cov_re.iloc[0, 0]), "residual_sd": np.sqrt(fit.scale)}
    return coefficients(data.x, fit.fe_params, fit.bse_fe), {"log_likelihood": fit.llf} | spreads


def instrumental(data: Data) -> Fit:
    from linearmodels import IV2SLS

    inner = [title(data.x, name) for name in data.options["endogenous"]]
    outer = pd.DataFrame({name: numbers(data.frame, name) for name in data.options["instruments"]}, data.x.index)
    fit = IV2SLS(data.y, data.x.drop(columns=inner), data.x[inner], outer).fit()
    if (strength := fit.first_stage.diagnostics["f.stat"].min() / outer.shape[1]) < 10:
        data.notes.append(
            f"The instruments are weak (F = {strength:.1f}, under 10), so the estimates can't be trusted."
        )
    return coefficients(fit.params.index, fit.params, fit.std_errors), {"first_stage_f": strength}


def _spatial(model: str, link: str) -> Callable[[Data], Fit]:
    def adapter(data: Data) -> Fit:
        try:
            import spreg
            from libpysal.weights import KNN
        except ImportError:
            raise twin.InputError("Spatial regression needs the extra `spatial`: pip install '.[spatial]'") from None
        weights = KNN(np.column_stack([numbers(data.frame, name) for name in data.options["coordinates"]]), NEIGHBOURS)
        weights.transform = "r"
        with redirect_stdout(io.StringIO()):
            fit = getattr(spreg, model)(data.y.to_numpy()[:, None], data.slopes.to_numpy(), weights, method="LU")
        table = coefficients([INTERCEPT, *data.slopes, link], fit.betas, fit.std_err)
        return table, {"log_likelihood": fit.logll, "aic": fit.aic}

    return adapter


spatial_lag, spatial_error = _spatial("ML_Lag", "neighbours' response"), _spatial("ML_Error", "neighbours' error")


def unscaled(data: Data, centre: float, weights: np.ndarray, covariance: np.ndarray | None = None) -> pd.DataFrame:
    """The coefficients, from those of standardised terms."""
    mean, sd = data.slopes.mean().to_numpy(), data.slopes.std(ddof=0).to_numpy()
    back = np.vstack([np.append(1, -mean / sd), np.eye(len(sd), len(sd) + 1, 1) / sd[:, None]])
    errors = np.nan if covariance is None else np.sqrt(np.diag(back @ covariance @ back.T))
    return coefficients([INTERCEPT, *data.slopes], back @ np.append(centre, weights), errors)


def standardised(data: Data) -> np.ndarray:
    if data.slopes.empty or (data.slopes.std() == 0).any():
        raise twin.InputError("This needs some terms besides the intercept, and each must vary.")
    return np.asarray((data.slopes - data.slopes.mean()) / data.slopes.std(ddof=0))


def bayesian_linear(data: Data) -> Fit:
    from scipy.linalg import block_diag
    from sklearn.linear_model import BayesianRidge

    sd = data.y.std()
    fit = BayesianRidge().fit(standardised(data), data.y / sd)
    covariance = sd**2 * block_diag(1 / fit.alpha_ / len(data.y), fit.sigma_)
    return unscaled(data, sd * fit.intercept_, sd * fit.coef_, covariance), {"residual_sd": sd * fit.alpha_**-0.5}


def bayesian_logistic(data: Data) -> Fit:
    """By Laplace's approximation."""
    from sklearn.linear_model import LogisticRegression

    x = standardised(data)
    fit = LogisticRegression(C=PRIOR_SD**2, solver="newton-cholesky", tol=1e-8).fit(x, data.y)
    whole, odds = np.column_stack([np.ones(len(x)), x]), fit.predict_proba(x).prod(axis=1)
    precision = whole.T @ (whole * odds[:, None]) + np.diag([0, *[PRIOR_SD**-2] * x.shape[1]])
    return unscaled(data, fit.intercept_[0], fit.coef_[0], np.linalg.inv(precision)), {"prior_sd": PRIOR_SD}


def var(data: Data) -> Fit:
    """The response and the terms are all series, in the order of the rows."""
    series = pd.concat([data.y, data.slopes], axis=1).reset_index(drop=True)
    model = sm.tsa.VAR(series)
    lags = data.options.get("lags") or max(model.select_order(min(12, len(series) // (5 * series.shape[1]))).bic, 1)
    fit, terms = model.fit(lags), [INTERCEPT, *(f"{name}, lag {lag + 1}" for lag in range(lags) for name in series)]
    tests = [
        (cause, effect, fit.test_causality(effect, cause).pvalue)
        for effect in series
        for cause in series
        if cause != effect
    ]
    table = coefficients(terms, fit.params.iloc[:, 0], fit.stderr.iloc[:, 0], fit.df_resid)
    return table, {
        "lags": lags,
        "log_likelihood": fit.llf,
        "granger": pd.DataFrame(tests, columns=["cause", "effect", "p_value"]),
    }


def markov(data: Data) -> Fit:
    """Two regimes, numbered from the one with the lower mean, each with its own coefficients and variance."""
    y, slopes = data.y.to_numpy(), None if data.slopes.empty else data.slopes.to_numpy()
    model, line = (
        sm.tsa.MarkovRegression(y / y.std(), 2, exog=slopes, switching_variance=True),
        sm.OLS(y / y.std(), sm.add_constant(data.slopes)).fit(),
    )
    start = np.zeros(model.k_params)
    start[model.parameters["regime_transition"]], start[model.parameters["variance"]] = (0.9, 0.1), line.scale / 2
    for regime, side in enumerate((-0.7, 0.7)):
        start[model.parameters[regime, "exog"]] = line.params + side * line.scale**0.5 * (line.params.index == "const")
    fit = model.fit(start)
    chances = fit.smoothed_marginal_probabilities
    order = np.argsort(y @ chances / chances.sum(axis=0))
    places = np.concatenate([model.parameters[int(regime), "exog"] for regime in order])
    terms = [f"{term}, regime {regime}" for regime in (1, 2) for term in (INTERCEPT, *data.slopes)]
    lengths = {f"regime_{place + 1}_length": fit.expected_durations[regime] for place, regime in enumerate(order)}
    regimes = pd.DataFrame({"row": data.y.index, "chance_of_regime_2": chances[:, order[1]]})
    return coefficients(terms, y.std() * fit.params[places], y.std() * fit.bse[places]), lengths | {"regimes": regimes}
