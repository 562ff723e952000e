"""Counts units in and out of a stock."""

from twin.clock import NEVER
from twin.kernel.capital import value_of
from twin.kernel.codes import Alert, Allocation, Cause, TraceEvent
from twin.kernel.compiler import compiled, inlined
from twin.kernel.components import has_enough
from twin.kernel.followups import (
    call_to_recheck,
    call_to_review,
    call_to_serve,
    call_to_serve_in_turn,
    call_to_start,
    notify,
)
from twin.kernel.levels import change_holding_rate, set_level, today
from twin.kernel.lots import (
    drop_expired,
    pick_lots,
    set_aside_old_lots,
    shelve_lots,
    shrink_lots,
    units_in,
)
from twin.kernel.quantities import covers, note_size, plus, share_of, slack, unreserved
from twin.kernel.queues import has_orders, rejoin_queue
from twin.kernel.reasons import reason_at
from twin.kernel.records import Gauge, State, StockState
from twin.kernel.rounding import scaled
from twin.kernel.storage import NONE
from twin.kernel.trace import log, log_transport


@compiled
def _read_gauge(state: State, stock: StockState, gauge: Gauge, reading: float) -> None:
    gauge.lowest = min(gauge.lowest, reading)
    gauge.highest = max(gauge.highest, reading)
    if (reading < gauge.low or reading > gauge.high) and not stock.alerted:
        stock.alerted = True
        notify(state, Alert.GAUGE, stock.number)


@inlined
def move_position(state: State, stock: StockState, change: float) -> None:
    """Changes the inventory position. A fall to the trigger calls for a review."""
    stock.position += change
    if stock.position <= stock.trigger and change < 0:
        call_to_review(state, stock.number)
    if stock.watched:
        _read_gauge(state, stock, stock.position_gauge, stock.position)


@inlined
def note_need(stock: StockState, due: int) -> None:
    """What the position can't cover is needed by `due`, which passes to the orders it sets off."""
    if stock.position < -stock.tolerance:
        stock.need_by = min(stock.need_by, due)


@inlined
def owe(state: State, stock: StockState, units: float, order_id: int, due: int) -> None:
    """Takes units that an order or a job will need off the position."""
    note_size(stock, units)
    move_position(state, stock, -units)
    stock.last_order = order_id
    note_need(stock, due)


@compiled
def _after_special_change(state: State, stock: StockState, change: float) -> None:
    """Tells a process that watches the stock, and a site whose storage is limited."""
    if stock.in_progress:
        today(state, stock.series).on_hand -= change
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
def set_on_hand(state: State, stock: StockState, amount: float) -> None:
    """Changes what is on hand, with its holding cost. The position is left as it is."""
    now = state.clock.now
    change = amount - stock.on_hand.amount
    day = today(state, stock.series)
    set_level(stock.on_hand, now, amount)
    day.on_hand += change
    day.value_gained += value_of(state, stock, change)
    change_holding_rate(state, day, change * stock.holding_cost)
    if stock.special:
        _after_special_change(state, stock, change)


@inlined
def take(state: State, stock: StockState, units: float) -> None:
    """Takes units off what is on hand. A remainder that is only rounding error goes too."""
    left = stock.on_hand.amount - units
    set_on_hand(state, stock, left if left > slack(stock, units) else 0.0)


@inlined
def take_lots(state: State, stock: StockState, units: float) -> int:
    """As `take`, and returns the chain of the lots taken, or NONE."""
    take(state, stock, units)
    return NONE if stock.first_lot == NONE else pick_lots(state, stock, units)


@compiled
def take_fresh_lots(state: State, stock: StockState, units: float, min_life: int) -> int:
    """As `take_lots`, from the lots that have so many ticks of shelf life left."""
    too_old = set_aside_old_lots(state, stock, min_life)
    lots = take_lots(state, stock, units)
    shelve_lots(state, stock, too_old)
    return lots


@compiled
def fresh_units(state: State, stock: StockState, min_life: int) -> float:
    """The units on hand that have so many ticks of shelf life left, and aren't in quality hold."""
    too_old = set_aside_old_lots(state, stock, min_life)
    old_units = units_in(state, too_old)
    shelve_lots(state, stock, too_old)
    return stock.on_hand.amount - old_units - stock.in_hold


