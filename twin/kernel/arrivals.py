"""When customers order.

Demand doesn't depend on the state of the chain, so it is drawn a window ahead, one row at a time, and NumPy sorts it.
An arrival is one number: its tick within the window, and below that 0 for the next listed order or 1 + its demand row.
"""

from twin.clock import NEVER
from twin.kernel.codes import Status
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Cadence, State
from twin.kernel.storage import NONE
from twin.kernel.streams import draw_here, whole_ticks


@compiled
def _after_paced_gap(state: State, cadence: Cadence, tick: int, gap: float) -> int:
    """A demand factor is the speed at which the gap to the next order passes."""
    while True:
        step = state.steps[cadence.step]
        if step.end > tick:
            passed = (step.end - tick) * step.factor
            if passed > gap:
                return tick + whole_ticks(gap / step.factor)
            if step.end == NEVER:
                return NEVER
            gap, tick = gap - passed, step.end
        cadence.step += 1


@inlined
def after_gap(state: State, cadence: Cadence, tick: int, gap: float) -> int:
    return (
        tick + whole_ticks(gap)
        if cadence.step == NONE
        else _after_paced_gap(state, cadence, tick, gap)
    )


@compiled
def draw_window(state: State) -> int:
    """Draws the next window's arrivals. If they outgrow their table, goes on from there at the next call."""
    clock = state.clock
    start, bits = clock.window_end, clock.demand_bits
    end = min(start + clock.window_length, clock.horizon)
    count, room = clock.drawn_arrivals, state.counts.arrivals
    while (
        count < room
        and clock.drawn_listed < state.counts.listed
        and state.listed[clock.drawn_listed].placed < end
    ):
        state.arrivals[count] = max(state.listed[clock.drawn_listed].placed - start, 0) << bits
        clock.drawn_listed += 1
        count += 1
    while count < room and clock.drawn_cadences < state.counts.cadences:
        cadence = state.cadences[clock.drawn_cadences]
        stream, row = state.streams[cadence.interval], cadence.demand + 1
        tick, stop = cadence.next, min(end, cadence.last + 1)
        while tick < stop and count < room:
            state.arrivals[count] = (max(tick - start, 0) << bits) + row
            count += tick >= 0
            tick = after_gap(state, cadence, tick, draw_here(state, stream))
        cadence.next = tick
        clock.drawn_cadences += tick >= stop
    clock.drawn_arrivals = count
    if count == room:
        return Status.CROWDED.value
    clock.window_start, clock.window_end, clock.next_arrival, clock.arrivals = start, end, 0, count
    clock.drawn_arrivals = clock.drawn_cadences = 0
    return Status.UNSORTED.value


@inlined
def tick_at(state: State, place: int) -> int:
    return state.clock.window_start + (state.arrivals[place] >> state.clock.demand_bits)


@inlined
def demand_at(state: State, place: int) -> int:
    """NONE for a listed order."""
    return (state.arrivals[place] & ((1 << state.clock.demand_bits) - 1)) - 1
