"""Draws what is left of two times that run one after the other, given that they aren't over.

Drawing until a sum is long enough would never end far in a tail. So the second time is cut into
bands, each with a quarter of the chance of the one before. A band is picked as if the second time
were its highest there, the first time is drawn to match by inversion, and a pair that then falls
short is tried again. That is exact, and at least one try in four succeeds.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from twin.distributions.distribution import Floats
from twin.distributions.tails import SAME_TIME, Ints, Tails, within

Bools = NDArray[np.bool_]
Chances = Callable[[Ints, int], Floats]
"""Takes some rows and the number of a try. Gives three chances, above 0 and below 1, for each."""

_BAND_SHARE = 0.25
_FARTHEST = 1e-130
"""An age further out in a tail counts as this far. The product of two such is still a float."""
_NEGLIGIBLE = 1e-10
_POINTS_OF_MEAN = 144
_LATTICE_STEPS = (89, 61)
"""Strides that spread so many points evenly over a cube."""


def can_last(first: Tails, second: Tails, age: Floats) -> Bools:
    """Whether the two times of each row can add up to its age."""
    longest = first.of_each_row(0) + second.of_each_row(0)
    return (age <= 0) | (age <= longest + SAME_TIME)


class _Bands(NamedTuple):
    """Bands of the second time, each for one case.

    Attributes:
        case: Whose it is.
        near: The chance that the second time is in this band or a higher one.
        far: That it is in a higher one.
        top: The highest that it is here.
        fitting: The chance of a first time that, with `top`, gives what has been seen.
    """

    case: Ints
    near: Floats
    far: Floats
    top: Floats
    fitting: Floats

    def weights(self) -> Floats:
        return (self.near - self.far) * self.fitting


class Remainders:
    """Rows of two times, whose sum is known to be at least an age.

    Where no draw gives what has been seen, nothing is left of either time.

    Args:
        first: The times that run first, such as lead times.
        second: Those that follow, such as transit times.
        age: The days since the first began. It is negative if that is still to come.
        first_is_over: Whether the first is known to have ended. If it can't have, it just did.

    Attributes:
        is_random: Whether any of the times is.
    """

    def __init__(self, first: Tails, second: Tails, age: Floats, first_is_over: Bools) -> None:
        self._first = first
        self._second = second
        self.is_random = self._first.is_random or self._second.is_random
        second_limit = self._second.of_each_row(_FARTHEST)
        age = np.minimum(age, self._first.of_each_row(_FARTHEST) + second_limit)
        # Rows that are alike are one case, and share the work.
        facts = pd.MultiIndex.from_arrays([self._first.cell, self._second.cell, age, first_is_over])
        self._case, _ = facts.factorize()
        _, examples = np.unique(self._case, return_index=True)
        self._first_cell = self._first.cell[examples]
        self._second_cell = self._second.cell[examples]
        self._age = age[examples]

        still_running = self._first.chance_from(self._first_cell, self._age)
        self._has_just_ended = first_is_over[examples] & (still_running > 1 - _NEGLIGIBLE)
        self._ruled_out = np.where(first_is_over[examples], still_running, 0)
        self._bands = self._cut_into_bands(second_limit[examples])
        self._is_possible = np.bincount(self._bands.case, minlength=len(examples)) > 0
        self._by_share = _cumulative_shares(self._bands)

    def _cut_into_bands(self, second_limit: Floats) -> _Bands:
        """Goes up the second time's tail until what lies beyond can't matter, or is all alike."""
        weight = np.zeros(len(self._age))
        cases = np.flatnonzero(~self._has_just_ended)
        near = 1.0
        layers: list[_Bands] = []
        while len(cases) or not layers:
            far = np.full(len(cases), near * _BAND_SHARE)
            top = self._second.value_at(self._second_cell[cases], far)
            is_last = top == second_limit[cases]
            far[is_last] = 0
            long_enough = self._first.chance_from(self._first_cell[cases], self._age[cases] - top)
            fitting = (long_enough - self._ruled_out[cases]).clip(0)
            layers.append(_Bands(cases, np.full(len(cases), near), far, top, fitting))
            weight[cases] += layers[-1].weights()
            may_matter = far > np.maximum(_NEGLIGIBLE * weight[cases], _FARTHEST**2 * _NEGLIGIBLE)
            cases = cases[may_matter]
            near *= _BAND_SHARE
        bands = _Bands(*map(np.concatenate, zip(*layers, strict=True)))
        kept = np.flatnonzero(bands.weights() > 0)
        by_case = kept[np.argsort(bands.case[kept], kind="stable")]
        return _Bands._make(column[by_case] for column in bands)

    def _try(self, cases: Ints, chances: Floats) -> tuple[Floats, Floats]:
        """What is left of the first time, and of both. The try has failed if that is negative."""
        of_first, of_band, of_second = chances
        first_left = np.zeros(len(cases))
        both_left = np.zeros(len(cases))
        is_fresh = self._has_just_ended[cases]
        second_cells = self._second_cell[cases]
        both_left[is_fresh] = self._second.value_at(second_cells[is_fresh], of_second[is_fresh])

        drawn = np.flatnonzero(self._is_possible[cases])
        cases = cases[drawn]
        band = np.searchsorted(self._by_share, within(cases, of_band[drawn]))
        _, near, far, top, fitting = (column[band] for column in self._bands)
        second = self._second.value_at(second_cells[drawn], far + (near - far) * of_second[drawn])
        tail = self._ruled_out[cases] + fitting * of_first[drawn]
        first = self._first.value_at(self._first_cell[cases], tail)
        first_left[drawn] = np.maximum(first - self._age[cases], -top)
        both_left[drawn] = first_left[drawn] + second
        return first_left, both_left

    def draw(self, chances: Chances) -> tuple[Floats, Floats]:
        """The days left of each row's first time, negative if it is over, and those of both."""
        left = np.zeros((2, len(self._case)))
        rows = np.arange(len(self._case))
        tries = 0
        while len(rows):
            left[:, rows] = self._try(self._case[rows], chances(rows, tries))
            rows = rows[left[1, rows] < -SAME_TIME]
            tries += 1
        first_left, both_left = left
        return first_left, both_left.clip(0)

    def means(self) -> Floats:
        """The mean days left of each row's two times, summed over an even grid of chances."""
        cases = np.arange(len(self._age))
        days = np.zeros(len(cases))
        weights = np.zeros(len(cases))
        strides = np.array([1, *_LATTICE_STEPS])
        for point in range(_POINTS_OF_MEAN if self.is_random else 1):
            chances = (point * strides % _POINTS_OF_MEAN + 0.5) / _POINTS_OF_MEAN
            # Squaring crowds the points into the tail, where a long time would be missed.
            weight = chances[0]
            chances[0] **= 2
            _, left = self._try(cases, np.repeat(chances[:, None], len(cases), axis=1))
            weights += weight * (left >= -SAME_TIME)
            days += weight * left.clip(0)
        return np.asarray((days / weights)[self._case])


def _cumulative_shares(bands: _Bands) -> NDArray[np.complex128]:
    """For each band, the share of its case's weight up to and including it."""
    cumulative = pd.Series(bands.weights()).groupby(bands.case).cumsum()
    shares = cumulative / cumulative.groupby(bands.case).transform("last")
    return within(bands.case, shares.to_numpy())
