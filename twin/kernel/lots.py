"""Keeps perishable units by expiry, so the oldest go first. Travelling lots chain by `next`."""

from twin.clock import NEVER
from twin.kernel.agenda import next_serial, schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.containers import claim, dequeue, enqueue, release
from twin.kernel.quantities import share_of, splits_lot
from twin.kernel.records import State, StockState
from twin.kernel.storage import NONE


@compiled
def _new_lot(state: State, units: float, expires: float) -> int:
    index = claim(state.lots)
    lot = state.lots[index]
    lot.units = units
    lot.key = expires
    lot.serial = next_serial(state)
    return index


@inlined
def dated_lot(state: State, stock: StockState, units: float, expires: int) -> int:
    """A lot that expires at a tick, or NONE for a product that keeps."""
    if stock.shelf_life == NEVER:
        return NONE
    return _new_lot(state, units, float(expires))


@inlined
def fresh_lot(state: State, stock: StockState, units: float) -> int:
    """A lot with a full shelf life, or NONE for a product that keeps."""
    return dated_lot(state, stock, units, state.clock.now + stock.shelf_life)


@compiled
def pick_lots(state: State, stock: StockState, units: float) -> int:
    """Takes the oldest lots for units that have just left `on_hand`, and returns their chain."""
    chain = NONE
    takes_all = stock.on_hand.amount == 0
    while stock.first_lot != NONE and (units > stock.tolerance or takes_all):
        index = stock.first_lot
        lot = state.lots[index]
        if splits_lot(stock, lot, units) and not takes_all:
            lot.units -= units
            index = _new_lot(state, units, lot.key)
        else:
            stock.first_lot = dequeue(state.lots, index)
        picked = state.lots[index]
        units -= picked.units
        picked.next = chain
        chain = index
    return chain


@compiled
def shelve_lots(state: State, stock: StockState, chain: int) -> None:
    """Adds a chain of lots to the stock's, and schedules the first expiry."""
    while chain != NONE:
        index = chain
        chain = state.lots[index].next
        stock.first_lot = enqueue(state.lots, stock.first_lot, index)
    if stock.first_lot != NONE and state.lots[stock.first_lot].key < stock.next_expiry:
        expiry = int(state.lots[stock.first_lot].key)
        stock.next_expiry = expiry
        tick = max(expiry, state.clock.now)
        schedule(state, tick, Phase.EXPIRY, stock.number, Due.EXPIRY, stock.number, expiry)


@compiled
def discard_lots(state: State, chain: int) -> None:
    """Frees a chain of lots that have been sold or consumed."""
    while chain != NONE:
        index = chain
        chain = state.lots[chain].next
        release(state.lots, index)


@compiled
def drop_expired(state: State, stock: StockState, until: int) -> float:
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


@inlined
def set_aside_old_lots(state: State, stock: StockState, min_life: int) -> int:
    """Takes out the lots with less shelf life left, and returns their chain to be shelved again."""
    chain = NONE
    good_until = state.clock.now + min_life
    while stock.first_lot != NONE and state.lots[stock.first_lot].key < good_until:
        index = stock.first_lot
        stock.first_lot = dequeue(state.lots, index)
        state.lots[index].next = chain
        chain = index
    return chain


@inlined
def units_in(state: State, chain: int) -> float:
    """The units in a chain of lots."""
    units = 0.0
    while chain != NONE:
        units += state.lots[chain].units
        chain = state.lots[chain].next
    return units


@inlined
def shrink_lots(state: State, stock: StockState, kept_share: float) -> None:
    """Leaves each of the stock's lots with a share of its units."""
    chain = pick_lots(state, stock, float(NEVER))
    index = chain
    units = 0.0
    kept = 0.0
    # It is the running sum that is rounded, so that whole lots add up to what is left.
    while index != NONE:
        lot = state.lots[index]
        units += lot.units
        lot.units = share_of(stock, units, kept_share) - kept
        kept += lot.units
        index = lot.next
    shelve_lots(state, stock, chain)
