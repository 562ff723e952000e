"""Chooses among a buyer's routes, and places the parts of its order with their sources."""

import numpy as np

from twin.kernel.agenda import next_stamp
from twin.kernel.availability import give_to_available, stop_weighing, take_offers
from twin.kernel.codes import Cause, Sourcing, Stage, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim
from twin.kernel.fulfilment import change_backlog, last_chance, open_part, schedule_deadline
from twin.kernel.listing import enlist
from twin.kernel.lookahead import fetch_for_shipment
from twin.kernel.merits import best_route, seeks_best
from twin.kernel.quantities import order_size, order_size_within, plus
from twin.kernel.queues import join_queue, set_key
from twin.kernel.quotas import divide, end_of_priority, first_usable, next_part, set_portions
from twin.kernel.reasons import reason_at
from twin.kernel.receipts import note_holdup, schedule_receipt
from twin.kernel.records import Route, ScheduledReceipt, State, StockState
from twin.kernel.stocks import owe
from twin.kernel.storage import NONE, Bits
from twin.kernel.suppliers import accept
from twin.kernel.ties import DRAW_BITS, draw_for, mixed
from twin.kernel.trace import id_of, log_order


@compiled
def drawn_first_choice(state: State, first: int, end: int) -> int:
    """One of a buyer's routes of the best priority, to stand for them all. It is drawn by share."""
    point = draw_for(state, Bits(0)) * 0.5**DRAW_BITS
    last = end_of_priority(state, first, end) - 1
    # The buyer's lines may have a share too.
    shares = 0.0
    for index in range(first, last + 1):
        shares += state.routes[index].share
    point *= shares
    while first < last and point >= state.routes[first].share:
        point -= state.routes[first].share
        first += 1
    return first


@compiled
def usual_routes(state: State, first: int, end: int) -> tuple[int, int]:
    """The span of a buyer's routes that its orders now go to, with each one's `portion` set."""
    start = first_usable(state, first, end)
    must_wait = start == end
    if must_wait:
        start = first
    stop = end_of_priority(state, start, end)
    set_portions(state, start, stop, must_wait)
    return start, stop


@inlined
def choose_routes(
    state: State, first: int, end: int, sourcing: int, units: float, may_split: bool
) -> tuple[int, int]:
    """The span of a buyer's routes that its order goes to, with each one's `part` of it set."""
    if first + 1 == end:
        state.routes[first].part = units
        return first, end
    return _choose_among(state, first, end, sourcing, units, may_split)


@compiled
def _choose_among(
    state: State, first: int, end: int, sourcing: int, units: float, may_split: bool
) -> tuple[int, int]:
    if sourcing == Sourcing.PRIORITY:
        return _give_by_priority(state, first, end, units, may_split)
    if sourcing == Sourcing.SPLIT and may_split:
        _split_by_stock(state, first, end, units)
        return first, end
    if seeks_best(sourcing):
        taker = NONE if state.routes[first].is_ranked else best_route(state, first, end, sourcing)
        may_split = False
    else:
        taker = give_to_available(state, first, end, units)
    if taker == NONE:
        return _give_by_priority(state, first, end, units, may_split)
    state.routes[taker].part = units
    return taker, taker + 1


@compiled
def _give_by_priority(
    state: State, first: int, end: int, units: float, may_split: bool
) -> tuple[int, int]:
    start, stop = usual_routes(state, first, end)
    if start + 1 == stop:
        state.routes[start].part = units
    else:
        divide(state, start, stop, units, may_split)
    return start, stop


@compiled
def _split_by_stock(state: State, first: int, end: int, units: float) -> None:
    """Each route's part is what its source has, by priority. The rest goes to the usual ones."""
    left = units
    start = first_usable(state, first, end)
    while start < end and left > 0:
        stop = end_of_priority(state, start, end)
        left = plus(left, -take_offers(state, start, stop, left, np.inf, False))
        start = first_usable(state, stop, end)
    stop_weighing(state, first, end)
    if left > 0:
        _give_by_priority(state, first, end, left, True)
    for index in range(first, end):
        route = state.routes[index]
        route.part += route.offered
        route.offered = 0.0


@inlined
def new_open_order(state: State, route: Route, units: float, placed: int, draw: int) -> int:
    """An order that is in no queue yet. The caller gives it its `receipt` or its `line`."""
    index = claim(state.orders)
    order = state.orders[index]
    is_purchase = state.stocks[route.source].supply != NONE
    order.route = route.number
    order.units = units
    order.serial = placed
    order.draw = draw
    order.stamp = next_stamp(state)
    order.stage = Stage.SUPPLIER_QUEUE if is_purchase else Stage.AT_SOURCE
    order.receipt = NONE
    order.line = NONE
    order.rejects = 0.0
    order.unowed = 0.0
    order.allotted = 0.0
    order.overdue = False
    order.has_conditions = False
    order.dormant = False
    order.is_loan = False
    order.lent = 0.0
    enlist(state, index)
    return index


@inlined
def _place_with_source(state: State, index: int, due: int) -> None:
    order = state.orders[index]
    source = state.stocks[state.routes[order.route].source]
    set_key(state, source, order)
    if source.supply != NONE:
        accept(state, state.supplies[source.supply], index)
        return
    if order.unowed == 0:
        owe(state, source, order.units, id_of(state, order), due)
    join_queue(state, source, index)


