"""An order at a supplier: its turn at the capacity, its lead time, and its yield."""

from twin.kernel.agenda import schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue, release
from twin.kernel.records import State, Supply
from twin.kernel.shipping import join_queue
from twin.kernel.stocks import move_position, round_up
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks


@inlined
def purchase_size(supply: Supply, wanted: float) -> float:
    return round_up(max(wanted / supply.mean_yield, supply.min_order), supply.multiple)


@compiled
def accept(state: State, supply: Supply, index: int) -> None:
    if supply.unit_time == 0:
        _begin_lead_time(state, supply, index)
    else:
        supply.first_order = enqueue(state.orders, supply.first_order, index)
        if not supply.busy:
            _begin_turn(state, supply)


@compiled
def _begin_turn(state: State, supply: Supply) -> None:
    index = supply.first_order
    supply.busy = index != NONE
    if supply.busy:
        supply.first_order = dequeue(state.orders, index)
        end = state.clock.now + whole_ticks(state.orders[index].units * supply.unit_time)
        schedule(state, end, Phase.WORK.value, supply.outlet, Due.SUPPLIER_TURN_END.value, index, 0)


@inlined
def _supply_of(state: State, index: int) -> Supply:
    return state.supplies[state.stocks[state.routes[state.orders[index].route].source].supply]


@compiled
def end_turn(state: State, index: int) -> None:
    supply = _supply_of(state, index)
    _begin_lead_time(state, supply, index)
    _begin_turn(state, supply)


@compiled
def _begin_lead_time(state: State, supply: Supply, index: int) -> None:
    lead_time = whole_ticks(draw(state, supply.lead_time))
    if lead_time == 0:
        end_lead_time(state, index)
    else:
        schedule(state, state.clock.now + lead_time, Phase.WORK.value, supply.outlet, Due.LEAD_TIME_END.value, index, 0)


@compiled
def end_lead_time(state: State, index: int) -> None:
    order, supply = state.orders[index], _supply_of(state, index)
    route = state.routes[order.route]
    good_share = draw(state, supply.good_share)
    if good_share != supply.mean_yield:
        move_position(state, route.stock, order.units * (good_share - supply.mean_yield))
    if good_share == 0:
        route.purchase_cost += order.units * supply.unit_cost
        order.units = 0
        release(state.orders, index)
    else:
        order.units *= good_share
        order.paid_share = 1 / good_share
        join_queue(state, supply.outlet, index)
