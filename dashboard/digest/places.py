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


def _mean(
    results: scenarios.Results, table: str, labels: list[str], figures: list[str]
) -> pd.DataFrame:
    """Every replication has the same rows."""
    (scenario,) = results.scenarios
    rows = next(results.scan(table, scenario, labels, 1)).to_pandas()[labels].astype("str")
    sums = np.zeros((len(figures), len(rows)))
    for window in results.scan(table, scenario, figures) if len(rows) else ():
        columns = {name: window[name].to_numpy() for name in figures}
        if "fill_rate" in columns:
            columns["fill_rate"] = np.nan_to_num(columns["fill_rate"]) * columns["ordered_units"]
        sums += [column.reshape(-1, len(rows)).sum(axis=0) for column in columns.values()]
    return rows.assign(**dict(zip(figures, sums / results.replications, strict=True)))


def _share(part: pd.Series, whole: pd.Series) -> pd.Series:
    return part / whole.where(whole > 0)


def means(results: scenarios.Results, model: twin.Model) -> dict[str, pd.DataFrame]:
    figures = [
        "on_hand",
        "outbound_units",
        "consumed_units",
        "ordered_units",
        "fill_rate",
        "lost_units",
        "holding_cost",
    ]
    stocks = _mean(results, "stocks", ["site", "product"], figures).rename(
        columns={"fill_rate": "filled"}
    )
    lines = _mean(results, "lines", ["line", "site"], [*HOURS, "produced_units"])
    lanes = _mean(
        results, "lanes", ["origin", "destination"], ["units", "shipments", "transport_cost"]
    )
    lanes = lanes.groupby(["origin", "destination"], as_index=False).sum()
    scheduled = lines[HOURS].sum(axis=1, skipna=False)
    lines = lines.assign(
        scheduled=scheduled, busy=(lines.running_hours + lines.setup_hours).where(scheduled >= 0)
    )

    given = model.network.sites
    sites = pd.DataFrame(given.pick("site", "kind", "latitude", "longitude")).astype(
        {"site": "str", "kind": "str"}
    )
    for frame, key, columns in (
        (stocks, "site", ["on_hand", "ordered_units", "filled"]),
        (lines, "site", ["scheduled", "busy"]),
        (lanes.rename(columns={"units": "shipped_units"}), "origin", ["shipped_units"]),
        (lanes.rename(columns={"units": "received_units"}), "destination", ["received_units"]),
    ):
        sites[columns] = (
            frame.groupby(key)[columns].sum().reindex(sites.site, fill_value=0).to_numpy(float)
        )
    days = model.network.settings.horizon - model.network.settings.warmup
    used = stocks.outbound_units + stocks.consumed_units
    return {
        "sites": sites.assign(tier=_tiers(sites, lanes)),
        "stocks": stocks.assign(
            fill_rate=_share(stocks.filled, stocks.ordered_units),
            cover=_share(stocks.on_hand * days, used),
        ),
        "lines": lines.assign(utilization=_share(lines.busy, lines.scheduled)),
        "lanes": lanes,
    }


def _tiers(sites: pd.DataFrame, lanes: pd.DataFrame) -> np.ndarray:
    """The most lanes from a source, with customers last. Sites that supply each other share a tier."""
    from scipy.sparse import coo_array, csgraph

    ends = [pd.Index(sites.site).get_indexer(lanes[end]) for end in ("origin", "destination")]
    links = coo_array((np.ones(len(lanes)), tuple(ends)), (len(sites), len(sites)))
    count, ring = csgraph.connected_components(links, connection="strong")
    origins, destinations = (ring[end][ring[ends[0]] != ring[ends[1]]] for end in ends)
    tier = np.zeros(count, int)
    tier[ring[sites.kind != "supplier"]] = (sites.kind == "supplier").any()
    while (tier[destinations] <= tier[origins]).any():
        np.maximum.at(tier, destinations, tier[origins] + 1)
    inner = tier[ring][sites.kind != "customer"].max(initial=0)
    return np.asarray(np.where(sites.kind == "customer", inner + 1, tier[ring]))
