"""Turns causes of shortage into the things that can be relaxed, and relaxes them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

import twin
from scenarios.studies.like_lines import like_lines, name_like_lines
from twin import toolkit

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
    """By lane and product.

    Where goods may also wait for a load or a departure, only a busy fleet is blamed.
    """
    network = model.network
    fleet_names = network.fleets.fleet
    has_fleet = network.routes.fleet >= 0
    routes = network.routes[has_fleet]
    by_fleet = utilization.reindex(fleet_names).to_numpy()
    by_route = by_fleet[routes.fleet]

    is_busy = by_route >= BUSY_FLEET
    is_used = by_route > 0
    takes_any_load = routes.min_load == 0
    leaves_any_time = routes.calendar == 0
    is_blamed = is_busy | (is_used & takes_any_load & leaves_any_time)
    # The busiest comes last, and so takes the blame where several serve.
    busiest_last = np.argsort(by_route[is_blamed], kind="stable")
    blamed = routes[is_blamed][busiest_last]

    sites = network.sites.site
    lanes = sites[blamed.origin] + ">" + sites[blamed.destination]
    products = network.products.product[blamed.product]
    fleets = fleet_names[blamed.fleet]
    keys = zip(lanes, products, strict=True)
    return dict(zip(keys, fleets, strict=True))


def _crews(model: twin.Model) -> dict[tuple[str, str], str]:
    """By line and site."""
    network = model.network
    lines = network.lines[network.lines.crew >= 0]
    places = zip(lines.line, network.sites.site[lines.site], strict=True)
    return dict(zip(places, network.crews.crew[lines.crew], strict=True))


def name_constraints(
    model: twin.Model, causes: pd.DataFrame, fleet_utilization: pd.Series
) -> pd.DataFrame:
    """Names the constraint behind each cause of shortage.

    Args:
        model: The one that was run.
        causes: Rows with a `cause`, `site`, `line`, `lane` and `product`.
        fleet_utilization: The mean of each fleet, by name.

    Returns:
        The same rows, with the constraint's `kind`, such as line or fleet, and its `name`.
        Like lines are one constraint, named as in `like_lines`.
    """
    fleets = _fleets_to_blame(model, fleet_utilization)
    crews = _crews(model)
    rows = causes[["cause", "site", "line", "lane", "product"]].fillna("")
    rows["lines"] = name_like_lines(model, rows.line)
    constraints = []
    for cause, site, line, lane, product, lines in rows.to_numpy():
        kind = _KINDS.get(cause, cause)
        if cause == "transport" and (lane, product) in fleets:
            constraints.append(("fleet", fleets[lane, product]))
        elif cause == "transport" and lane:
            constraints.append(("lane", lane))
        elif cause == "crew" and (line, site) in crews:
            constraints.append(("crew", crews[line, site]))
        else:
            constraints.append((kind, lines if kind == "line" else site))
    return causes.join(pd.DataFrame(constraints, causes.index, ["kind", "name"], "str"))


def relax(
    model: twin.Model, kind: str, name: str, products: Sequence[str]
) -> tuple[str, list[Edit]]:
    """Eases a constraint, to see what that gains. Capacity comes free of charge.

    Args:
        model: The one that has the constraint.
        kind: As `name_constraints` gives it.
        name: Likewise.
        products: Those that it holds up, worst first. A lane or a stock is eased only for these.

    Returns:
        What is done, in words, and its edits; none if there is nothing to relax.
    """
    sites = model.network.sites
    is_site = sites.site == name
    match kind:
        case "line":
            lines = like_lines(model).get(name, [name])
            if _takes_time(model, lines):
                return "twice the speed", list(_faster_lines(model, lines))
        case "crew":
            return "twice the people", [_doubled(kind, name)]
        case "fleet":
            return "twice the vehicles", [_doubled(kind, name)]
        case "supplier" if _has_capacity(model, name):
            if _has_hours(model, name):
                edits = [_doubled("site", name), *_always_open(model, name)]
                return "twice the capacity, always open", edits
            return "twice the capacity", [_doubled("site", name)]
        case "supplier" | "opening_hours" if _has_hours(model, name):
            return "always open", _always_open(model, name)
        case "throughput" | "max_output" if np.isfinite(sites.columns[kind][is_site]).all():
            edit = {"table": "sites", "where": {"site": name}, "scale": {kind: FACTOR}}
            return f"twice the {kind.removeprefix('max_')}", [edit]
        case "lane":
            return "leaves at once", list(_prompt_lane(model, name, products[:MAX_PRODUCTS]))
        case "stock":
            return "twice the stock", list(_more_stock(model, name, products[:MAX_PRODUCTS]))
    return "", []


def _doubled(kind: str, name: str) -> Edit:
    row = {"disruption": f"relaxed {name}", "target": f"{kind}:{name}", "factor": FACTOR}
    return {"table": "disruptions", "add": row}


def _always_open(model: twin.Model, site: str) -> list[Edit]:
    """Without a calendar, a supplier's working days would be only Monday to Friday."""
    supplies = model.network.supplies
    is_own = model.network.sites.site[supplies.supplier] == site
    calendar = f"{site} always open" if supplies.in_working_days[is_own].any() else ""
    edits: list[Edit] = [{"table": "sites", "where": {"site": site}, "set": {"calendar": calendar}}]
    if calendar:
        edits.append({"table": "calendars", "add": {"calendar": calendar}})
    return edits


