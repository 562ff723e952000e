"""Actions that would ease the bottlenecks, each written as a scenario."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

import scenarios
import twin
from optimizer.editing import Cells, Edit, numbered_rows, whole_levels, without_blanks
from twin import toolkit

KINDS = ("machine", "weekends", "shift", "vehicle", "people", "source", "stock")
"""The kinds of action that can be proposed, and so given a price."""
LEAST_SHARE = 0.03
"""A bottleneck that causes less of the shortage gets no proposal."""
MOST_BOTTLENECKS = 4
_YES = ("yes", "y", "true", "1")


@dataclass(frozen=True)
class Proposal:
    """A suggested action.

    Attributes:
        name: Its name as a scenario.
        kind: One of the `KINDS`.
        edits: What it changes.
        is_costed: Whether the model itself charges for it.
        count: How many of its kind it takes, each at the kind's price.
    """

    name: str
    kind: str
    edits: Sequence[Edit] = field(repr=False)
    is_costed: bool = False
    count: float = 1


def propose(model: twin.Model, shortages: pd.DataFrame) -> list[Proposal]:
    """The actions that would ease the worst bottlenecks.

    Args:
        model: The model that ran short.
        shortages: The `units` short, by the constraint's `kind` and `name`, and by `product`.
    """
    shortages = shortages.sort_values("units", ascending=False, kind="stable")
    by_constraint = shortages.groupby(["kind", "name"], as_index=False, sort=False)
    bottlenecks = by_constraint.agg(units=("units", "sum"), products=("product", "unique"))
    matters = bottlenecks.units >= LEAST_SHARE * shortages.units.sum()
    worst = bottlenecks[matters].nlargest(MOST_BOTTLENECKS, "units")

    # Two lines of one site suggest the same longer hours.
    by_name = {}
    for bottleneck in worst.itertuples():
        for proposal in _remedies(model, bottleneck.kind, bottleneck.name, bottleneck.products):
            by_name[proposal.name] = proposal
    return [proposal for name, proposal in by_name.items() if name not in model.scenarios]


def _remedies(
    model: twin.Model, kind: str, name: str, products: Sequence[str]
) -> Iterator[Proposal]:
    network = model.network
    if kind == "line":
        lines = scenarios.like_lines(model)[name]
        yield from _another_machine(network, name, lines)
        sites = np.unique(network.lines.site[np.isin(network.lines.line, lines)])
        for site in network.sites.site[sites]:
            yield from _longer_hours(model, site)
    elif kind == "fleet":
        yield _more_vehicles(network, name)
    elif kind == "crew":
        yield _more_people(network, name)
    elif kind == "stock":
        yield from _more_stock(model, name, products)
    elif kind in ("supplier", "disruption") and _is_supplier(network, name):
        yield _second_source(model, name, stands_by=kind == "disruption")


def _is_supplier(network: twin.Network, site: str) -> bool:
    sites = network.sites
    return bool(sites.kind[sites.site == site][0] == "supplier")


def _setting(table: str, where: Cells, **cells: object) -> Edit:
    return {"table": table, "where": where, "set": cells}


def _another_machine(network: twin.Network, name: str, lines: Sequence[str]) -> Iterator[Proposal]:
    """At each site that has the like lines, if they all have as many now."""
    machines = network.lines.machines[np.isin(network.lines.line, lines)]
    if not np.isfinite(machines).all() or len(set(machines)) > 1:
        return
    edits = [_setting("lines", {"line": line}, machines=machines[0] + 1) for line in lines]
    if len(lines) == 1:
        yield Proposal(f"a machine more on {name}", "machine", edits, count=len(machines))
        return
    sites = len(machines) / len(lines)
    yield Proposal(f"a machine more on one of {name}", "machine", edits[:1], count=sites)
    yield Proposal(f"a machine more on each of {name}", "machine", edits, count=len(machines))


def _more_vehicles(network: twin.Network, name: str) -> Proposal:
    """A quarter more."""
    fleet = network.fleets[network.fleets.fleet == name]
    vehicles = fleet.vehicles[0]
    more = float(max(np.ceil(vehicles / 4), 1))
    edit = _setting("fleets", {"fleet": name}, vehicles=vehicles + more)
    is_costed = bool(fleet.daily_cost[0])
    return Proposal(f"{more:g} more in {name}", "vehicle", [edit], is_costed, more)


def _more_people(network: twin.Network, name: str) -> Proposal:
    """A quarter more, and at least enough to run any one machine."""
    crew = network.crews[network.crews.crew == name]
    size = crew.size[0]
    largest_team = network.lines.crew_size.max(initial=1)
    more = float(max(np.ceil(size / 4), largest_team))
    edit = _setting("crews", {"crew": name}, size=size + more)
    is_costed = bool(crew.hourly_cost[0])
    return Proposal(f"{more:g} more in {name}", "people", [edit], is_costed, more)


def _more_stock(model: twin.Model, site: str, products: Sequence[str]) -> Iterator[Proposal]:
    network = model.network
    _, edits = scenarios.relax(model, "stock", site, products)
    if edits:
        is_there = network.sites.site[network.stocks.site] == site
        is_costed = bool(network.stocks.holding_cost[is_there].any())
        edits = [_in_whole_units(network, edit) for edit in edits]
        yield Proposal(f"twice the stock at {site}", "stock", edits, is_costed)


def _in_whole_units(network: twin.Network, edit: Edit) -> Edit:
    """An edit that sets or adds one stock's levels, with whole ones if its product is whole."""
    action = "set" if "set" in edit else "add"
    names = edit.get("where") or edit[action]
    is_whole = network.products.whole[network.products.product == names["product"]].all()
    return {**edit, action: whole_levels(edit[action])} if is_whole else edit


