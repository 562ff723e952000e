"""A supply-chain model, and one replication of it."""

from twin.examples import copy_example, example, generate_chain
from twin.faults import Fault, InputError, ModelError
from twin.flow import bullwhip, flow_times
from twin.kernel import compile_kernel as compile_engine
from twin.kpis import KPIS
from twin.model import BASELINE, Model, load
from twin.simulation import (
    ConservationError,
    Customer,
    Factory,
    Job,
    Lane,
    Line,
    Outcome,
    ProcessFunction,
    Simulation,
    Stock,
    Supplier,
    Warehouse,
    prepare,
    replicate,
)

__all__ = [
    "BASELINE",
    "KPIS",
    "ConservationError",
    "Customer",
    "Factory",
    "Fault",
    "InputError",
    "Job",
    "Lane",
    "Line",
    "Model",
    "ModelError",
    "Outcome",
    "ProcessFunction",
    "Simulation",
    "Stock",
    "Supplier",
    "Warehouse",
    "bullwhip",
    "compile_engine",
    "copy_example",
    "example",
    "flow_times",
    "generate_chain",
    "load",
    "prepare",
    "replicate",
]
