"""Has an order that can't leave yet stand aside, so that it holds up no other."""

from twin.kernel.agenda import schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import enqueue, release
from twin.kernel.queues import join_queue, set_key
from twin.kernel.records import OpenOrder, State, StockState


@inlined
def is_early(state: State, order: OpenOrder) -> bool:
    """Whether the order's customer won't have it shipped yet."""
    return order.has_conditions and state.order_lines[order.line].opens > state.clock.now


@inlined
def must_stand_aside(state: State, order: OpenOrder) -> bool:
    """Whether the order has been withdrawn, is for a route that is shut, or is early."""
    return order.units == 0 or state.routes[order.route].shut or is_early(state, order)


@inlined
def give_back_share(state: State, stock: StockState, order: OpenOrder) -> None:
    """An order that has been taken out of the queue loses any fair share, and has its own turn."""
    if order.allotted > 0:
        order.allotted = 0.0
        set_key(state, stock, order)


@compiled
def stand_aside(state: State, stock: StockState, index: int) -> None:
    """Call this once such an order is out of the queue."""
    order = state.orders[index]
    route = state.routes[order.route]
    if order.units == 0:
        release(state.orders, index)
        return
    give_back_share(state, stock, order)
    if route.shut:
        route.first_parked = enqueue(state.orders, route.first_parked, index)
        return
    order.dormant = True
    # In this phase, it comes back along with the new orders of that moment.
    opens = state.order_lines[order.line].opens
    schedule(state, opens, Phase.REVIEW, stock.number, Due.EARLIEST, index, order.stamp)


@inlined
def wake(state: State, index: int) -> None:
    """Puts an order back in its source's queue, if it is dormant."""
    order = state.orders[index]
    if order.dormant:
        join_queue(state, state.stocks[state.routes[order.route].source], index)
