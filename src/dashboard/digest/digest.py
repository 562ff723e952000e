"""The small tables of one run, worked out once and kept."""

import hashlib
import json
import shutil
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

import scenarios
import twin
from dashboard.digest import places, series

VERSION = 1
MOST_FACTORY_SERIES = 6


def daily_split(model: twin.Model) -> list[str]:
    """The `daily_by` that lets a page tell the factories apart, or at least from the rest."""
    factories = int((model.network.sites.kind == "factory").sum())
    return [] if not factories else ["factory"] if factories <= MOST_FACTORY_SERIES else ["kind"]


class Digest:
    """`cache` is a folder that keeps the tables from one visit to the next."""

    def __init__(self, results: scenarios.Results, cache: Path | None = None) -> None:
        self.results, self._lock = results, threading.RLock()
        key = hashlib.sha256(json.dumps([VERSION, results.manifest]).encode()).hexdigest()[:24]
        self._folder = cache and cache / key
        self._tables: dict[str, dict[str, pd.DataFrame]] = {}

    @property
    def currency(self) -> str:
        return str(self.results.manifest["currency"])

    def has(self, *tables: str) -> bool:
        return set(tables) <= set(self.results.manifest["tables"])

    @cached_property
    def summary(self) -> pd.DataFrame:
        return self.results.summary()

    @cached_property
    def written(self) -> Any:
        """The scenarios file as it was run."""
        return json.loads(self._kept("model", self._about_model)["model"].scenarios[0])

    def _about_model(self) -> dict[str, pd.DataFrame]:
        return {"model": pd.DataFrame({"scenarios": [json.dumps(self.results.model().scenario_file.written)]})}

    def tables(self, scenario: str) -> dict[str, pd.DataFrame]:
        """`series`, `causes`, `forecast`, and the means by `sites`, `stocks`, `lines` and `lanes`, as far as kept."""
        return self._kept(str(self.results.scenarios.index(scenario)), lambda: self._work_out(scenario))

    def prepare(self, progress: Callable[[int, int], None] = lambda done, planned: None) -> None:
        names = self.results.scenarios if self.results.manifest["study"]["kind"] in ("run", "replay") else []
        for done, scenario in enumerate(names):
            progress(done, len(names))
            self.tables(scenario)
        _ = self.written

    def _work_out(self, scenario: str) -> dict[str, pd.DataFrame]:
        results, model = self.results.only(scenario), self.results.model(scenario)
        tables = {}
        if self.has("days"):
            tables["series"] = series.bands(results, model)
        if self.has("shortages"):
            tables["causes"] = results.causes(["month", "cause", "site", "line", "product"]).reset_index()
        if self.has("misses"):
            tables["forecast"] = results.shortage_forecast().drop(columns="scenario")
        if self.has("stocks", "lines", "lanes"):
            tables |= places.means(results, model)
        return tables

    def _kept(self, name: str, work_out: Callable[[], dict[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
        with self._lock:
            if name not in self._tables:
                folder = self._folder and self._folder / name
                if folder and folder.is_dir():
                    self._tables[name] = {file.stem: pd.read_parquet(file) for file in folder.glob("*.parquet")}
                else:
                    self._tables[name] = work_out()
                    if folder:
                        _keep(folder, self._tables[name])
            return self._tables[name]


def _keep(folder: Path, tables: dict[str, pd.DataFrame]) -> None:
    """A cache that can't be written only costs time."""
    with suppress(OSError):
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = Path(tempfile.mkdtemp(dir=folder.parent))
        try:
            for name, frame in tables.items():
                frame.to_parquet(scratch / f"{name}.parquet")
            scratch.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
