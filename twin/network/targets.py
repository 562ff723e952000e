"""Finds what a disruption's target and effect act on."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from twin import spelling
from twin.distributions import means
from twin.faults import CellError
from twin.network.arrays import lookup
from twin.network.network import Network
from twin.network.selectors import ClosedError
from twin.network.tables import Bools, Ints, Routings, Texts
from twin.tables import Array, Rows

KINDS = ("site", "line", "fleet", "crew", "lane", "mode")


class Channel(Enum):
    """What a factor multiplies."""

    SITE_CAPACITY = auto()
    STOCK_CAPACITY = auto()
    SUPPLY_SPEED = auto()
    GATE_CAPACITY = auto()
    ROUTE_CAPACITY = auto()
    LINE_SPEED = auto()
    ROUTING_SPEED = auto()
    VEHICLES = auto()
    CREW_SIZE = auto()
    STOCK = auto()
    LEAD_TIME = auto()
    TRANSIT_TIME = auto()
    REPAIR_TIME = auto()
    DEMAND = auto()
    PURCHASE_COST = auto()
    LANE_COST = auto()
    HANDLING_COST = auto()
    RECEIVING_COST = auto()
    HOLDING_COST = auto()
    ROUTING_COST = auto()
    HOURLY_COST = auto()
    OVERHEAD = auto()


Reach = dict[Channel, Array]
"""The rows touched in each channel."""


@dataclass(frozen=True)
class Target:
    """What a disruption names.

    Attributes:
        kind: Site, line, fleet, crew or lane.
        chosen: A mask over the table of that kind. For lanes, that is the routes.
    """

    kind: str
    chosen: Array


def find_target(network: Network, text: str) -> Target:
    """Reads a disruption's target.

    Args:
        network: Where to look.
        text: A name, a lane such as `A>B` or `A>B by sea`, or a selector of sites. A prefix such
            as `line:` settles a name that is shared; without one, a site comes first and a mode
            last. A mode stands for all its lanes.

    Raises:
        CellError: If it names nothing, or could name two things.
    """
    kinds, text = _without_prefix(network, text)
    names = {kind: names for kind, names in _names(network).items() if kind in kinds}
    named = _find_by_name(names, text)
    if named:
        return named
    left_out = {"site": network.selectors.closed_sites.site, **network.left_out}
    if any(text in left_out.get(kind, ()) for kind in kinds):
        raise ClosedError(text)
    if ">" in text and "lane" in kinds:
        return _find_lanes(network, text)
    if (text == "*" or "=" in text) and "site" in kinds:
        return Target("site", network.selectors.pick("sites", text))
    known = [name for of_kind in names.values() for name in of_kind]
    if "mode" in kinds:
        modes = set(network.lanes.mode) - {""}
        if text in modes:
            return Target("lane", network.routes.mode == text)
        known += sorted(modes)
    problem = f"{spelling.quote(text)} is no {', '.join(kinds)}"
    raise CellError(problem, spelling.suggest(text, known, "Check the name"))


def _names(network: Network) -> dict[str, Texts]:
    return {
        "site": network.sites.site,
        "line": network.lines.line,
        "fleet": network.fleets.fleet,
        "crew": network.crews.crew,
    }


def _without_prefix(network: Network, text: str) -> tuple[tuple[str, ...], str]:
    """The kinds that a target may be of, and the rest of it. A site's name may look prefixed."""
    prefix, _, rest = text.partition(":")
    kind = spelling.keyword(prefix.strip())
    if kind in KINDS and rest.strip() and text not in network.sites.site:
        return (kind,), rest.strip()
    return KINDS, text


def _find_by_name(names: dict[str, Texts], text: str) -> Target | None:
    kinds = [kind for kind, known in names.items() if text in known]
    if not kinds:
        return None
    kind, *others = kinds
    if others and kind != "site":
        raise CellError(f"{text!r} is both a {kind} and a {others[0]}", f"Write {kind}:{text}")
    return Target(kind, names[kind] == text)


def _find_lanes(network: Network, text: str) -> Target:
    origin, destination = (end.strip(" -") for end in text.split(">", 1))
    mode = ""
    if " by " in destination and not len(network.selectors.as_written("sites", destination)):
        destination, mode = (part.strip() for part in destination.rsplit(" by ", 1))
    origins = network.selectors.pick("sites", origin)
    destinations = network.selectors.pick("sites", destination)
    chosen = origins[network.routes.origin] & destinations[network.routes.destination]
    if not chosen.any():
        problem = f"no lane in use leads from {origin!r} to {destination!r}"
        raise CellError(problem, "Check its direction")
    if not mode:
        return Target("lane", chosen)
    modes = sorted(set(network.routes.mode[chosen]) - {""})
    if mode not in modes:
        problem = f"no lane in use leads from {origin!r} to {destination!r} by {mode!r}"
        raise CellError(problem, spelling.suggest(mode, modes, "Check the lane's mode"))
    return Target("lane", chosen & (network.routes.mode == mode))


def find_reach(network: Network, target: Target, product: str, effect: str, factor: float) -> Reach:
    """Finds the rows that an effect touches.

    Args:
        network: Where to look.
        target: What is disrupted.
        product: A selector of the products that are touched.
        effect: Capacity, stock, time, demand or cost.
        factor: What that is multiplied by.

    Raises:
        CellError: If the effect would do nothing, or makes no sense for the target.
    """
    scope = _Scope(network, target, product)
    if product != "*" and target.kind in ("fleet", "crew") and effect != "time":
        problem = f"a {target.kind} isn't disrupted for some products only"
        raise CellError(problem, "Leave product blank")

    masks = scope.channels(effect)
    reach = {channel: np.flatnonzero(mask) for channel, mask in masks.items() if mask.any()}
    if not reach:
        problem = f"nothing here has a {effect} to act on"
        raise CellError(problem, "Check the target, product and effect")
    if effect == "capacity" and factor not in (0, 1):
        _require_finite_capacity(network, reach)
    if effect == "stock" and factor > 1:
        raise CellError("stock can only be lost", "Give a factor from 0 to 1")
    return reach


