"""Random draws. A stream is a counter, scrambled by SplitMix64 and inverted by a quantile table."""

import numpy as np

from twin.clock import NEVER
from twin.distributions.quantiles import CURVE, HALVINGS, PIECE_BITS
from twin.kernel.compiler import compiled, inlined
from twin.kernel.records import State, Stream
from twin.kernel.storage import Bits

_STEP = Bits(0x9E3779B97F4A7C15)
_CHANCE_BITS = 53
_CHANCE_MASK = (1 << _CHANCE_BITS) - 1
_LEAST_TAIL = 1 << (_CHANCE_BITS - 1 - HALVINGS)
_FRACTION_BITS = 52 - PIECE_BITS
_FRACTION_MASK = (1 << _FRACTION_BITS) - 1
_PIECES_IN_TAIL = HALVINGS << PIECE_BITS
_FIRST_PIECE = int(np.float64(_LEAST_TAIL).view(np.int64)) >> _FRACTION_BITS


@inlined
def scramble(bits: Bits) -> Bits:
    """SplitMix64's mix of 64 bits, or of each of an array of them."""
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
def _on_curve(state: State, stream: Stream, chance: int) -> float:
    """The quantile of a continuous distribution: a cubic on each piece of each tail."""
    is_upper = chance >> (_CHANCE_BITS - 1)
    # The upper half is mirrored by arithmetic, since a branch would be guessed wrong half the time.
    mirrored = chance ^ (is_upper * _CHANCE_MASK)
    tail = max(mirrored, _LEAST_TAIL)
    # A float's exponent and leading bits number the piece, and the others give the place within it.
    bits = int(np.float64(tail).view(np.int64))
    piece = (bits >> _FRACTION_BITS) - _FIRST_PIECE
    piece += is_upper * _PIECES_IN_TAIL
    fraction = (bits & _FRACTION_MASK) * 0.5**_FRACTION_BITS
    return _cubic(state, stream.place + 4 * piece, fraction)


@inlined
def _cubic(state: State, place: int, x: float) -> float:
    a = state.quantiles[place]
    b = state.quantiles[place + 1]
    c = state.quantiles[place + 2]
    d = state.quantiles[place + 3]
    return a + x * b + x * x * (c + x * d)


@inlined
def _on_steps(state: State, stream: Stream, chance: int) -> float:
    """The quantile of a discrete distribution, whose values follow its cumulative chances."""
    table = state.quantiles
    probability = chance * 0.5**_CHANCE_BITS
    at = stream.place
    length = stream.steps
    while length > 1:
        half = length >> 1
        is_beyond = table[at + half - 1] <= probability
        at += half * is_beyond
        length -= half
    return table[at + stream.steps]


@inlined
def _quantile(state: State, stream: Stream, chance: int) -> float:
    if stream.steps == CURVE:
        return _on_curve(state, stream, chance)
    return _on_steps(state, stream, chance)


@inlined
def draw_here(state: State, stream: Stream) -> float:
    """For the loop that does little else. Everything else calls `draw`."""
    if stream.steps == 0:
        return stream.shift
    stream.counter += _STEP
    return value_of_bits(state, stream, scramble(stream.counter))


@inlined
def value_of_bits(state: State, stream: Stream, bits: Bits) -> float:
    """The value of a random stream that 64 random bits stand for."""
    random_bits = bits >> Bits(64 - _CHANCE_BITS)
    value = _quantile(state, stream, int(np.int64(random_bits)))
    return max(stream.shift + stream.scale * value, 0.0)


@compiled
def _draw_random(state: State, stream: Stream) -> float:
    return draw_here(state, stream)


@inlined
def draw(state: State, index: int) -> float:
    """The next value of a stream."""
    stream = state.streams[index]
    return stream.shift if stream.steps == 0 else _draw_random(state, stream)


@inlined
def whole_ticks(ticks: float) -> int:
    """The nearest whole number of ticks, up to NEVER."""
    return int(min(ticks + 0.5, float(NEVER)))