@inlined
def usable_units(state: State, stock: StockState, min_life: int) -> float:
    """The unreserved units that a customer who wants so much shelf life would take."""
    if min_life == 0 or stock.first_lot == NONE:
        return unreserved(stock)
    return min(unreserved(stock), fresh_units(state, stock, min_life) - stock.reserved_fresh)


@compiled
def receive(state: State, stock: StockState, units: float, lots: int) -> None:
    """Adds units, and their chain of lots, to what is on hand."""
    set_on_hand(state, stock, stock.on_hand.amount + units)
    note_size(stock, stock.on_hand.amount)
    if lots != NONE:
        shelve_lots(state, stock, lots)
        if stock.next_expiry < state.clock.now:
            expire(state, stock, state.clock.now - 1)
    offer_stock(state, stock)


@inlined
def offer_stock(state: State, stock: StockState) -> None:
    """Tells the orders and jobs that wait for the stock to look again."""
    if stock.first_aside != NONE:
        rejoin_queue(state, stock, stock.first_aside)
        stock.first_aside = NONE
    elif has_orders(stock) and stock.allocation == Allocation.FAIR_SHARE:
        # It shares once, after all the parts of what its source has just shared out are in.
        call_to_serve_in_turn(state, stock)
    elif has_orders(stock):
        call_to_serve(state, stock.number)
    if stock.awaited > 0:
        for index in range(stock.first_user, stock.end_user):
            user = state.users[index]
            root = state.shortages[user.tree + 1]
            if root.routing != NONE and has_enough(stock, root.least_units):
                call_to_recheck(state, index)
                if state.lines[user.line].idle_machines >= 1:
                    call_to_start(state, user.line)


@compiled
def release_from_hold(state: State, stock: StockState, units: float) -> float:
    """Ends a quality hold, and returns what is left of its units. Losses fall on the oldest."""
    left = plus(units, -stock.lost_in_hold)
    stock.lost_in_hold = plus(stock.lost_in_hold, -units)
    stock.in_hold = plus(stock.in_hold, -left)
    stock.reserved = plus(stock.reserved, -left)
    offer_stock(state, stock)
    return left


@compiled
def _write_off(state: State, stock: StockState, units: float, held: float, cause: int) -> None:
    """`held` of the units were in quality hold."""
    take(state, stock, units)
    stock.in_hold = plus(stock.in_hold, -held)
    stock.reserved = plus(stock.reserved, -held)
    stock.lost_in_hold += held
    if not covers(stock, 0.0):
        # Some of what is on the dock has gone.
        call_to_serve(state, stock.number)
    move_position(state, stock, -units)
    note_loss(state, stock, units, reason_at(cause, stock.number))
    stock.last_order = 0


@inlined
def note_loss(state: State, stock: StockState, units: float, why: int) -> None:
    """Until supply makes them good, so many units of any shortfall are put down to a reason."""
    stock.loss += units
    stock.loss_reason = why
    stock.loss_time = max(stock.loss_time, state.clock.now)


@compiled
def expire(state: State, stock: StockState, until: int) -> None:
    """Writes off the lots that expire by the tick `until`."""
    units = drop_expired(state, stock, until)
    on_hand = stock.on_hand.amount
    units = on_hand if stock.first_lot == NONE else min(units, on_hand)
    if units > 0:
        stock.expired += units
        cost = units * stock.disposal_cost
        today(state, stock.series).holding_cost += cost
        # What is in quality hold is the youngest, so it expires last.
        held = plus(stock.in_hold, units - on_hand)
        _write_off(state, stock, units, held, Cause.EXPIRY)
        log_transport(state, TraceEvent.EXPIRED, stock.number, NONE, units, 0, 0, cost, NEVER)


@compiled
def destroy(state: State, stock: StockState, kept_share: float) -> None:
    """Writes off all but a share of the stock, evenly from its lots and its quality hold."""
    on_hand = stock.on_hand.amount
    units = scaled(state, stock.rounding, stock.whole, on_hand, 1 - kept_share)
    if units > 0:
        lost_share = units / on_hand
        stock.destroyed += units
        shrink_lots(state, stock, 1 - lost_share)
        held = share_of(stock, stock.in_hold, lost_share)
        _write_off(state, stock, units, held, Cause.DISRUPTION)
        log(state, TraceEvent.DESTROYED, stock.number, units, 0)
