"""The small tables of one run, worked out once and kept."""

import hashlib
import json
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

import scenarios
import twin
from dashboard.digest import money, places, series
from dashboard.digest.cache import Tables, keep, recall

VERSION = 3
MOST_FACTORY_SERIES = 6


def daily_split(model: twin.Model) -> list[str]:
    """The `daily_by` that lets a page tell the factories apart, or at least from the rest."""
    factories = (model.network.sites.kind == "factory").sum()
    if not factories:
        return []
    return ["factory"] if factories <= MOST_FACTORY_SERIES else ["kind"]


def _hash(identity: object) -> str:
    return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:24]


def _causes(results: scenarios.Results) -> pd.DataFrame:
    causes = results.causes(["month", "cause", "site", "line", "product"]).reset_index()
    if causes.line.nunique() < 2:
        return causes.assign(lines=causes.line)
    together = scenarios.name_like_lines(results.model(), causes.line)
    # A disruption may strike one of two like lines.
    return causes.assign(lines=together.mask(causes.cause == "disruption", causes.line))


def _forecast(results: scenarios.Results) -> pd.DataFrame:
    return results.shortage_forecast().drop(columns="scenario")


class Digest:
    """Results, with the small tables that their figures are drawn from.

    Args:
        results: Those of any study.
        cache: A folder that keeps the tables from one visit to the next.

    Attributes:
        results: As given.
    """

    def __init__(self, results: scenarios.Results, cache: Path | None = None) -> None:
        self.results = results
        self._lock = threading.RLock()
        self._tables: dict[str, Tables] = {}
        self._single_tables: dict[tuple[str, str], pd.DataFrame] = {}
        self._turned: dict[str, Digest] = {}
        self._folder = None
        if cache:
            self._folder = cache / _hash([VERSION, results.manifest])

    @property
    def currency(self) -> str:
        """That of the model, or blank."""
        return str(self.results.manifest["currency"])

    def has(self, *tables: str) -> bool:
        """Whether the results kept all these tables."""
        return set(tables) <= set(self.results.manifest["tables"])

    def against(self, reference: str) -> "Digest":
        """That of `Results.against`. It is this one unless `reference` is another of its own."""
        if reference not in self.results.scenarios[1:]:
            return self
        with self._lock:
            if reference not in self._turned:
                self._turned[reference] = Digest(self.results.against(reference))
            return self._turned[reference]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """That of `Results.summary`."""
        return self.results.summary()

    @cached_property
    def differences(self) -> pd.DataFrame:
        """Those of `Results.differences`."""
        return self.results.differences()

    @cached_property
    def written(self) -> Any:
        """The scenarios file as it was run."""
        return json.loads(self._kept("model", self._about_model)["model"].scenarios[0])

    def _about_model(self) -> Tables:
        written = json.dumps(self.results.model().scenario_file.written)
        return {"model": pd.DataFrame({"scenarios": [written]})}

    def tables(self, scenario: str) -> Tables:
        """Works out all the tables of one scenario.

        Args:
            scenario: Its name.

        Returns:
            As far as the results kept the detail: the percentiles over time in `series`, the
            `causes` and `forecast` of shortage, and the means by `sites`, `stocks`, `lines` and
            `lanes`.
        """
        number = self.results.scenarios.index(scenario)
        return self._kept(str(number), lambda: self._work_out(scenario))

    def causes(self, scenario: str) -> pd.DataFrame:
        """The scenario's shortage by month, cause, site, line and product.

        The column `lines` names the line together with those that are like it.
        """
        if self._folder:
            return self.tables(scenario)["causes"]
        return self._single("causes", scenario, _causes)

    def forecast(self, scenario: str) -> pd.DataFrame:
        """The scenario's shortage by product, site and week, largest first."""
        if self._folder:
            return self.tables(scenario)["forecast"]
        return self._single("forecast", scenario, _forecast)

    @cached_property
    def customer_splits(self) -> pd.DataFrame:
        """Each `name` to group by, its number of `groups`, and whether it `is_of_customers`."""

        def work_out() -> Tables:
            rows = [
                (name, cells.nunique(), cells.index.name == "customer")
                for name, cells in scenarios.customer_splits(self.results.model()).items()
            ]
            return {"splits": pd.DataFrame(rows, columns=["name", "groups", "is_of_customers"])}

        return self._kept("customer-splits", work_out)["splits"]

    def customers(self, scenario: str, by: str = "customer") -> pd.DataFrame:
        """One scenario's rows of `Results.by_customer`."""
        own = self.results.only(scenario)
        return self._grouped([scenario, by], lambda: own.by_customer(by).loc[scenario])

    def customer_differences(self, by: str = "customer") -> pd.DataFrame:
        """Those of `Results.customer_differences`."""
        return self._grouped([by], lambda: self.results.customer_differences(by))

    def forecasts(self, scenario: str) -> Tables:
        """Works out how one scenario's forecasts did, and how its orders swung.

        Args:
            scenario: Its name.

        Returns:
            As far as it measured them: the accuracy `overall` and by `products`, and the bullwhip
            of the `tiers`.
        """

        def work_out() -> Tables:
            own = self.results.only(scenario)
            tables = {}
            if scenarios.has_rows(own, "accuracy"):
                tables["overall"] = own.forecast_accuracy()
                tables["products"] = own.forecast_accuracy("product")
            if scenarios.has_rows(own, "bullwhip"):
                tables["tiers"] = own.bullwhip_by_tier()
            return {
                name: each.reset_index().drop(columns="scenario") for name, each in tables.items()
            }

        return self._kept(f"forecasts-{_hash(scenario)}", work_out)

    def money(self, scenario: str) -> Tables:
        """Works out the tables of one scenario's money and emissions.

        Args:
            scenario: Its name.

        Returns:
            As far as the results kept the detail: the means of `lanes` and `lines`; the `course`
            of cash and working capital, as percentiles at the close of each period; and each
            replication's `lowest` cash. Cash counts from the day on which the warm-up ends.
        """
        number = self.results.scenarios.index(scenario)
        return self._kept(f"money-{number}", lambda: money.tables(self.results.only(scenario)))

    def sales_orders(self, scenario: str) -> pd.DataFrame:
        """One scenario's rows of `Results.sales_orders`."""
        return self._grouped([scenario, "", "sales"], self.results.only(scenario).sales_orders)

    def open_purchases(self, scenario: str) -> pd.DataFrame:
        """One scenario's rows of `Results.open_purchases`."""
        own = self.results.only(scenario)
        return self._grouped([scenario, "", "purchases"], own.open_purchases)

    def _grouped(self, names: list[str], work_out: Callable[[], pd.DataFrame]) -> pd.DataFrame:
        """Kept under a hash, since the user's `names` may not suit a folder."""
        name = f"customers-{_hash(names)}"
        return self._kept(name, lambda: {"customers": work_out()})["customers"]

    def prepare(self, progress: Callable[[int, int], None] = lambda done, planned: None) -> None:
        """Works out now all that pages will ask for. `progress` counts the scenarios."""
        if self.results.manifest["study"]["kind"] in ("run", "replay"):
            for done, scenario in enumerate(self.results.scenarios):
                progress(done, len(self.results.scenarios))
                self.tables(scenario)
                self.money(scenario)
                if self.has("customers"):
                    self.customers(scenario)
                if self.has("known_orders"):
                    self.sales_orders(scenario)
            if self.has("customers") and len(self.results.scenarios) > 1:
                self.customer_differences()
        self._kept("model", self._about_model)

    def _single(
        self, name: str, scenario: str, work_out: Callable[[scenarios.Results], pd.DataFrame]
    ) -> pd.DataFrame:
        """One table without the rest, which the terminal has no use for."""
        with self._lock:
            if (name, scenario) not in self._single_tables:
                self._single_tables[name, scenario] = work_out(self.results.only(scenario))
            return self._single_tables[name, scenario]

    def _work_out(self, scenario: str) -> Tables:
        results = self.results.only(scenario)
        model = self.results.model(scenario)
        tables = {}
        if self.has("days"):
            tables["series"] = series.bands(results, model)
        if self.has("shortages"):
            tables["causes"] = self._single("causes", scenario, _causes)
        if self.has("misses"):
            tables["forecast"] = self._single("forecast", scenario, _forecast)
        if self.has("stocks", "lines", "lanes"):
            tables |= places.means(results, model)
        return tables

    def _kept(self, name: str, work_out: Callable[[], Tables]) -> Tables:
        with self._lock:
            if name not in self._tables:
                self._tables[name] = self._recall_or(name, work_out)
            return self._tables[name]

    def _recall_or(self, name: str, work_out: Callable[[], Tables]) -> Tables:
        if self._folder is None:
            return work_out()
        tables = recall(self._folder / name)
        if tables is None:
            tables = work_out()
            keep(self._folder / name, tables)
        return tables
