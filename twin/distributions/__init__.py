"""Random cells: how they are written, what they mean, and the tables that the kernel draws from."""

from twin.distributions.cell import parse, parse_lead_time, separator
from twin.distributions.distribution import Distribution, constant, means
from twin.distributions.families import MAX_STEPS, weighted
from twin.distributions.quantiles import QuantileTables
from twin.distributions.references import Reference, mentioned
from twin.distributions.remainders import Remainders, can_last
from twin.distributions.tails import SAME_TIME, Tails

__all__ = [
    "MAX_STEPS",
    "SAME_TIME",
    "Distribution",
    "QuantileTables",
    "Reference",
    "Remainders",
    "Tails",
    "can_last",
    "constant",
    "means",
    "mentioned",
    "parse",
    "parse_lead_time",
    "separator",
    "weighted",
]
