"""The small tables of one run, worked out once and kept."""

import hashlib
import json
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

import scenarios
import twin
from dashboard.digest import places, series
from twin import toolkit

VERSION = 1
MOST_FACTORY_SERIES = 6
_INDEX = "tables.json"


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
        return {
            "model": pd.DataFrame(
                {"scenarios": [json.dumps(self.results.model().scenario_file.written)]}
            )
        }

    def tables(self, scenario: str) -> dict[str, pd.DataFrame]:
        """`series`, `causes`, `forecast`, and the means by `sites`, `stocks`, `lines` and `lanes`, as far as kept."""
        return self._kept(
            str(self.results.scenarios.index(scenario)), lambda: self._work_out(scenario)
        )

    def prepare(self, progress: Callable[[int, int], None] = lambda done, planned: None) -> None:
        names = (
            self.results.scenarios
            if self.results.manifest["study"]["kind"] in ("run", "replay")
            else []
        )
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
            tables["causes"] = results.causes(
                ["month", "cause", "site", "line", "product"]
            ).reset_index()
        if self.has("misses"):
            tables["forecast"] = results.shortage_forecast().drop(columns="scenario")
        if self.has("stocks", "lines", "lanes"):
            tables |= places.means(results, model)
        return tables

    def _kept(
        self, name: str, work_out: Callable[[], dict[str, pd.DataFrame]]
    ) -> dict[str, pd.DataFrame]:
        with self._lock:
            if name not in self._tables:
                folder = self._folder and self._folder / name
                if folder and (kept := _recall(folder)) is not None:
                    self._tables[name] = kept
                else:
                    self._tables[name] = work_out()
                    if folder:
                        _keep(folder, self._tables[name])
            return self._tables[name]


def _recall(folder: Path) -> dict[str, pd.DataFrame] | None:
    """None if anything is missing or damaged, so that it is worked out again."""
    try:
        contents = {file.stem: file.read_bytes() for file in folder.glob("*.parquet")}
        if json.loads((folder / _INDEX).read_bytes()) != _hashes(contents):
            return None
        return {
            name: pd.read_parquet(pa.BufferReader(content)) for name, content in contents.items()
        }
    except (OSError, ValueError, pa.ArrowException):
        return None


def _hashes(contents: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def _keep(folder: Path, tables: dict[str, pd.DataFrame]) -> None:
    """A cache that can't be written only costs time."""
    contents = {name: frame.to_parquet() for name, frame in tables.items()}
    with suppress(OSError), toolkit.scratch_folder(folder) as scratch:
        for name, content in contents.items():
            (scratch / f"{name}.parquet").write_bytes(content)
        (scratch / _INDEX).write_text(json.dumps(_hashes(contents)), encoding="utf-8")
        shutil.rmtree(folder, ignore_errors=True)
        scratch.rename(folder)