class _Scope:
    """A mask for each table, of the rows that belong to a target and to some products."""

    def __init__(self, network: Network, target: Target, product: str) -> None:
        self._network = network
        self._target = target
        self._all_products = product == "*"
        self._products = network.selectors.pick("products", product)

        self._sites = self._targeted("site", network.sites)
        self._fleets = self._targeted("fleet", network.fleets)
        self._crews = self._targeted("crew", network.crews)
        self._lines = self._targeted("line", network.lines)
        self._lines = self._lines | self._sites[network.lines.site]

        self._stocks = self._at_sites(network.stocks, "site")
        self._supplies = self._at_sites(network.supplies, "supplier")
        self._demand = self._at_sites(network.demand, "customer")
        # A route that chooses a mode is disrupted only through its modes.
        self._carries = ~network.routes.chooses
        self._outbound = self._at_sites(network.routes, "origin") & self._carries

        on_lines = self._lines[network.routings.line]
        self._routings = on_lines & self._of_products(network.routings)
        on_lanes = self._targeted("lane", network.routes)
        self._lanes = on_lanes & self._of_products(network.routes) & self._carries

    def _of_products(self, rows: Rows) -> Bools:
        return self._products[rows.product]

    def _at_sites(self, rows: Rows, site_column: str) -> Bools:
        at_sites = self._sites[rows.columns[site_column]]
        return at_sites & self._of_products(rows)

    def _targeted(self, kind: str, rows: Rows) -> Bools:
        if self._target.kind == kind:
            return self._target.chosen
        return np.zeros(len(rows), bool)

    def channels(self, effect: str) -> dict[Channel, Bools]:
        """What an effect multiplies. What serves all products is touched only if they all are."""
        match effect:
            case "capacity":
                return self._capacities()
            case "time":
                return self._times()
            case "cost":
                return self._costs()
            case "stock":
                return {Channel.STOCK: self._stocks}
        return {Channel.DEMAND: self._demand}

    def _capacities(self) -> dict[Channel, Bools]:
        return {
            Channel.SITE_CAPACITY: self._sites & self._all_products,
            Channel.STOCK_CAPACITY: self._stocks,
            Channel.SUPPLY_SPEED: self._supplies,
            Channel.GATE_CAPACITY: self._demand,
            Channel.VEHICLES: self._fleets,
            Channel.CREW_SIZE: self._crews,
            Channel.ROUTE_CAPACITY: self._lanes | self._outbound,
            Channel.LINE_SPEED: self._lines & self._all_products,
            Channel.ROUTING_SPEED: self._routings & (not self._all_products),
        }

    def _times(self) -> dict[Channel, Bools]:
        network = self._network
        routes = network.routes
        by_fleet = lookup(self._fleets, routes.fleet, False) & self._of_products(routes)
        by_fleet &= self._carries
        has_lead_time = means(network.supplies.lead_time) > 0
        has_travel = (means(routes.transit_time) > 0) | (means(routes.return_time) > 0)
        has_repairs = means(network.lines.repair_time) > 0
        return {
            Channel.LEAD_TIME: self._supplies & has_lead_time,
            Channel.TRANSIT_TIME: (self._lanes | self._outbound | by_fleet) & has_travel,
            Channel.REPAIR_TIME: self._lines & self._all_products & has_repairs,
        }

    def _costs(self) -> dict[Channel, Bools]:
        overheads = self._network.overheads
        is_owned = lookup(self._sites, overheads.site, False)
        is_owned |= lookup(self._lines, overheads.line, False)
        is_owned |= lookup(self._fleets, overheads.fleet, False)
        is_owned |= lookup(self._crews, overheads.crew, False)
        return {
            Channel.PURCHASE_COST: self._supplies,
            Channel.LANE_COST: self._lanes,
            Channel.HANDLING_COST: self._outbound,
            Channel.RECEIVING_COST: self._at_sites(self._network.landings, "destination"),
            Channel.HOLDING_COST: self._stocks,
            Channel.ROUTING_COST: self._routings,
            Channel.HOURLY_COST: self._lines & self._all_products,
            Channel.OVERHEAD: is_owned & self._all_products,
        }


def _require_finite_capacity(network: Network, reach: Reach) -> None:
    if not any(_has_finite_capacity(network, channel, rows) for channel, rows in reach.items()):
        problem = "nothing here has a finite capacity to scale"
        raise CellError(problem, "Give it one, or shut it with a factor of 0")


def _has_finite_capacity(network: Network, channel: Channel, rows: Ints) -> bool:
    routings = network.routings
    if channel is Channel.LINE_SPEED:
        return _takes_time(routings[np.isin(routings.line, rows)])
    if channel is Channel.ROUTING_SPEED:
        return _takes_time(routings[rows])
    if channel is Channel.SITE_CAPACITY and np.isfinite(network.sites.max_output[rows]).any():
        return True
    capacities = {
        Channel.SITE_CAPACITY: network.sites.throughput,
        Channel.SUPPLY_SPEED: network.supplies.capacity,
        Channel.VEHICLES: network.fleets.vehicles,
        Channel.CREW_SIZE: network.crews.size,
    }
    return channel in capacities and bool(np.isfinite(capacities[channel][rows]).any())


def _takes_time(routings: Routings) -> bool:
    times = (routings.unit_time, routings.batch_time, routings.setup_time)
    return any(means(time).any() for time in times)
