"""Amounts that are integrated over time, and the daily series that they are posted to."""

import numpy as np

from twin.clock import DAY, NEVER
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Day, Level, State

TOLERANCE = 1e-9


@inlined
def set_level(level: Level, now: int, amount: float) -> None:
    level.area += level.amount * (now - level.since)
    level.amount, level.since = amount, now


@inlined
def plus(amount: float, change: float) -> float:
    """A sum that can't be negative, and is exactly 0 when all that came has gone."""
    total = amount + change
    return total if total > TOLERANCE * abs(change) else 0.0


@inlined
def add_to_level(level: Level, now: int, change: float) -> None:
    set_level(level, now, plus(level.amount, change))


@inlined
def area_until(level: Level, now: int) -> float:
    return level.area + level.amount * (now - level.since)


@inlined
def round_up(units: float, multiple: float) -> float:
    return float(np.ceil(units / multiple * (1 - TOLERANCE))) * multiple if multiple > 0 else units


@inlined
def round_down(units: float, multiple: float) -> float:
    return float(np.floor(units / multiple * (1 + TOLERANCE))) * multiple if multiple > 0 else units


@inlined
def today(state: State, series: int) -> Day:
    return state.days[state.clock.today + series]


@inlined
def day_of(state: State, tick: int, series: int) -> Day:
    """Anything before the start falls on the first day, and anything after the horizon on a spare one."""
    clock = state.clock
    if clock.now <= tick < clock.day_end:
        return today(state, series)
    day = (min(max(tick, 0), clock.horizon) - clock.midnight) // DAY + (tick >= clock.horizon)
    return state.days[day * clock.series + series]


@inlined
def change_holding_rate(state: State, day: Day, change: float) -> None:
    day.holding_rate += change
    day.holding_cost += change * (state.clock.day_end - state.clock.now)


@inlined
def _carry(level: Level, onto: Level, now: int) -> None:
    set_level(level, now, level.amount)
    onto.amount, onto.since = level.amount, now


@compiled
def close_day(state: State) -> None:
    clock = state.clock
    end = min(clock.day_end, clock.horizon)
    for series in range(clock.series):
        day, tomorrow = today(state, series), today(state, clock.series + series)
        tomorrow.on_hand, tomorrow.backlog, tomorrow.holding_rate = (
            day.on_hand,
            day.backlog,
            day.holding_rate,
        )
        tomorrow.holding_cost = day.holding_rate * (min(end + DAY, clock.horizon) - end)
        _carry(day.backorder_cost, tomorrow.backorder_cost, end)
        _carry(day.running_cost, tomorrow.running_cost, end)
        _carry(day.busy, tomorrow.busy, end)
    clock.day += 1
    clock.today += clock.series
    clock.day_end = min(clock.day_end + DAY, clock.horizon) if end < clock.horizon else NEVER
