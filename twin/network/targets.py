"""Finds what a disruption's target and effect act on."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from twin import spelling
from twin.distributions import means
from twin.faults import CellError
from twin.network.network import Network
from twin.tables import Array

KINDS = ("site", "line", "fleet", "crew", "lane")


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
    HOLDING_COST = auto()
    ROUTING_COST = auto()
    HOURLY_COST = auto()
    OVERHEAD = auto()


Reach = dict[Channel, Array]
"""The rows touched in each channel."""


@dataclass(frozen=True)
class Target:
    """A mask over the table of its kind. For lanes, that is the routes."""

    kind: str
    chosen: Array


def find_target(network: Network, text: str) -> Target:
    selectors = network.selectors
    names = {
        "site": network.sites.site,
        "line": network.lines.line,
        "fleet": network.fleets.fleet,
        "crew": network.crews.crew,
    }
    label, _, rest = (part.strip() for part in text.partition(":"))
    prefixed = spelling.keyword(label) in KINDS and rest and not (names["site"] == text).any()
    kinds, text = ([spelling.keyword(label)], rest) if prefixed else (list(KINDS), text)
    found = [
        Target(kind, names[kind] == text)
        for kind in kinds
        if kind in names and (names[kind] == text).any()
    ]
    if len(found) > 1 and found[0].kind != "site":
        raise CellError(
            f"{text!r} is both a {found[0].kind} and a {found[1].kind}",
            f"Write {found[0].kind}:{text}",
        )
    if found:
        return found[0]
    if ">" in text and "lane" in kinds:
        origin, _, destination = (part.strip(" -") for part in text.partition(">"))
        routes = network.routes
        chosen = (
            selectors.pick("sites", origin)[routes.origin]
            & selectors.pick("sites", destination)[routes.destination]
        )
        if not chosen.any():
            raise CellError(
                f"no lane in use leads from {origin!r} to {destination!r}", "Check its direction"
            )
        return Target("lane", chosen)
    if (text == "*" or "=" in text) and "site" in kinds:
        return Target("site", selectors.pick("sites", text))
    known = [name for kind in kinds if kind in names for name in names[kind]]
    raise CellError(
        f"{spelling.quote(text)} is no {', '.join(kinds)}",
        spelling.suggest(text, known, "Check the name"),
    )


def find_reach(network: Network, target: Target, product: str, effect: str, factor: float) -> Reach:
    """Raises CellError if the effect would do nothing."""
    products = network.selectors.pick("products", product)
    if product != "*" and target.kind in ("fleet", "crew") and effect != "time":
        raise CellError(
            f"a {target.kind} isn't disrupted for some products only", "Leave product blank"
        )
    masks = _masks(network, target, products, product == "*", effect)
    reach = {channel: np.flatnonzero(mask) for channel, mask in masks if mask.any()}
    if not reach:
        raise CellError(
            f"nothing here has a {effect} to act on", "Check the target, product and effect"
        )
    if (
        effect == "capacity"
        and factor not in (0, 1)
        and not any(_is_finite(network, *item) for item in reach.items())
    ):
        raise CellError(
            "nothing here has a finite capacity to scale",
            "Give it one, or shut it with a factor of 0",
        )
    if effect == "stock" and factor > 1:
        raise CellError("stock can only be lost", "Give a factor from 0 to 1")
    return reach


def _masks(
    network: Network, target: Target, products: Array, whole: bool, effect: str
) -> Iterator[tuple[Channel, Array]]:
    def of_kind(kind: str, count: int) -> Array:
        # One more, so that -1 can stand for none.
        return np.append(target.chosen if target.kind == kind else np.zeros(count, bool), False)

    sites, fleets, crews = (
        of_kind(kind, len(getattr(network, f"{kind}s"))) for kind in ("site", "fleet", "crew")
    )
    lines = of_kind("line", len(network.lines))[:-1] | sites[network.lines.site]
    routings = lines[network.routings.line] & products[network.routings.product]
    stocks = sites[network.stocks.site] & products[network.stocks.product]
    supplies = sites[network.supplies.supplier] & products[network.supplies.product]
    demand = sites[network.demand.customer] & products[network.demand.product]
    carried = products[network.routes.product]
    lanes, outbound = (
        of_kind("lane", len(network.routes))[:-1] & carried,
        sites[network.routes.origin] & carried,
    )
    if effect == "capacity":
        yield from ((Channel.SITE_CAPACITY, sites[:-1] & whole), (Channel.STOCK_CAPACITY, stocks))
        yield from ((Channel.SUPPLY_SPEED, supplies), (Channel.GATE_CAPACITY, demand))
        yield from ((Channel.VEHICLES, fleets[:-1]), (Channel.CREW_SIZE, crews[:-1]))
        yield Channel.ROUTE_CAPACITY, lanes | outbound
        yield (Channel.LINE_SPEED, lines) if whole else (Channel.ROUTING_SPEED, routings)
    elif effect == "time":
        yield Channel.LEAD_TIME, supplies & (means(network.supplies.lead_time) > 0)
        travelled = (
            np.fmax(means(network.routes.transit_time), means(network.routes.return_time)) > 0
        )
        yield (
            Channel.TRANSIT_TIME,
            (lanes | outbound | fleets[network.routes.fleet] & carried) & travelled,
        )
        yield Channel.REPAIR_TIME, lines & whole & (means(network.lines.repair_time) > 0)
    elif effect == "cost":
        yield from (
            (Channel.PURCHASE_COST, supplies),
            (Channel.LANE_COST, lanes),
            (Channel.HANDLING_COST, outbound),
        )
        yield from (
            (Channel.HOLDING_COST, stocks),
            (Channel.ROUTING_COST, routings),
            (Channel.HOURLY_COST, lines & whole),
        )
        overheads = network.overheads
        yield (
            Channel.OVERHEAD,
            (
                sites[overheads.site]
                | np.append(lines, False)[overheads.line]
                | fleets[overheads.fleet]
                | crews[overheads.crew]
            )
            & whole,
        )
    else:
        yield (Channel.STOCK, stocks) if effect == "stock" else (Channel.DEMAND, demand)


def _is_finite(network: Network, channel: Channel, rows: Array) -> bool:
    sizes = {
        Channel.SITE_CAPACITY: network.sites.throughput,
        Channel.SUPPLY_SPEED: network.supplies.capacity,
        Channel.VEHICLES: network.fleets.vehicles,
        Channel.CREW_SIZE: network.crews.columns["size"],
    }
    if channel in (Channel.LINE_SPEED, Channel.ROUTING_SPEED):
        routings = network.routings[
            np.isin(network.routings.line, rows) if channel is Channel.LINE_SPEED else rows
        ]
        return any(
            means(routings.columns[time]).any()
            for time in ("unit_time", "batch_time", "setup_time")
        )
    return channel in sizes and bool(np.isfinite(sizes[channel][rows]).any())
