"""A supply-chain model, and one replication of it."""

from twin.clock import DAY
from twin.distributions import means
from twin.examples import copy_example, example, generate_chain, starter_tables, write_starter
from twin.faults import Fault, Findings, InputError, ModelError
from twin.files import draft_of, publish, replacing
from twin.fitting import DemandHistory, Fits, Fitted, Spelling, fit, read_demand
from twin.flow import bullwhip, flow_times
from twin.kernel import compile_kernel as compile_engine
from twin.kpis import COSTS, KPIS, Kpi, find_kpi
from twin.model import (
    BASELINE,
    Draft,
    Lever,
    Model,
    Outline,
    Step,
    as_yaml,
    load,
    read_outline,
    replace_files,
    write_folder,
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
    prepare,
    replicate,
)
from twin.spelling import advise, keyword
from twin.syncing import Synced, sync
from twin.tables import Records, Sieve, Single, account, as_dates, as_text, read_date, read_parquet
from twin.tables import read_value as read_number

__all__ = [
    "BASELINE",
    "COSTS",
    "DAY",
    "KPIS",
    "TABLES",
    "ConservationError",
    "Customer",
    "DemandHistory",
    "Draft",
    "Factory",
    "Fault",
    "Findings",
    "Fits",
    "Fitted",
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
    "Outline",
    "Position",
    "ProcessFunction",
    "Records",
    "Sieve",
    "Simulation",
    "Single",
    "Spelling",
    "Step",
    "Stock",
    "Supplier",
    "Synced",
    "Warehouse",
    "account",
    "advise",
    "as_dates",
    "as_text",
    "as_yaml",
    "bullwhip",
    "compile_engine",
    "copy_example",
    "draft_of",
    "example",
    "find_kpi",
    "fit",
    "flow_times",
    "generate_chain",
    "keyword",
    "load",
    "means",
    "prepare",
    "publish",
    "read_date",
    "read_demand",
    "read_number",
    "read_outline",
    "read_parquet",
    "replace_files",
    "replacing",
    "replicate",
    "starter_tables",
    "sync",
    "write_folder",
    "write_starter",
]
