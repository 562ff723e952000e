"""Finds the backups that carry an outage only because the model gives them no limit."""

import numpy as np
import pandas as pd

import twin
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.comparison import gaps
from scenarios.statistics.estimates import Array

NOTABLE = 0.05
"""Of what a backup would ship or make in the outage anyway."""


class Backups:
    """A *backup* is a supplier, warehouse or line that isn't the only source for some stock or customer."""

    def __init__(self, model: twin.Model, results: Results) -> None:
        network, self._results = model.network, results
        routes, routings, sites = network.routes, network.routings, network.sites
        self._days = network.settings.horizon - network.settings.warmup

        # What a site makes is limited by its lines, which are looked at below.
        limited = np.append(network.stocks.made, np.isfinite(network.supplies.capacity))[routes.source]
        limited |= np.isfinite(sites.throughput[routes.origin])
        limited |= np.isfinite(np.append(network.fleets.vehicles * network.fleets.capacity, np.inf)[routes.fleet])
        lanes = np.unique(routes.lane[~limited & (np.bincount(routes.buyer)[routes.buyer] > 1)])

        sources = np.bincount(routes.buyer, minlength=len(network.stocks))
        has_rival = np.bincount(routes.source, sources[routes.buyer] > 1, len(network.stocks)) > 0
        has_rival[: len(network.stocks)] |= np.bincount(routings.stock, minlength=len(network.stocks)) > 1
        takes_time = [
            unit.mean + batch.mean > 0 for unit, batch in zip(routings.unit_time, routings.batch_time, strict=True)
        ]
        unstaffed = np.isinf(network.lines.machines) & (network.lines.crew < 0)
        lines = np.unique(
            routings.line[has_rival[routings.stock] & (unstaffed[routings.line] | ~np.array(takes_time, bool))]
        )

        self._watched = {
            ("lanes", "units"): pd.Series(sites.site[network.lanes.origin[lanes]], lanes),
            ("lines", "produced_units"): pd.Series(["line:" + name for name in network.lines.line[lines]], lines),
        }
        self._usual = self._output(results.scenarios[0])

    def _output(self, scenario: str) -> dict[str, Array]:
        """Each backup's units, by replication."""
        output: dict[str, Array] = {}
        for (table, column), names in self._watched.items():
            if len(names):
                windows = [window[column].to_numpy() for window in self._results.scan(table, scenario, [column])]
                units = np.concatenate(windows).reshape(self._results.replications, -1)
                output |= {name: units[:, rows].sum(axis=1) for name, rows in names.groupby(names).groups.items()}
        return output

    def leant_on(self, scenario: str, duration: float) -> list[str]:
        found = []
        for name, units in self._output(scenario).items():
            extra = estimates.mean(gaps(units, self._usual[name]))
            if extra.is_positive and extra.value > NOTABLE * self._usual[name].mean() * duration / self._days:
                found.append(name)
        return found
