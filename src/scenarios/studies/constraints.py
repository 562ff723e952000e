"""Turns causes of shortage into the things that can be relaxed, and relaxes them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

import twin

FACTOR = 2
MAX_PRODUCTS = 200
Edit = Mapping[str, Any]
_KINDS = {
    **dict.fromkeys(["line_capacity", "changeover", "breakdown"], "line"),
    **dict.fromkeys(["policy", "component"], "stock"),
    "transport": "opening_hours",
}


def name_constraints(model: twin.Model, causes: pd.DataFrame) -> pd.DataFrame:
    """Adds `kind` and `name` to rows with a cause, site, line and lane."""
    network, sites = model.network, model.network.sites.site
    lines, lanes = network.lines[network.lines.crew >= 0], network.lanes[network.lanes.fleet >= 0]
    lanes = lanes[np.isfinite(network.fleets.vehicles[lanes.fleet])]
    crews = dict(zip(zip(lines.line, sites[lines.site], strict=True), network.crews.crew[lines.crew], strict=True))
    fleets = dict(
        zip(sites[lanes.origin] + ">" + sites[lanes.destination], network.fleets.fleet[lanes.fleet], strict=True)
    )

    def constraint(cause: str, site: str, line: str, lane: str) -> tuple[str, str]:
        if cause == "transport" and lane:
            return ("fleet", fleets[lane]) if lane in fleets else ("lane", lane)
        if cause == "crew" and (line, site) in crews:
            return "crew", crews[line, site]
        kind = _KINDS.get(cause, cause)
        return kind, line if kind == "line" else site

    places = causes[["cause", "site", "line", "lane"]].fillna("")
    named = pd.DataFrame([constraint(*row) for row in places.to_numpy()], causes.index, ["kind", "name"], "str")
    return causes.join(named)


def relax(model: twin.Model, kind: str, name: str, products: Sequence[str]) -> tuple[str, list[Edit]]:
    """What is done, in words, and its edits; none if there is nothing to relax. Capacity comes free of charge."""
    network, site = model.network, model.network.sites[model.network.sites.site == name]
    always_open: list[Edit] = [{"table": "sites", "where": {"site": name}, "set": {"calendar": ""}}]
    has_hours = kind in ("supplier", "opening_hours") and any(
        network.selectors.sites.calendar[network.sites.site == name]
    )
    twice = {"disruption": f"relaxed {name}", "target": f"{kind.replace('supplier', 'site')}:{name}", "factor": FACTOR}
    doubled: list[Edit] = [{"table": "disruptions", "add": twice}]
    match kind:
        case "line" if _takes_time(model, name):
            return "twice the speed", doubled
        case "crew" | "fleet":
            return f"twice the {'people' if kind == 'crew' else 'vehicles'}", doubled
        case "supplier" if np.isfinite(
            network.supplies.capacity[network.sites.site[network.supplies.supplier] == name]
        ).any():
            return "twice the capacity" + ", always open" * has_hours, doubled + always_open * has_hours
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
    return any(time.mean > 0 for name in ("unit_time", "batch_time", "setup_time") for time in routings.columns[name])


def _editor(model: twin.Model, table: str, key: Sequence[str]) -> Callable[[int, dict[str, str], Edit], Edit]:
    """Changes cells for some names only: in their own row, or in a copy of the wider row that covers them."""
    rows = model.tables[table].set_axis(model.sheets[table].cells.index)

    def edit(number: int, names: dict[str, str], cells: Edit) -> Edit:
        row = rows.loc[number].to_dict()
        if all(row.get(column) == name for column, name in names.items()):
            return {"table": table, "where": {column: row[column] for column in key if column in row}, "set": cells}
        return {"table": table, "add": row | names | dict(cells)}

    return edit


def _prompt_lane(model: twin.Model, lane: str, products: Sequence[str]) -> Iterator[Edit]:
    network, sites = model.network, model.network.sites.site
    edit, routes = _editor(model, "lanes", ("origin", "destination", "product", "mode")), network.routes
    chosen = (sites[routes.origin] + ">" + sites[routes.destination] == lane) & routes.docked
    chosen &= np.isin(network.products.product[routes.product], products)
    for row, origin, destination, product in routes[chosen].each("origin", "destination", "product"):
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
        chosen = (network.sites.site[rows.site] == site) & np.isin(network.products.product[rows.product], products)
        columns = "product", "policy", "top_level", "reorder_point", "order_up_to", "cover"
        for row, product, policy, top, reorder_point, order_up_to, cover in rows[chosen].each(*columns):
            levels = {
                "base_stock": {"order_up_to": order_up_to + top},
                "min_max": {"reorder_point": reorder_point + top, "order_up_to": order_up_to + top},
                "reorder_quantity": {"reorder_point": reorder_point + top},
                "days_of_cover": {"safety_stock": FACTOR * top, "cover": FACTOR * cover},
            }.get(policy)
            if levels and (top > 0 or (policy == "days_of_cover" and cover > 0)) and (row, product) not in seen:
                seen.add((row, product))
                yield edit(row, {"site": site, "product": network.products.product[product]}, levels)
