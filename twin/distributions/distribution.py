"""A distribution as a shift and a scale on a standard shape, so that many share one table."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from twin.units import is_whole

Floats = NDArray[np.float64]

# The midpoint rule over one tail, on a grid that crowds to its end, where draws are cut off.
_EDGES = 0.5 * np.linspace(0, 1, 513) ** 3
TAILS = (_EDGES[1:] + _EDGES[:-1]) / 2
TAIL_WEIGHTS = np.diff(_EDGES)


@dataclass(frozen=True)
class Curve:
    """A continuous shape.

    Attributes:
        lower: Takes the `parameters` and chances, and gives the values with so much below them.
        upper: Likewise, with so much above them. That stays exact far out in the upper tail.
        above: Takes the `parameters` and values, and gives the chance above each.
        parameters: Of the shape.
    """

    lower: Callable[..., Floats]
    upper: Callable[..., Floats]
    above: Callable[..., Floats]
    parameters: tuple[float, ...] = ()

    def quantiles(self, tails: Floats) -> Floats:
        """The values at these chances: a row for the lower tail, and one for the upper."""
        lower = self.lower(*self.parameters, tails)
        upper = self.upper(*self.parameters, tails)
        return np.stack([lower, upper])

    def at(self, chances: Floats) -> Floats:
        """The values with these chances below them."""
        tails = np.minimum(chances, 1 - chances).clip(1e-12)
        lower, upper = self.quantiles(tails)
        return np.asarray(np.where(chances < 0.5, lower, upper))

    def outcomes(self) -> tuple[Floats, Floats]:
        """Values, and the chances that they stand for in a sum."""
        return self.quantiles(TAILS), TAIL_WEIGHTS


@dataclass(frozen=True)
class Steps:
    """A discrete shape.

    Attributes:
        values: In rising order.
        cumulative: The chance of each or less.
    """

    values: tuple[float, ...]
    cumulative: tuple[float, ...]

    def at(self, chances: Floats) -> Floats:
        """The values with these chances below them."""
        steps = np.searchsorted(self.cumulative[:-1], chances, side="right")
        return np.array(self.values)[steps]

    def outcomes(self) -> tuple[Floats, Floats]:
        """The values, and the chance of each."""
        return np.array(self.values), np.diff(self.cumulative, prepend=0)


@dataclass(frozen=True, eq=False)
class Distribution:
    """A cell that may be random. A draw is `shift` + `scale` × a draw of the `shape`.

    Attributes:
        stated_mean: The mean as written, before any draws are cut off.
        shape: None for a constant.
        shift: Is added to each draw, and is the value of a constant.
        scale: Multiplies the shape.
        can_be_negative: Whether draws fall below `floor` often enough to move the mean.
        ceiling: Higher draws count as this.
        floor: Lower draws count as this. It is 0 unless a moment is counted from another day.
        in_working_days: Whether it is a lead time that passes only on those.
    """

    stated_mean: float
    shape: Curve | Steps | None = None
    shift: float = 0.0
    scale: float = 1.0
    can_be_negative: bool = False
    ceiling: float = math.inf
    floor: float = 0.0
    in_working_days: bool = False

    @cached_property
    def mean(self) -> float:
        """The mean of the draws, once they are cut off at the floor and the ceiling."""
        is_cut_off = self.can_be_negative or self.ceiling < math.inf
        if self.shape is None or not is_cut_off:
            return self.stated_mean
        standard, chances = self.shape.outcomes()
        values = self.shift + self.scale * standard
        moved_by = values.clip(self.floor, self.ceiling) - values
        return self.stated_mean + float((moved_by * chances).sum())

    @property
    def law(self) -> tuple[object, ...]:
        """Equal for cells that draw alike. `==` goes by identity, which is quicker to group by."""
        scale = self.scale if self.shape else 1.0
        return self.shape, self.shift, scale, self.in_working_days

    def is_count(self) -> bool:
        """Whether every draw is a whole number."""
        if isinstance(self.shape, Curve):
            return False
        standard = np.array(self.shape.values if self.shape else [0.0])
        values = self.shift + self.scale * standard
        return bool(is_whole(values.clip(self.floor, self.ceiling)).all())

    def draw(self, generator: np.random.Generator, count: int) -> Floats:
        """So many draws, outside the kernel. They are by inversion, so scenarios stay paired."""
        return self.at(generator.random(count))

    def at(self, chances: Floats) -> Floats:
        """Its quantiles at these chances."""
        if self.shape is None:
            return np.full(len(chances), self.shift)
        values = self.shift + self.scale * self.shape.at(chances)
        return values.clip(self.floor, self.ceiling)

    def after(self, days: float) -> "Distribution":
        """A moment so many `days` later."""
        return replace(
            self,
            stated_mean=self.stated_mean + days,
            shift=self.shift + days,
            floor=self.floor + days,
        )

    def times(self, factor: float) -> "Distribution":
        """One whose draws are `factor` times as large."""
        return replace(
            self,
            stated_mean=self.stated_mean * factor,
            shift=self.shift * factor,
            scale=self.scale * factor,
        )


def constant(value: float) -> Distribution:
    """A cell that isn't random."""
    return Distribution(value, shift=value)


def means(cells: NDArray[np.object_]) -> Floats:
    """The means of a column that may be random.

    Args:
        cells: A column of a Network's table, such as `network.supplies.lead_time`.

    Returns:
        Each cell's mean, or NaN where it is blank. That of a cell in `wd` is in working days.
    """
    return np.array([cell.mean if cell else math.nan for cell in cells.tolist()], float)
