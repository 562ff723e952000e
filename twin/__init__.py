"""A supply-chain model, and one replication of it."""

from twin.clock import DAY
from twin.distributions import means
from twin.examples import copy_example, example, generate_chain, starter_tables, write_starter
from twin.faults import Fault, InputError, ModelError
from twin.fitting import DemandHistory, Fits, Fitted, fit, read_demand
from twin.kernel import compile_engine
from twin.kpis import COSTS, KPIS, Kpi, find_kpi
from twin.model import (
    BASELINE,
    Forecast,
    Lever,
    Model,
    Step,
    forecast,
    load,
)
from twin.network import Input, Network, Position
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
    mrp_table,
    prepare,
    replicate,
)
from twin.syncing import Synced, sync
from twin.tables import Spelling, TableSource
from twin.trace_measures import bullwhip, flow_times

__all__ = [
    "BASELINE",
    "COSTS",
    "DAY",
    "KPIS",
    "TABLES",
    "ConservationError",
    "Customer",
    "DemandHistory",
    "Factory",
    "Fault",
    "Fits",
    "Fitted",
    "Forecast",
    "Input",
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
    "Spelling",
    "Step",
    "Stock",
    "Supplier",
    "Synced",
    "TableSource",
    "Warehouse",
    "bullwhip",
    "compile_engine",
    "copy_example",
    "example",
    "find_kpi",
    "fit",
    "flow_times",
    "forecast",
    "generate_chain",
    "load",
    "means",
    "mrp_table",
    "prepare",
    "read_demand",
    "replicate",
    "starter_tables",
    "sync",
    "write_starter",
]
