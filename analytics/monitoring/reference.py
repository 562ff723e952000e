"""Scores one run against reference runs of the same steps, by a Monte Carlo test.

Each reference run is scored against the others just as the watched one is against them all. That
sets the threshold, so the values need be neither normal nor independent, and may be constant.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pandas as pd

import twin
from analytics.monitoring.fitting import LEAST_SPREAD, check_rate
from analytics.monitoring.scores import SHOCK_COLUMNS, UNDECIDED, Scores
from analytics.monitoring.shocks import OUTLIER, SHIFT

LEAST_RUNS = 20
BAND = (0.05, 0.95)
NEIGHBOURS = 5
"""The steps over which a variance is averaged, since that of a rare shortage is rough."""
POOLED_SHARE = 0.25
"""Of the whole run's variance, the least that a step has. So calm steps can't hide rough ones."""
SHIFT_STEPS = 3
"""A shock that lasts so long is a level shift."""
LEVEL = 0.05


@dataclass(frozen=True)
class RunScores(Scores):
    """Scores against reference runs. What is `expected` is their median, and the band is theirs.

    A shock is a stretch of steps on one side of the band, of which some are flagged. It also has
    its `last` time. Its `z` is the strongest, and its `size` the mean distance from the median.

    Attributes:
        reference: What the reference runs are called.
        p_value: The share of all runs, the watched one too, that stray as far as it does.
    """

    reference: str = ""
    p_value: float = 1.0

    @property
    def headline(self) -> str:
        """The strongest shock, unless the reference runs often have as much."""
        steps = self.points.dropna().groupby("time").flagged.any()
        if self.shocks.empty:
            return f"Nothing is flagged in {len(steps):,} steps, against {self.reference}."
        if self.p_value > LEVEL:
            return (
                f"{steps.sum():,} of {len(steps):,} steps are flagged, which could be chance: "
                f"{self.p_value:.0%} of the runs of {self.reference} stray as far."
            )
        strongest = self.shocks.iloc[self.shocks.z.abs().argmax()]
        return f"Against {self.reference}, {self._led_by(strongest)}"

    @property
    def notes(self) -> list[str]:
        """The `omissions`."""
        return list(self.omissions)


def score_run(
    watched: pd.DataFrame,
    runs: Sequence[pd.DataFrame],
    rate: float = 0.01,
    reference: str = "the reference",
) -> RunScores:
    """Flags the steps at which a run lies outside what other runs show.

    Args:
        watched: A column for each series, and a row for each time in its index.
        runs: 20 or more like it, which are independent of it and of each other.
        rate: The share of the steps that flag anything, in a run that is one of theirs.
        reference: What to call the `runs`.

    Returns:
        The scores of every step.

    Raises:
        InputError: If the runs are too few, or a series has no value.
    """
    check_rate(rate)
    if len(runs) < LEAST_RUNS:
        raise twin.InputError(f"It takes {LEAST_RUNS} runs to compare with, not {len(runs)}.")
    # By run, step and series. The watched run is the first.
    values = np.array([each.reindex_like(watched) for each in [watched, *runs]], float)
    is_known = np.isfinite(values[0]) & (np.isfinite(values[1:]).sum(axis=0) > 2)
    if not is_known.any(axis=0).all():
        blank = watched.columns[is_known.any(axis=0).argmin()]
        raise twin.InputError(f"{blank} has no value to compare with those of {reference}.")
    values[:, ~is_known] = np.nan

    scores = _scores(values)
    strongest = np.abs(scores).max(axis=2)
    threshold = _threshold(strongest[1:, is_known.any(axis=1)], rate)
    points = _points(watched, values[1:], is_flagged=strongest[0] > threshold)
    excess = np.sum((strongest - threshold).clip(0), axis=1)
    return RunScores(
        points=points,
        shocks=_shock_table(points.assign(z=scores[0].ravel()), threshold),
        reference=reference,
        p_value=float(np.mean(excess >= excess[0])),
    )


def _scores(values: np.ndarray) -> np.ndarray:
    """Each value's Z among the reference runs other than its own; 0 for a blank."""
    known = np.ma.masked_invalid(values)
    least_spread = LEAST_SPREAD * np.abs(known).max(axis=(0, 1)) + 1e-9
    scores = []
    for place, run in enumerate(known):
        others = known[np.setdiff1d(np.arange(1, len(known)), place)]
        variance = pd.DataFrame(others.var(axis=0, ddof=1).filled(np.nan))
        local = variance.rolling(NEIGHBOURS, min_periods=1, center=True).mean()
        floored = local.clip(lower=POOLED_SHARE * variance.mean(), axis=1)
        spread = np.maximum(np.sqrt(floored.to_numpy()), least_spread)
        scores.append(np.ma.filled((run - others.mean(axis=0)) / spread, 0))
    return np.nan_to_num(scores)


def _threshold(strongest: np.ndarray, rate: float) -> float:
    """The |Z| that reference runs pass at this `rate`. Where they are all alike, a normal's."""
    simulated = float(np.quantile(strongest, 1 - rate, method="higher"))
    return max(simulated, NormalDist().inv_cdf(1 - rate / 2))


def _points(watched: pd.DataFrame, runs: np.ndarray, is_flagged: np.ndarray) -> pd.DataFrame:
    by_point = pd.DataFrame(runs.reshape(len(runs), -1))
    low, median, high = by_point.quantile([BAND[0], 0.5, BAND[1]]).to_numpy()
    count = watched.shape[1]
    return pd.DataFrame(
        {
            "time": watched.index.repeat(count),
            "series": list(watched) * len(watched),
            "value": watched.to_numpy(float).ravel(),
            "expected": median,
            "low": low,
            "high": high,
            "flagged": is_flagged.repeat(count),
        }
    )


def _stretches(points: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """One series' points, cut wherever they pass into or out of the band."""
    points = points.dropna()
    side = np.sign(points.value - points.value.clip(points.low, points.high))
    for _, stretch in points.groupby(side.ne(side.shift()).cumsum()):
        yield stretch


def _shock_table(points: pd.DataFrame, threshold: float) -> pd.DataFrame:
    rows = []
    for name, series in points.groupby("series", sort=False):
        for stretch in _stretches(series):
            alarms = stretch[stretch.z.abs() > threshold]
            if alarms.empty:
                continue
            # Chance alone may have put the step or two before the first alarm outside the band.
            first = alarms.time.iloc[0]
            stretch = stretch[stretch.z.abs().ge(threshold / 2).cummax()]
            last = stretch.time.iloc[-1]
            kind = UNDECIDED if last == series.time.iloc[-1] else OUTLIER
            if len(stretch) >= SHIFT_STEPS:
                kind = SHIFT
            z = alarms.z.iloc[alarms.z.abs().argmax()]
            size = (stretch.value - stretch.expected).mean()
            rows.append((stretch.time.iloc[0], name, kind, z, size, first, last))
    table = pd.DataFrame(rows, columns=[*SHOCK_COLUMNS, "last"])
    return table.sort_values("time", kind="stable", ignore_index=True)
