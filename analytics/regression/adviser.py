"""Proposes a family, checks its assumptions, and says what to change."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

import twin
from analytics.regression.data import RegressionData
from analytics.regression.families import fit
from analytics.regression.result import Regression
from analytics.scales import in_steps

LEVEL = 0.01
MOST_CURVED_TERMS = 30
NOTABLE_CORRELATION = 0.1


@dataclass(frozen=True)
class Advice:
    """The family that `advise` proposes, with its fit and its checks.

    Attributes:
        family: Its name, as `regress` takes it.
        reason: Why, in a sentence.
        checks: For each `assumption`, its `p_value`, whether it `holds`, and if not, the `advice`.
        regression: The fit.
    """

    family: str
    reason: str
    checks: pd.DataFrame
    regression: Regression

    @property
    def notes(self) -> Sequence[str]:
        """The regression's warnings."""
        return self.regression.notes

    @property
    def headline(self) -> str:
        """The family and any assumptions that fail, in a sentence."""
        broken = ", ".join(self.checks.assumption[~self.checks.holds])
        verdict = f"it lacks {broken}" if broken else "its assumptions hold"
        return f"A {self.family.replace('_', ' ')} regression suits this, and {verdict}."


class _AssumptionTest(NamedTuple):
    """A breach counts only if it is significant and also `is_large` enough to matter."""

    assumption: str
    p_value: float
    is_large: bool
    remedy: str


def advise(source: twin.TableSource, formula: str, group: str | None = None) -> Advice:
    """Chooses a family from the response, fits it, and checks its assumptions.

    It checks linearity and independence, and for a linear model constant variance and normality.
    Rows are taken to be in order of time, if they have one.

    Args:
        source: A file or a DataFrame.
        formula: As for `regress`.
        group: The column by which the errors are clustered.

    Returns:
        The family, which is linear, logistic, Poisson, negative binomial or gamma; its fit; and
        what to change for each breach that is significant at 1% and large enough to matter.

    Raises:
        InputError: If the formula can't be read, or nothing can be fitted.
    """
    data = RegressionData.of(source, formula, {"group": group} if group else {})
    family, reason = propose(data)
    regression = fit(data, family)
    rows = []
    for test in _tests(data, regression):
        is_breached = test.p_value < LEVEL and test.is_large
        advice = test.remedy if is_breached else ""
        rows.append((test.assumption, test.p_value, not is_breached, advice))
    checks = pd.DataFrame(rows, columns=["assumption", "p_value", "holds", "advice"])
    return Advice(family, reason, checks, regression)


def propose(data: RegressionData) -> tuple[str, str]:
    """A family for the `data`, and the reason for it."""
    data = replace(data, notes=[])
    y = data.y
    if np.isin(in_steps(y.to_numpy()), (0, 1)).all():
        return "logistic", "The response is yes or no."
    if _looks_counted(y):
        dispersion = fit(data, "poisson").statistics["dispersion"]
        its_error = np.sqrt(2 / len(y))
        if dispersion > 1 + 3 * its_error:
            return (
                "negative_binomial",
                f"The response is a count that varies {dispersion:.1f} times as much as Poisson's.",
            )
        if dispersion > 0.6:
            return "poisson", "The response is a count."
    if _suits_gamma(data):
        return "gamma", "The response is positive and skewed, or its spread grows with its mean."
    return "linear", "The response is a measurement."


def _looks_counted(y: pd.Series) -> bool:
    """A rounded measurement comes in steps too, so only small whole numbers pass for counts."""
    are_whole = not np.any(y % 1)
    return bool(are_whole and y.min() >= 0 and y.median() < 30)


def _suits_gamma(data: RegressionData) -> bool:
    """Whether its AIC is clearly lower than a linear model's."""
    y = data.y
    # Where the response hardly varies, gamma's likelihood is the normal one plus rounding noise.
    varies = y.std() > 1e-4 * y.mean()
    if y.min() <= 0 or not varies:
        return False
    gamma_aic = fit(data, "gamma").statistics["aic"]
    linear_aic = fit(data, "linear").statistics["aic"]
    return gamma_aic < linear_aic - 10


