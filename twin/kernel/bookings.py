"""Keeps what a stock owes to customers by day, for MRP to plan by."""

from twin.clock import DAY, NEVER
from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import plus
from twin.kernel.records import Booking, OpenOrder, Schedule, State, StockState
from twin.kernel.storage import NONE


@inlined
def booking_of(state: State, schedule: Schedule, day: int) -> Booking:
    """A day's row. It lies beside those of the other stocks, which are reviewed next."""
    return state.bookings[schedule.first_booking + day * state.clock.booking_stocks]


@compiled
def book(state: State, stock: StockState, order: OpenOrder, units: float) -> None:
    """Adds units of a customer's open order, or takes them off.

    They are needed with their day's first, and fall due as it ends. So rounding makes none late.
    """
    if stock.supply != NONE or state.schedules[stock.number].first_booking == NONE:
        return
    schedule = state.schedules[stock.number]
    line = state.order_lines[order.line]
    last_day = state.clock.booking_days - 1
    pass_days(state, schedule)

    day = min(line.needed // DAY, last_day)
    if day >= schedule.next_day:
        booking = booking_of(state, schedule, day)
        if units > 0 and (booking.needed == 0 or line.needed < booking.needed_at):
            booking.needed_at = line.needed
        booking.needed = plus(booking.needed, units)
        schedule.booked = plus(schedule.booked, units)
        schedule.end_day = max(schedule.end_day, day + 1)

    patience = state.demand[line.demand].patience
    # What can't wait at all is never owed.
    if patience == NEVER or line.due + patience <= order.serial:
        return
    day = min((line.due + DAY - 1) // DAY, last_day)
    if day >= schedule.next_day:
        booking = booking_of(state, schedule, day)
        booking.impatient = plus(booking.impatient, units)
    else:
        schedule.overdue = plus(schedule.overdue, units)


@compiled
def pass_days(state: State, schedule: Schedule) -> None:
    """What was booked for the days that have begun is simply owed, or overdue, from now on."""
    while schedule.next_day * DAY <= state.clock.now:
        booking = booking_of(state, schedule, schedule.next_day)
        schedule.booked = plus(schedule.booked, -booking.needed)
        schedule.overdue += booking.impatient
        schedule.next_day += 1
