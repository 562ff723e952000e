"""Finds the backups that carry an outage only because the model gives them no limit."""

import numpy as np
import pandas as pd

import twin
from scenarios.results import Results
from scenarios.statistics import estimates
from scenarios.statistics.estimates import Array

NOTABLE = 0.05
"""Of what a backup would ship or make in the outage anyway."""


def _limited_routes(model: twin.Model) -> Array:
    """Whether anything caps what each route can carry."""
    network = model.network
    routes = network.routes
    # What a site makes is limited by its lines instead.
    is_made = np.isin(routes.source_stock, np.flatnonzero(network.stocks.made))
    capped_supplies = np.flatnonzero(np.isfinite(network.supplies.capacity))
    capped_fleets = np.flatnonzero(np.isfinite(network.fleets.vehicles * network.fleets.capacity))
    return np.asarray(
        is_made
        | routes.lateral
        | np.isin(routes.supply, capped_supplies)
        | np.isin(routes.fleet, capped_fleets)
        | np.isfinite(network.sites.throughput[routes.origin])
    )


def _endless_lines(model: twin.Model) -> Array:
    """Whether each line can make any amount."""
    lines = model.network.lines
    routings = model.network.routings
    times = zip(routings.unit_time, routings.batch_time, strict=True)
    takes_no_time = np.array([unit.mean + batch.mean == 0 for unit, batch in times], bool)
    is_instant = np.isin(np.arange(len(lines)), routings.line[takes_no_time])
    is_unbounded = np.isinf(lines.machines) & (lines.crew < 0)
    has_no_limit = np.isinf(model.network.sites.max_output[lines.site])
    return np.asarray((is_instant | is_unbounded) & has_no_limit)


class Backups:
    """A *backup* takes on load as one of several sources, or by supplying another backup."""

    def __init__(self, model: twin.Model) -> None:
        network = model.network
        self._network = network
        self._days = network.settings.horizon - network.settings.warmup

        routes = network.routes
        lanes = np.arange(len(network.lanes))
        has_rival = np.bincount(routes.buyer)[routes.buyer] > 1
        has_rival |= routes.of_buyer_stock(network.stocks.made, False)
        self._rival_lanes = np.isin(lanes, routes.lane[has_rival])
        self._endless_lanes = np.isin(lanes, routes.lane[~_limited_routes(model)])

        routings = network.routings
        has_other_line = np.bincount(routings.stock)[routings.stock] > 1
        has_other_line |= np.isin(network.stocks.finished[routings.stock], routes.buyer_stock)
        self._shared_lines = np.isin(np.arange(len(network.lines)), routings.line[has_other_line])
        self._endless_lines = _endless_lines(model)

    def _grown(
        self, pair: Results, duration: float, table: str, column: str, group: Array
    ) -> Array:
        """Whether each group of a table's rows did notably more, beyond noise."""
        if not len(group):
            return np.zeros(0, bool)
        extra, squares, usual = self._sums(pair, table, column, group)
        count = pair.replications
        errors = estimates.standard_errors(extra, squares, count)
        noise = estimates.critical(count) * errors
        is_clear = extra / count > np.nan_to_num(noise)
        notable_share = NOTABLE * duration / self._days + 1e-9
        is_notable = extra > notable_share * usual
        return np.asarray(is_clear & is_notable)

    def _sums(
        self, pair: Results, table: str, column: str, group: Array
    ) -> tuple[Array, Array, Array]:
        """Each group's extra work, its square and its usual work, summed over the replications."""
        undisturbed, shut = pair.scenarios
        size = 1 + 100_000 // (len(group) + 1)
        shut_windows = pair.scan(table, shut, [column], size)
        usual_windows = pair.scan(table, undisturbed, [column], size)
        groups = group.max() + 1
        extra = np.zeros(groups)
        squares = np.zeros(groups)
        usual = np.zeros(groups)
        for shut_window, usual_window in zip(shut_windows, usual_windows, strict=True):
            before = _by_group(usual_window[column].to_numpy(), group)
            after = _by_group(shut_window[column].to_numpy(), group)
            change = after - before
            present = change.index
            extra[present] += change.sum(axis=1).to_numpy()
            squares[present] += (change**2).sum(axis=1).to_numpy()
            usual[present] += before.sum(axis=1).to_numpy()
        return extra, squares, usual

    def leant_on(self, pair: Results, duration: float) -> list[str]:
        """The names of those with no limit. The `pair` is the undisturbed run, then an outage."""
        if not (self._rival_lanes.any() or self._shared_lines.any()):
            return []
        lanes = self._network.lanes
        lines = self._network.lines
        loaded = self._loaded_lanes(pair, duration)
        may_back_up = self._shared_lines | np.isin(lines.site, lanes.origin[loaded])
        is_busier = self._grown(pair, duration, "lines", "processed_units", np.arange(len(lines)))
        line_names = lines.line[may_back_up & is_busier & self._endless_lines]
        sites = np.unique(lanes.origin[loaded & self._endless_lanes])
        return [
            *self._network.sites.site[sites],
            *dict.fromkeys(f"line:{name}" for name in line_names),
        ]

    def _loaded_lanes(self, pair: Results, duration: float) -> Array:
        """The lanes that take on load from a rival, and those that feed them."""
        lanes = self._network.lanes
        is_busier = self._grown(pair, duration, "lanes", "units", np.arange(len(lanes)))
        busier_sites = self._grown(pair, duration, "lanes", "units", lanes.origin)
        # A site that only sends the same goods another way has taken on nothing.
        may_feed = is_busier & busier_sites[lanes.origin]
        loaded: Array = is_busier & self._rival_lanes
        while True:
            feeds_loaded = np.isin(lanes.destination, lanes.origin[loaded])
            upstream = may_feed & feeds_loaded & ~loaded
            if not upstream.any():
                return loaded
            loaded |= upstream


def _by_group(values: Array, group: Array) -> pd.DataFrame:
    """Sums with a row for each group and a column for each replication."""
    by_row = values.reshape(-1, len(group)).T
    return pd.DataFrame(by_row).groupby(group).sum()
