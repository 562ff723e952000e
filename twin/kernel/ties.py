"""Draws that break ties, so that no name decides who goes first.

A draw depends only on its owner's names, the tick and the replication. So scenarios share it,
whatever else has happened in them.
"""

import numpy as np

from twin.kernel.agenda import DRAWN_TURNS
from twin.kernel.compiler import inlined
from twin.kernel.records import State
from twin.kernel.storage import Bits
from twin.kernel.streams import scramble

DRAW_BITS = 31


@inlined
def mixed(names: Bits, number: int) -> Bits:
    """Another digest for each number."""
    return scramble(names + scramble(Bits(np.int64(number))))


@inlined
def draw_for(state: State, names: Bits) -> int:
    """A whole number of DRAW_BITS, which is the same all through the present tick."""
    bits = mixed(names ^ state.clock.key, state.clock.now)
    return int(np.int64(bits >> Bits(64 - DRAW_BITS)))


@inlined
def draw_below(state: State, names: Bits, count: int) -> int:
    """As `draw_for`, from 0 up to `count`. It scales, since dividing is slow."""
    return draw_for(state, names) * int(count) >> DRAW_BITS


@inlined
def turn_for(state: State, names: Bits) -> int:
    """An event's drawn place among those of its moment, to schedule it by in place of a stock."""
    return draw_for(state, names) % DRAWN_TURNS


@inlined
def fraction_for(state: State, names: Bits) -> float:
    """A number from 0 up to 1, which is the same all through the replication."""
    bits = scramble(names ^ state.clock.key) >> Bits(11)
    return float(np.int64(bits)) * 0.5**53
