"""Barany, Van Roy and Wolsey's (l, S) inequalities, which close most of the gap of a big M.

Whatever is needed by bucket l comes either from the lots outside S, or after the first setup among
those in S; and that lot need only cover what wasn't needed before it. For one product:

    supplied[l] + shortfall[l] + Σ over S of (cover × choice − yield × units) + earlier ≥ needed[l]

Here `cover` is what is needed from a lot's bucket to l, and `earlier` is the shortfall in each
bucket just before a lot of S. A cut is numbered product × buckets + l.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from optimizer.planning.bounds import requirements
from optimizer.planning.columns import PlanColumns
from optimizer.planning.milp import Milp
from optimizer.planning.problem import Problem
from optimizer.solving import Inequalities

LONGEST = 16
"""The buckets that one inequality looks back over."""
LONGEST_CYCLE = 7
"""The most buckets between lots that the usual cuts allow for."""
NO_COLUMN = -1


class _Lots(NamedTuple):
    """The MILP's lots as arrays, in which a variable stands as its column."""

    product: np.ndarray
    bucket: np.ndarray
    units: np.ndarray
    choice: np.ndarray
    good_share: np.ndarray


class _CutTerms(NamedTuple):
    """There is one term for each lot, and each bucket l that the lot can serve.

    Attributes:
        cut: The cut that it may be in.
        product: The lot's product.
        ahead: The buckets from the lot to l.
        units: The column of the lot's units.
        choice: The column of its yes or no.
        good_share: Its yield.
        cover: What is needed from its bucket to l.
        earlier: The column of the shortfall in the bucket before it, or `NO_COLUMN`.
    """

    cut: np.ndarray
    product: np.ndarray
    ahead: np.ndarray
    units: np.ndarray
    choice: np.ndarray
    good_share: np.ndarray
    cover: np.ndarray
    earlier: np.ndarray


def _lots_of(milp: Milp, columns: PlanColumns) -> _Lots:
    lots = milp.lots
    return _Lots(
        product=np.array([lot.product for lot in lots], int),
        bucket=np.array([lot.bucket for lot in lots], int),
        units=np.array([columns.number(lot.units) for lot in lots], int),
        choice=np.array([columns.number(lot.choice) for lot in lots], int),
        good_share=np.array([lot.good_share for lot in lots]),
    )


def _terms_of(lots: _Lots, needed: np.ndarray, shortfall: np.ndarray) -> _CutTerms:
    """`needed`, and the columns of `shortfall`, are by product and bucket."""
    buckets = needed.shape[1]
    served = np.add.outer(lots.bucket, np.arange(LONGEST))
    lot, ahead = np.nonzero(served < buckets)
    product = lots.product[lot]
    first = lots.bucket[lot]
    last = first + ahead

    has_earlier = first > 0
    before = product, first - 1
    needed_before = np.where(has_earlier, needed[before], 0)
    cover = needed[product, last] - needed_before
    return _CutTerms(
        cut=product * buckets + last,
        product=product,
        ahead=ahead,
        units=lots.units[lot],
        choice=lots.choice[lot],
        good_share=lots.good_share[lot],
        cover=cover.clip(0),
        earlier=np.where(has_earlier, shortfall[before], NO_COLUMN),
    )


def _least_violations(needed: np.ndarray) -> np.ndarray:
    """For each cut, what is worth a row: a thousandth of its product's busiest bucket."""
    by_bucket = np.diff(needed, axis=1, prepend=0)
    least = 1e-3 * by_bucket.max(axis=1) + 1e-7
    return np.repeat(least, needed.shape[1])


