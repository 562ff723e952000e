"""From arrays of the levers' values to arrays of KPIs."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from scenarios.studies.designs import Levers

if TYPE_CHECKING:
    import analytics

_SIGNED = (
    "profit",
    "total_cost",
    "stock_change_cost",
    "cash_flow",
    "working_capital",
    "cash_to_cash",
)


@dataclass(frozen=True, eq=False)
class Emulator:
    """`kpis` are those that most runs have a value for."""

    levers: Levers
    kpis: list[str]
    response: "analytics.Response"

    @classmethod
    def learn(cls, levers: Levers, values: np.ndarray, runs: pd.DataFrame, seed: int) -> "Emulator":
        """Fits each KPI that more than half the runs measured to the levers' values."""
        import analytics

        kpis = [name for name in runs if runs[name].notna().mean() > 0.5]
        return cls(
            levers,
            kpis,
            analytics.Response.learn(_shares(levers, values), runs[kpis].to_numpy(float), seed),
        )

    def shares(self, values: np.ndarray) -> np.ndarray:
        """The levers' values as shares of their ranges: 0 at the low end and 1 at the high."""
        return _shares(self.levers, values)

    def _possible(self, figures: np.ndarray) -> np.ndarray:
        """The KPIs are on the last axis."""
        least = [-np.inf if name in _SIGNED else 0 for name in self.kpis]
        most = [
            1 if name in ("fill_rate", "otif", "line_fill_rate") else np.inf for name in self.kpis
        ]
        return np.asarray(figures.clip(least, most))

    def means(self, values: np.ndarray) -> np.ndarray:
        """The predicted mean of each KPI at the levers' values."""
        return self._possible(self.response.mean(self.shares(values)))

    def quantiles(self, values: np.ndarray) -> np.ndarray:
        """The 5th, 50th and 95th percentiles, by row and KPI."""
        return self._possible(self.response.quantiles(self.shares(values)).swapaxes(1, 2)).swapaxes(
            1, 2
        )

    def as_table(self) -> pd.DataFrame:
        """A table of one row, to save with the results."""
        return pd.DataFrame({"kpis": [",".join(self.kpis)], "response": [self.response.as_text()]})

    @classmethod
    def from_table(cls, levers: Levers, table: pd.DataFrame) -> "Emulator":
        """Reads back what `as_table` made."""
        import analytics

        return cls(
            levers,
            table.kpis[0].split(","),
            analytics.Response.from_text(table.response[0], "The surrogate"),
        )


def _shares(levers: Levers, values: np.ndarray) -> np.ndarray:
    low, high = np.array([(lever.low, lever.high) for lever in levers.values()]).T
    return np.asarray((np.asarray(values) - low) / (high - low))