def _longer_hours(model: twin.Model, site: str) -> Iterator[Proposal]:
    """Weekends, or all hours, for all the site's lines that keep one calendar."""
    lines = _lines_at(model.network, site)
    has_crews = (lines.crew >= 0).any()
    if has_crews or np.isinf(lines.machines).any():
        return
    written = _rows_of(model, lines)
    has_several = written.calendar.nunique() > 1
    for calendar, users in written.groupby("calendar"):
        if not calendar:
            continue
        where = f"{site} ({calendar})" if has_several else site
        for proposal in _longer_calendars(model, calendar, users, where):
            if has_several or _adds_hours(model, proposal, site):
                yield proposal


def _lines_at(network: twin.Network, site: str) -> toolkit.Lines:
    sites = network.sites.site[network.lines.site]
    return network.lines[sites == site]


def _rows_of(model: twin.Model, lines: toolkit.Lines) -> pd.DataFrame:
    """The `line`, `site` and `calendar` of the rows that define the lines, as written."""
    rows = numbered_rows(model, "lines").loc[np.unique(lines.row)]
    return rows.reindex(columns=["line", "site", "calendar"], fill_value="")


def _longer_calendars(
    model: twin.Model, calendar: str, users: pd.DataFrame, where: str
) -> Iterator[Proposal]:
    present = _calendar_rows(model, calendar)
    for kind, title, added in _extensions(present):
        name = f"{title} at {where}"
        edits = _with_new_calendar(users, name, present + added)
        yield Proposal(name, kind, edits)


def _adds_hours(model: twin.Model, proposal: Proposal, site: str) -> bool:
    changed = model.edited(*proposal.edits)
    return _open_days(changed.network, site) > _open_days(model.network, site)


def _calendar_rows(model: twin.Model, calendar: str) -> list[dict[str, str]]:
    rows = numbered_rows(model, "calendars")
    columns = list(twin.TABLES["calendars"].columns)
    own = rows[rows.calendar == calendar].reindex(columns=columns, fill_value="")
    return list(own.to_dict("records"))


def _extensions(calendar: Sequence[dict[str, str]]) -> Iterator[tuple[str, str, list[Cells]]]:
    """Each way to lengthen a calendar: its kind, its title, and the rows that it adds.

    Weekends cost what the dearest hours do now, before any premium. Hours that are open already
    keep their own cost, since overlapping rows charge the highest.
    """
    open_rows = [row for row in calendar if row["closed"].lower() not in _YES]
    costs = [row["hourly_cost"] for row in open_rows if row["hourly_cost"]]
    dearest = max(map(toolkit.read_number, costs), default=0.0)
    weekends = {"days": "Sat Sun", "hourly_cost": dearest}
    all_hours = {"start": "", "end": ""}
    yield "weekends", "weekends", [row | weekends for row in open_rows]
    yield "shift", "round the clock", [row | all_hours for row in open_rows]


def _with_new_calendar(lines: pd.DataFrame, name: str, rows: Sequence[Cells]) -> list[Edit]:
    added = [without_blanks({**row, "calendar": name}) for row in rows]
    edits: list[Edit] = [{"table": "calendars", "add": added}]
    for row in lines.itertuples():
        where = {"line": row.line, "site": row.site}
        edits.append(_setting("lines", where, calendar=name))
    return edits


def _open_days(network: twin.Network, site: str) -> float:
    """Those of the site's first line, over the run."""
    calendar = _lines_at(network, site).calendar[0]
    return float(network.accruals[calendar].totals[-1])


def _second_source(model: twin.Model, supplier: str, stands_by: bool) -> Proposal:
    """A copy of the supplier, on the same terms. It takes half the orders unless it stands by."""
    second = f"{supplier} (second source)"
    network = model.network
    site = {"site": second, "kind": "supplier"}
    is_own = network.sites.site[network.supplies.supplier] == supplier
    if network.supplies.in_working_days[is_own].any():
        (site["calendar"],) = network.selectors.sites.calendar[network.sites.site == supplier]
    edits: list[Edit] = [
        {"table": "sites", "add": site},
        {"table": "supply", "add": list(_copied_supply(model, supplier, second))},
        {"table": "lanes", "add": list(_copied_lanes(model, supplier, second, stands_by))},
    ]
    role = "backup" if stands_by else "second"
    return Proposal(f"a {role} source for {supplier}", "source", edits)


def _copied_supply(model: twin.Model, supplier: str, second: str) -> Iterator[Cells]:
    network = model.network
    written = numbered_rows(model, "supply")
    supplies = network.supplies[network.sites.site[network.supplies.supplier] == supplier]
    for row, product in supplies.each("product"):
        changed = {"supplier": second, "product": network.products.product[product]}
        yield without_blanks(written.loc[row].to_dict() | changed)


def _copied_lanes(
    model: twin.Model, supplier: str, second: str, stands_by: bool
) -> Iterator[Cells]:
    network = model.network
    written = numbered_rows(model, "lanes")
    routes = network.routes[network.sites.site[network.routes.origin] == supplier]
    routes = routes[~routes.chooses]
    columns = ("destination", "product", "given_priority")
    for row, destination, product, priority in routes.each(*columns):
        changed = {
            "origin": second,
            "destination": network.sites.site[destination],
            "product": network.products.product[product],
            "priority": priority + 1 if stands_by else priority,
            # These hold for all of a row's products together.
            **dict.fromkeys(toolkit.PLANNING_LIMITS["lanes"], ""),
        }
        yield without_blanks(written.loc[row].to_dict() | changed)
