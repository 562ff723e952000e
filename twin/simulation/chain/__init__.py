"""The chain as SimPy processes see it.

Readings are properties, actions take effect at once, and the other methods return events to yield.
"""

from twin.simulation.chain.chain import RunningChain
from twin.simulation.chain.lanes import Lane
from twin.simulation.chain.lines import Job, Line
from twin.simulation.chain.sites import Customer, Factory, Site, Stock, Supplier, Warehouse

__all__ = [
    "Customer",
    "Factory",
    "Job",
    "Lane",
    "Line",
    "RunningChain",
    "Site",
    "Stock",
    "Supplier",
    "Warehouse",
]
