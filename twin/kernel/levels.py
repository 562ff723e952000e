"""Amounts that are integrated over time, and the daily series that they are posted to."""

from twin.clock import DAY, NEVER
from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import plus
from twin.kernel.records import DayTotals, Level, State


@inlined
def set_level(level: Level, now: int, amount: float) -> None:
    """Adds the time at the old amount to the area, and goes on at the new one."""
    level.area += level.amount * (now - level.since)
    level.amount = amount
    level.since = now


@inlined
def add_to_level(level: Level, now: int, change: float) -> None:
    """Changes the amount from now on."""
    set_level(level, now, plus(level.amount, change))


@inlined
def area_until(level: Level, now: int) -> float:
    """The level's integral from the start until now."""
    return level.area + level.amount * (now - level.since)


@inlined
def today(state: State, series: int) -> DayTotals:
    """Today's totals for a series."""
    return state.days[state.clock.today + series]


@inlined
def day_of(state: State, tick: int, series: int) -> DayTotals:
    """Ticks before the start fall on the first day, and those from the horizon on a spare one."""
    clock = state.clock
    if clock.now <= tick < clock.day_end:
        return today(state, series)
    within_run = min(max(tick, 0), clock.horizon)
    day = (within_run - clock.midnight) // DAY
    if tick >= clock.horizon:
        day += 1
    return state.days[day * clock.series + series]


@inlined
def change_holding_rate(state: State, day: DayTotals, change: float) -> None:
    """Changes the cost a tick for the rest of the day."""
    day.holding_rate += change
    day.holding_cost += change * (state.clock.day_end - state.clock.now)


@inlined
def _carry(level: Level, onto: Level, now: int) -> None:
    set_level(level, now, level.amount)
    onto.amount = level.amount
    onto.since = now


@compiled
def close_day(state: State) -> None:
    """Carries each series' levels over to the next day, and moves the clock's day on."""
    clock = state.clock
    end = min(clock.day_end, clock.horizon)
    next_end = min(end + DAY, clock.horizon)
    for series in range(clock.series):
        tomorrow = today(state, clock.series + series)
        _open_day(tomorrow, today(state, series), end, next_end)
    clock.day += 1
    clock.today += clock.series
    clock.day_end = next_end if end < clock.horizon else NEVER


@inlined
def _open_day(day: DayTotals, day_before: DayTotals, start: int, end: int) -> None:
    day.on_hand = day_before.on_hand
    day.backlog = day_before.backlog
    day.holding_rate = day_before.holding_rate
    day.holding_cost = day_before.holding_rate * (end - start)
    _carry(day_before.backorder_cost, day.backorder_cost, start)
    _carry(day_before.running_cost, day.running_cost, start)
    _carry(day_before.busy, day.busy, start)
