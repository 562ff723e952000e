"""Chooses which part of a plan the search may change next."""

import numpy as np

from optimizer.planning.columns import PlanColumns
from optimizer.planning.problem import Problem
from twin import toolkit

SMALL = 4000
"""The most columns of a small problem."""
WINDOWS = (3, 5, 8, 13)
"""The lengths of a window, in buckets. They grow with sizes above 200."""
MARGIN = 6
"""The buckets either side of a window in which amounts may change too."""
NARROW_MARGIN = 2


class Neighbourhoods:
    """A neighbourhood is some products that share a line, over a window of buckets.

    Each is a mask of the columns that are free: its choices, and the amounts that must give way to
    them. Its size is its number of choices.

    Attributes:
        is_small: Whether the problem is so small that all its amounts can be free at once.
    """

    def __init__(self, problem: Problem, columns: PlanColumns) -> None:
        self.is_small = len(columns) <= SMALL
        self._columns = columns
        self._is_choice = columns.program.is_integer
        self._needs = problem.network.needs
        self._products = len(problem.network.products)
        self._buckets = problem.buckets
        self._random = np.random.default_rng(0)

    def earliest(self, fractional: np.ndarray, most: int) -> np.ndarray:
        """The first fractional choices of one line's products, and their rivals.

        Args:
            fractional: The numbers of all the fractional columns.
            most: How many of them to take. Their rivals are the choices for the same product on
                any line, within one bucket.
        """
        columns = self._columns
        product = columns.product[fractional]
        bucket = columns.bucket[fractional]
        line = columns.line[fractional]
        on_earliest_line = line == line[bucket.argmin()]
        candidates = fractional[np.isin(product, product[on_earliest_line])]
        by_bucket = np.argsort(columns.bucket[candidates], kind="stable")
        taken = candidates[by_bucket[:most]]

        # Two spare cells keep one product's last bucket from lying beside the next one's first.
        cell = columns.product * (self._buckets + 2) + columns.bucket
        nearby_cells = cell[taken, None] + np.arange(-1, 2)
        return self._with_amounts(self._is_choice & np.isin(cell, nearby_cells))

    def at_random(self, size: float) -> np.ndarray:
        """One of about that size."""
        return self._with_amounts(self._random_choices(size))

    def disputed(self, size: int, disagreement: np.ndarray) -> np.ndarray:
        """From one of three times the size, mostly the choices with the largest `disagreement`."""
        candidates = np.flatnonzero(self._random_choices(3 * size))
        noise = 0.5 * self._random.random(len(candidates))
        ranked = candidates[np.argsort(-disagreement[candidates] - noise)]
        choices = np.zeros(len(self._columns), bool)
        choices[ranked[:size]] = True
        return self._with_nearby_amounts(choices, NARROW_MARGIN)

    def _random_choices(self, size: float) -> np.ndarray:
        """A window's choices for some products: first those of one line, then any others."""
        columns = self._columns
        in_window = self._is_choice & self._random_window(size)
        rank = self._random.random(self._products)
        if in_window.any():
            line = columns.line[self._random.choice(np.flatnonzero(in_window))]
            on_line = in_window & (columns.line == line)
            rank[columns.product[on_line]] -= 1
        products = np.argsort(rank)

        counts = np.bincount(columns.product[in_window], minlength=self._products)[products]
        choices_before = counts.cumsum() - counts
        taken = products[choices_before < size]
        return np.asarray(in_window & np.isin(columns.product, taken))

    def _random_window(self, size: float) -> np.ndarray:
        """Whether each column lies in a random run of buckets."""
        stretch = max(size / 200, 1)
        length = int(self._random.choice(WINDOWS) * stretch)
        length = min(length, self._buckets)
        latest = self._buckets - length
        # Few windows cover the first and last buckets, so those windows are drawn twice as often.
        drawn = self._random.integers(-1, latest + 2)
        first = int(np.clip(drawn, 0, latest))
        return self._between(first, first + length - 1)

    def _between(self, first: int, last: int) -> np.ndarray:
        bucket = self._columns.bucket
        return np.asarray((bucket >= first) & (bucket <= last))

    def _with_amounts(self, choices: np.ndarray) -> np.ndarray:
        if self.is_small:
            return np.asarray(choices | ~self._is_choice)
        return self._with_nearby_amounts(choices, MARGIN)

    def _with_nearby_amounts(self, choices: np.ndarray, margin: int) -> np.ndarray:
        """Frees the amounts of related products, up to `margin` buckets from the choices."""
        is_amount = ~self._is_choice
        if not choices.any():
            return is_amount
        buckets = self._columns.bucket[choices]
        is_near = self._between(buckets.min() - margin, buckets.max() + margin)
        is_related = self._related_products(choices)[self._columns.product]
        return np.asarray(choices | (is_amount & is_related & is_near))

    def _related_products(self, choices: np.ndarray) -> np.ndarray:
        """The choices' products, all those of the line with most choices, and their components."""
        columns = self._columns
        is_related = np.zeros(self._products, bool)
        is_related[columns.product[choices]] = True
        # Choices of purchases have the line -1.
        busiest = np.bincount(columns.line[choices] + 1).argmax() - 1
        if busiest >= 0:
            is_related[columns.product[columns.line == busiest]] = True

        return toolkit.reachable(is_related, self._needs.product, self._needs.component)
