"""Finds the backups that carry an outage only because the model gives them no limit."""

import numpy as np
import pandas as pd

import twin
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.estimates import Array

NOTABLE = 0.05
"""Of what a backup would ship or make in the outage anyway."""


class Backups:
    """A *backup* takes on load as one of several sources for a stock or customer, or by supplying a backup."""

    def __init__(self, model: twin.Model, results: Results) -> None:
        network = self._network = model.network
        self._results, routes, routings = results, network.routes, network.routings
        self._days = network.settings.horizon - network.settings.warmup
        has_rival = np.bincount(routes.buyer)[routes.buyer] > 1
        self._rival_lanes = np.isin(np.arange(len(network.lanes)), routes.lane[has_rival])
        self._shared_lines = np.isin(
            np.arange(len(network.lines)),
            routings.line[np.bincount(routings.stock)[routings.stock] > 1],
        )

        # What a site makes is limited by its lines instead.
        limited = np.append(network.stocks.made, np.isfinite(network.supplies.capacity))[
            routes.source
        ]
        limited |= np.isfinite(network.sites.throughput[routes.origin])
        limited |= np.isfinite(
            np.append(network.fleets.vehicles * network.fleets.capacity, np.inf)[routes.fleet]
        )
        self._endless_lanes = np.isin(np.arange(len(network.lanes)), routes.lane[~limited])
        work = [
            unit.mean + batch.mean
            for unit, batch in zip(routings.unit_time, routings.batch_time, strict=True)
        ]
        instant = np.isin(np.arange(len(network.lines)), routings.line[np.equal(work, 0)])
        self._endless_lines = instant | (
            np.isinf(network.lines.machines) & (network.lines.crew < 0)
        )

    def _grown(
        self, scenario: str, duration: float, table: str, column: str, group: Array
    ) -> Array:
        """Whether each group of a table's rows did notably more, beyond noise."""
        results, count = self._results, self._results.replications
        sums, size = np.zeros((3, group.max(initial=-1) + 1)), 1 + 100_000 // (len(group) + 1)
        scans = (
            results.scan(table, name, [column], size) for name in (scenario, results.scenarios[0])
        )
        for windows in zip(*scans, strict=True) if len(group) else ():
            shut, usual = (
                pd.DataFrame(each[column].to_numpy().reshape(-1, len(group)).T).groupby(group).sum()
                for each in windows
            )
            sums[:, shut.index] += [
                each.sum(axis=1) for each in (shut - usual, (shut - usual) ** 2, usual)
            ]
        extra, squares, usual = sums
        noise = np.nan_to_num(
            estimates.critical(count) * estimates.standard_errors(extra, squares, count)
        )
        return np.asarray(
            (extra / count > noise) & (extra > (NOTABLE * duration / self._days + 1e-9) * usual)
        )

    def leant_on(self, scenario: str, duration: float) -> list[str]:
        """The names of those with no limit."""
        if not (self._rival_lanes.any() or self._shared_lines.any()):
            return []
        network, lanes, lines = self._network, self._network.lanes, self._network.lines
        busier = self._grown(scenario, duration, "lanes", "units", np.arange(len(lanes)))
        # A site that only sends the same goods another way has taken on nothing.
        feeding = (
            busier & self._grown(scenario, duration, "lanes", "units", lanes.origin)[lanes.origin]
        )
        loaded = busier & self._rival_lanes
        while (
            upstream := feeding & ~loaded & np.isin(lanes.destination, lanes.origin[loaded])
        ).any():
            loaded |= upstream
        making = self._shared_lines | np.isin(lines.site, lanes.origin[loaded])
        making &= self._grown(scenario, duration, "lines", "produced_units", np.arange(len(lines)))
        sites = network.sites.site[np.unique(lanes.origin[loaded & self._endless_lanes])]
        return [
            *sites,
            *dict.fromkeys(f"line:{name}" for name in lines.line[making & self._endless_lines]),
        ]
