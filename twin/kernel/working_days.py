"""The clock of a wait at a source. For a lead time in `wd`, it runs only on working days."""

from twin.clock import DAY, NEVER
from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import area_until, set_level
from twin.kernel.records import State, StockState, Supply
from twin.kernel.storage import NONE
from twin.kernel.streams import whole_ticks


@inlined
def counts_working_days(state: State, source: StockState) -> bool:
    """Whether the source is a supplier whose lead time is in `wd`."""
    return source.supply != NONE and state.supplies[source.supply].first_day != NONE


@compiled
def worked_by(state: State, supply: Supply, tick: int) -> int:
    """The working time from the first of the supplier's days until a tick."""
    low = supply.first_day
    high = supply.last_day
    while low < high:
        middle = (low + high + 1) >> 1
        if state.working_days[middle] <= tick:
            low = middle
        else:
            high = middle - 1
    into_day = tick - state.working_days[low]
    if low < supply.last_day:
        into_day = min(into_day, DAY)
    return int(low - supply.first_day) * DAY + into_day


@compiled
def calendar_time_from(state: State, supply: Supply, start: int, work: int) -> int:
    """The ticks that so much working time takes. What ends with a day ends as the next begins."""
    if work == 0:
        return 0
    worked = worked_by(state, supply, start) + work
    day = min(worked // DAY, supply.last_day - supply.first_day)
    end = state.working_days[supply.first_day + day] + worked - day * DAY
    return min(end - start, NEVER)


@inlined
def lasting(state: State, source: StockState, wait: int) -> int:
    """The ticks from now that a wait at the source takes."""
    if counts_working_days(state, source):
        return calendar_time_from(state, state.supplies[source.supply], state.clock.now, wait)
    return wait


@inlined
def days_off(state: State, source: StockState, wait: float) -> int:
    """The ticks that don't count within a wait from now."""
    if counts_working_days(state, source):
        work = whole_ticks(wait)
        supply = state.supplies[source.supply]
        return calendar_time_from(state, supply, state.clock.now, work) - work
    return 0


@inlined
def time_shut(state: State, source: StockState) -> int:
    """How much of the time that counts the source has been shut for so far."""
    if counts_working_days(state, source):
        supply = state.supplies[source.supply]
        return int(area_until(supply.downtime, worked_by(state, supply, state.clock.now)))
    return int(area_until(source.downtime, state.clock.now))


@inlined
def note_shut(state: State, source: StockState) -> None:
    """Call this when a stock or a supplier shuts or opens again."""
    downtime = 1.0 if source.shut else 0.0
    set_level(source.downtime, state.clock.now, downtime)
    if counts_working_days(state, source):
        supply = state.supplies[source.supply]
        set_level(supply.downtime, worked_by(state, supply, state.clock.now), downtime)
