"""Proposes a family, checks its assumptions, and says what to change."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import twin
from analytics.regression.data import Data
from analytics.regression.families import fit
from analytics.regression.result import Regression
from analytics.scales import in_steps

LEVEL = 0.01
Check = tuple[str, float, bool, str]
"""The assumption, its p-value, whether a breach is large enough to matter, and the remedy."""


@dataclass(frozen=True)
class Advice:
    """`checks` has each `assumption`, its `p_value`, whether it `holds`, and if not, the `advice`."""

    family: str
    reason: str
    checks: pd.DataFrame
    regression: Regression

    @property
    def notes(self) -> Sequence[str]:
        return self.regression.notes

    @property
    def headline(self) -> str:
        broken = ", ".join(self.checks.assumption[~self.checks.holds])
        verdict = f"it lacks {broken}" if broken else "its assumptions hold"
        return f"A {self.family.replace('_', ' ')} regression suits this, and {verdict}."


def _propose(data: Data) -> tuple[str, str]:
    y = data.y
    if np.isin(in_steps(y.to_numpy()), (0, 1)).all():
        return "logistic", "The response is yes or no."
    # A rounded measurement comes in steps too, so only small whole numbers are taken for counts.
    if (y >= 0).all() and not (y % 1).any() and y.median() < 30:
        if (dispersion := fit(data, "poisson").statistics["dispersion"]) > 1 + 3 * np.sqrt(
            2 / len(y)
        ):
            return (
                "negative_binomial",
                f"The response is a count that varies {dispersion:.1f} times as much as Poisson's.",
            )
        if dispersion > 0.6:
            return "poisson", "The response is a count."
    # Where the response hardly varies beside its mean, gamma's likelihood is the normal one, plus rounding noise.
    may_be_gamma = (y > 0).all() and y.std() > 1e-4 * y.mean()
    if (
        may_be_gamma
        and fit(data, "gamma").statistics["aic"] < fit(data, "linear").statistics["aic"] - 10
    ):
        return "gamma", "The response is positive and skewed, or its spread grows with its mean."
    return "linear", "The response is a measurement."


def _bends(data: Data, family: str) -> Iterator[Check]:
    """Tries a square and a cube of each numeric term, by the family's own errors, which allow for uneven spread."""
    terms = (name for name in data.columns if not name.startswith("s("))
    curved = [name for name in terms if len(np.unique(data.term(name))) > 5][:30]
    p_values = {}
    for name in curved if len(data.y) > len(data.columns) + 5 else ():
        values = data.term(name)
        scores = (values - values.mean()) / values.std()
        powers = np.linalg.qr(np.vander(scores, 4, increasing=True))[0]
        wider = data.widened({" 2": powers[:, 2], " 3": powers[:, 3]})
        if added := [each for each in wider.columns if each not in data.columns]:
            tests = fit(wider, family).coefficients.set_index("term").p_value
            p_values[name] = min(tests[added].min() * 2 * len(curved), 1)
    if p_values:
        bent = [
            name for name in sorted(p_values, key=p_values.__getitem__) if p_values[name] < LEVEL
        ]
        remedy = f"The effect of {', '.join(bent)} bends. Write it as s(...), or take its log."
        yield "linearity", min(p_values.values()), True, remedy


def _checks(data: Data, family: str, found: Regression) -> Iterator[Check]:
    from scipy import stats
    from statsmodels.stats import diagnostic

    if found.statistics.get("r_squared", 0) > 1 - 1e-12:
        return
    yield from _bends(data, family)
    fitted = found.predict(data.frame).to_numpy()
    y = in_steps(data.y.to_numpy()) if family == "logistic" else data.y.to_numpy()
    misses = (y - fitted) / y.std()
    echo = np.corrcoef(misses[1:], misses[:-1])[0, 1]
    remedy = "Each row's error resembles the one before. Add what they share, give a group, or use var for a series."
    yield (
        "independence",
        diagnostic.acorr_ljungbox(misses, [1]).lb_pvalue.iloc[0],
        abs(echo) > 0.1,
        remedy,
    )
    if family == "linear":
        spread = (
            stats.spearmanr(fitted, np.abs(misses))
            if np.ptp(fitted) > 1e-9 * data.y.std()
            else None
        )
        remedy = "The errors' spread changes with the prediction. Try the log of the response."
        yield (
            "constant variance",
            spread.pvalue if spread else 1.0,
            bool(spread and abs(spread.statistic) > 0.1),
            remedy,
        )
        is_far = abs(stats.skew(misses)) > 0.5 or stats.kurtosis(misses) > 1.5
        remedy = (
            "The errors are skewed or have outliers. Take the log of the response, or use quantile."
        )
        yield "normality", stats.jarque_bera(misses).pvalue, is_far, remedy


def advise(source: twin.TableSource, formula: str) -> Advice:
    """Rows are taken to be in order of time, if they have one."""
    data = Data.of(source, formula, {})
    family, reason = _propose(replace(data, notes=[]))
    found = fit(data, family)
    rows = [
        (name, p, not (is_breached := bool(p < LEVEL and matters)), remedy * is_breached)
        for name, p, matters, remedy in _checks(data, family, found)
    ]
    return Advice(
        family,
        reason,
        pd.DataFrame(rows, columns=["assumption", "p_value", "holds", "advice"]),
        found,
    )