class Cuts:
    """Finds the inequalities that are worth adding to one MILP."""

    def __init__(self, milp: Milp, columns: PlanColumns) -> None:
        needed = requirements(milp.problem).clip(0)
        products = len(needed)
        supplied = columns.numbers(milp.model.supplied, products)
        shortfall = columns.numbers(milp.model.shortfall, products)
        lots = _lots_of(milp, columns)
        setup_costs = columns.program.cost[lots.choice]
        self._width = len(columns)
        self._terms = _terms_of(lots, needed, shortfall)
        self._cycles = _order_cycles(milp.problem, lots.product, setup_costs, needed)

        # By cut
        self._needed = needed.ravel()
        self._supplied = supplied.ravel()
        self._shortfall = shortfall.ravel()
        self._least_violation = _least_violations(needed)

    def usual(self) -> Inequalities:
        """Those in which S is all the lots of the last few buckets. They save many rounds."""
        longest = int(self._cycles.max()) + 1
        found = [self._of_last_buckets(length) for length in range(1, longest + 1)]
        return Inequalities(
            sparse.vstack([each.matrix for each in found], "csr"),
            np.concatenate([each.low for each in found]),
        )

    def _of_last_buckets(self, length: int) -> Inequalities:
        terms = self._terms
        suits_product = length <= self._cycles[terms.product] + 1
        in_s = suits_product & (terms.ahead < length)
        is_first = in_s & (terms.ahead == length - 1)
        cuts = terms.cut[is_first & (terms.cover > 0)]
        return self._inequalities(np.unique(cuts), in_s)

    def violated(self, values: np.ndarray) -> Inequalities:
        """For each product and l, the inequality that a relaxed solution breaks most, if any."""
        # A lot belongs in S if it makes more than its fraction of a setup covers.
        excess = self._excess(values)
        total_excess = np.bincount(self._terms.cut, excess.clip(0), len(self._needed))
        accounted_for = values[self._supplied] + values[self._shortfall]
        slack = accounted_for - self._needed
        is_violated = total_excess - slack > self._least_violation
        cuts = np.flatnonzero(is_violated & (total_excess > 0))
        return self._inequalities(cuts, in_s=excess > 0)

    def _excess(self, values: np.ndarray) -> np.ndarray:
        terms = self._terms
        output = terms.good_share * values[terms.units]
        covered = terms.cover * values[terms.choice]
        has_earlier = terms.earlier != NO_COLUMN
        earlier = np.where(has_earlier, values[terms.earlier], 0)
        return np.asarray(output - covered - earlier)

    def _inequalities(self, cuts: np.ndarray, in_s: np.ndarray) -> Inequalities:
        """The rows of the `cuts`, given whether each term is in the S of its cut."""
        terms = self._terms
        used = in_s & np.isin(terms.cut, cuts)
        term_rows = np.searchsorted(cuts, terms.cut[used])
        earlier_rows, earlier = _distinct_entries(term_rows, terms.earlier[used])
        all_rows = np.arange(len(cuts))
        matrix = _matrix(
            (len(cuts), self._width),
            _Entries(term_rows, terms.units[used], -terms.good_share[used]),
            _Entries(term_rows, terms.choice[used], terms.cover[used]),
            _Entries(earlier_rows, earlier),
            _Entries(all_rows, self._supplied[cuts]),
            _Entries(all_rows, self._shortfall[cuts]),
        )
        return Inequalities(matrix, self._needed[cuts])


class _Entries(NamedTuple):
    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray | float = 1.0


def _matrix(shape: tuple[int, int], *parts: _Entries) -> sparse.csr_array:
    """Entries in the same place are summed."""
    rows = np.concatenate([part.rows for part in parts])
    columns = np.concatenate([part.columns for part in parts])
    weights = [np.broadcast_to(part.weights, len(part.rows)) for part in parts]
    return sparse.csr_array((np.concatenate(weights), (rows, columns)), shape)


def _distinct_entries(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The rows and the columns, with each pair once: lots of one bucket share their `earlier`."""
    pairs = np.column_stack([rows, columns])[columns != NO_COLUMN]
    return np.unique(pairs, axis=0).reshape(-1, 2).T


def _order_cycles(
    problem: Problem, products: np.ndarray, setup_costs: np.ndarray, needed: np.ndarray
) -> np.ndarray:
    """The buckets between each product's lots, by the economic order quantity.

    Args:
        problem: What is being planned.
        products: Each lot's product.
        setup_costs: Each lot's fixed cost.
        needed: What is needed of each product by each bucket.
    """
    count = len(needed)
    lots = np.bincount(products, minlength=count).clip(1)
    setup_cost = np.bincount(products, setup_costs, count) / lots

    stocks = problem.network.stocks
    holding_cost = np.zeros(count)
    np.maximum.at(holding_cost, stocks.product, stocks.holding_cost * problem.bucket)
    cost_of_holding_a_bucket = holding_cost * needed[:, -1] / problem.buckets
    cycles = np.sqrt(2 * setup_cost / np.maximum(cost_of_holding_a_bucket, 1e-9))
    return np.asarray(cycles.clip(1, LONGEST_CYCLE))
