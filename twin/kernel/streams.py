"""Random draws. Each stream is a counter of its own, scrambled by SplitMix64 and inverted through a quantile table."""

import numpy as np

from twin.clock import NEVER
from twin.distributions.quantiles import CURVE, HALVINGS, PIECE_BITS
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import State, Stream
from twin.kernel.storage import Bits

_STEP = Bits(0x9E3779B97F4A7C15)
_CHANCE_BITS = 53
_LEAST_TAIL = 1 << (_CHANCE_BITS - 1 - HALVINGS)
_FRACTION_BITS = 52 - PIECE_BITS
_FIRST_PIECE = int(np.float64(_LEAST_TAIL).view(np.int64)) >> _FRACTION_BITS


@inlined
def scramble(bits: Bits) -> Bits:
    bits = (bits ^ (bits >> Bits(30))) * Bits(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> Bits(27))) * Bits(0x94D049BB133111EB)
    return bits ^ (bits >> Bits(31))


@compiled
def key_streams(state: State) -> None:
    """Each counter arrives holding the digest of its cell's names."""
    for index in range(state.counts.streams):
        stream = state.streams[index]
        stream.counter = scramble(stream.counter ^ state.clock.key)


@inlined
def draw_here(state: State, stream: Stream) -> float:
    """For the loop that does little else. Everything else calls `draw`."""
    if stream.steps == 0:
        return stream.shift
    stream.counter += _STEP
    chance = int(np.int64(scramble(stream.counter) >> Bits(64 - _CHANCE_BITS)))
    table = state.quantiles
    if stream.steps == CURVE:
        upper = chance >> (_CHANCE_BITS - 1)
        tail = max(chance ^ (upper * ((1 << _CHANCE_BITS) - 1)), _LEAST_TAIL)
        # A float's exponent and leading bits number the piece, and its other bits give the place within it.
        raw = int(np.float64(tail).view(np.int64))
        at = stream.place + 4 * (
            (raw >> _FRACTION_BITS) - _FIRST_PIECE + upper * (HALVINGS << PIECE_BITS)
        )
        x = (raw & ((1 << _FRACTION_BITS) - 1)) * 0.5**_FRACTION_BITS
        value = table[at] + x * table[at + 1] + x * x * (table[at + 2] + x * table[at + 3])
    else:
        at, length = stream.place, stream.steps
        while length > 1:
            half = length >> 1
            at += half * (table[at + half - 1] <= chance * 0.5**_CHANCE_BITS)
            length -= half
        value = table[at + stream.steps]
    return max(stream.shift + stream.scale * value, 0.0)


@compiled
def _draw_random(state: State, stream: Stream) -> float:
    return draw_here(state, stream)


@inlined
def draw(state: State, index: int) -> float:
    stream = state.streams[index]
    return stream.shift if stream.steps == 0 else _draw_random(state, stream)


@inlined
def whole_ticks(ticks: float) -> int:
    return int(min(ticks + 0.5, float(NEVER)))
