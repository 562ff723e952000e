"""How quantities are compared, split and rounded.

Every rule that turns one number of units into another is here: shares, minimums, multiples, partial
shipments, lots and yields. These functions change no stock. Their callers move the goods.
"""

import numpy as np

from twin.kernel.compiler import inlined
from twin.kernel.records import Lot, Route, State, StockState
from twin.kernel.storage import NONE

TOLERANCE = 1e-9
"""Quantities that differ by less than this share of their size are equal."""
SMALLEST_ORDER = 1e-6


# Comparing, so that rounding error never becomes an order or a shortage.


@inlined
def plus(amount: float, change: float) -> float:
    """A sum that can't be negative, and is exactly 0 when all that came has gone."""
    total = amount + change
    return total if total > TOLERANCE * abs(change) else 0.0


@inlined
def note_size(stock: StockState, units: float) -> None:
    """Widens the stock's tolerance, since its sums carry the error of its largest amounts."""
    error = min(1e-11 * units, SMALLEST_ORDER / 2)
    stock.tolerance = max(stock.tolerance, error)


@inlined
def slack(stock: StockState, units: float) -> float:
    """How far from `units` still counts as equal at this stock."""
    return TOLERANCE * abs(units) + stock.tolerance


@inlined
def unreserved(stock: StockState) -> float:
    """What is on hand, less what is on the dock or in quality hold."""
    return stock.on_hand.amount - stock.reserved


@inlined
def covers(stock: StockState, units: float) -> bool:
    """Whether so many units are to be had."""
    return unreserved(stock) >= units - slack(stock, units)


# Rounding.


@inlined
def round_up(units: float, multiple: float) -> float:
    if multiple > 0:
        count = np.ceil(units / multiple * (1 - TOLERANCE))
        return float(count) * multiple
    return units


@inlined
def round_down(units: float, multiple: float) -> float:
    if multiple > 0:
        count = np.floor(units / multiple * (1 + TOLERANCE))
        return float(count) * multiple
    return units


@inlined
def scaled(units: float, factor: float) -> float:
    """The units after a yield, a loss or a factor on demand."""
    return units * factor


# Orders.


@inlined
def give_whole_order(route: Route) -> None:
    """Sets the route's `portion` to all of the order."""
    route.portion = 1.0


@inlined
def split_by_shares(state: State, first: int, end: int, must_wait: bool) -> None:
    """Sets the `portion` of each route in a span: by `share`, or evenly if none has one.

    A bypassed route gets nothing, unless the order `must_wait` because all routes are bypassed.
    """
    shares = 0.0
    usable = 0.0
    for index in range(first, end):
        route = state.routes[index]
        route.portion = 1.0 if must_wait or not route.bypassed else 0.0
        shares += route.portion * route.share
        usable += route.portion
    for index in range(first, end):
        route = state.routes[index]
        route.portion *= route.share / shares if shares > 0 else 1 / usable


@inlined
def part_for(route: Route, units: float) -> float:
    """The route's part of the order that has just been split."""
    return units * route.portion


@inlined
def order_size(state: State, route: Route, units: float) -> float:
    """A stock's order, raised to the supplier's minimum and then to the route's multiple."""
    supply = state.stocks[route.source].supply
    if supply != NONE:
        units = max(units, state.supplies[supply].min_order)
    return round_up(units, route.multiple)


@inlined
def multiples_above(gap: float, order_quantity: float) -> float:
    """The least multiple of the order quantity that is more than the gap."""
    count = float(np.floor(gap / order_quantity)) + 1
    return count * order_quantity


# Partial shipments.


@inlined
def part_in_stock(stock: StockState, route: Route, units: float) -> float:
    """How much of an order the stock could give."""
    if covers(stock, units):
        return units
    part = round_down(unreserved(stock), route.multiple)
    if route.partial and part > slack(stock, 0.0):
        return part
    return 0.0


@inlined
def part_within_throughput(route: Route, units: float, room: float, is_fresh_day: bool) -> float:
    """How much of an order may leave a site that has `room` for so many more units today.

    What can't be split, and exceeds a whole day's throughput, goes on a fresh day.
    """
    if units <= room * (1 + TOLERANCE):
        return units
    least_part = min(route.multiple, units) if route.partial else units
    if is_fresh_day and 0 < room < least_part:
        return least_part
    return round_down(room, least_part)


@inlined
def fits(load: float, room: float) -> bool:
    """Whether a load goes into the room that is left on a vehicle."""
    return not load > room * (1 + TOLERANCE)


@inlined
def part_on_vehicle(route: Route, room: float, is_empty: bool) -> float:
    """How much of an order that doesn't fit goes on a vehicle with `room` for so many units.

    The route's rules against splitting give way only where even an empty vehicle takes nothing.
    """
    part = round_down(room, route.multiple) if route.partial else 0.0
    if is_empty and part == 0:
        return room
    return part


@inlined
def part_to_undock(stock: StockState, route: Route, units: float) -> float:
    """How much of an order must leave the dock, now that more is reserved than is on hand."""
    missing = -unreserved(stock)
    if route.partial and missing < units - slack(stock, missing):
        return missing
    return units


# Lots.


@inlined
def splits_lot(stock: StockState, lot: Lot, units: float) -> bool:
    """Whether taking so many units leaves some of the lot."""
    return lot.units > units + stock.tolerance
