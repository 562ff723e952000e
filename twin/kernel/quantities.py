"""How quantities are compared, split and rounded.

Minimums, multiples, partial shipments and lots are here; shares are in `quotas`, and yields in
`rounding`. These functions change no stock. Their callers move the goods. Every route of a whole
product has a whole multiple, so what is rounded to that is whole.
"""

import numpy as np

from twin.kernel.compiler import inlined
from twin.kernel.records import Lot, OpenOrder, Route, StockState
from twin.kernel.rounding import whole_down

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
def free_units(stock: StockState) -> float:
    """What is on hand and usable, less all that is owed."""
    return stock.position - stock.on_order - stock.in_hold


@inlined
def covers(stock: StockState, units: float) -> bool:
    """Whether so many units are to be had."""
    return unreserved(stock) >= units - slack(stock, units)


# Rounding.


@inlined
def _doubt(count: float) -> float:
    """The error that a count of multiples may carry."""
    return min(TOLERANCE * abs(count), 1e-3)


@inlined
def round_up(units: float, multiple: float) -> float:
    """To a multiple, unless that is 0."""
    if multiple > 0:
        count = units / multiple
        return float(np.ceil(count - _doubt(count))) * multiple
    return units


@inlined
def round_down(units: float, multiple: float) -> float:
    """To a multiple, unless that is 0."""
    if multiple > 0:
        count = units / multiple
        return float(np.floor(count + _doubt(count))) * multiple
    return units


# Orders.


@inlined
def order_size(route: Route, units: float) -> float:
    """An order, raised to the supplier's minimum and then to the route's multiple."""
    return round_up(max(units, route.min_order), route.multiple)


@inlined
def headroom(stock: StockState) -> float:
    """The good units that could be ordered without taking the position above `max_stock`."""
    return max(stock.max_stock - stock.position, 0.0)


@inlined
def order_size_within(route: Route, units: float, room: float) -> float:
    """As `order_size`, but cut to the largest order whose good units fit the room, or to 0."""
    size = order_size(route, units)
    most = room / route.mean_yield
    if size <= most * (1 + TOLERANCE):
        return size
    size = round_down(most, route.multiple)
    return size if size >= max(route.min_order * (1 - TOLERANCE), SMALLEST_ORDER) else 0.0


@inlined
def take_rejects(source: StockState, order: OpenOrder, units: float) -> float:
    """Takes the bad units that go with so many good ones off an order, and returns them."""
    rejects = order.rejects
    if rejects > 0 and units < order.units:
        rejects *= units / order.units
        rejects = whole_down(rejects) if source.whole else rejects
    order.rejects -= rejects
    return rejects


@inlined
def take_unowed(order: OpenOrder, units: float) -> float:
    """Takes those of its next units that aren't owed off an order, and returns them."""
    staying = min(order.unowed, order.units - units)
    leaving = order.unowed - staying
    order.unowed = staying
    return leaving


@inlined
def multiples_above(gap: float, order_quantity: float) -> float:
    """The least multiple of the order quantity that is more than the gap."""
    count = float(np.floor(gap / order_quantity)) + 1
    return count * order_quantity


# Partial shipments.


@inlined
def part_of(stock: StockState, route: Route, units: float, usable: float) -> float:
    """How much of an order could ship, if so many of the stock's units are `usable` for it."""
    if usable >= units - slack(stock, units):
        return units
    part = round_down(usable, route.multiple)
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
def part_on_vehicle(source: StockState, route: Route, room: float, is_empty: bool) -> float:
    """How much of an order that doesn't fit goes on a vehicle with `room` for so many units.

    The route's rules against splitting give way only where even an empty vehicle takes nothing.
    A whole unit that is larger than a vehicle travels alone.
    """
    part = round_down(room, route.multiple) if route.partial else 0.0
    if is_empty and part == 0:
        return max(whole_down(room), 1.0) if source.whole else room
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
def share_of(stock: StockState, units: float, share: float) -> float:
    """A share of some of the stock's units: for a whole product, to the nearest unit."""
    exact = units * share
    return whole_down(exact + 0.5) if stock.whole else exact


@inlined
def splits_lot(stock: StockState, lot: Lot, units: float) -> bool:
    """Whether taking so many units leaves some of the lot."""
    return lot.units > units + stock.tolerance
