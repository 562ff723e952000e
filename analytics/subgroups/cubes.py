"""Sums over every subgroup of up to three conditions.

One pass over the rows fills a cube of five or six columns, and every triple within it is then a small sum. That takes
a tenth of the passes that one for each triple would.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod

import numpy as np

from analytics.subgroups.conditions import Feature

MOST_CELLS = 400_000
Columns = tuple[int, ...]


def _blocks(
    sizes: Sequence[int], wanted: list[Columns], room: int
) -> Iterator[tuple[Columns, list[Columns]]]:
    """Greedily, the sets of columns that between them hold all the wanted, each with those that it is first to hold."""
    left, depth = dict.fromkeys(wanted), len(wanted[0])
    while left:
        block = next(iter(left))
        while others := [
            each
            for each in range(len(sizes))
            if each not in block and sizes[each] * prod(sizes[c] for c in block) <= room
        ]:
            gains = [
                sum(tuple(sorted((*rest, each))) in left for rest in combinations(block, depth - 1))
                for each in others
            ]
            if not max(gains):
                break
            block = tuple(sorted((*block, others[gains.index(max(gains))])))
        held = [each for each in combinations(block, depth) if each in left]
        for each in held:
            del left[each]
        yield block, held


def _margin(
    cube: np.ndarray, block: Columns, part: Columns, known: dict[Columns, np.ndarray]
) -> np.ndarray:
    """Sums out one column at a time, the outermost first, and keeps each step for the parts that follow."""
    for column in (each for each in block if each not in part):
        rest = tuple(each for each in block if each != column)
        if rest not in known:
            known[rest] = np.einsum(
                cube,
                list(range(cube.ndim)),
                [axis for axis in range(cube.ndim) if axis != 2 + block.index(column)],
            )
        cube, block = known[rest], rest
    return cube


class Cubes:
    """`cells[columns]` is by statistic, period (before, after) and each column's cell."""

    def __init__(self, features: Sequence[Feature], depth: int) -> None:
        self._features, self._sizes = features, [each.size for each in features]
        self._wanted, self.skipped = list[list[Columns]](), 0
        for size in range(1, min(depth, len(features)) + 1):
            sets = list(combinations(range(len(features)), size))
            self._wanted.append(
                [each for each in sets if prod(self._sizes[c] for c in each) <= MOST_CELLS]
            )
            self.skipped += len(sets) - len(self._wanted[-1])

    def sums(
        self,
        is_after: np.ndarray,
        statistics: Sequence[np.ndarray | None],
        rows: np.ndarray | slice,
    ) -> dict[Columns, np.ndarray]:
        """A statistic of None counts the rows."""
        codes, period = (
            [each.codes[rows] for each in self._features],
            is_after[rows].astype(np.int32),
        )
        weights, found = (
            [None if each is None else each[rows] for each in statistics],
            dict[Columns, np.ndarray](),
        )
        for wanted in reversed(self._wanted):
            for columns in (each for each in wanted if each not in found):
                wider = next(
                    (
                        each
                        for each in found
                        if len(each) == len(columns) + 1 and set(columns) < set(each)
                    ),
                    None,
                )
                found |= {columns: _margin(found[wider], wider, columns, {})} if wider else {}
            missing = [each for each in wanted if each not in found]
            for block, held in _blocks(self._sizes, missing, len(period) // 12) if missing else ():
                cell, shape = period.copy(), (2, *(self._sizes[each] for each in block))
                for column in block:
                    cell *= self._sizes[column]
                    cell += codes[column]
                cell = cell.astype(np.intp)
                cube = np.stack(
                    [np.bincount(cell, each, prod(shape)) for each in weights], dtype=float
                ).reshape(-1, *shape)
                known: dict[Columns, np.ndarray] = {}
                found |= {part: _margin(cube, block, part, known) for part in held}
        return found

    def by_condition(self, columns: Columns, cube: np.ndarray) -> np.ndarray:
        for axis, own in enumerate((self._features[each] for each in columns), 2):
            cube = (
                cube.take(range(len(own.labels)), axis)
                if own.spans is None
                else np.moveaxis(np.tensordot(own.spans, cube, (1, axis)), 0, axis)
            )
        return cube