@compiled
def order_for_customer(
    state: State,
    route: Route,
    number: int,
    units: float,
    placed: int,
    draw: int,
    overdue: bool,
    ships_complete: bool,
) -> int:
    """Places one part of the line `number` with the route's source. Returns the open order."""
    line = state.order_lines[number]
    now = state.clock.now
    index = new_open_order(state, route, units, placed, draw)
    order = state.orders[index]
    order.line = number
    order.overdue = overdue
    is_choosy = state.demand[line.demand].min_life > 0
    order.has_conditions = ships_complete or is_choosy or line.opens > now
    if ships_complete:
        line.waiting_part = index
    if last_chance(state, line) <= now and state.stocks[route.source].supply == NONE:
        order.unowed = units
    open_part(state, line)
    change_backlog(state, order, units)
    schedule_deadline(state, index)
    _place_with_source(state, index, line.due)
    return index


@inlined
def _draw_of_supply(state: State, route: Route, receipt: int) -> int:
    """A stock may order again at the same tick, and that order needs a draw of its own."""
    earlier = state.receipts[receipt].previous
    if earlier != receipt and state.receipts[earlier].placed == state.clock.now:
        return draw_for(state, mixed(route.names, state.stocks[route.stock].replenishments))
    return draw_for(state, route.names)


@inlined
def new_stock_order(
    state: State, route: Route, units: float, order_id: int, due: int, placed: int, event: int
) -> int:
    """A stock's open order and its scheduled receipt, by the minimum and the multiple."""
    stock = state.stocks[route.stock]
    fetch_for_shipment(state, route)
    units = order_size(route, units)
    good = units * route.mean_yield
    receipt = schedule_receipt(
        state, stock, good, order_id, due, route.number, route.mean_lead_time
    )
    index = new_open_order(state, route, units, placed, _draw_of_supply(state, route, receipt))
    order = state.orders[index]
    order.receipt = receipt
    state.receipts[receipt].stage = order.stage
    log_order(state, event, route.source, route.number, units, order_id, due, stock.last_order)
    if route.lateral:
        state.stocks[route.source].lent += units
    return index


@compiled
def order_on_route(
    state: State,
    route: Route,
    units: float,
    order_id: int,
    due: int,
    placed: int,
    event: int,
    lent: float,
) -> int:
    """Orders for a stock. `lent` good units replace loans. Returns the scheduled receipt."""
    index = new_stock_order(state, route, units, order_id, due, placed, event)
    order = state.orders[index]
    receipt = order.receipt
    order.lent = lent
    if lent > 0 and route.on_cycle:
        # Or else the source could borrow the very units back.
        state.stocks[route.source].lent += lent
    _place_with_source(state, index, due)
    return receipt


@inlined
def buy(
    state: State,
    stock: StockState,
    wanted: float,
    order_id: int,
    due: int,
    placed: int,
    event: int,
    lent: float,
) -> None:
    """Orders `wanted` good units for a stock, as of the tick `placed`, by no lateral route.

    `lent` of the units replace what the stock has lent.
    """
    has_one_route = stock.first_route + 1 == stock.end_route
    if has_one_route and lent == 0 and stock.max_stock == np.inf:
        route = state.routes[stock.first_route]
        units = wanted / route.mean_yield
        number = order_on_route(state, route, units, order_id, due, placed, event, 0.0)
        note_lateness(state, state.receipts[number], route, route, placed)
    else:
        _buy_in_parts(state, stock, wanted, order_id, due, placed, event, lent)


@compiled
def _buy_in_parts(
    state: State,
    stock: StockState,
    wanted: float,
    order_id: int,
    due: int,
    placed: int,
    event: int,
    lent: float,
) -> None:
    first, end = choose_routes(
        state, stock.first_route, stock.end_route, stock.sourcing, wanted, True
    )
    usual = usual_route(state, stock)
    # An order that is rerouted still counts in the position.
    replaced = wanted if event == TraceEvent.REROUTED else 0.0
    index = next_part(state, first, end)
    while index != NONE:
        route = state.routes[index]
        room = stock.max_stock - stock.position + replaced
        units = order_size_within(route, route.part / route.mean_yield, room)
        route.part = 0.0
        if units > 0:
            own = min(lent, units * route.mean_yield)
            lent -= own
            number = order_on_route(state, route, units, order_id, due, placed, event, own)
            note_lateness(state, state.receipts[number], usual, route, placed)
        index = next_part(state, first, end)
    if lent > 0:
        stock.lent += lent


@inlined
def usual_route(state: State, stock: StockState) -> Route:
    """The route that would take the stock's order were nothing shut."""
    if state.clock.bypassed > 0:
        return state.routes[drawn_first_choice(state, stock.first_route, stock.end_route)]
    return state.routes[stock.first_route]


@inlined
def note_lateness(
    state: State, receipt: ScheduledReceipt, usual: Route, taken: Route, placed: int
) -> None:
    """New supply is expected as of `placed`. What time a backup adds is the disruption's doing."""
    receipt.expected -= state.clock.now - placed
    if usual.bypassed:
        receipt.expected -= max(taken.mean_lead_time - usual.mean_lead_time, 0.0)
        delay = state.clock.now + taken.mean_lead_time - receipt.expected
        note_holdup(receipt, reason_at(Cause.DISRUPTION, usual.source), delay)
