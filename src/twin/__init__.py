"""A supply-chain model, and one replication of it."""

from twin.clock import DAY
from twin.distributions import means
from twin.examples import copy_example, example, generate_chain
from twin.faults import Fault, InputError, ModelError
from twin.flow import bullwhip, flow_times
from twin.kernel import compile_kernel as compile_engine
from twin.kpis import COSTS, KPIS, Kpi, find_kpi
from twin.model import BASELINE, Draft, Lever, Model, Step, as_yaml, load, replace_files
from twin.network import Network, Position
from twin.schema import TABLES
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
from twin.spelling import advise, keyword
from twin.tables import read_value as read_number

__all__ = [
    "BASELINE",
    "COSTS",
    "DAY",
    "KPIS",
    "TABLES",
    "ConservationError",
    "Customer",
    "Draft",
    "Factory",
    "Fault",
    "InputError",
    "Job",
    "Kpi",
    "Lane",
    "Lever",
    "Line",
    "Model",
    "ModelError",
    "Network",
    "Outcome",
    "Position",
    "ProcessFunction",
    "Simulation",
    "Step",
    "Stock",
    "Supplier",
    "Warehouse",
    "advise",
    "as_yaml",
    "bullwhip",
    "compile_engine",
    "copy_example",
    "example",
    "find_kpi",
    "flow_times",
    "generate_chain",
    "keyword",
    "load",
    "means",
    "prepare",
    "read_number",
    "replace_files",
    "replicate",
]
