"""The MILP as matrices, so that the search can change and solve parts of it without Pyomo's overhead."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import highspy
import numpy as np
from pyomo.repn.plugins.standard_form import LinearStandardFormCompiler, StandardFormFormat
from scipy import sparse

import twin
from optimizer.planning.milp import Milp


@dataclass(frozen=True)
class Program:
    """Minimises `cost` @ x + `offset`, with `row_low` ≤ `matrix` @ x ≤ `row_high` and 0 ≤ x ≤ `high`."""

    cost: np.ndarray
    offset: float
    matrix: Any
    row_low: np.ndarray
    row_high: np.ndarray
    high: np.ndarray
    is_whole: np.ndarray
    first_cut: int
    """The rows from here on only tighten the relaxation."""

    def objective(self, values: np.ndarray) -> float:
        return float(self.cost @ values + self.offset)

    def with_rows(self, rows: Any, low: np.ndarray) -> "Program":
        high = np.append(self.row_high, np.full(len(low), np.inf))
        matrix = sparse.vstack([self.matrix, rows], "csc")
        return replace(self, matrix=matrix, row_low=np.append(self.row_low, low), row_high=high)

    def without_rows(self, rows: np.ndarray) -> "Program":
        kept = np.setdiff1d(np.arange(len(self.row_low)), rows)
        return replace(
            self, matrix=self.matrix[kept], row_low=self.row_low[kept], row_high=self.row_high[kept]
        )

    def part(self, free: np.ndarray, values: np.ndarray) -> "Program":
        """What is left to choose when every other column keeps its value.

        A cut without a choice in it goes, and a cap on one column becomes its bound.
        """
        fixed, is_whole, high = np.where(free, 0, values), self.is_whole[free], self.high[free]
        columns, used = self.matrix[:, np.flatnonzero(free)].tocsr(), self.matrix @ fixed
        row_low, row_high, counts = (
            self.row_low - used,
            self.row_high - used,
            np.diff(columns.indptr),
        )
        caps = np.flatnonzero((counts == 1) & (row_low == -np.inf))
        caps = caps[columns.data[columns.indptr[caps]] > 0]
        entries = columns.indptr[caps]
        np.minimum.at(high, columns.indices[entries], row_high[caps] / columns.data[entries])
        high = np.where(is_whole, np.floor(high + 1e-6), np.where(high > -1e-6, high.clip(0), high))
        counts[caps] = 0
        counts[self.first_cut :] = abs(columns[self.first_cut :]) @ is_whole > 0
        rows = np.flatnonzero(counts)
        matrix, first_cut = columns[rows].tocsc(), int(np.searchsorted(rows, self.first_cut))
        return Program(
            self.cost[free],
            self.objective(fixed),
            matrix,
            row_low[rows],
            row_high[rows],
            high,
            is_whole,
            first_cut,
        )

    def solver(self, relaxed: bool, **options: Any) -> Any:
        lp, matrix = highspy.HighsLp(), self.matrix.tocsc()
        lp.num_row_, lp.num_col_ = matrix.shape
        lp.col_cost_, lp.offset_ = self.cost, self.offset
        lp.col_lower_, lp.col_upper_ = np.zeros(len(self.cost)), self.high
        lp.row_lower_, lp.row_upper_ = self.row_low, self.row_high
        lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = (
            matrix.indptr,
            matrix.indices,
            matrix.data,
        )
        highs = highspy.Highs()
        for name, value in {"output_flag": False, "threads": 1, **options}.items():
            if highs.setOptionValue(name, value) != highspy.HighsStatus.kOk:
                raise ValueError(f"HiGHS refuses its option {name}={value}.")
        if highs.passModel(lp) == highspy.HighsStatus.kError:
            raise twin.InputError(
                "The solver refuses this model's figures. Look for one that is far too large."
            )
        if not relaxed:
            whole = np.flatnonzero(self.is_whole).astype(np.int32)
            highs.changeColsIntegrality(len(whole), whole, np.ones(len(whole), np.uint8))
        return highs


@contextmanager
def own_scheduler() -> Iterator[None]:
    """HiGHS refuses a number of threads other than that of the last solve on this thread, whoever's that was."""
    highspy.Highs.resetGlobalScheduler(True)
    try:
        yield
    finally:
        highspy.Highs.resetGlobalScheduler(True)


def optimum(lp: Any) -> np.ndarray | None:
    """Solves a relaxation."""
    lp.run()
    return (
        np.array(lp.getSolution().col_value)
        if lp.getModelStatus() == highspy.HighsModelStatus.kOptimal
        else None
    )


class Columns:
    """Links the matrices' columns to the Milp's variables."""

    def __init__(self, milp: Milp) -> None:
        form = LinearStandardFormCompiler().write(
            milp.model, format=StandardFormFormat.MIXED_STANDARD_FORM
        )
        self._milp = milp
        self._numbers = {id(variable): number for number, variable in enumerate(form.columns)}
        self.product, self.bucket, self.line = np.array(
            [milp.places[id(each)] for each in form.columns]
        ).T
        sense, sides = np.array([row.bound_type for row in form.rows]), np.array(form.rhs, float)
        self.program = Program(
            form.c.toarray()[0],
            float(form.c_offset[0]),
            sparse.csc_array(form.A),
            np.where(sense <= 0, sides, -np.inf),
            np.where(sense >= 0, sides, np.inf),
            np.array([np.inf if each.ub is None else each.ub for each in form.columns], float),
            np.array([each.is_integer() for each in form.columns]),
            len(sides),
        )

    def number(self, variable: Any) -> int:
        return self._numbers[id(variable)]

    def weights(self, terms: Iterable[tuple[float, Any]]) -> np.ndarray:
        """A sum of rates × variables, as a weight for each column."""
        weights = np.zeros(len(self.product))
        for rate, variable in terms:
            weights[self.number(variable)] += rate
        return weights

    def table(self, family: Any, values: np.ndarray, rows: int) -> np.ndarray:
        """The values of a family of variables, by row and bucket."""
        found = np.zeros((rows, self._milp.problem.buckets))
        for place, variable in family.items():
            found[place] = values[self.number(variable)]
        return np.where(found > 1e-6, found, 0)
