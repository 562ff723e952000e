"""Tests for outliers and level shifts, as a regression of whitened residuals on their traces."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

OUTLIER = "outlier"
SHIFT = "level shift"
MOST_DRAWS = 400_000


class Shock(NamedTuple):
    """An outlier or a level shift.

    Attributes:
        kind: OUTLIER or SHIFT.
        step: When it came.
        series: The place of the series that it hit.
        z: Its size over that size's standard error, once it has been tested.
        size: In the series' standard unit, once it has been tested.
    """

    kind: str
    step: int
    series: int
    z: float = np.nan
    size: float = np.nan

    @property
    def identity(self) -> tuple[str, int, int]:
        """What stays the same while more values come in."""
        return self.kind, self.step, self.series

    @property
    def place(self) -> tuple[int, int]:
        """What stays the same even if an outlier turns out to be a shift."""
        return self.step, self.series


@dataclass(frozen=True, eq=False)
class ShockTests:
    """Every shock that a window could hold, against what was seen in it.

    Attributes:
        residuals: By value seen. Without a shock, they are independent and standard normal.
        traces: By value seen and candidate: what a shock of size 1 adds to the residuals.
        candidates: All the outliers, and then all the shifts.
    """

    residuals: np.ndarray
    traces: np.ndarray
    candidates: list[Shock]

    def singly(self) -> list[Shock]:
        """Every candidate, tested as if it were the only shock."""
        scores, sizes = self._estimates()
        tested = zip(self.candidates, scores.tolist(), sizes.tolist(), strict=True)
        return [Shock(*shock.identity, z, size) for shock, z, size in tested]

    def significant(self, threshold: float, accepted: Sequence[Shock]) -> list[Shock]:
        """By forward selection: the strongest shock, then the strongest beside that, and so on.

        The `accepted` are allowed for from the start. Each shock is then tested beside all others.
        """
        known = [self.candidates.index(Shock(*each.identity)) for each in accepted]
        found: list[int] = []
        while True:
            best, score = self._beside(known + found)._strongest()
            if not score > threshold:
                break
            found.append(best)
        shocks = []
        for place in found:
            others = [each for each in found if each != place]
            shocks.append(self._beside(known + others).singly()[place])
        return shocks

    def threshold(self, rate: float, freedom: float) -> float:
        """The |Z| that the strongest candidate passes at this `rate` by chance, by simulation.

        The variances were estimated with so many degrees of `freedom`, so Z is Student's t.
        """
        random = np.random.default_rng(0)
        directions = self._unit_traces()
        draws = int(min(200 / rate, MOST_DRAWS))
        residuals = random.standard_normal((draws, len(directions)))
        strongest = np.abs(residuals @ directions).max(axis=1)
        estimated_sds = np.sqrt(random.chisquare(freedom, draws) / freedom)
        return float(np.quantile(strongest / estimated_sds, 1 - rate))

    def _unit_traces(self) -> np.ndarray:
        """With a length of 1, for the candidates that leave any."""
        lengths = np.linalg.norm(self.traces, axis=0)
        is_testable = lengths > 0
        return np.asarray(self.traces[:, is_testable] / lengths[is_testable])

    def _estimates(self) -> tuple[np.ndarray, np.ndarray]:
        """Each candidate's Z, and its size. NaN if it leaves no trace."""
        lengths = np.linalg.norm(self.traces, axis=0)
        lengths = np.where(lengths > 0, lengths, np.nan)
        projections = self.residuals @ self.traces
        return projections / lengths, projections / lengths**2

    def _strongest(self) -> tuple[int, float]:
        """Its place and its |Z|. Of equals, as at the newest step, it is the outlier."""
        scores, _ = self._estimates()
        scores = np.abs(np.nan_to_num(scores))
        is_shift = np.arange(len(scores)) >= len(scores) // 2
        best = int(np.argmax(scores * (1 - 1e-9 * is_shift)))
        return best, scores[best]

    def _beside(self, places: list[int]) -> "ShockTests":
        """With the candidates at those `places` projected out (Frisch, Waugh and Lovell)."""
        if not places:
            return self
        known = self.traces[:, places]
        projection = known @ np.linalg.pinv(known)
        residuals = self.residuals - projection @ self.residuals
        traces = self.traces - projection @ self.traces
        rounding = 1e-6 * np.linalg.norm(self.traces, axis=0)
        is_left = np.linalg.norm(traces, axis=0) > rounding
        return replace(self, residuals=residuals, traces=traces * is_left)