def _tests(data: RegressionData, regression: Regression) -> list[_AssumptionTest]:
    is_exact = regression.statistics.get("r_squared", 0) > 1 - 1e-12
    if is_exact:
        return []
    family = regression.family
    tests = _linearity(data, family)
    fitted = regression.predict(data.frame).to_numpy()
    y = data.y.to_numpy()
    if family == "logistic":
        y = in_steps(y)
    residuals = (y - fitted) / y.std()
    tests.append(_independence(residuals))
    if family == "linear":
        tests.append(_constant_variance(residuals, fitted, data.y.std()))
        tests.append(_normality(residuals))
    return tests


def _orthogonal_powers(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The square and the cube, each less what the lower powers explain of it."""
    scores = (values - values.mean()) / values.std()
    powers = np.vander(scores, 4, increasing=True)
    orthogonal, _ = np.linalg.qr(powers)
    return orthogonal[:, 2], orthogonal[:, 3]


def _curvature_p_value(data: RegressionData, family: str, name: str) -> float | None:
    """The lesser p-value of a term's orthogonal square and cube. None if others span both."""
    square, cube = _orthogonal_powers(data.term(name))
    # The spaces keep these names apart from the table's.
    wider = data.widened({" 2": square, " 3": cube})
    added = [each for each in wider.columns if each not in data.columns]
    if not added:
        return None
    by_term = fit(wider, family).coefficients.set_index("term")
    return float(by_term.p_value[added].min())


def _linearity(data: RegressionData, family: str) -> list[_AssumptionTest]:
    """One test of all numeric terms, with Bonferroni's correction; or none if there are none.

    It goes by the family's own errors, which allow for uneven spread.
    """
    if len(data.y) <= len(data.columns) + 5:
        return []
    straight = [name for name in data.columns if not name.startswith("s(")]
    numeric = [name for name in straight if len(np.unique(data.term(name))) > 5]
    tried = numeric[:MOST_CURVED_TERMS]
    p_values = {}
    for name in tried:
        p_value = _curvature_p_value(data, family, name)
        if p_value is not None:
            p_values[name] = min(p_value * 2 * len(tried), 1)
    if not p_values:
        return []
    ranked = sorted(p_values, key=p_values.__getitem__)
    bent = ", ".join(name for name in ranked if p_values[name] < LEVEL)
    remedy = f"The effect of {bent} bends. Write it as s(...), or take its log."
    return [_AssumptionTest("linearity", min(p_values.values()), True, remedy)]


def _independence(residuals: np.ndarray) -> _AssumptionTest:
    """Ljung and Box's test, at one lag."""
    from statsmodels.stats.diagnostic import acorr_ljungbox

    autocorrelation = np.corrcoef(residuals[1:], residuals[:-1])[0, 1]
    return _AssumptionTest(
        assumption="independence",
        p_value=acorr_ljungbox(residuals, [1]).lb_pvalue.iloc[0],
        is_large=abs(autocorrelation) > NOTABLE_CORRELATION,
        remedy=(
            "Each row's error resembles the one before. "
            "Add what they share, give a group, or use var for a series."
        ),
    )


def _constant_variance(residuals: np.ndarray, fitted: np.ndarray, sd: float) -> _AssumptionTest:
    """Spearman's correlation of the residuals' size with the prediction, if that varies."""
    from scipy import stats

    correlation = 0.0
    p_value = 1.0
    if np.ptp(fitted) > 1e-9 * sd:
        correlation, p_value = stats.spearmanr(fitted, np.abs(residuals))
    return _AssumptionTest(
        assumption="constant variance",
        p_value=p_value,
        is_large=abs(correlation) > NOTABLE_CORRELATION,
        remedy="The errors' spread changes with the prediction. Try the log of the response.",
    )


def _normality(residuals: np.ndarray) -> _AssumptionTest:
    """Jarque and Bera's test."""
    from scipy import stats

    is_skewed = abs(stats.skew(residuals)) > 0.5
    has_long_tails = stats.kurtosis(residuals) > 1.5
    return _AssumptionTest(
        assumption="normality",
        p_value=stats.jarque_bera(residuals).pvalue,
        is_large=is_skewed or has_long_tails,
        remedy=(
            "The errors are skewed or have outliers. Take the log of the response, or use quantile."
        ),
    )
