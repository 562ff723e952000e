"""One replication: a SimPy environment over the kernel, and its accounts."""

from twin.simulation.accounts import ConservationError
from twin.simulation.simulation import Outcome, Simulation, prepare, replicate

__all__ = ["ConservationError", "Outcome", "Simulation", "prepare", "replicate"]
