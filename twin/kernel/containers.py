"""Pools, rings and queues over table rows. Nothing here allocates memory."""

from typing import TypeVar

from twin.kernel.addresses import prefetch
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import Pooled, Queued
from twin.kernel.storage import NONE, KernelTable

P = TypeVar("P", bound=Pooled)
Q = TypeVar("Q", bound=Queued)


@inlined
def claim(pool: KernelTable[P]) -> int:
    """Takes a free row. Its fields are as its last user left them."""
    index = pool[0].next
    pool[0].next = pool[index].next
    prefetch(pool[pool[0].next])
    pool[0].previous -= 1
    pool[index].next = NONE
    return index


@inlined
def release(pool: KernelTable[P], index: int) -> None:
    """Gives a row back."""
    pool[index].next = pool[0].next
    pool[0].next = index
    pool[0].previous += 1


@inlined
def spare(pool: KernelTable[P]) -> int:
    """How many rows are free."""
    return pool[0].previous


@inlined
def append(pool: KernelTable[P], first: int, index: int) -> int:
    """Adds a row at the end of a ring, and returns the ring's first row."""
    row = pool[index]
    if first == NONE:
        row.next = row.previous = index
        return index
    row.next = first
    row.previous = pool[first].previous
    pool[row.previous].next = pool[first].previous = index
    return first


@inlined
def remove(pool: KernelTable[P], first: int, index: int) -> int:
    """Takes a row out of a ring, and returns the ring's first row."""
    row = pool[index]
    if row.next == index:
        return NONE
    pool[row.previous].next = row.next
    pool[row.next].previous = row.previous
    return row.next if first == index else first


@inlined
def following(pool: KernelTable[P], first: int, index: int) -> int:
    """The next row of a ring, or NONE after its last."""
    return NONE if pool[index].next == first else pool[index].next


@inlined
def goes_before(one: Q, other: Q) -> bool:
    """Whether a row's turn comes before another's."""
    if one.key != other.key:
        return one.key < other.key
    if one.serial != other.serial:
        return one.serial < other.serial
    return one.draw < other.draw


@inlined
def meld(rows: KernelTable[Q], one: int, other: int) -> int:
    """Joins two queues by their heads, and returns the new head."""
    a = rows[one]
    b = rows[other]
    if goes_before(b, a):
        a.sibling = b.child
        b.child = one
        return other
    b.sibling = a.child
    a.child = other
    return one


@inlined
def enqueue(rows: KernelTable[Q], head: int, index: int) -> int:
    """Returns the queue's new head. A queue is a pairing heap, so a long backlog stays cheap."""
    rows[index].child = NONE
    return index if head == NONE else meld(rows, head, index)


@inlined
def dequeue(rows: KernelTable[Q], head: int) -> int:
    """Removes the head, and returns the new one."""
    child = rows[head].child
    if child == NONE or rows[child].sibling == NONE:
        return child
    return _meld_siblings(rows, child)


@compiled
def _meld_siblings(rows: KernelTable[Q], child: int) -> int:
    """Melds them in pairs, and then the pairs from last to first."""
    pairs = NONE
    while child != NONE:
        merged = child
        partner = rows[child].sibling
        child = NONE
        if partner != NONE:
            child = rows[partner].sibling
            merged = meld(rows, merged, partner)
        rows[merged].sibling = pairs
        pairs = merged
    head = NONE
    while pairs != NONE:
        merged = pairs
        pairs = rows[pairs].sibling
        head = merged if head == NONE else meld(rows, head, merged)
    return head
