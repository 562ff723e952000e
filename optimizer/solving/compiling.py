"""Compiles a Pyomo model to matrices, and finds its variables among their columns."""

from collections.abc import Iterable

import numpy as np
import pyomo.core as pyo
from pyomo.core.base.var import VarData
from pyomo.repn.plugins.standard_form import (
    LinearStandardFormCompiler,
    LinearStandardFormInfo,
    StandardFormFormat,
)
from scipy import sparse

from optimizer.solving.program import Program


def _as_program(form: LinearStandardFormInfo) -> Program:
    # Pyomo's sense is -1 for ≥, 0 for = and 1 for ≤.
    sense = np.array([row.bound_type for row in form.rows])
    right_side = np.array(form.rhs, float)
    # A missing bound is None, which becomes NaN.
    bounds = np.array([each.bounds for each in form.columns], float)
    low, high = bounds.T
    return Program(
        cost=form.c.toarray()[0],
        offset=float(form.c_offset[0]),
        matrix=sparse.csc_array(form.A),
        row_low=np.where(sense <= 0, right_side, -np.inf),
        row_high=np.where(sense >= 0, right_side, np.inf),
        low=np.where(np.isnan(low), -np.inf, low),
        high=np.where(np.isnan(high), np.inf, high),
        is_integer=np.array([each.is_integer() for each in form.columns]),
        first_cut=len(right_side),
    )


class CompiledModel:
    """A Pyomo model's variables as the columns of a program.

    Args:
        model: A linear model with one objective. One that is maximised has its sign turned.

    Attributes:
        program: The model as matrices.
        variables: Each column's variable. One that is fixed, or never used, has no column.
    """

    def __init__(self, model: pyo.ConcreteModel) -> None:
        compiler = LinearStandardFormCompiler()
        form = compiler.write(model, format=StandardFormFormat.MIXED_STANDARD_FORM)
        self.variables: list[VarData] = form.columns
        self._numbers = {id(each): number for number, each in enumerate(self.variables)}

        self.program = _as_program(form)

    def __len__(self) -> int:
        return len(self.variables)

    def number(self, variable: VarData) -> int:
        """The variable's column."""
        return self._numbers[id(variable)]

    def mask(self, variables: Iterable[VarData]) -> np.ndarray:
        """Whether each column is that of one of the variables."""
        is_among = np.zeros(len(self), bool)
        is_among[[self.number(each) for each in variables]] = True
        return is_among

    def weights(self, terms: Iterable[tuple[float, VarData]]) -> np.ndarray:
        """A sum of rates × variables, as a weight for each column."""
        weights = np.zeros(len(self))
        for rate, variable in terms:
            weights[self.number(variable)] += rate
        return weights
