"""The upper tails of a whole column of distributions, read at once however many differ."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twin.distributions.distribution import Curve, Distribution, Floats, Steps

Ints = NDArray[np.int64]

SAME_TIME = 1e-9
"""Days that differ by less are equal."""
_STEPPED = -1


def within(group: Ints, values: Floats) -> NDArray[np.complex128]:
    """Keys that sort by group and then by value, so that one search serves many lists."""
    keys = group.astype(complex)
    keys.imag = values
    return keys


class Tails:
    """The distinct cells of a column. Its methods take the number of a cell for each value.

    Attributes:
        cell: The number of each row's cell.
        is_random: Whether any cell is more than a constant.
    """

    def __init__(self, column: NDArray[np.object_]) -> None:
        self.cell, cells = pd.factorize(column)
        self.is_random = any(cell.shape for cell in cells)
        self._shift = np.array([cell.shift for cell in cells], float)
        self._scale = np.array([cell.scale for cell in cells], float)
        self._floor = np.array([cell.floor for cell in cells], float)
        self._ceiling = np.array([cell.ceiling for cell in cells], float)
        self._sort_into_families(cells)
        self._list_steps(cells)

    def _sort_into_families(self, cells: NDArray[np.object_]) -> None:
        """Curves of one family differ only in their parameters, so one call serves them all."""
        members: dict[object, dict[int, Curve]] = defaultdict(dict)
        for number, cell in enumerate(cells):
            if isinstance(cell.shape, Curve) and cell.scale > 0:
                members[cell.shape.above][number] = cell.shape
        self._family = np.full(len(cells), _STEPPED)
        self._families: list[tuple[Curve, Floats]] = []
        for family, curves in enumerate(members.values()):
            any_curve = next(iter(curves.values()))
            parameters = np.zeros((len(cells), len(any_curve.parameters)))
            parameters[list(curves)] = [curve.parameters for curve in curves.values()]
            self._family[list(curves)] = family
            self._families.append((any_curve, parameters))

    def _list_steps(self, cells: NDArray[np.object_]) -> None:
        """Lays the values of all other cells end to end, with the chance of each or more."""
        numbers = np.flatnonzero(self._family == _STEPPED)
        tables = [_steps_of(cell) for cell in cells[numbers]]
        owner = np.repeat(numbers, [table.shape[1] for table in tables])
        self._values, self._chances = np.hstack([np.zeros((2, 0)), *tables])
        self._by_value = within(owner, self._values)
        self._by_chance = within(owner, -self._chances)

    def _curves(self, cells: Ints) -> Iterator[tuple[Ints, Curve, Floats]]:
        """For each family: its places among the `cells`, one of its curves, and the parameters."""
        family_of = self._family[cells]
        for family, (curve, parameters) in enumerate(self._families):
            places = np.flatnonzero(family_of == family)
            yield places, curve, parameters[cells[places]].T

    def chance_from(self, cells: Ints, values: Floats) -> Floats:
        """The chance of each value or more."""
        chances = np.zeros(len(cells))
        is_stepped = self._family[cells] == _STEPPED
        wanted = within(cells[is_stepped], values[is_stepped] - SAME_TIME)
        chances[is_stepped] = self._chances[np.searchsorted(self._by_value, wanted)]
        for places, curve, parameters in self._curves(cells):
            own = cells[places]
            standard = (values[places] - self._shift[own]) / self._scale[own]
            with np.errstate(all="ignore"):
                chances[places] = curve.above(*parameters, standard)
        return np.where(values <= self._floor[cells], 1.0, chances)

    def value_at(self, cells: Ints, chances: Floats) -> Floats:
        """The highest value that is reached with each chance."""
        values = np.zeros(len(cells))
        is_stepped = self._family[cells] == _STEPPED
        wanted = within(cells[is_stepped], -chances[is_stepped].clip(np.finfo(float).tiny, 1))
        steps = np.searchsorted(self._by_chance, wanted, side="right") - 1
        values[is_stepped] = self._values[steps]
        for places, curve, parameters in self._curves(cells):
            own = cells[places]
            with np.errstate(all="ignore"):
                standard = curve.upper(*parameters, chances[places])
            values[places] = self._shift[own] + self._scale[own] * standard
        return np.asarray(values.clip(self._floor[cells], self._ceiling[cells]))

    def of_each_row(self, chance: float) -> Floats:
        """Each row's value at one chance. At 0 that is its highest, which may be infinite."""
        cells = np.arange(self.cell.max(initial=-1) + 1)
        return np.asarray(self.value_at(cells, np.full(len(cells), chance))[self.cell])


def _steps_of(cell: Distribution) -> Floats:
    """A row of values, and one of the chance of each or more. The last is never reached."""
    shape = cell.shape if isinstance(cell.shape, Steps) else Steps((0.0,), (1.0,))
    values = cell.shift + cell.scale * np.array(shape.values)
    below = np.maximum.accumulate([0, *shape.cumulative[:-1]]).clip(max=1)
    return np.array([np.append(values, np.inf), np.append(1 - below, 0)])
