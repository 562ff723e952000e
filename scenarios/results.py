"""The results of a batch or a study, in memory or in a folder."""

import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

import twin
from scenarios.request import Request, read_request, recorded
from scenarios.statistics import comparison, estimates
from scenarios.statistics.risk import check_risk, measure_risk
from scenarios.store import Folder, Manifest, Shelf
from twin import toolkit

if TYPE_CHECKING:
    from scenarios.batch import ReplayOptions

WINDOW_ROWS = 100_000
KPI_ROWS = 5_000


class Results:
    """Each table is a DataFrame of the same name, such as `kpis` or `days`; so is each of a study's findings."""

    def __init__(self, shelf: Shelf, manifest: Manifest) -> None:
        self.manifest, self._shelf = manifest, shelf
        self._numbers = {name: number for number, name in enumerate(manifest["scenarios"])}
        self._stored = self._numbers

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Results":
        shelf = Folder.open(Path(folder))
        return cls(shelf, shelf.manifest)

    def __getattr__(self, name: str) -> pd.DataFrame:
        manifest = vars(self).get("manifest", {})
        if name in manifest.get("findings", ()):
            frame = self._shelf.finding(name)
        elif name in manifest.get("tables", ()):
            frame = pa.concat_tables(
                self.read(name, scenario) for scenario in self.scenarios
            ).to_pandas()
            # Which names a file lists, and in what order, depends on where it was cut.
            for label, column in frame.select_dtypes("category").items():
                names = self.scenarios if label == "scenario" else sorted(column.dropna().unique())
                frame[label] = column.cat.set_categories(pd.Index(names, dtype="str"))
        else:
            raise AttributeError(
                f"These results have no {name!r} table; see their manifest's `tables` and `findings`."
            )
        setattr(self, name, frame)
        return frame

    def __repr__(self) -> str:
        manifest, size = (
            self.manifest,
            f"{len(self.scenarios):,} × {self.replications:,} replications",
        )
        tables = ", ".join([*manifest["findings"], *manifest["tables"]])
        return (
            f"<Results of a {manifest['study']['kind']} study, {size}; tables: {tables}>".replace(
                "run study", "run"
            )
        )

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.manifest["tables"], *self.manifest["findings"]]

    @property
    def request(self) -> Request:
        """What was asked: the `study`, `model`, `scenario`, `options` and `files`."""
        return read_request(self.manifest)

    @property
    def folder(self) -> Path | None:
        """Where the results are saved; None if they are in memory."""
        return self._shelf.path if isinstance(self._shelf, Folder) else None

    @property
    def scenarios(self) -> list[str]:
        return list(self._numbers)

    @property
    def replications(self) -> int:
        """Of each scenario."""
        return int(self.manifest["replications"])

    def _number(self, scenario: str) -> int:
        if scenario not in self._numbers:
            raise twin.InputError(
                f"These results have no scenario {scenario!r}. {toolkit.advise(scenario, self._numbers)}"
            )
        return self._numbers[scenario]

    def only(self, *scenarios: str) -> "Results":
        """The same results, for some of their scenarios."""
        for scenario in scenarios:
            self._number(scenario)
        chosen = {scenario: self.manifest["scenarios"][scenario] for scenario in scenarios}
        part = Results(self._shelf, self.manifest | {"scenarios": chosen})
        part._stored = self._stored
        return part

    def model(self, scenario: str | None = None) -> twin.Model:
        """The model as it was run; by default, for the first scenario."""
        variant = list(self.manifest["scenarios"].values())[
            0 if scenario is None else self._number(scenario)
        ]
        return self._shelf.model().after(variant["steps"])

    def read(self, table: str, scenario: str, columns: Sequence[str] | None = None) -> pa.Table:
        return next(self.scan(table, scenario, columns, self.replications))

    def scan(
        self,
        table: str,
        scenario: str,
        columns: Sequence[str] | None = None,
        size: int | None = None,
    ) -> Iterator[pa.Table]:
        """A table that may not fit in memory, `size` replications at a time, however it was cut when written."""
        if table not in self.manifest["tables"]:
            raise twin.InputError(
                f"These results have no {table} table, only {', '.join(self.manifest['tables'])}."
            )
        self._number(scenario)
        number, first = self._stored[scenario], self.manifest["scenarios"][scenario]["first"]
        size = size or max(
            WINDOW_ROWS * self._shelf.count(number) // (self._shelf.rows(table, number) + 1), 1
        )
        blocks = self._shelf.blocks(
            table, number, columns and list(dict.fromkeys(["replication", *columns]))
        )
        block = next(blocks)
        for start in range(0, self.replications, size):
            end, taken = first + min(start + size, self.replications), []
            while not len(block) or block["replication"][-1].as_py() < end:
                if (following := next(blocks, None)) is None:
                    break
                taken.append(block)
                block = following
            cut = int(np.searchsorted(block["replication"].to_numpy(), end))
            yield pa.concat_tables([*taken, block[:cut]])
            block = block[cut:]

    @cached_property
    def _figures(self) -> dict[str, estimates.Array]:
        """Each KPI by scenario and replication, in a third of the memory that reading `kpis` takes."""
        figures = {name: np.empty((len(self._numbers), self.replications)) for name in twin.KPIS}
        for scenario, number in self._numbers.items():
            for place, window in enumerate(self.scan("kpis", scenario, size=KPI_ROWS)):
                for name, values in figures.items():
                    values[number, place * KPI_ROWS :][: len(window)] = window[name].to_numpy()
        return figures

    def matrix(self, kpi: str) -> pd.DataFrame:
        """One KPI, with a row for each replication and a column for each scenario."""
        return pd.DataFrame(
            self._figures[twin.find_kpi(kpi).name].T,
            columns=pd.Index(self.scenarios, name="scenario"),
        )

    def _values(self, kpis: Sequence[str]) -> Iterator[tuple[str, twin.Kpi, estimates.Array]]:
        chosen = dict.fromkeys(map(twin.find_kpi, kpis))
        for scenario, number in self._numbers.items():
            yield from ((scenario, kpi, self._figures[kpi.name][number]) for kpi in chosen)

    def summary(self) -> pd.DataFrame:
        """For each scenario and KPI: the mean, its 95% interval (`low`, `high`), and percentiles."""
        rows = {}
        for scenario, kpi, values in self._values(list(twin.KPIS)):
            known = estimates.known(values)
            percentiles = np.quantile(known, [0.05, 0.5, 0.95]) if len(known) else [np.nan] * 3
            rows[scenario, kpi.name] = [*estimates.mean(known), *percentiles]
        return _frame(rows, ["scenario", "kpi"], ["mean", "low", "high", "p5", "p50", "p95"])

    def risk(
        self, *kpis: str, level: float = 0.95, targets: Mapping[str, float | str] | None = None
    ) -> pd.DataFrame:
        """The mean, percentiles, `var` and `cvar` of the KPIs named, or all; and the chance of missing each target."""
        goals = check_risk(kpis, level, targets or {})
        rows = {
            (scenario, kpi.name, measure): estimate
            for scenario, kpi, values in self._values([*kpis, *goals] or list(twin.KPIS))
            for measure, estimate in measure_risk(values, kpi, level, goals.get(kpi.name)).items()
        }
        return _frame(rows, ["scenario", "kpi", "measure"], ["estimate", "low", "high"])

    def differences(self) -> pd.DataFrame:
        """Each later scenario less the first, replication by replication."""
        by_kpi = {kpi: comparison.differences(self.matrix(kpi)) for kpi in twin.KPIS}
        rows = {
            (scenario, kpi): by_kpi[kpi][scenario]
            for scenario in self.scenarios[1:]
            for kpi in twin.KPIS
        }
        return _frame(
            rows, ["scenario", "kpi"], ["difference", "low", "high", "clear", "pairing_gain"]
        )

    def objective(self, kpi: str | None = None) -> twin.Kpi:
        """The KPI to judge by. By default it is money, unless failing the customers would cost nothing."""
        return twin.find_kpi(kpi or self.manifest["objective"])

    def chief_kpis(self) -> list[str]:
        """The objective, and the fill rate."""
        return list(dict.fromkeys([self.objective().name, "fill_rate"]))

    def ranking(self, kpi: str | None = None, level: float = 0.95) -> pd.DataFrame:
        """The scenarios from best to worst, with the probability that each has the best mean, and their risk."""
        check_risk((), level, {})
        objective = self.objective(kpi)
        return comparison.ranking(self.matrix(objective.name), objective, level)

    def verdict(self, kpi: str | None = None) -> str:
        """Which scenario is best, in a sentence."""
        objective = self.objective(kpi)
        days = {each["horizon"] - each["warmup"] for each in self.manifest["scenarios"].values()}
        if len(days) > 1 and objective.is_total:
            return f"No verdict: {objective.name} is a total, and the runs last {min(days):g} to {max(days):g} days."
        return comparison.verdict(self.matrix(objective.name), objective, self.manifest["currency"])

    def causes(self, by: str | Sequence[str] = ("cause", "site")) -> pd.DataFrame:
        """The units that missed their due moment in a mean replication, and their share, largest first."""
        from scenarios.shortages import rank_causes

        return rank_causes(self, [by] if isinstance(by, str) else by)

    def shortage_forecast(self) -> pd.DataFrame:
        """For each product, site and week that was ever short: its probability and expected units, largest first."""
        from scenarios.shortages import forecast

        return forecast(self)

    def worst(self, kpi: str = "fill_rate", scenario: str | None = None) -> int:
        """The number of the replication with the worst value."""
        scenario, found = scenario or self.scenarios[0], twin.find_kpi(kpi)
        merits = found.sign * self.matrix(kpi).iloc[:, self._number(scenario)]
        if merits.isna().all():
            raise twin.InputError(f"{found.name} is blank in every replication of {scenario}.")
        return int(self.manifest["scenarios"][scenario]["first"] + merits.idxmin())

    @recorded()
    def replay(
        self, replication: int, scenario: str | None = None, **options: Unpack["ReplayOptions"]
    ) -> "Results":
        """One replication again, with its trace in `events`. Raises InputError if it doesn't come out the same."""
        from scenarios.batch import replay

        scenario = scenario or self.scenarios[0]
        return replay(self, self.model(scenario), scenario, replication, options)

    def export(self, to: str | os.PathLike[str], tables: Sequence[str] = ()) -> list[Path]:
        """Writes a workbook if `to` ends in .xlsx, and else a folder of CSV files. Returns the files."""
        from scenarios.export import export

        return export(self, Path(to), tables)


def _frame(
    rows: Mapping[Any, Sequence[float]], names: list[str], columns: list[str]
) -> pd.DataFrame:
    return pd.DataFrame(
        [list(row) for row in rows.values()], pd.MultiIndex.from_tuples(rows, names=names), columns
    )
