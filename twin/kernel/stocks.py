"""Counts units in and out of a stock, so that rounding dust never becomes an order or a shortage."""

from twin.clock import NEVER
from twin.kernel.codes import Alert, Cause, Happening
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import enqueue
from twin.kernel.followups import (
    call_to_recheck,
    call_to_review,
    call_to_serve,
    call_to_start,
    notify,
)
from twin.kernel.levels import TOLERANCE, change_holding_rate, plus, set_level, today
from twin.kernel.lots import drop_expired, pick_lots, shelve_lots
from twin.kernel.records import Gauge, State, Stock
from twin.kernel.storage import NONE
from twin.kernel.trace import log

SMALLEST_ORDER = 1e-6


@inlined
def reason(cause: int, stock: int, resource: int) -> int:
    """A cause of shortage and its place, in one number. The resource is NONE, a line, or `on_lane` of a lane."""
    return ((int(resource) + 1) << 32) + (int(stock) << 8) + cause


@inlined
def on_lane(lane: int) -> int:
    return -2 - lane


@inlined
def slack(stock: Stock, units: float) -> float:
    """How far from `units` still counts as equal. A stock's sums also carry dust from its largest amounts."""
    return TOLERANCE * abs(units) + stock.dust


@inlined
def note_size(stock: Stock, units: float) -> None:
    stock.dust = max(stock.dust, min(1e-11 * units, SMALLEST_ORDER / 2))


@inlined
def unreserved(stock: Stock) -> float:
    """Goods on the dock or in quality hold are on hand, but not to be had."""
    return stock.on_hand.amount - stock.reserved


@inlined
def covers(stock: Stock, units: float) -> bool:
    return unreserved(stock) >= units - slack(stock, units)


@compiled
def _read_gauge(state: State, stock: Stock, gauge: Gauge, reading: float) -> None:
    gauge.lowest, gauge.highest = min(gauge.lowest, reading), max(gauge.highest, reading)
    if (reading < gauge.low or reading > gauge.high) and not stock.alerted:
        stock.alerted = True
        notify(state, Alert.GAUGE.value, stock.number)


@inlined
def move_position(state: State, stock: Stock, change: float) -> None:
    stock.position += change
    if stock.position <= stock.trigger and change < 0:
        call_to_review(state, stock.number)
    if stock.watched:
        _read_gauge(state, stock, stock.position_gauge, stock.position)


@inlined
def owe(state: State, stock: Stock, units: float, order: int, due: int) -> None:
    """What the stock can't cover from its position is needed by `due`, which passes to the jobs that it sets off."""
    note_size(stock, units)
    move_position(state, stock, -units)
    stock.last_order = order
    if stock.position < -stock.dust:
        stock.need_by = min(stock.need_by, due)


@compiled
def _after_special_change(state: State, stock: Stock, change: float) -> None:
    if stock.watched:
        _read_gauge(state, stock, stock.on_hand_gauge, stock.on_hand.amount)
    site = state.sites[stock.site]
    if site.storage < NEVER:
        site.load = plus(site.load, change * stock.load)
        overflow = plus(site.load, -site.storage)
        extra_cost = (overflow - site.overflow.amount) * site.overflow_cost
        change_holding_rate(state, today(state, site.series), extra_cost)
        set_level(site.overflow, state.clock.now, overflow)


@inlined
def set_on_hand(state: State, stock: Stock, amount: float) -> None:
    now, change, day = state.clock.now, amount - stock.on_hand.amount, today(state, stock.series)
    set_level(stock.on_hand, now, amount)
    day.on_hand += change
    change_holding_rate(state, day, change * stock.holding_cost)
    if stock.special:
        _after_special_change(state, stock, change)


@inlined
def take(state: State, stock: Stock, units: float) -> None:
    left = stock.on_hand.amount - units
    set_on_hand(state, stock, left if left > slack(stock, units) else 0.0)


@compiled
def take_lots(state: State, stock: Stock, units: float) -> int:
    take(state, stock, units)
    return NONE if stock.first_lot == NONE else pick_lots(state, stock, units)


@compiled
def receive(state: State, stock: Stock, units: float, lots: int) -> None:
    set_on_hand(state, stock, stock.on_hand.amount + units)
    note_size(stock, stock.on_hand.amount)
    if lots != NONE:
        shelve_lots(state, stock, lots)
        if stock.next_expiry < state.clock.now:
            expire(state, stock, state.clock.now - 1)
    offer_stock(state, stock)


@inlined
def offer_stock(state: State, stock: Stock) -> None:
    """Tells the orders and jobs that wait for the stock to look again."""
    if stock.first_order != NONE:
        call_to_serve(state, stock.number)
    if stock.awaited > 0:
        for index in range(stock.first_user, stock.end_user):
            user = state.users[index]
            root = state.lacks[user.tree + 1]
            if root.routing != NONE and covers(stock, root.least_units):
                call_to_recheck(state, index)
                if state.lines[user.line].idle_machines >= 1:
                    call_to_start(state, user.line)


@inlined
def join_queue(state: State, stock: Stock, order: int) -> None:
    stock.first_order = enqueue(state.orders, stock.first_order, order)
    if stock.first_order == order:
        call_to_serve(state, stock.number)


@compiled
def release_from_hold(state: State, stock: Stock, units: float) -> float:
    """Returns what is left of the units. Losses in the hold fall on its oldest."""
    units, stock.lost_in_hold = plus(units, -stock.lost_in_hold), plus(stock.lost_in_hold, -units)
    stock.in_hold, stock.reserved = plus(stock.in_hold, -units), plus(stock.reserved, -units)
    offer_stock(state, stock)
    return units


@compiled
def _write_off(
    state: State, stock: Stock, units: float, held: float, cause: int, happening: int
) -> None:
    """`held` of the units were in quality hold."""
    take(state, stock, units)
    stock.in_hold, stock.reserved = plus(stock.in_hold, -held), plus(stock.reserved, -held)
    stock.lost_in_hold += held
    if not covers(stock, 0.0):
        state.clock.next_to_revisit = 1
    move_position(state, stock, -units)
    stock.loss += units
    stock.loss_reason, stock.loss_time = (
        reason(cause, stock.number, NONE),
        max(stock.loss_time, state.clock.now),
    )
    stock.last_order = 0
    log(state, happening, stock.number, units, 0)


@compiled
def expire(state: State, stock: Stock, until: int) -> None:
    units = drop_expired(state, stock, until)
    units = stock.on_hand.amount if stock.first_lot == NONE else min(units, stock.on_hand.amount)
    if units > 0:
        stock.expired += units
        held = plus(stock.in_hold, units - stock.on_hand.amount)
        _write_off(state, stock, units, held, Cause.EXPIRY.value, Happening.EXPIRED.value)


@compiled
def destroy(state: State, stock: Stock, kept_share: float) -> None:
    units = stock.on_hand.amount * (1 - kept_share)
    if units > 0:
        stock.destroyed += units
        lots = lot = NONE if stock.first_lot == NONE else pick_lots(state, stock, float(NEVER))
        while lot != NONE:
            state.lots[lot].units *= kept_share
            lot = state.lots[lot].next
        shelve_lots(state, stock, lots)
        _write_off(
            state,
            stock,
            units,
            stock.in_hold * (1 - kept_share),
            Cause.DISRUPTION.value,
            Happening.DESTROYED.value,
        )
