"""A supply-chain model, and one replication of it."""

from twin.examples import copy_example, example_path
from twin.faults import Fault, InputError, ModelError
from twin.kpis import KPIS
from twin.model import Model, load
from twin.simulation import ConservationError, Outcome, Simulation, prepare, replicate

__all__ = [
    "KPIS",
    "ConservationError",
    "Fault",
    "InputError",
    "Model",
    "ModelError",
    "Outcome",
    "Simulation",
    "copy_example",
    "example_path",
    "load",
    "prepare",
    "replicate",
]
