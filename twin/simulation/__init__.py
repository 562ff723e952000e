"""One replication: a SimPy environment over the kernel, and its accounts."""

from twin.simulation.chain import Customer, Factory, Job, Lane, Line, Stock, Supplier, Warehouse
from twin.simulation.outcome import Outcome
from twin.simulation.processes import ProcessFunction
from twin.simulation.reports import ConservationError
from twin.simulation.simulation import Simulation, mrp_table, prepare, replicate

__all__ = [
    "ConservationError",
    "Customer",
    "Factory",
    "Job",
    "Lane",
    "Line",
    "Outcome",
    "ProcessFunction",
    "Simulation",
    "Stock",
    "Supplier",
    "Warehouse",
    "mrp_table",
    "prepare",
    "replicate",
]
