"""An order at a supplier: its turn at the capacity, its lead time and its yield. Time stands still while it is shut."""

from twin.clock import NEVER
from twin.kernel.agenda import next_serial, schedule
from twin.kernel.causes import holdup_on_route
from twin.kernel.codes import Cause, Due, Happening, Phase, Stage
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import dequeue, enqueue, release
from twin.kernel.levels import area_until, set_level, today
from twin.kernel.promises import drop_part, expect, move_on_to, note_holdup
from twin.kernel.records import Order, State, Supply
from twin.kernel.stocks import join_queue, reason
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, whole_ticks
from twin.kernel.trace import id_of, log_transport


@inlined
def _supply_of(state: State, order: Order) -> Supply:
    return state.supplies[state.stocks[state.routes[order.route].source].supply]


@compiled
def accept(state: State, supply: Supply, index: int) -> None:
    if supply.unit_time == 0:
        _begin_lead_time(state, supply, index)
    else:
        supply.first_order = enqueue(state.orders, supply.first_order, index)
        if supply.in_turn == NONE:
            _begin_turn(state, supply)


@compiled
def _begin_turn(state: State, supply: Supply) -> None:
    supply.in_turn = supply.first_order
    if supply.in_turn == NONE:
        supply.disrupted = supply.speed < 1
    else:
        supply.first_order = dequeue(state.orders, supply.in_turn)
        supply.left, supply.since = (
            state.orders[supply.in_turn].units * supply.unit_time,
            state.clock.now,
        )
        _schedule_turn_end(state, supply)


@compiled
def _schedule_turn_end(state: State, supply: Supply) -> None:
    supply.stamp = next_serial(state)
    if supply.speed > 0:
        end = state.clock.now + whole_ticks(supply.left / supply.speed)
        number = state.stocks[supply.outlet].supply
        schedule(
            state,
            end,
            Phase.WORK.value,
            supply.outlet,
            Due.SUPPLIER_TURN_END.value,
            number,
            supply.stamp,
        )


@compiled
def set_speed(state: State, supply: Supply, speed: float) -> None:
    now = state.clock.now
    supply.left = max(supply.left - (now - supply.since) * supply.speed, 0.0)
    supply.speed, supply.since = speed, now
    supply.disrupted = speed < 1 or (supply.disrupted and supply.in_turn != NONE)
    set_level(supply.downtime, now, 1.0 if speed == 0 else 0.0)
    if supply.in_turn != NONE:
        if state.orders[supply.in_turn].units == 0:
            supply.left = 0.0
        _schedule_turn_end(state, supply)


@compiled
def end_turn(state: State, supply: Supply) -> None:
    _begin_lead_time(state, supply, supply.in_turn)
    _begin_turn(state, supply)


@compiled
def _begin_lead_time(state: State, supply: Supply, index: int) -> None:
    order = state.orders[index]
    if order.units == 0:
        release(state.orders, index)
        return
    lead_time = draw(state, supply.lead_time)
    move_on_to(
        state,
        order.promise,
        Stage.LEAD_TIME.value,
        holdup_on_route(state, state.routes[order.route], order.stage),
    )
    order.stage = Stage.LEAD_TIME.value
    if order.promise != NONE:
        promise = state.promises[order.promise]
        promise.expected += lead_time - supply.mean_lead_time
        note_holdup(
            promise,
            reason(Cause.DISRUPTION.value, supply.outlet, NONE),
            lead_time * (supply.slowdown - 1),
        )
    order.since = whole_ticks(lead_time * supply.slowdown)
    if order.since == 0:
        _make_ready(state, supply, index)
    else:
        resume_lead_time(state, supply, index)


@compiled
def resume_lead_time(state: State, supply: Supply, index: int) -> None:
    """`since` holds the lead time left; from here on it holds the supplier's downtime so far."""
    order, now = state.orders[index], state.clock.now
    if supply.speed == 0:
        order.next, supply.first_paused = supply.first_paused, index
    else:
        schedule(
            state,
            now + order.since,
            Phase.WORK.value,
            supply.outlet,
            Due.LEAD_TIME_END.value,
            index,
            0,
        )
        order.since = int(area_until(supply.downtime, now))


@compiled
def end_lead_time(state: State, index: int) -> None:
    order = state.orders[index]
    supply = _supply_of(state, order)
    order.since = int(area_until(supply.downtime, state.clock.now)) - order.since
    if order.units == 0:
        release(state.orders, index)
    elif order.since == 0:
        _make_ready(state, supply, index)
    else:
        if order.promise != NONE:
            promise = state.promises[order.promise]
            note_holdup(
                promise,
                reason(Cause.DISRUPTION.value, supply.outlet, NONE),
                promise.longest + order.since,
            )
        resume_lead_time(state, supply, index)


@compiled
def pay(state: State, order: Order, units: float, shipment: int) -> None:
    route = state.routes[order.route]
    cost = units * _supply_of(state, order).unit_cost
    route.purchase_cost += cost
    today(state, state.stocks[route.source].series).purchase_cost += cost
    log_transport(
        state,
        Happening.PURCHASED.value,
        route.source,
        order.route,
        units,
        id_of(state, order),
        shipment,
        cost,
        NEVER,
    )


@compiled
def _make_ready(state: State, supply: Supply, index: int) -> None:
    order = state.orders[index]
    good_share = min(draw(state, supply.good_share), 1.0)
    order.stage = Stage.AT_SOURCE.value
    if order.promise != NONE:
        promise = state.promises[order.promise]
        promise.stage, promise.since = order.stage, state.clock.now
        expect(state, promise, order.units * (good_share - supply.mean_yield))
    if good_share == 0:
        pay(state, order, order.units, 0)
        drop_part(state, order.promise)
        order.units = 0
        release(state.orders, index)
    else:
        order.units *= good_share
        order.paid_share = 1 / good_share
        join_queue(state, state.stocks[supply.outlet], index)
