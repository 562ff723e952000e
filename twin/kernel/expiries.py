"""Has MRP require again the stock on hand that will expire before it is used."""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Schedule, State, StockState
from twin.kernel.requirements import bucket_of, clear
from twin.kernel.storage import NONE


@compiled
def require_what_expires(state: State, stock: StockState) -> None:
    """Adds to `gross`. The lot that expires first is used first."""
    schedule = state.schedules[stock.number]
    _gather_lots(state, stock, schedule)
    unused = 0.0
    for bucket in range(schedule.buckets):
        unused += state.expiring[bucket]
        expired = max(unused, 0.0)
        unused -= expired + state.gross[bucket]
        state.gross[bucket] += expired


@inlined
def _gather_lots(state: State, stock: StockState, schedule: Schedule) -> None:
    """Puts each lot in the first bucket that it can't serve. `previous` links those to visit."""
    clear(state.expiring, 0, schedule.buckets)
    last = schedule.origin + (schedule.buckets - 1) * schedule.bucket
    index = stock.first_lot
    state.lots[index].previous = NONE
    while index != NONE:
        lot = state.lots[index]
        index = lot.previous
        if lot.key > last:
            continue
        state.expiring[bucket_of(schedule, int(lot.key) + schedule.bucket - 1)] += lot.units
        child = lot.child
        while child != NONE:
            state.lots[child].previous = index
            index = child
            child = state.lots[child].sibling
