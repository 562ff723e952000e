"""Keeps what a stock owes to customers by the day that it is needed, for MRP to plan by."""

from twin.clock import DAY
from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import plus
from twin.kernel.records import Schedule, State, StockState
from twin.kernel.storage import NONE


@inlined
def place_of(state: State, schedule: Schedule, day: int) -> int:
    """Where a day lies in `bookings`. It is beside the other stocks', which are reviewed next."""
    return schedule.first_booking + day * state.clock.booking_stocks


@compiled
def book(state: State, stock: StockState, needed: int, units: float) -> None:
    """Adds units that are needed at a tick, or takes them off."""
    if stock.supply != NONE or state.schedules[stock.number].first_booking == NONE:
        return
    schedule = state.schedules[stock.number]
    pass_days(state, schedule)
    day = min(needed // DAY, state.clock.booking_days - 1)
    if day >= schedule.next_day:
        place = place_of(state, schedule, day)
        state.bookings[place] = plus(state.bookings[place], units)
        schedule.booked = plus(schedule.booked, units)
        schedule.end_day = max(schedule.end_day, day + 1)


@compiled
def pass_days(state: State, schedule: Schedule) -> None:
    """What was booked for the days that have begun is simply owed from now on."""
    while schedule.next_day * DAY <= state.clock.now:
        units = state.bookings[place_of(state, schedule, schedule.next_day)]
        schedule.booked = plus(schedule.booked, -units)
        schedule.next_day += 1
