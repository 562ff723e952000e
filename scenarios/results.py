"""The results of a batch or a study, in memory or in a folder."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd
import pyarrow as pa

import twin
from scenarios import customers, forecasts, orders
from scenarios.export import Source, export, frame_source
from scenarios.options import ReplayOptions
from scenarios.reader import ResultTables
from scenarios.replay import replay
from scenarios.request import is_run, recorded
from scenarios.shortages import forecast, rank_causes
from scenarios.statistics import comparison, estimates
from scenarios.statistics.risk import check_risk, measure_risk
from scenarios.store import Folder


class Results(ResultTables):
    """What a run or a study found, in memory or in a folder.

    Each table is a DataFrame of the same name, such as `kpis` or `days`, and so is each of a
    study's findings. The manifest's `tables` and `findings` list them. Every interval is of 95%.

    Attributes:
        kpis: A row for each scenario and replication, and a column for each KPI.
        request: What was asked: the study, model, scenario, options and files.
        manifest: What made the results, and their `warnings`; see `Manifest`.
    """

    @classmethod
    def open(cls, folder: str | os.PathLike[str]) -> "Results":
        """Opens saved results. Each table is read when it is first used.

        Args:
            folder: What a run or a study was given as `out`.

        Raises:
            UnfinishedError: If the run is under way or was cut off, and never finished before.
            InputError: If the folder holds no results, or damaged ones.
        """
        store = Folder.open(Path(folder))
        return cls(store, store.manifest)

    def __repr__(self) -> str:
        kind = self.manifest["study"]["kind"]
        subject = "run" if kind == "run" else f"{kind} study"
        size = f"{len(self.scenarios):,} × {self.replications:,} replications"
        tables = ", ".join([*self.manifest["findings"], *self.manifest["tables"]])
        return f"<Results of a {subject}, {size}; tables: {tables}>"

    def _values(self, kpis: Sequence[str]) -> Iterator[tuple[str, twin.Kpi, estimates.Array]]:
        chosen = dict.fromkeys(map(twin.find_kpi, kpis))
        for scenario, number in self._numbers.items():
            yield from ((scenario, kpi, self._figures[kpi.name][number]) for kpi in chosen)

    def summary(self) -> pd.DataFrame:
        """Each KPI in brief.

        Returns:
            By scenario and KPI: the `mean` with its interval from `low` to `high`, and the
            percentiles `p5`, `p50` and `p95` of single replications.
        """
        rows = {}
        for scenario, kpi, values in self._values(list(twin.KPIS)):
            known = estimates.known(values)
            percentiles = np.quantile(known, [0.05, 0.5, 0.95]) if len(known) else [np.nan] * 3
            rows[scenario, kpi.name] = [*estimates.mean(known), *percentiles]
        return _frame(rows, ["scenario", "kpi"], ["mean", "low", "high", "p5", "p50", "p95"])

    def risk(
        self, *kpis: str, level: float = 0.95, targets: Mapping[str, float | str] | None = None
    ) -> pd.DataFrame:
        """How bad each KPI can get.

        Args:
            kpis: Their names. With none, and no targets, all are measured.
            level: `var` is the value that only 1 − `level` of the replications are worse than,
                and `cvar` is the mean of those.
            targets: Such as {"fill_rate": 0.95}. Each adds the measure `miss_probability`.

        Returns:
            An `estimate`, `low` and `high` by scenario, KPI and measure: `mean`, `p5`, `p50`,
            `p95`, `var` and `cvar`. What the replications are too few to show is blank.
        """
        goals = check_risk(kpis, level, targets or {})
        rows = {
            (scenario, kpi.name, measure): estimate
            for scenario, kpi, values in self._values([*kpis, *goals] or list(twin.KPIS))
            for measure, estimate in measure_risk(values, kpi, level, goals.get(kpi.name)).items()
        }
        return _frame(rows, ["scenario", "kpi", "measure"], ["estimate", "low", "high"])

    def differences(self) -> pd.DataFrame:
        """Each other scenario less the `reference`, replication by replication.

        Returns:
            By scenario and KPI: the mean `difference` from `low` to `high`, whether it is `clear`
            of noise, and the `pairing_gain`: how many times more replications unpaired runs need.
        """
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
        """The `kpi` to judge by: by default money, unless failing customers would cost nothing."""
        return twin.find_kpi(kpi or self.manifest["objective"])

    def chief_kpis(self) -> list[str]:
        """The objective, and the fill rate."""
        return list(dict.fromkeys([self.objective().name, "fill_rate"]))

    def ranking(self, kpi: str | None = None, level: float = 0.95) -> pd.DataFrame:
        """The scenarios from best to worst.

        Args:
            kpi: What to rank by; by default the `objective`.
            level: That of `var` and `cvar`, as in `risk`.

        Returns:
            By scenario, with intervals: the `mean`, its `difference` from the `reference`,
            `var` and `cvar`. `p_best` is the probability that it has the best mean, and it is a
            `contender` unless the leader is clearly better.
        """
        check_risk((), level, {})
        objective = self.objective(kpi)
        return comparison.ranking(self.matrix(objective.name), objective, level)

    def verdict(self, kpi: str | None = None) -> str:
        """Which scenario is best for a `kpi`, by default the `objective`, in a sentence."""
        objective = self.objective(kpi)
        days = {each["horizon"] - each["warmup"] for each in self.manifest["scenarios"].values()}
        if len(days) > 1 and objective.is_total:
            lengths = f"{min(days):g} to {max(days):g} days"
            return f"No verdict: {objective.name} is a total, and the runs last {lengths}."
        matrix = self.matrix(objective.name)
        verdict = comparison.verdict(matrix, objective, self.manifest["currency"])
        if objective.name in ("profit", "total_cost") and len(self.scenarios) > 1:
            verdict += self._service_given_up(self.ranking(objective.name).index[0])
        return verdict

    def _service_given_up(self, leader: str) -> str:
        """Where lateness is free, the scenario that serves worst can be best for money."""
        service = self.ranking("fill_rate").dropna(subset="mean")
        if leader not in service.index or service.contender[leader]:
            return ""
        if not self.model(leader).lateness_is_free:
            return ""
        spell = twin.KPIS["fill_rate"].spell
        rates = service["mean"]
        return (
            f" But {leader} ships {spell(rates[leader])} on time and {rates.index[0]} "
            f"{spell(rates.iloc[0])}, and late orders cost nothing in this model. "
            "Judge by the fill rate, or give demand a patience, a backorder_cost or a fine."
        )

    def causes(self, by: str | Sequence[str] = ("cause", "site")) -> pd.DataFrame:
        """Why units missed their due moment.

        Args:
            by: Columns of the table `shortages` to group by.

        Returns:
            By scenario and those columns, largest first: the `units` in a mean replication, and
            their `share`.
        """
        return rank_causes(self, [by] if isinstance(by, str) else by)

    def shortage_forecast(self) -> pd.DataFrame:
        """Which shortages to expect.

        Returns:
            A row for each scenario, product, site and week that was ever short, largest first:
            its `probability` and `expected_units` with their intervals, and `units_if_short`.
        """
        return forecast(self)

    def by_customer(self, by: str | Sequence[str] = "customer") -> pd.DataFrame:
        """How well customers are served, and what that costs.

        Args:
            by: What to group by: `customer`, `product`, or attributes of either.

        Returns:
            By scenario and group, the mean replication: its units, lines and orders, and the parts
            of its cost. `fill_rate`, `line_fill_rate`, `otif`, `wait`, `revenue`, `cost_to_serve`
            and `margin` have intervals. The group `(no customer)` has what none caused.

        Raises:
            InputError: If the table `customers` wasn't kept, or there is no such attribute.
        """
        return customers.summarise(self, by)

    def customer_differences(self, by: str | Sequence[str] = "customer") -> pd.DataFrame:
        """Each other scenario less the `reference`, for each customer.

        Args:
            by: What to group by, as in `by_customer`.

        Returns:
            By scenario and group, the mean change in each figure that has an interval there.
            Columns such as `margin_clear` say whether it is clear of noise, with allowance for
            the number of groups.

        Raises:
            InputError: As `by_customer` does.
        """
        return customers.differences(self, by)

    def forecast_accuracy(self, by: str | Sequence[str] = ()) -> pd.DataFrame:
        """How well `mrp` and `days_of_cover` foresaw each week's orders, as that week began.

        Args:
            by: What to group by: `customer`, `product`, or attributes of either. Errors are always
                measured for each customer and product, and then added up.

        Returns:
            By scenario and group, with intervals: `wape`, the absolute errors ÷ the units ordered,
            and `bias`, by how much the forecasts exceed those. Also the mean `actual_units` and
            `forecast_units`. A scenario with neither policy is left out.

        Raises:
            InputError: If the table `accuracy` wasn't kept or is empty, or `by` is unknown.
        """
        return forecasts.accuracy(self, by)

    def bullwhip_by_tier(self) -> pd.DataFrame:
        """How much more each tier's weekly orders vary than the customers' demand that it serves.

        Returns:
            By scenario and `tier`, from 1 nearest the customers: its `stocks`, the coefficients of
            variation `demand_cv` and `order_cv`, and the ratio of variances, `bullwhip`, with its
            interval. A scenario with neither `mrp` nor `days_of_cover` is left out.

        Raises:
            InputError: If the table `bullwhip` wasn't kept or is empty.
        """
        return forecasts.bullwhip(self)

    def sales_orders(self) -> pd.DataFrame:
        """What becomes of the customers' orders that have a number.

        Returns:
            A row for each `scenario`, `order` and `customer`, worst first: the date on which its
            last line is `due`, the share of replications in which all of it ships `on_time`, and
            the median date on which it has `shipped` in full. What the run ends before is blank.

        Raises:
            InputError: If the table `known_orders` wasn't kept.
        """
        return orders.summarise(self, orders.SALES)

    def open_purchases(self) -> pd.DataFrame:
        """What becomes of the purchases and transfers in the pipeline that have a number.

        Returns:
            A row for each `scenario`, `order`, `origin` and `destination`, worst first: the date
            `promised`, the share of replications in which it comes `on_time`, and the median date
            on which its last part `arrived`. What the run ends before is blank.

        Raises:
            InputError: If the table `pipeline` wasn't kept.
        """
        return orders.summarise(self, orders.PURCHASES)

    def worst(self, kpi: str = "fill_rate", scenario: str | None = None) -> int:
        """The number of the replication with the worst `kpi` in a `scenario`, or in the first."""
        scenario = scenario or self.scenarios[0]
        found = twin.find_kpi(kpi)
        merits = found.sign * self.matrix(kpi).iloc[:, self._number(scenario)]
        if merits.isna().all():
            raise twin.InputError(f"{found.name} is blank in every replication of {scenario}.")
        first = self.manifest["scenarios"][scenario]["first"]
        return int(first + merits.idxmin())

    @recorded()
    def replay(
        self, replication: int, scenario: str | None = None, **options: Unpack[ReplayOptions]
    ) -> "Results":
        """Simulates one replication again, with its trace.

        Args:
            replication: Its number, such as `worst` gives.
            scenario: By default, the first.
            out: A folder to save in.
            daily_by: Columns of `sites` or `products`, or `customer`, that split the table `days`.
            processes: The SimPy processes of your own that the run was given.

        Returns:
            Results with every table, and the trace in `events`.

        Raises:
            InputError: If it doesn't come out the same.
        """
        store, manifest = replay(self, scenario or self.scenarios[0], replication, options)
        return Results(store, manifest)

    def export(
        self, to: str | os.PathLike[str], tables: Sequence[str] = (), *, asked: str = ""
    ) -> list[Path]:
        """Writes tables for a spreadsheet, and never over an existing file.

        Args:
            to: A workbook that ends in .xlsx, or else a folder for CSV files.
            tables: Which to write. By default a workbook has the findings, summaries and KPIs,
                and a folder has the detail too.
            asked: What they answer, in a line. A workbook gets it as a last sheet, and each CSV
                file but those of the detail as a last column.

        Returns:
            The files written.
        """
        brief = {name: frame_source(make) for name, make in self._summaries().items()}
        detail: dict[str, Source] = {
            name: partial(self._scan_all, name) for name in self.manifest["tables"]
        }
        brief["kpis"] = detail.pop("kpis")
        return export(brief, detail, Path(to), tables, asked)

    def _scan_all(self, table: str) -> Iterator[pa.Table]:
        for scenario in self.scenarios:
            yield from self.only(scenario).scan(table, scenario)

    def _summaries(self) -> dict[str, Callable[[], pd.DataFrame]]:
        """How to make each of the small tables of an export."""
        makers: dict[str, Callable[[], pd.DataFrame]] = {
            name: partial(getattr, self, name)
            for name in self.manifest["findings"]
            if name != "nets"
        }
        if not is_run(self.manifest):
            return makers
        makers["summary"] = self.summary
        makers["risk"] = self.risk
        if len(self.scenarios) > 1:
            makers["ranking"] = lambda: self.ranking().assign(
                kpi=self.objective().name, reference=self.reference
            )
            makers["differences"] = lambda: self.differences().assign(reference=self.reference)
        if "shortages" in self.manifest["tables"]:
            makers["causes"] = self.causes
        if "misses" in self.manifest["tables"]:
            makers["shortage_forecast"] = self.shortage_forecast
        if "customers" in self.manifest["tables"]:
            makers["by_customer"] = self.by_customer
            if len(self.scenarios) > 1:
                makers["customer_differences"] = lambda: self.customer_differences().assign(
                    reference=self.reference
                )
        if forecasts.has_rows(self, "accuracy"):
            makers["forecast_accuracy"] = self.forecast_accuracy
        if forecasts.has_rows(self, "bullwhip"):
            makers["bullwhip_by_tier"] = self.bullwhip_by_tier
        for name, kind in (("sales_orders", orders.SALES), ("open_purchases", orders.PURCHASES)):
            if orders.has_any(self, kind):
                makers[name] = partial(orders.worst, self, kind)
        return makers


def _frame(
    rows: Mapping[Any, Sequence[float]], names: list[str], columns: list[str]
) -> pd.DataFrame:
    return pd.DataFrame(
        [list(row) for row in rows.values()], pd.MultiIndex.from_tuples(rows, names=names), columns
    )
