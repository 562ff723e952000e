"""The lot-sizing MILP's columns, each with the product, bucket and line that it is about."""

import numpy as np
import pyomo.core as pyo

from optimizer import solving
from optimizer.planning.milp import Milp


class PlanColumns(solving.CompiledModel):
    """The compiled MILP. Its integer columns are called *choices*, and the others *amounts*.

    Attributes:
        product: Each column's product.
        bucket: Each column's bucket.
        line: Each column's line, or -1.
    """

    def __init__(self, milp: Milp) -> None:
        super().__init__(milp.model)
        self._buckets = milp.problem.buckets
        places = [milp.places[id(each)] for each in self.variables]
        self.product, self.bucket, self.line = np.array(places).T

    def numbers(self, family: pyo.Var, rows: int) -> np.ndarray:
        """The columns of a family of variables, by row and bucket; 0 where it has none."""
        numbers = np.zeros((rows, self._buckets), int)
        for index, variable in family.items():
            numbers[index] = self.number(variable)
        return numbers

    def table(self, family: pyo.Var, values: np.ndarray, rows: int) -> np.ndarray:
        """The values of a family of variables, by row and bucket."""
        table = np.zeros((rows, self._buckets))
        for index, variable in family.items():
            table[index] = values[self.number(variable)]
        return np.where(table > solving.TOLERANCE, table, 0)
