"""Random cells: how they are written, what they mean, and the quantile tables that the kernel draws from."""

from twin.distributions.cell import parse
from twin.distributions.families import Distribution, constant, means
from twin.distributions.quantiles import QuantileTables

__all__ = ["Distribution", "QuantileTables", "constant", "means", "parse"]
