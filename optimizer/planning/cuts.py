"""Barany, Van Roy and Wolsey's (l, S) inequalities, which close most of the gap that a setup's big M leaves.

Whatever is needed by bucket l comes either from the lots outside S, or after the first setup among those in S; and
that lot need only cover what wasn't needed before it.
"""

from typing import Any

import numpy as np
from scipy import sparse

from optimizer.planning.bounds import requirements
from optimizer.planning.milp import Milp
from optimizer.planning.program import Columns

USUAL_LONGEST = 7
LONGEST = 16
"""Buckets that one inequality looks back over."""


def _cycles(
    milp: Milp, products: np.ndarray, setup_costs: np.ndarray, needed: np.ndarray
) -> np.ndarray:
    """By the economic order quantity, so many buckets apart are each product's lots."""
    problem, count, holding = milp.problem, len(needed), np.zeros(len(needed))
    setup = np.bincount(products, setup_costs, count) / np.bincount(products, minlength=count).clip(
        1
    )
    np.maximum.at(
        holding,
        problem.network.stocks.product,
        problem.network.stocks.holding_cost * problem.bucket,
    )
    cycles = np.sqrt(2 * setup / np.maximum(holding * needed[:, -1] / problem.buckets, 1e-9))
    return np.asarray(cycles.clip(1, USUAL_LONGEST))


class Cuts:
    def __init__(self, milp: Milp, columns: Columns) -> None:
        lots, self._width = milp.lots, len(columns.product)
        self._needed, count = requirements(milp.problem).clip(0), milp.problem.buckets
        self._supplied, self._lacking = np.zeros((2, *self._needed.shape), int)
        for table, family in (
            (self._supplied, milp.model.supplied),
            (self._lacking, milp.model.lacking),
        ):
            for place, variable in family.items():
                table[place] = columns.number(variable)
        rows = [
            (product, bucket, columns.number(units), columns.number(choice))
            for product, bucket, units, choice, _ in lots
        ]
        product, bucket, units, choice = np.array(rows, int).reshape(-1, 4).T
        # One entry for each lot and each l that it can serve.
        lot, ahead = np.nonzero(bucket[:, None] + np.arange(LONGEST) < count)
        self._ahead = ahead
        self._cycle = _cycles(milp, product, columns.program.cost[choice], self._needed)
        self._cut = product[lot] * count + bucket[lot] + ahead
        before = np.where(bucket > 0, self._needed[product, bucket - 1], 0)
        self._cover = (self._needed.ravel()[self._cut] - before[lot]).clip(0)
        self._units, self._choice, self._good = (
            units[lot],
            choice[lot],
            np.array([each[4] for each in lots])[lot],
        )
        self._earlier = np.where(bucket > 0, self._lacking[product, bucket - 1], -1)[lot]

    def usual(self) -> tuple[Any, np.ndarray]:
        """Those in which S is all the lots of the last few buckets. Starting with them saves many rounds."""
        cycle, found = self._cycle[self._cut // self._needed.shape[1]], []
        for length in range(1, int(self._cycle.max()) + 2):
            inside = (self._ahead < length) & (length <= cycle + 1)
            cuts = np.unique(self._cut[inside & (self._ahead == length - 1) & (self._cover > 0)])
            found.append(self._rows(cuts, inside))
        return sparse.vstack([rows for rows, _ in found], "csr"), np.concatenate(
            [low for _, low in found]
        )

    def violated(self, values: np.ndarray) -> tuple[Any, np.ndarray]:
        """For each product and l the most violated one, as rows and their lower bounds."""
        needed = self._needed.ravel()
        excess = (
            self._good * values[self._units]
            - self._cover * values[self._choice]
            - np.append(values, 0)[self._earlier]
        )
        slack = values[self._supplied.ravel()] + values[self._lacking.ravel()] - needed
        gain = np.bincount(self._cut, excess.clip(0), len(needed))
        scale = np.diff(self._needed, axis=1, prepend=0).max(axis=1).repeat(self._needed.shape[1])
        cuts = np.flatnonzero((gain > 0) & (gain - slack > 1e-3 * scale + 1e-7))
        return self._rows(cuts, excess > 0)

    def _rows(self, cuts: np.ndarray, in_s: np.ndarray) -> tuple[Any, np.ndarray]:
        inside = np.flatnonzero(in_s & np.isin(self._cut, cuts))
        row, own = np.searchsorted(cuts, self._cut[inside]), np.arange(len(cuts))
        earlier = np.unique(
            np.column_stack([row, self._earlier[inside]])[self._earlier[inside] >= 0], axis=0
        ).reshape(-1, 2)
        entries = (
            (row, self._units[inside], -self._good[inside]),
            (row, self._choice[inside], self._cover[inside]),
            (earlier[:, 0], earlier[:, 1], np.ones(len(earlier))),
            (own, self._supplied.ravel()[cuts], np.ones(len(cuts))),
            (own, self._lacking.ravel()[cuts], np.ones(len(cuts))),
        )
        rows, columns, weights = map(np.concatenate, zip(*entries, strict=True))
        return sparse.csr_array(
            (weights, (rows, columns)), (len(cuts), self._width)
        ), self._needed.ravel()[cuts]
