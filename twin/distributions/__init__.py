"""Random cells: how they are written, what they mean, and the tables that the kernel draws from."""

from twin.distributions.cell import parse
from twin.distributions.distribution import Distribution, constant, means
from twin.distributions.families import MAX_STEPS, weighted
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
