"""One stock's futures, on which orders are tried."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from optimizer.advice import course
from optimizer.advice.sources import Lots
from optimizer.advice.timeline import Slots
from twin.toolkit import Floats

DELAYS = np.array([0.25, 1, 3, 9, 27, 81])
"""The days by which a stock's supply is held back, to see what that costs it."""
SAFETY_FACTORS = (0, 0.75, -0.75, 1.5, -1.5, 2.5, -3, 4, 8, -8)
"""In standard deviations of the demand that an order must cover. Of equals, the first is taken."""
TUNING_PATHS = 300
PICTURE_PATHS = 200
MOST_PICTURE_DAYS = 60
FIRST_SIZES = 6
PRECISION = 0.002
"""Of an order that can have any size, as a share of it."""
_NONE = np.zeros(0)
_NO_RECORD = course.Record(np.zeros((0, 0)), _NONE, np.zeros((0, 0)))


class Levels(NamedTuple):
    """An entry for each review.

    Attributes:
        mean: Of the demand that its order must cover.
        sd: Likewise.
        extra: What an order takes on top of that, to last its cycle.
        too_late: What the stock awaits at the start, but gets only after that demand.
    """

    mean: Floats
    sd: Floats
    extra: Floats
    too_late: Floats


class Score(NamedTuple):
    """The mean `cost` of a way to order, and the units `due` and `late` in the time measured."""

    cost: float
    due: float
    late: float

    @property
    def fill_rate(self) -> float:
        """It is 1 if nothing is due."""
        return 1 - self.late / self.due if self.due > 0 else 1.0


