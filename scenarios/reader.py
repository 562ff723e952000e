"""Reads the tables of some results from their store."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

import twin
from scenarios.request import Request, amend_request, read_request
from scenarios.statistics.estimates import Array
from scenarios.store import Folder, Manifest, Store
from scenarios.store.manifest import replication_counts, write_manifest
from twin import toolkit

WINDOW_ROWS = 100_000
KPI_ROWS = 5_000


class ResultTables:
    """The tables and findings of some results. `Results` adds the statistics on them."""

    def __init__(self, store: Store, manifest: Manifest) -> None:
        self.manifest = manifest
        self._store = store
        self._numbers = {name: number for number, name in enumerate(manifest["scenarios"])}
        # These differ only after `only`.
        self._stored_numbers = self._numbers

    def __getattr__(self, name: str) -> pd.DataFrame:
        manifest = vars(self).get("manifest", {})
        if name in manifest.get("findings", ()):
            frame = self._store.finding(name)
        elif name in manifest.get("tables", ()):
            frame = self._whole_table(name)
        else:
            raise AttributeError(
                f"These results have no {name!r} table; "
                "see their manifest's `tables` and `findings`."
            )
        setattr(self, name, frame)
        return frame

    def _whole_table(self, table: str) -> pd.DataFrame:
        parts = (self.only(scenario).read(table, scenario) for scenario in self.scenarios)
        frame = pa.concat_tables(parts).to_pandas()
        # Which names a file lists, and in what order, depends on where it was cut.
        for label, column in frame.select_dtypes("category").items():
            names = self.scenarios if label == "scenario" else sorted(column.dropna().unique())
            frame[label] = column.cat.set_categories(pd.Index(names, dtype="str"))
        return frame

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.manifest["tables"], *self.manifest["findings"]]

    @property
    def request(self) -> Request:
        """What was asked: the `study`, `model`, `scenario`, `options` and `files`."""
        return read_request(self.manifest)

    def add_to_request(self, **asked: object) -> None:
        """Records what else was asked, such as the KPI to judge by, and saves that.

        Args:
            asked: Options by name. A path stands as a file, and None takes an option out.
        """
        is_as_saved = self._numbers is self._stored_numbers
        if amend_request(self.manifest, asked) and self.folder and is_as_saved:
            write_manifest(self.folder, self.manifest)

    @property
    def folder(self) -> Path | None:
        """Where the results are saved; None if they are in memory."""
        return self._store.path if isinstance(self._store, Folder) else None

    @property
    def scenarios(self) -> list[str]:
        """Their names, in order. A study's variants count as scenarios."""
        return list(self._numbers)

    @property
    def reference(self) -> str:
        """The scenario that the others are held against, which is the first."""
        return self.scenarios[0]

    @property
    def replications(self) -> int:
        """Of each scenario. If a study gave some scenarios more, `only` gives those whole."""
        return int(self.manifest["replications"])

    @cached_property
    def kpi_names(self) -> list[str]:
        """The KPIs that were measured. Results of an earlier release lack those that came later."""
        saved = self.columns("kpis")
        return [name for name in twin.KPIS if name in saved]

    def columns(self, table: str) -> list[str]:
        """Those of a `table` that was kept. Results of an earlier release may lack some."""
        return list(next(self._store.blocks(table, 0, None)).column_names)

    def read(self, table: str, scenario: str, columns: Sequence[str] | None = None) -> pa.Table:
        """One scenario's whole `table`, for Arrow; with `columns`, only those. See `scan`."""
        return next(self.scan(table, scenario, columns, self.replications))

    def _number(self, scenario: str) -> int:
        if scenario not in self._numbers:
            advice = toolkit.advise(scenario, self._numbers)
            raise twin.InputError(f"These results have no scenario {scenario!r}. {advice}")
        return self._numbers[scenario]

    def only(self, *scenarios: str) -> Self:
        """The same results, for the `scenarios` named and in that order."""
        for scenario in scenarios:
            self._number(scenario)
        chosen = {scenario: self.manifest["scenarios"][scenario] for scenario in scenarios}
        manifest = self.manifest | {"scenarios": chosen}
        manifest["replications"] = min(replication_counts(manifest), default=self.replications)
        part = type(self)(self._store, manifest)
        part._stored_numbers = self._stored_numbers
        return part

    def against(self, reference: str) -> Self:
        """The same results, held against another scenario. What is saved doesn't change.

        Args:
            reference: One of `scenarios`. It comes first, and the others keep their order.

        Raises:
            InputError: If there is no such scenario, or the results are a study's.
        """
        if self.manifest["study"]["kind"] != "run":
            raise twin.InputError("Only a run or a comparison can be given another reference.")
        others = [name for name in self.scenarios if name != reference]
        turned = self.only(reference, *others)
        turned.add_to_request(reference=reference)
        turned.manifest["request"] = replace(turned.request, scenario=reference).as_data()
        return turned

    def model(self, scenario: str | None = None) -> twin.Model:
        """The model as it was run in a `scenario`; by default, the first."""
        number = 0 if scenario is None else self._number(scenario)
        entries = list(self.manifest["scenarios"].values())
        return self._store.model().after(entries[number]["steps"])

    def scan(
        self,
        table: str,
        scenario: str,
        columns: Sequence[str] | None = None,
        size: int | None = None,
    ) -> Iterator[pa.Table]:
        """Reads a table that may not fit in memory, some replications at a time.

        Args:
            table: One of `manifest["tables"]`.
            scenario: One of `scenarios`.
            columns: Those to read beside `replication`; by default all.
            size: The replications in a window; by default, as many as make about 100,000 rows.

        Returns:
            An Arrow table for each window, however the table was cut when it was written.
        """
        if table not in self.manifest["tables"]:
            kept = ", ".join(self.manifest["tables"])
            raise twin.InputError(f"These results have no {table} table, only {kept}.")
        self._number(scenario)
        number = self._stored_numbers[scenario]
        first = self.manifest["scenarios"][scenario]["first"]
        size = size or self._window_size(table, number)
        if columns:
            columns = list(dict.fromkeys(["replication", *columns]))
        blocks = self._store.blocks(table, number, columns)
        block = next(blocks)
        for start in range(0, self.replications, size):
            end = first + min(start + size, self.replications)
            window, block = _take_window(block, blocks, end)
            yield window

    def _window_size(self, table: str, number: int) -> int:
        rows = self._store.rows(table, number) + 1
        return max(WINDOW_ROWS * self._store.count(number) // rows, 1)

    @cached_property
    def _figures(self) -> dict[str, Array]:
        """Each KPI by scenario and replication, in a third of the memory that `kpis` takes."""
        shape = len(self._numbers), self.replications
        figures = {name: np.full(shape, np.nan) for name in twin.KPIS}
        for scenario, number in self._numbers.items():
            for place, window in enumerate(self.scan("kpis", scenario, size=KPI_ROWS)):
                start = place * KPI_ROWS
                for name in self.kpi_names:
                    figures[name][number, start : start + len(window)] = window[name].to_numpy()
        return figures

    def matrix(self, kpi: str) -> pd.DataFrame:
        """One KPI, with a row for each replication and a column for each scenario."""
        return pd.DataFrame(
            self._figures[twin.find_kpi(kpi).name].T,
            columns=pd.Index(self.scenarios, name="scenario"),
        )


def _take_window(block: pa.Table, later: Iterator[pa.Table], end: int) -> tuple[pa.Table, pa.Table]:
    """The rows before replication `end`, and what is left of the last block that was read."""
    taken = []
    while not len(block) or block["replication"][-1].as_py() < end:
        following = next(later, None)
        if following is None:
            break
        taken.append(block)
        block = following
    cut = int(np.searchsorted(block["replication"].to_numpy(), end))
    return pa.concat_tables([*taken, block[:cut]]), block[cut:]
