"""The results of a batch, in memory or in a folder."""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import special

import twin

FORMAT = 1
MANIFEST = "manifest.json"


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        newer = manifest["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise twin.InputError(f"{folder} holds no results: its {MANIFEST} is missing or isn't ours.") from error
    if newer:
        raise twin.InputError(f"{folder} was saved by a newer chaintwin. Upgrade to open it.")
    return manifest


class Results:
    """Each table is a DataFrame of the same name, such as `kpis`, `days` or `stocks`, by scenario and replication."""

    def __init__(self, manifest: Mapping[str, Any], read: Callable[[str], pa.Table]) -> None:
        self.manifest, self._read = manifest, read

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Results":
        path = Path(folder).resolve()
        return cls(read_manifest(path), lambda name: pq.ParquetFile(path / f"{name}.parquet").read())

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name not in vars(self).get("manifest", {}).get("tables", ()):
            raise AttributeError(f"These results have no {name!r} table; see their manifest's `tables`.")
        setattr(self, name, frame := self._read(name).to_pandas())
        return frame

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.manifest["tables"]]

    def causes(self, by: Sequence[str] = ("cause", "site")) -> pd.DataFrame:
        """The units that missed their due moment in a mean replication, and their share, largest first."""
        units = (
            self.shortages.groupby(["scenario", *by], observed=True, dropna=False)["units"].sum()
            / self.manifest["replications"]
        )
        causes = units.to_frame().assign(share=units / units.groupby("scenario", observed=True).transform("sum"))
        return causes.sort_values(["scenario", "units"], ascending=[True, False])

    def summary(self) -> pd.DataFrame:
        """For each scenario and KPI: the mean, its 95% interval (`low`, `high`), and percentiles."""
        rows = {
            (scenario, kpi): _describe(kpis[kpi].to_numpy(float))
            for scenario, kpis in self.kpis.groupby("scenario", sort=False)
            for kpi in twin.KPIS
        }
        index = pd.MultiIndex.from_tuples(rows, names=["scenario", "kpi"])
        return pd.DataFrame(list(rows.values()), index, ["mean", "low", "high", "p5", "p50", "p95"])


def _describe(values: Any) -> list[float]:
    values = values[~np.isnan(values)]
    if not len(values):
        return [np.nan] * 6
    mean, count = values.mean(), len(values)
    margin = special.stdtrit(count - 1, 0.975) * values.std(ddof=1) / count**0.5 if count > 1 else np.nan
    return [mean, mean - margin, mean + margin, *np.quantile(values, [0.05, 0.5, 0.95])]
