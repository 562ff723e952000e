"""The results of a batch, in memory or in a folder."""

import json
import os
from collections.abc import Callable, Mapping
from functools import cached_property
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
    """Every table has a row for each scenario and replication, and for each stock, lane or line that it details."""

    def __init__(self, manifest: Mapping[str, Any], read: Callable[[str], pa.Table]) -> None:
        self.manifest, self._read = manifest, read

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Results":
        path = Path(folder).resolve()
        return cls(read_manifest(path), lambda name: pq.ParquetFile(path / f"{name}.parquet").read())

    def _table(self, name: str) -> pd.DataFrame:
        if name not in self.manifest["tables"]:
            raise twin.InputError(f"These results have no {name} table. Run again with detail.")
        return self._read(name).to_pandas()

    @cached_property
    def kpis(self) -> pd.DataFrame:
        return self._table("kpis")

    @cached_property
    def stocks(self) -> pd.DataFrame:
        return self._table("stocks")

    @cached_property
    def lanes(self) -> pd.DataFrame:
        return self._table("lanes")

    @cached_property
    def lines(self) -> pd.DataFrame:
        return self._table("lines")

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
