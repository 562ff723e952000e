"""Turns causes of shortage into the things that can be relaxed, and relaxes them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

import twin

FACTOR = 2
MAX_PRODUCTS = 200
BUSY_FLEET = 0.5
Edit = Mapping[str, Any]
_KINDS = {
    **dict.fromkeys(["line_capacity", "changeover", "breakdown"], "line"),
    **dict.fromkeys(["policy", "component"], "stock"),
    "transport": "opening_hours",
}


def _fleets_to_blame(model: twin.Model, utilization: pd.Series) -> dict[tuple[str, str], str]:
    """By lane and product. Where goods may also wait for a load or a departure, only a busy fleet is blamed."""
    network, sites = model.network, model.network.sites.site
    routes = network.routes[network.routes.fleet >= 0]
    busy = utilization.reindex(network.fleets.fleet).to_numpy()[routes.fleet]
    routes = routes.assign(busy=busy)[
        (busy >= BUSY_FLEET) | ((busy > 0) & (routes.min_load == 0) & (routes.calendar == 0))
    ]
    routes = routes.sorted_by("busy")
    keys = zip(
        sites[routes.origin] + ">" + sites[routes.destination],
        network.products.product[routes.product],
        strict=True,
    )
    return dict(zip(keys, network.fleets.fleet[routes.fleet], strict=True))


def name_constraints(
    model: twin.Model, causes: pd.DataFrame, fleet_utilization: pd.Series
) -> pd.DataFrame:
    """Adds `kind` and `name` to rows with a cause, site, line, lane and product."""
    network, fleets = model.network, _fleets_to_blame(model, fleet_utilization)
    lines = network.lines[network.lines.crew >= 0]
    places = zip(lines.line, network.sites.site[lines.site], strict=True)
    crews = dict(zip(places, network.crews.crew[lines.crew], strict=True))

    def constraint(cause: str, site: str, line: str, lane: str, product: str) -> tuple[str, str]:
        if cause == "transport" and lane:
            return ("fleet", fleets[lane, product]) if (lane, product) in fleets else ("lane", lane)
        if cause == "crew" and (line, site) in crews:
            return "crew", crews[line, site]
        kind = _KINDS.get(cause, cause)
        return kind, line if kind == "line" else site

    rows = causes[["cause", "site", "line", "lane", "product"]].fillna("").to_numpy()
    named = pd.DataFrame([constraint(*row) for row in rows], causes.index, ["kind", "name"], "str")
    return causes.join(named)


def relax(
    model: twin.Model, kind: str, name: str, products: Sequence[str]
) -> tuple[str, list[Edit]]:
    """What is done, in words, and its edits; none if there is nothing to relax. Capacity comes free of charge."""
    network, site = model.network, model.network.sites[model.network.sites.site == name]
    always_open: list[Edit] = [{"table": "sites", "where": {"site": name}, "set": {"calendar": ""}}]
    has_hours = kind in ("supplier", "opening_hours") and any(
        network.selectors.sites.calendar[network.sites.site == name]
    )
    twice = {
        "disruption": f"relaxed {name}",
        "target": f"{kind.replace('supplier', 'site')}:{name}",
        "factor": FACTOR,
    }
    doubled: list[Edit] = [{"table": "disruptions", "add": twice}]
    match kind:
        case "line" if _takes_time(model, name):
            # Half the hours at twice the rate, or the gain would include a saving on the work it does already.
            pay: list[Edit] = [
                {"table": "lines", "where": {"line": name}, "scale": {"hourly_cost": FACTOR}}
            ]
            return "twice the speed", doubled + (
                pay if network.lines.hourly_cost[network.lines.line == name].any() else []
            )
        case "crew" | "fleet":
            return f"twice the {'people' if kind == 'crew' else 'vehicles'}", doubled
        case "supplier" if np.isfinite(
            network.supplies.capacity[network.sites.site[network.supplies.supplier] == name]
        ).any():
            return (
                "twice the capacity" + ", always open" * has_hours,
                doubled + always_open * has_hours,
            )
        case "supplier" | "opening_hours" if has_hours:
            return "always open", always_open
        case "throughput" if np.isfinite(site.throughput).all():
            return "twice the throughput", [
                {"table": "sites", "where": {"site": name}, "scale": {"throughput": FACTOR}}
            ]
        case "lane":
            return "leaves at once", list(_prompt_lane(model, name, products[:MAX_PRODUCTS]))
        case "stock":
            return "twice the stock", list(_more_stock(model, name, products[:MAX_PRODUCTS]))
    return "", []


def _takes_time(model: twin.Model, line: str) -> bool:
    routings = model.network.routings[model.network.lines.line[model.network.routings.line] == line]
    return any(
        time.mean > 0
        for name in ("unit_time", "batch_time", "setup_time")
        for time in routings.columns[name]
    )


def _editor(
    model: twin.Model, table: str, key: Sequence[str]
) -> Callable[[int, dict[str, str], Edit], Edit]:
    """Changes cells for some names only: in their own row, or in a copy of the wider row that covers them."""
    rows = model.tables[table].set_axis(model.sheets[table].cells.index)

    def edit(number: int, names: dict[str, str], cells: Edit) -> Edit:
        row = rows.loc[number].to_dict()
        if all(row.get(column) == name for column, name in names.items()):
            return {
                "table": table,
                "where": {column: row[column] for column in key if column in row},
                "set": cells,
            }
        return {"table": table, "add": row | names | dict(cells)}

    return edit


def _prompt_lane(model: twin.Model, lane: str, products: Sequence[str]) -> Iterator[Edit]:
    network, sites = model.network, model.network.sites.site
    edit, routes = (
        _editor(model, "lanes", ("origin", "destination", "product", "mode")),
        network.routes,
    )
    chosen = (sites[routes.origin] + ">" + sites[routes.destination] == lane) & routes.docked
    chosen &= np.isin(network.products.product[routes.product], products)
    for row, origin, destination, product in routes[chosen].each(
        "origin", "destination", "product"
    ):
        names = {
            "origin": sites[origin],
            "destination": sites[destination],
            "product": network.products.product[product],
        }
        yield edit(row, names, {"min_load": "", "max_wait": "", "calendar": ""})


def _more_stock(model: twin.Model, site: str, products: Sequence[str]) -> Iterator[Edit]:
    """Every level rises by the policy's top level. A stock that has none, such as one made to order, stays."""
    network, seen = model.network, set()
    edit = _editor(model, "inventory", ("site", "product", "first"))
    for rows in (network.stocks, network.later_policies):
        chosen = (network.sites.site[rows.site] == site) & np.isin(
            network.products.product[rows.product], products
        )
        columns = "product", "policy", "top_level", "reorder_point", "order_up_to", "cover"
        for row, product, policy, top, reorder_point, order_up_to, cover in rows[chosen].each(
            *columns
        ):
            levels = {
                "base_stock": {"order_up_to": order_up_to + top},
                "min_max": {"reorder_point": reorder_point + top, "order_up_to": order_up_to + top},
                "reorder_quantity": {"reorder_point": reorder_point + top},
                "days_of_cover": {"safety_stock": FACTOR * top, "cover": FACTOR * cover},
            }.get(policy)
            if (
                levels
                and (top > 0 or (policy == "days_of_cover" and cover > 0))
                and (row, product) not in seen
            ):
                seen.add((row, product))
                yield edit(
                    row, {"site": site, "product": network.products.product[product]}, levels
                )
