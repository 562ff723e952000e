"""Each stock, line, lane and site in a mean replication."""

import numpy as np
import pandas as pd

import scenarios
import twin

HOURS = [
    "running_hours",
    "setup_hours",
    "down_hours",
    "starved_hours",
    "unstaffed_hours",
    "idle_hours",
]
_ENDS = ["origin", "destination"]
_STOCK_FIGURES = [
    "on_hand",
    "outbound_units",
    "consumed_units",
    "ordered_units",
    "fill_rate",
    "lost_units",
    "holding_cost",
]


def share(part: pd.Series, whole: pd.Series) -> pd.Series:
    """Blank where there is no whole."""
    return part / whole.where(whole > 0)


def means(results: scenarios.Results, model: twin.Model) -> dict[str, pd.DataFrame]:
    """The `sites`, `stocks`, `lines`, `lanes` and `modes` of results that have one scenario."""
    stocks = _stocks(results, model)
    lines = _lines(results, model)
    modes = _modes(results, model)
    lanes = modes.drop(columns="mode").groupby(_ENDS, as_index=False).sum()
    sites = _sites(model, stocks, lines, lanes)
    return {"sites": sites, "stocks": stocks, "lines": lines, "lanes": lanes, "modes": modes}


def mean_rows(
    results: scenarios.Results, table: str, labels: list[str], figures: list[str]
) -> pd.DataFrame:
    """A table of one scenario in a mean replication. A fill rate becomes the units filled."""
    [scenario] = results.scenarios
    first_replication = next(results.scan(table, scenario, labels, 1))
    rows = first_replication.to_pandas()[labels].astype("str")
    sums = {name: np.zeros(len(rows)) for name in figures}
    windows = results.scan(table, scenario, figures) if len(rows) else ()
    for window in windows:
        for name in figures:
            values = window[name].to_numpy()
            if name == "fill_rate":
                values = np.nan_to_num(values) * window["ordered_units"].to_numpy()
            sums[name] += values.reshape(-1, len(rows)).sum(axis=0)
    return rows.join(pd.DataFrame(sums) / results.replications)


def _stocks(results: scenarios.Results, model: twin.Model) -> pd.DataFrame:
    stocks = mean_rows(results, "stocks", ["site", "product"], _STOCK_FIGURES)
    stocks = stocks.rename(columns={"fill_rate": "filled"})
    settings = model.network.settings
    days = settings.horizon - settings.warmup
    used = stocks.outbound_units + stocks.consumed_units
    return stocks.assign(
        fill_rate=share(stocks.filled, stocks.ordered_units),
        cover=share(stocks.on_hand * days, used),
    )


def _lines(results: scenarios.Results, model: twin.Model) -> pd.DataFrame:
    figures = [*HOURS, "produced_units"]
    if model.network.stocks.in_progress.any():
        figures += ["processed_units", "work_in_progress"]
    lines = mean_rows(results, "lines", ["line", "site"], figures)
    # A line with unlimited machines has no idle hours, and so none scheduled.
    scheduled = lines[HOURS].sum(axis=1, skipna=False)
    busy = (lines.running_hours + lines.setup_hours).where(scheduled >= 0)
    return lines.assign(scheduled=scheduled, busy=busy, utilization=share(busy, scheduled))


def _modes(results: scenarios.Results, model: twin.Model) -> pd.DataFrame:
    """The lanes by mode. A lane without one has the empty name."""
    labels = [*_ENDS, "mode"]
    figures = ["units", "shipments", "transport_cost", "emissions"]
    # Only such models need the column, which older results lack.
    if model.network.routes.lateral.any():
        figures.append("lateral_units")
    lanes = mean_rows(results, "lanes", labels, figures)
    return lanes.fillna({"mode": ""}).groupby(labels, as_index=False).sum()


def _sites(
    model: twin.Model, stocks: pd.DataFrame, lines: pd.DataFrame, lanes: pd.DataFrame
) -> pd.DataFrame:
    given = model.network.sites.pick("site", "kind", "latitude", "longitude")
    sites = pd.DataFrame(given).astype({"site": "str", "kind": "str"})

    def total(values: pd.Series, site: pd.Series) -> np.ndarray:
        sums = values.groupby(site).sum().reindex(sites.site, fill_value=0)
        return np.asarray(sums, float)

    return sites.assign(
        on_hand=total(stocks.on_hand, stocks.site),
        ordered_units=total(stocks.ordered_units, stocks.site),
        filled=total(stocks.filled, stocks.site),
        scheduled=total(lines.scheduled, lines.site),
        busy=total(lines.busy, lines.site),
        shipped_units=total(lanes.units, lanes.origin),
        received_units=total(lanes.units, lanes.destination),
        tier=_tiers(sites, model.network),
    )


def _tiers(sites: pd.DataFrame, network: twin.Network) -> np.ndarray:
    """The most lanes from a source, with customers last. Lateral lanes don't count.

    Sites that supply each other with different products share a tier.
    """
    from scipy.sparse import coo_array, csgraph

    routes = network.routes
    lanes = network.lanes[np.unique(routes.lane[~routes.lateral])]
    origins = lanes.origin
    destinations = lanes.destination
    links = coo_array((np.ones(len(lanes)), (origins, destinations)), (len(sites), len(sites)))
    count, component = csgraph.connected_components(links, connection="strong")
    crosses = component[origins] != component[destinations]
    upstream = component[origins[crosses]]
    downstream = component[destinations[crosses]]

    tier = np.zeros(count, int)
    is_supplier = sites.kind == "supplier"
    if is_supplier.any():
        tier[component[~is_supplier]] = 1
    while (tier[downstream] <= tier[upstream]).any():
        np.maximum.at(tier, downstream, tier[upstream] + 1)

    site_tier = tier[component]
    is_customer = sites.kind == "customer"
    site_tier[is_customer] = site_tier[~is_customer].max(initial=0) + 1
    return np.asarray(site_tier)
