"""The events that are still to come.

Only the events of the present slot of time are kept in order, so the heap stays small however large the network.
"""

from twin.kernel.addresses import prefetch
from twin.kernel.codes import PHASE_BITS, Due
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim, release
from twin.kernel.records import Event, State

CHAINS = 8
"""A slot's events hang on several chains, so that the processor can wait for several rows at once."""
SERIAL_BITS = 39
LAST_STOCK = (1 << 24) - 1


@inlined
def next_serial(state: State) -> int:
    state.clock.serial += 1
    return state.clock.serial


@inlined
def next_id(state: State) -> int:
    """Numbers orders, jobs and shipments for the trace."""
    state.clock.last_id += 1
    return state.clock.last_id


@inlined
def moment_of(tick: int, phase: int) -> int:
    return (tick << PHASE_BITS) + phase


@inlined
def _before(event: Event, moment: int, tie: int) -> bool:
    return (event.moment < moment) | ((event.moment == moment) & (event.tie < tie))


@compiled
def _sift_up(state: State, place: int, moment: int, tie: int) -> int:
    while place > 0 and not _before(state.agenda[(place - 1) >> 1], moment, tie):
        state.agenda[place] = state.agenda[(place - 1) >> 1]
        place = (place - 1) >> 1
    return place


@compiled
def schedule(
    state: State, tick: int, phase: int, stock: int, kind: int, subject: int, stamp: int
) -> None:
    """Events of one moment go by `stock`, which is by site and product, and then in the order they were scheduled."""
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
        event.moment, event.tie, event.kind, event.subject, event.stamp = (
            moment,
            tie,
            kind,
            subject,
            stamp,
        )
        # Row 0 is the pool's own, so it can stand for the end of a chain.
        chain = slot * CHAINS + clock.serial % CHAINS
        event.next, state.slots[chain] = state.slots[chain], index
        clock.later += 1


@inlined
def _add_event(state: State, moment: int, tie: int, kind: int, subject: int, stamp: int) -> None:
    event = state.agenda[_sift_up(state, state.clock.agenda, moment, tie)]
    state.clock.agenda += 1
    event.moment, event.tie, event.kind, event.subject, event.stamp = (
        moment,
        tie,
        kind,
        subject,
        stamp,
    )


@inlined
def is_on_order(kind: int) -> bool:
    return kind == Due.ORDER_DUE or kind == Due.PATIENCE_END


@inlined
def is_waiting(state: State, order: int, stamp: int) -> bool:
    return state.orders[order].serial == stamp and state.orders[order].units > 0


@compiled
def open_next_slot(state: State) -> None:
    """Most orders ship before they are due, so their events are dropped here without ever being sorted."""
    clock = state.clock
    while clock.agenda == 0 and clock.later > 0:
        clock.slot += 1
        for place in range(_gather_slot(state)):
            event = state.agenda[place]
            if not is_on_order(event.kind) or is_waiting(state, event.subject, event.stamp):
                _add_event(state, event.moment, event.tie, event.kind, event.subject, event.stamp)


@inlined
def _gather_slot(state: State) -> int:
    """Moves the slot's events into the empty agenda's room, unsorted, and returns how many there are."""
    count, before = 0, -1
    while count > before:
        before = count
        for chain in range(state.clock.slot * CHAINS, (state.clock.slot + 1) * CHAINS):
            index = state.slots[chain]
            if index != 0:
                later, event = state.later[index], state.agenda[count]
                event.moment, event.tie, event.stamp = later.moment, later.tie, later.stamp
                event.kind, event.subject = later.kind, later.subject
                state.slots[chain] = later.next
                prefetch(state.later[later.next])
                prefetch(state.orders[later.subject if is_on_order(later.kind) else 0])
                release(state.later, index)
                count += 1
    state.clock.later -= count
    return count


@compiled
def drop_first_event(state: State) -> None:
    # Sinking the gap to the bottom and then lifting the last event takes half the comparisons of sinking that event.
    agenda = state.agenda
    state.clock.agenda -= 1
    length = state.clock.agenda
    place, child = 0, 1
    while child < length:
        child += _before(agenda[child + 1], agenda[child].moment, agenda[child].tie) & (
            child + 1 < length
        )
        agenda[place] = agenda[child]
        place, child = child, 2 * child + 1
    agenda[_sift_up(state, place, agenda[length].moment, agenda[length].tie)] = agenda[length]
