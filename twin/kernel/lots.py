"""Keeps perishable units by their expiry, so that the oldest go first. Lots that travel are chained by `next`."""

from twin.clock import NEVER
from twin.kernel.agenda import next_serial, schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim, dequeue, enqueue, release
from twin.kernel.records import State, Stock
from twin.kernel.storage import NONE


@compiled
def _new_lot(state: State, units: float, expires: float) -> int:
    index = claim(state.lots)
    lot = state.lots[index]
    lot.units, lot.key, lot.serial = units, expires, next_serial(state)
    return index


@inlined
def fresh_lot(state: State, stock: Stock, units: float) -> int:
    """NONE for a product that keeps."""
    return (
        NONE
        if stock.shelf_life == NEVER
        else _new_lot(state, units, float(state.clock.now + stock.shelf_life))
    )


@compiled
def pick_lots(state: State, stock: Stock, units: float) -> int:
    """Call this once the units have left `on_hand`, so that the last of the stock takes the last of the lots."""
    chain, empty = NONE, stock.on_hand.amount == 0
    while stock.first_lot != NONE and (units > stock.dust or empty):
        index = stock.first_lot
        lot = state.lots[index]
        if lot.units > units + stock.dust and not empty:
            lot.units -= units
            index = _new_lot(state, units, lot.key)
        else:
            stock.first_lot = dequeue(state.lots, index)
        units -= state.lots[index].units
        state.lots[index].next, chain = chain, index
    return chain


@compiled
def shelve_lots(state: State, stock: Stock, chain: int) -> None:
    while chain != NONE:
        index, chain = chain, state.lots[chain].next
        stock.first_lot = enqueue(state.lots, stock.first_lot, index)
    if stock.first_lot != NONE and state.lots[stock.first_lot].key < stock.next_expiry:
        stock.next_expiry = int(state.lots[stock.first_lot].key)
        tick = max(stock.next_expiry, state.clock.now)
        schedule(
            state,
            tick,
            Phase.EXPIRY.value,
            stock.number,
            Due.EXPIRY.value,
            stock.number,
            stock.next_expiry,
        )


@compiled
def discard_lots(state: State, chain: int) -> None:
    while chain != NONE:
        index, chain = chain, state.lots[chain].next
        release(state.lots, index)


@compiled
def drop_expired(state: State, stock: Stock, until: int) -> float:
    """Returns the units in the lots that expire by `until`."""
    units = 0.0
    while stock.first_lot != NONE and state.lots[stock.first_lot].key <= until:
        index = stock.first_lot
        units += state.lots[index].units
        stock.first_lot = dequeue(state.lots, index)
        release(state.lots, index)
    stock.next_expiry = NEVER
    shelve_lots(state, stock, NONE)
    return units
