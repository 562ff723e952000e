"""Chooses which part of a large problem to solve next."""

import numpy as np

from optimizer.planning.problem import Problem
from optimizer.planning.program import Columns

SMALL = 4000
"""Columns. In a smaller problem every amount is free in every part."""
MARGIN = 6
"""Buckets either side of a window in which amounts may change too."""


class Parts:
    """A part is some products that share a line, over a window of buckets, with the flows of their components."""

    def __init__(self, problem: Problem, columns: Columns) -> None:
        self._columns, self._needs, self._count = columns, problem.network.needs, problem.buckets
        self._whole, self._random = columns.program.is_whole, np.random.default_rng(0)
        self._products = len(problem.network.products)

    def _with_amounts(self, choices: np.ndarray, margin: int | None = None) -> np.ndarray:
        """Frees the amounts that must give way to those choices."""
        columns, needs = self._columns, self._needs
        if (margin is None and len(choices) <= SMALL) or not choices.any():
            return np.asarray(choices | ~self._whole)
        related, lines = np.zeros(self._products, bool), columns.line[choices]
        busiest = np.bincount(lines + 1).argmax() - 1
        related[columns.product[choices | (columns.line == busiest) & (busiest >= 0)]] = True
        while not related[needs.component[related[needs.product]]].all():
            related[needs.component[related[needs.product]]] = True
        first, last = (
            columns.bucket[choices].min() - (margin or MARGIN),
            columns.bucket[choices].max() + (margin or MARGIN),
        )
        amounts = (
            ~self._whole
            & related[columns.product]
            & (columns.bucket >= first)
            & (columns.bucket <= last)
        )
        return np.asarray(choices | amounts)

    def around(self, fractional: np.ndarray, most: int) -> np.ndarray:
        """The earliest fractional choices of one line's products, with their rivals on other lines and buckets."""
        columns = self._columns
        earliest = fractional[columns.bucket[fractional].argmin()]
        products = columns.product[fractional[columns.line[fractional] == columns.line[earliest]]]
        own = fractional[np.isin(columns.product[fractional], products)]
        own = own[np.argsort(columns.bucket[own], kind="stable")[:most]]
        cells = columns.product * (self._count + 2) + columns.bucket
        return self._with_amounts(self._whole & np.isin(cells, cells[own, None] + np.arange(-1, 2)))

    def any_of(self, size: float) -> np.ndarray:
        """One with about so many choices."""
        return self._with_amounts(self._choices(size))

    def disputed(self, size: int, doubt: np.ndarray) -> np.ndarray:
        """From a part three times the size, mostly the choices on which the plan and the relaxation disagree."""
        choices = np.flatnonzero(self._choices(3 * size))
        chosen = np.zeros(len(doubt), bool)
        chosen[
            choices[np.argsort(-doubt[choices] - 0.5 * self._random.random(len(choices)))[:size]]
        ] = True
        return self._with_amounts(chosen, margin=2)

    def _choices(self, size: float) -> np.ndarray:
        columns, count = self._columns, self._count
        length = min(count, int(self._random.choice([3, 5, 8, 13]) * max(size / 200, 1)))
        first = np.clip(self._random.integers(-1, count - length + 2), 0, count - length)
        within = self._whole & (columns.bucket >= first) & (columns.bucket < first + length)
        turn = self._random.random(self._products)
        if within.any():
            turn[
                columns.product[
                    within
                    & (columns.line == columns.line[self._random.choice(np.flatnonzero(within))])
                ]
            ] -= 1
        order, sizes = (
            np.argsort(turn),
            np.bincount(columns.product[within], minlength=self._products),
        )
        return np.asarray(
            within & np.isin(columns.product, order[sizes[order].cumsum() - sizes[order] < size])
        )
