"""Notices when a run hasn't settled by the end of its warm-up."""

import math

import numpy as np
import pyarrow as pa
from scipy import special

import twin

WATCHED = ("on_hand", "backlog")
NOTABLE = 0.1
"""The least change worth a warning, as a share of the level."""


class Drift:
    """Compares the first fifth of the measured days with the last, replication by replication."""

    def __init__(self, model: twin.Model) -> None:
        network = model.network
        self._scenario, self._first, self._end = (
            model.applied.name,
            math.ceil(network.settings.warmup),
            int(network.settings.horizon),
        )
        # Where the model itself changes over time, so should its KPIs.
        self._is_expected = bool(
            network.profiles or model.disruptions or len(network.later_policies) or len(network.plan)
        )
        self._count, self._sums = 0, np.zeros((3, len(WATCHED)))

    def add(self, days: pa.Table, replications: int) -> None:
        fifth = (self._end - self._first) // 5
        if self._is_expected or fifth < 7:
            return
        length = days["day"][-1].as_py() + 1
        levels = np.array([days[name].to_numpy().reshape(replications, length, -1).sum(axis=2) for name in WATCHED])
        early, late = (levels[:, :, start : start + fifth].mean(axis=2) for start in (self._first, self._end - fifth))
        self._count += replications
        self._sums += [early.sum(axis=1), late.sum(axis=1), ((late - early) ** 2).sum(axis=1)]

    def warnings(self) -> list[str]:
        if self._count < 2:
            return []
        early, late, squares = self._sums / self._count
        change = np.abs(late - early)
        noise = special.stdtrit(self._count - 1, 0.9995) * np.sqrt((squares - change**2).clip(0) / (self._count - 1))
        return [
            f"In {self._scenario}, {name} drifts from {early[place]:,.4g} to {late[place]:,.4g} after the warm-up. "
            "Lengthen the warm-up, or look for a capacity that is below its demand."
            for place, name in enumerate(WATCHED)
            if change[place] > NOTABLE * max(early[place], late[place]) + noise[place] + 1e-9
        ]
