"""When customers order.

Demand doesn't depend on the state of the chain, so it is drawn a window ahead, one row at a time,
and NumPy sorts it. An arrival is one number. Its high bits are its tick within the window, and its
low bits are 0 for the next listed order, or else 1 + its row of demand.
"""

from twin.clock import NEVER
from twin.kernel.codes import Status
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Cadence, State
from twin.kernel.storage import NONE
from twin.kernel.streams import draw, draw_here, whole_ticks


@inlined
def _after_paced_gap(state: State, cadence: Cadence, tick: int, gap: float) -> int:
    """A demand factor is the speed at which the gap to the next order passes."""
    index = cadence.step
    while state.steps[index].end <= tick and state.steps[index].end < NEVER:
        index += 1
    step = state.steps[index]
    passed = (step.end - tick) * step.factor
    while passed <= gap and step.end < NEVER:
        gap -= passed
        tick = step.end
        index += 1
        step = state.steps[index]
        passed = step.volume
    cadence.step = index
    return tick + whole_ticks(gap / step.factor) if passed > gap else NEVER


@inlined
def after_gap(state: State, cadence: Cadence, tick: int, gap: float) -> int:
    """The tick of the next order, which follows the one at `tick` by a gap that was drawn."""
    if cadence.step == NONE:
        return tick + whole_ticks(gap)
    return _after_paced_gap(state, cadence, tick, gap)


@inlined
def _add_listed_orders(state: State, start: int, end: int) -> None:
    clock = state.clock
    room = state.counts.arrivals
    while clock.drawn_arrivals < room and clock.drawn_listed < state.counts.listed:
        placed = state.listed[clock.drawn_listed].placed
        if placed >= end:
            break
        state.arrivals[clock.drawn_arrivals] = max(placed - start, 0) << clock.demand_bits
        clock.drawn_listed += 1
        clock.drawn_arrivals += 1


@inlined
def _add_random_orders(state: State, start: int, end: int) -> None:
    clock = state.clock
    bits = clock.demand_bits
    count = clock.drawn_arrivals
    room = state.counts.arrivals
    while count < room and clock.drawn_cadences < state.counts.cadences:
        cadence = state.cadences[clock.drawn_cadences]
        stream = state.streams[cadence.interval]
        row = cadence.demand + 1
        tick = cadence.next
        stop = min(end, cadence.last + 1)
        while tick < min(stop, 0):
            tick = after_gap(state, cadence, tick, draw(state, cadence.interval))
        while tick < stop and count < room:
            state.arrivals[count] = ((tick - start) << bits) + row
            count += 1
            tick = after_gap(state, cadence, tick, draw_here(state, stream))
        cadence.next = tick
        if tick >= stop:
            clock.drawn_cadences += 1
    clock.drawn_arrivals = count


@compiled
def draw_window(state: State) -> int:
    """Draws the next window's arrivals. If they outgrow their table, the next call goes on."""
    clock = state.clock
    start = clock.window_end
    end = min(start + clock.window_length, clock.horizon)
    _add_listed_orders(state, start, end)
    _add_random_orders(state, start, end)
    if clock.drawn_arrivals == state.counts.arrivals:
        return Status.OUT_OF_ROOM.value
    clock.window_start = start
    clock.window_end = end
    clock.next_arrival = 0
    clock.arrivals = clock.drawn_arrivals
    clock.drawn_arrivals = 0
    clock.drawn_cadences = 0
    return Status.UNSORTED.value


@inlined
def tick_at(state: State, place: int) -> int:
    """The tick of an arrival."""
    return state.clock.window_start + (state.arrivals[place] >> state.clock.demand_bits)


@inlined
def demand_at(state: State, place: int) -> int:
    """An arrival's row of demand, or NONE for a listed order."""
    low_bits = (1 << state.clock.demand_bits) - 1
    return (state.arrivals[place] & low_bits) - 1
