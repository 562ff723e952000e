"""Sums over every subgroup of up to three conditions, as in an OLAP data cube.

A cube's axes are statistic, period (before, after), and then the cells of each of its columns.
One pass over the rows fills a cube of five or six columns, and every triple within it is then a
small sum. That takes a tenth of the passes that one for each triple would.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from math import prod

import numpy as np

from analytics.subgroups.conditions import Feature

MOST_CELLS = 400_000
ROWS_A_CELL = 12
"""A wide cube with fewer would take longer to sum over than the rows themselves."""
FIRST_COLUMN_AXIS = 2
ColumnSet = tuple[int, ...]
"""The places of some features, in order."""


class Cubes:
    """Makes a cube for each set of up to `depth` of the `features`.

    Attributes:
        skipped: The number of sets that have too many cells, and get no cube.
    """

    def __init__(self, features: Sequence[Feature], depth: int) -> None:
        self._features = features
        self._sizes = [each.size for each in features]
        self._sets_by_depth: list[list[ColumnSet]] = []
        self.skipped = 0
        count = len(features)
        for size in range(1, min(depth, count) + 1):
            sets = list(combinations(range(count), size))
            small = [each for each in sets if self._cell_count(each) <= MOST_CELLS]
            self._sets_by_depth.append(small)
            self.skipped += len(sets) - len(small)

    def sums(
        self,
        is_after: np.ndarray,
        statistics: Sequence[np.ndarray | None],
        rows: np.ndarray | slice,
    ) -> dict[ColumnSet, np.ndarray]:
        """The cube of each set of columns, over those `rows`. A statistic of None counts them."""
        codes = [each.codes[rows] for each in self._features]
        period = is_after[rows].astype(np.int32)
        addends = [None if each is None else each[rows] for each in statistics]
        most_cells = len(period) // ROWS_A_CELL
        cubes: dict[ColumnSet, np.ndarray] = {}
        for wanted in reversed(self._sets_by_depth):
            _add_margins(cubes, wanted)
            missing = [each for each in wanted if each not in cubes]
            for block, parts in self._covering(missing, most_cells):
                wide_cube = self._filled(block, codes, period, addends)
                partial_sums: dict[ColumnSet, np.ndarray] = {}
                for part in parts:
                    cubes[part] = _margin(wide_cube, block, part, partial_sums)
        return cubes

    def by_condition(self, columns: ColumnSet, cube: np.ndarray) -> np.ndarray:
        """The `cube`, with each column's conditions along its axis in place of its cells."""
        for axis, column in enumerate(columns, FIRST_COLUMN_AXIS):
            feature = self._features[column]
            if feature.spans is None:
                cube = cube.take(range(len(feature.labels)), axis)
            else:
                summed = np.tensordot(feature.spans, cube, (1, axis))
                cube = np.moveaxis(summed, 0, axis)
        return cube

    def _cell_count(self, columns: ColumnSet) -> int:
        return prod(self._sizes[column] for column in columns)

    def _filled(
        self,
        block: ColumnSet,
        codes: Sequence[np.ndarray],
        period: np.ndarray,
        addends: Sequence[np.ndarray | None],
    ) -> np.ndarray:
        """The cube of a `block` of columns, by one pass over the rows."""
        shape = [2]
        cell = period.copy()
        for column in block:
            shape.append(self._sizes[column])
            cell *= self._sizes[column]
            cell += codes[column]
        cell = cell.astype(np.intp)
        totals = [np.bincount(cell, each, prod(shape)) for each in addends]
        return np.stack(totals, dtype=float).reshape(-1, *shape)

    def _covering(
        self, wanted: list[ColumnSet], most_cells: int
    ) -> Iterator[tuple[ColumnSet, list[ColumnSet]]]:
        """A greedy set cover: blocks of columns, each with the `wanted` sets that it adds."""
        uncovered = dict.fromkeys(wanted)
        while uncovered:
            seed = next(iter(uncovered))
            block = self._grown(seed, uncovered, most_cells)
            parts = [each for each in combinations(block, len(seed)) if each in uncovered]
            for part in parts:
                del uncovered[part]
            yield block, parts

    def _grown(
        self, seed: ColumnSet, uncovered: Collection[ColumnSet], most_cells: int
    ) -> ColumnSet:
        """Adds the column that covers the most further sets, for as long as one fits and helps."""
        block = seed
        while True:
            cells = self._cell_count(block)
            gains = {
                column: _gain(block, column, len(seed), uncovered)
                for column, size in enumerate(self._sizes)
                if column not in block and size * cells <= most_cells
            }
            if not any(gains.values()):
                return block
            block = _joined(block, max(gains, key=gains.__getitem__))


def _joined(columns: ColumnSet, column: int) -> ColumnSet:
    return tuple(sorted((*columns, column)))


def _gain(block: ColumnSet, column: int, depth: int, uncovered: Collection[ColumnSet]) -> int:
    """How many `uncovered` sets the `block` would cover with one more `column`."""
    partners = combinations(block, depth - 1)
    return sum(_joined(others, column) in uncovered for others in partners)


def _add_margins(cubes: dict[ColumnSet, np.ndarray], wanted: list[ColumnSet]) -> None:
    """Adds each `wanted` cube that can be summed from one with a single further column."""
    for columns in wanted:
        for wider in cubes:
            if len(wider) == len(columns) + 1 and set(columns) < set(wider):
                cubes[columns] = _margin(cubes[wider], wider, columns, {})
                break


def _margin(
    cube: np.ndarray,
    block: ColumnSet,
    part: ColumnSet,
    partial_sums: dict[ColumnSet, np.ndarray],
) -> np.ndarray:
    """Sums the `cube` of a `block` down to that of a `part`, the outermost column first.

    Each step is kept in `partial_sums`, for the parts that follow.
    """
    surplus = [column for column in block if column not in part]
    for column in surplus:
        place = block.index(column)
        block = block[:place] + block[place + 1 :]
        if block not in partial_sums:
            partial_sums[block] = _summed(cube, FIRST_COLUMN_AXIS + place)
        cube = partial_sums[block]
    return cube


def _summed(cube: np.ndarray, axis: int) -> np.ndarray:
    axes = list(range(cube.ndim))
    kept = [each for each in axes if each != axis]
    return np.asarray(np.einsum(cube, axes, kept))