def _has_hours(model: twin.Model, site: str) -> bool:
    network = model.network
    return any(network.selectors.sites.calendar[network.sites.site == site])


def _has_capacity(model: twin.Model, supplier: str) -> bool:
    supplies = model.network.supplies
    is_own = model.network.sites.site[supplies.supplier] == supplier
    return bool(np.isfinite(supplies.capacity[is_own]).any())


def _faster_lines(model: twin.Model, names: Sequence[str]) -> Iterator[Edit]:
    lines = model.network.lines
    for line in names:
        yield _doubled("line", line)
        if lines.hourly_cost[lines.line == line].any():
            # Half the hours at twice the rate, or the gain would include a saving on present work.
            yield {"table": "lines", "where": {"line": line}, "scale": {"hourly_cost": FACTOR}}


def _takes_time(model: twin.Model, lines: Sequence[str]) -> bool:
    network = model.network
    routings = network.routings[np.isin(network.lines.line, lines)[network.routings.line]]
    return any(
        time.mean > 0
        for name in ("unit_time", "batch_time", "setup_time")
        for time in routings.columns[name]
    )


def _editor(
    model: twin.Model, table: str, key: Sequence[str]
) -> Callable[[int, dict[str, str], Edit], Edit]:
    """Changes cells for some names only: in their own row, or in a copy of a wider one."""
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
    network = model.network
    sites = model.network.sites.site
    edit = _editor(model, "lanes", ("origin", "destination", "product", "mode"))
    routes = network.routes
    chosen = (sites[routes.origin] + ">" + sites[routes.destination] == lane) & routes.docked
    chosen &= ~routes.chooses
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
    """A stock that holds nothing, such as one made to order, stays as it is."""
    network = model.network
    edit = _editor(model, "inventory", ("site", "product", "first"))
    seen = set()
    for rows in (network.stocks, network.later_policies):
        is_here = network.sites.site[rows.site] == site
        names = network.products.product[rows.product]
        for place in np.flatnonzero(is_here & np.isin(names, products)):
            policy = toolkit.POLICIES[rows.policy[place]]
            cells = {column: float(rows.columns[column][place]) for column in policy.columns}
            levels = policy.doubled(cells)
            if levels and np.isfinite(rows.max_stock[place]):
                levels["max_stock"] = FACTOR * float(rows.max_stock[place])
            row = int(rows.row[place])
            product = names[place]
            if levels and (row, product) not in seen:
                seen.add((row, product))
                yield edit(row, {"site": site, "product": product}, levels)
