"""The tables of a Network: one class for each, which declares its columns."""

from twin.network.tables.base import (
    Bools,
    Distributions,
    Floats,
    Ints,
    NetworkTable,
    Texts,
)
from twin.network.tables.customers import Demands, Forecasts, Orders
from twin.network.tables.inventory import Commitments, Lots, Pipeline, PolicyRows, Receipts, Stocks
from twin.network.tables.landings import Duties, Landings
from twin.network.tables.places import Overheads, Products, Sites
from twin.network.tables.production import (
    ByProducts,
    Changeovers,
    Crews,
    Lines,
    Needs,
    PlannedNeeds,
    Releases,
    Routings,
)
from twin.network.tables.transport import Fleets, Modes, Rates, Routes, Supplies

__all__ = [
    "Bools",
    "ByProducts",
    "Changeovers",
    "Commitments",
    "Crews",
    "Demands",
    "Distributions",
    "Duties",
    "Fleets",
    "Floats",
    "Forecasts",
    "Ints",
    "Landings",
    "Lines",
    "Lots",
    "Modes",
    "Needs",
    "NetworkTable",
    "Orders",
    "Overheads",
    "Pipeline",
    "PlannedNeeds",
    "PolicyRows",
    "Products",
    "Rates",
    "Receipts",
    "Releases",
    "Routes",
    "Routings",
    "Sites",
    "Stocks",
    "Supplies",
    "Texts",
]