@dataclass
class Prospects:
    """A first order is judged with later ones that follow levels, which are tuned on the futures.

    Attributes:
        events: The futures.
        terms: What the stock starts with, may order, and pays.
        lots: The sizes of an order.
        delays: What its backlog costs the stocks that it supplies, as `course.play` takes it.
        levels: What later orders aim at, before any safety stock.
        slots: Its demand.
        reviews: When it may order.
        arrivals: When each of those orders, and one more, is usable on each path.
        cycle: The days from one order to the next.
        notice: The days from a line of demand until it is due.
        fill_rate: The target, or NaN for the least cost.
        is_to_order: Whether it holds nothing, and orders only what is asked of it.
    """

    events: course.Events
    terms: course.Terms
    lots: Lots
    delays: Floats
    levels: Levels
    slots: Slots
    reviews: Floats
    arrivals: Floats
    cycle: float
    notice: float
    fill_rate: float
    is_to_order: bool

    @property
    def paths(self) -> int:
        """How many futures there are."""
        return len(self.arrivals)

    @property
    def size(self) -> int:
        """How many events and slots it holds."""
        return self.events.time.size + self.slots.units.size

    @property
    def has_target(self) -> bool:
        """Whether it aims at a fill rate."""
        return not math.isnan(self.fill_rate)

    @cached_property
    def arrives(self) -> float:
        """When the first order is usable in half of the futures."""
        return float(np.median(self.arrivals[:, 0]))

    @cached_property
    def covers_until(self) -> float:
        """When the order of the next review would be."""
        return max(
            float(np.median(self.arrivals[:, 1])), self.arrives + self.reviews[1] - self.reviews[0]
        )

    @cached_property
    def _owed(self) -> Floats:
        """On each path, the demand up to the first review."""
        return self.slots.through(self.reviews[:1])

    @cached_property
    def most(self) -> float:
        """The largest first order that `max_stock` allows."""
        terms = self.terms
        owed = self._owed.min()
        room = terms.max_stock - (terms.on_hand + terms.on_order - owed)
        return self.lots.lowered(room / terms.mean_yield)

    def _play(self, trial: course.Trial, paths: int, record: course.Record = _NO_RECORD) -> Score:
        return Score(*course.play(self.events, self.terms, self.delays, trial, record, paths))

    # The levels of later orders.

    def _steady(self, safety: float, withheld: float = 0.0) -> Score:
        """Of the levels alone, from a stock that is anywhere in its cycle."""
        paths = self.paths if self.has_target else min(self.paths, TUNING_PATHS)
        terms = self.terms
        reorder = self.levels.mean + safety * self.levels.sd
        lot = max(self.levels.extra[0], terms.least * terms.mean_yield)
        start = reorder[0] + self._owed.mean()
        openings = start + lot * (np.arange(paths) + 0.5) / paths
        if terms.step >= 1:
            openings = np.ceil(start - 1e-9) + np.floor(openings - start)
        openings = openings.clip(0, terms.max_stock)
        top = reorder + self.levels.extra
        trial = course.Trial(
            np.nan, reorder, top, openings, withheld, self.arrives, self.arrives, terms.ends
        )
        return self._play(trial, paths)

    @cached_property
    def safety(self) -> float:
        """The safety factor of least cost in the long run, or the least that meets the target."""
        if self.is_to_order or not self.levels.sd.any():
            return 0.0
        if self.has_target:
            low, high = min(SAFETY_FACTORS), max(SAFETY_FACTORS)
            for _ in range(11):
                middle = (low + high) / 2
                if self._steady(middle).fill_rate >= self.fill_rate:
                    high = middle
                else:
                    low = middle
            return high
        costs = {float(each): self._steady(each).cost for each in SAFETY_FACTORS}
        for _ in range(2):
            costs |= {each: self._steady(each).cost for each in _beside_best(costs, float)}
        return _best(costs)

    def delay_costs(self) -> Floats:
        """For each of DELAYS, what a day costs for each unit a day that comes so late."""
        terms = self.terms
        days = (terms.fades + terms.ends) / 2 - self.arrives
        usual = self._steady(self.safety)
        rate = usual.due / (terms.ends - self.arrives)
        if rate > 0:
            costs = [self._steady(self.safety, delay * rate).cost for delay in DELAYS]
            return np.asarray(np.subtract(costs, usual.cost) / days / rate)
        # Its demand lies further ahead, so it is taken to have no safety stock.
        missed = terms.late_cost + terms.impatient * terms.lost_cost
        waiting = terms.backorder_cost + self.delays[1].sum()
        return np.asarray(waiting * DELAYS + missed * (DELAYS / self.covers_until).clip(max=1))

    # The first order.

    def _trial(self, first: float, until: float | None = None) -> course.Trial:
        reorder = self.levels.mean + self.safety * self.levels.sd + self.levels.too_late
        top = reorder + self.levels.extra
        fill_until = self.covers_until if until is None else until
        return course.Trial(float(first), reorder, top, _NONE, 0.0, 0.0, self.arrives, fill_until)

    def score(self, first: float) -> Score:
        """Of a `first` order, whose fill rate is measured until the next could arrive."""
        return self._play(self._trial(first), self.paths)

    def loss(self, first: float) -> float:
        """What a `first` order leaves to regret: its cost, or the units late under a target."""
        if not (self.has_target or self.is_to_order):
            return self.score(first).cost
        return self._play(self._trial(first, self.terms.ends), self.paths).late

    def by_levels(self, is_forced: bool = False) -> float:
        """The first order that the levels give. If it `is_forced`, it tops the stock up anyway."""
        trial = self._trial(np.nan)
        if is_forced:
            trial = trial._replace(reorder=trial.top)
        orders = np.zeros((min(self.paths, 21), len(self.reviews)))
        # Capacity is shared out afterwards, among all that need it.
        terms = self.terms._replace(most=np.inf)
        record = _NO_RECORD._replace(orders=orders)
        course.play(self.events, terms, self.delays, trial, record, len(orders))
        return min(self.lots.raised(float(np.quantile(orders[:, 0], 0.5))), self.most)

    def for_target(self) -> float:
        """The least first order that meets the target.

        Where orders are large or may overtake each other, no one period answers for an order, and
        the levels decide.
        """
        period = self.reviews[1] - self.reviews[0]
        if self.is_to_order or self.cycle > period or np.ptp(self.arrivals[:, 0]) > 0:
            return self.by_levels()
        low, high = 0.0, self._enough()
        if self.score(low).fill_rate >= self.fill_rate - 1e-9:
            return low
        while high - low > PRECISION * high / 4:
            middle = self.lots.lowered((low + high) / 2)
            middle = middle if middle > low else self.lots.raised((low + high) / 2)
            if not low < middle < high:
                break
            if self.score(middle).fill_rate >= self.fill_rate - 1e-9:
                high = middle
            else:
                low = middle
        return high

    def cheapest(self) -> tuple[float, float]:
        """The first order of least cost, and what it saves before its own fixed cost."""
        enough = self._enough()
        guess = self.by_levels(is_forced=True)
        sizes = [0.0, self.lots.least, guess, *enough * 0.5 ** np.arange(FIRST_SIZES)]
        allowed = sorted({min(self.lots.raised(size), enough) for size in sizes})
        costs = {size: self.score(size).cost for size in allowed}
        finest = PRECISION * enough / 100
        while further := _beside_best(costs, self.lots.lowered, self.lots.raised, finest):
            costs |= {size: self.score(size).cost for size in further}
        best = _best(dict(sorted(costs.items())))
        return best, costs[0.0] - costs[best]

    def _enough(self) -> float:
        """An order that no future would use up, as far as it is allowed."""
        greatest = self.slots.units.sum(axis=1).max() / self.terms.mean_yield
        return min(self.lots.raised(greatest), self.most)

    def follow(self, first: float) -> tuple[Floats, Floats, Floats]:
        """What comes of a `first` order.

        Returns:
            The units ordered on each path at each review; some days; and for those, a row each of
            the mean level, its 5% and 95% points, and the mean if nothing were ever ordered.
        """
        step = math.ceil(self.terms.ends / MOST_PICTURE_DAYS)
        days = np.arange(0, self.terms.ends - 1, step)
        shown = min(self.paths, PICTURE_PATHS)
        orders = np.zeros((self.paths, len(self.reviews)))
        levels = np.zeros((2, shown, len(days)))
        evenings = days + 1 - 1e-6
        self._play(self._trial(first), self.paths, course.Record(orders, evenings, levels[0]))
        never = self._trial(0.0)._replace(reorder=np.full(len(self.reviews), -np.inf))
        self._play(never, shown, course.Record(orders[:0], evenings, levels[1]))
        ranked = np.sort(levels[0], axis=0)
        tail = shown // 20
        return (
            orders,
            days,
            np.array([ranked.mean(0), ranked[tail], ranked[-1 - tail], levels[1].mean(0)]),
        )


def _best(costs: dict[float, float]) -> float:
    """The first whose cost is the least, but for rounding errors."""
    least = min(costs.values())
    return next(each for each, cost in costs.items() if cost <= least + 1e-7 * abs(least) + 1e-9)


def _beside_best(
    costs: dict[float, float],
    lowered: Callable[[float], float],
    raised: Callable[[float], float] = float,
    finest: float = 0.0,
) -> Iterable[float]:
    """The untried points halfway from the best to each of its neighbours."""
    tried = sorted(costs)
    best = _best({each: costs[each] for each in sorted(costs, key=abs)})
    place = tried.index(best)
    further = []
    for neighbour in tried[max(place - 1, 0) : place + 2]:
        if abs(neighbour - best) > max(PRECISION * abs(best), finest):
            middle = (best + neighbour) / 2
            new = [each for each in (lowered(middle), raised(middle)) if each not in costs]
            further += [each for each in new if tried[0] < each < tried[-1]][:1]
    return further
