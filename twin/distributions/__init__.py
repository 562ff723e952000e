"""Random cells: how they are written, what they mean, and the quantile tables that the kernel draws from."""

from twin.distributions.cell import parse
from twin.distributions.families import MAX_STEPS, Distribution, constant, means, weighted
from twin.distributions.quantiles import QuantileTables
from twin.distributions.references import Reference, mentioned

__all__ = [
    "MAX_STEPS",
    "Distribution",
    "QuantileTables",
    "Reference",
    "constant",
    "means",
    "mentioned",
    "parse",
    "weighted",
]
