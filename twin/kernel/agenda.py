"""The events that are still to come.

Only the events of the present slot of time are kept in order, so the heap stays small however large
the network.
"""

from twin.kernel.addresses import prefetch
from twin.kernel.codes import PHASE_BITS, Due
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim, release
from twin.kernel.records import Event, State

CHAINS = 8
"""A slot's events hang on several chains, so that the processor can fetch several rows at once."""
SERIAL_BITS = 39
LAST_STOCK = (1 << 24) - 1
DRAWN_TURNS = 1 << 20
"""So many numbers up to LAST_STOCK stand for no stock, and order what comes after them all."""
STAMP_MASK = (1 << 31) - 1


@inlined
def next_serial(state: State) -> int:
    """A number that is higher than all before it, to break ties by."""
    state.clock.serial += 1
    return state.clock.serial


@inlined
def next_stamp(state: State) -> int:
    """A small number that tells an open order from the earlier users of its row."""
    return next_serial(state) & STAMP_MASK


@inlined
def next_id(state: State) -> int:
    """Numbers orders, jobs and shipments for the trace."""
    state.clock.last_id += 1
    return state.clock.last_id


@inlined
def moment_of(tick: int, phase: int) -> int:
    """A tick and a phase in one number, which sorts by both."""
    return (tick << PHASE_BITS) + phase


@inlined
def _before(event: Event, moment: int, tie: int) -> bool:
    """Uses `|` and `&`, which need no branches."""
    return (event.moment < moment) | ((event.moment == moment) & (event.tie < tie))


@inlined
def _sift_up(state: State, place: int, moment: int, tie: int) -> int:
    """Lifts a gap in the heap to where an event belongs, and returns that place."""
    while place > 0:
        parent = (place - 1) >> 1
        if _before(state.agenda[parent], moment, tie):
            break
        state.agenda[place] = state.agenda[parent]
        place = parent
    return place


@compiled
def schedule(
    state: State, tick: int, phase: int, stock: int, kind: int, subject: int, stamp: int
) -> None:
    """Events of one moment go by `stock`, and then in the order that they were scheduled."""
    clock = state.clock
    if tick >= clock.horizon:
        return
    moment = max(moment_of(tick, phase), clock.moment)
    tie = (int(stock) << SERIAL_BITS) + next_serial(state)
    slot = (moment >> PHASE_BITS) >> clock.slot_bits
    if slot <= clock.slot:
        _add_event(state, moment, tie, kind, subject, stamp)
    else:
        index = claim(state.later)
        event = state.later[index]
        event.moment = moment
        event.tie = tie
        event.kind = kind
        event.subject = subject
        event.stamp = stamp
        # Row 0 is the pool's own, so it can stand for the end of a chain.
        chain = slot * CHAINS + clock.serial % CHAINS
        event.next = state.slots[chain]
        state.slots[chain] = index
        clock.later += 1


@inlined
def _add_event(state: State, moment: int, tie: int, kind: int, subject: int, stamp: int) -> None:
    event = state.agenda[_sift_up(state, state.clock.agenda, moment, tie)]
    state.clock.agenda += 1
    event.moment = moment
    event.tie = tie
    event.kind = kind
    event.subject = subject
    event.stamp = stamp


@inlined
def is_on_order(kind: int) -> bool:
    """Whether the subject of such an event is an open order."""
    return kind == Due.ORDER_DUE or kind == Due.PATIENCE_END or kind == Due.EARLIEST


@inlined
def is_waiting(state: State, index: int, stamp: int) -> bool:
    """Whether the order that an event was scheduled for is still open."""
    order = state.orders[index]
    return order.stamp == stamp and order.units > 0


@compiled
def open_next_slot(state: State) -> None:
    """Sorts the next slot that has events, without those of orders that have shipped."""
    clock = state.clock
    while clock.agenda == 0 and clock.later > 0:
        clock.slot += 1
        for place in range(_gather_slot(state)):
            event = state.agenda[place]
            if not is_on_order(event.kind) or is_waiting(state, event.subject, event.stamp):
                _add_event(state, event.moment, event.tie, event.kind, event.subject, event.stamp)


@inlined
def _gather_slot(state: State) -> int:
    """Moves the slot's events into the empty agenda's room, unsorted. Returns their count."""
    first_chain = state.clock.slot * CHAINS
    count = 0
    count_before = -1
    while count > count_before:
        count_before = count
        for chain in range(first_chain, first_chain + CHAINS):
            if state.slots[chain] != 0:
                _move_first_of_chain(state, chain, state.agenda[count])
                count += 1
    state.clock.later -= count
    return count


@inlined
def _move_first_of_chain(state: State, chain: int, event: Event) -> None:
    index = state.slots[chain]
    later = state.later[index]
    event.moment = later.moment
    event.tie = later.tie
    event.stamp = later.stamp
    event.kind = later.kind
    event.subject = later.subject
    state.slots[chain] = later.next
    prefetch(state.later[later.next])
    order = later.subject if is_on_order(later.kind) else 0
    prefetch(state.orders[order])
    release(state.later, index)


@compiled
def drop_first_event(state: State) -> None:
    """Sinks the gap to the bottom and then lifts the last event, which halves the comparisons."""
    agenda = state.agenda
    state.clock.agenda -= 1
    length = state.clock.agenda
    place = 0
    child = 1
    while child < length:
        left = agenda[child]
        # Arithmetic, since the processor would guess a branch wrong half the time.
        takes_right = _before(agenda[child + 1], left.moment, left.tie) & (child + 1 < length)
        child += takes_right
        agenda[place] = agenda[child]
        place = child
        child = 2 * child + 1
    last = agenda[length]
    place = _sift_up(state, place, last.moment, last.tie)
    agenda[place] = last
