"""Quantile tables, from which the kernel draws by inversion without knowing any family.

A curve is stored as cubics over its two tails. Each halving of the tail's chance has PIECES of
them, so the far tails are as exact as the middle. Steps are stored as their cumulative chances,
then their values.
"""

import numpy as np

from twin.distributions.distribution import Curve, Floats, Steps

HALVINGS = 32
PIECE_BITS = 2
PIECES = 1 << PIECE_BITS
CURVE = -1
"""Stands for the number of steps where the shape is a curve."""

# Lobatto's nodes keep the cubics joined, and make their errors cancel in the mean.
_NODES = np.array([0, 0.5 - 0.05**0.5, 0.5 + 0.05**0.5, 1])
_TO_COEFFICIENTS = np.linalg.inv(np.vander(_NODES, increasing=True)).T
_WITHIN_HALVING = 1 + (np.arange(PIECES)[:, None] + _NODES[:3]).ravel() / PIECES
_TAILS = np.append(np.outer(2.0 ** np.arange(-HALVINGS - 1, -1), _WITHIN_HALVING), 0.5)
"""The chances at which the cubics meet the curve, from the far end of a tail to the median."""
_KNOTS = 3 * np.arange(HALVINGS * PIECES)[:, None] + np.arange(4)
"""For each cubic, its four places in _TAILS. Neighbours share one."""


class QuantileTables:
    """One array that holds each distinct shape once."""

    def __init__(self) -> None:
        self._tables = [np.zeros(0)]
        self._length = 0
        self._places: dict[Curve | Steps | None, tuple[int, int]] = {None: (0, 0)}

    def place(self, shape: Curve | Steps | None) -> tuple[int, int]:
        """Where the shape's table starts, and its number of steps: 0 for a constant, or CURVE."""
        if shape is not None and shape not in self._places:
            self._add(shape)
        return self._places[shape]

    def array(self) -> Floats:
        """All the tables, end to end."""
        return np.concatenate(self._tables)

    def _add(self, shape: Curve | Steps) -> None:
        if isinstance(shape, Steps):
            table = np.array(shape.cumulative + shape.values)
            steps = len(shape.values)
        else:
            at_knots = shape.quantiles(_TAILS)[:, _KNOTS]
            table = (at_knots @ _TO_COEFFICIENTS).ravel()
            steps = CURVE
        self._places[shape] = (self._length, steps)
        self._tables.append(table)
        self._length += len(table)
