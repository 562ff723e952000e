"""The model resolved: selectors expanded, flows traced, defaults filled and values rolled up."""

from twin.network.arrays import (
    find,
    first_of_each,
    greatest,
    groups,
    lookup,
    mask_of,
    members,
    pair,
    reachable,
    spans,
    total,
    unpair,
    unroll,
)
from twin.network.cadences import sets_pace
from twin.network.calendars import ALWAYS, midnight
from twin.network.closures import costs_of_status
from twin.network.daily_limits import PLANNING_LIMITS
from twin.network.disruptions import Disruption, Effect, refuse_asked_in_vain
from twin.network.expectations import (
    consumption_of,
    demand_by_product,
    expected_due,
    longest_lead_time,
    orders_to_come,
)
from twin.network.histories import Histories, Input, Resampler
from twin.network.landings import added_up
from twin.network.lots import opening_lots
from twin.network.mode_warnings import modes_in_use, rates_in_use
from twin.network.network import Network
from twin.network.overheads import ActionCost
from twin.network.position import Position
from twin.network.profiles import FLAT, Profile, profile_at
from twin.network.propagation import DemandGraph, SparseMatrix
from twin.network.resolve import resolve
from twin.network.tables import (
    Bools,
    Changeovers,
    Commitments,
    Crews,
    Demands,
    Fleets,
    Floats,
    Forecasts,
    Ints,
    Lines,
    Needs,
    NetworkTable,
    Orders,
    Overheads,
    Pipeline,
    PlannedNeeds,
    PolicyRows,
    Products,
    Receipts,
    Releases,
    Routes,
    Routings,
    Sites,
    Stocks,
    Supplies,
)
from twin.network.targets import Channel, Target, find_reach, find_target
from twin.network.tariffs import Tariffs, shares_by_weight
from twin.network.working_days import each_calendar

__all__ = [
    "ALWAYS",
    "FLAT",
    "PLANNING_LIMITS",
    "ActionCost",
    "Bools",
    "Changeovers",
    "Channel",
    "Commitments",
    "Crews",
    "DemandGraph",
    "Demands",
    "Disruption",
    "Effect",
    "Fleets",
    "Floats",
    "Forecasts",
    "Histories",
    "Input",
    "Ints",
    "Lines",
    "Needs",
    "Network",
    "NetworkTable",
    "Orders",
    "Overheads",
    "Pipeline",
    "PlannedNeeds",
    "PolicyRows",
    "Position",
    "Products",
    "Profile",
    "Receipts",
    "Releases",
    "Resampler",
    "Routes",
    "Routings",
    "Sites",
    "SparseMatrix",
    "Stocks",
    "Supplies",
    "Target",
    "Tariffs",
    "added_up",
    "consumption_of",
    "costs_of_status",
    "demand_by_product",
    "each_calendar",
    "expected_due",
    "find",
    "find_reach",
    "find_target",
    "first_of_each",
    "greatest",
    "groups",
    "longest_lead_time",
    "lookup",
    "mask_of",
    "members",
    "midnight",
    "modes_in_use",
    "opening_lots",
    "orders_to_come",
    "pair",
    "profile_at",
    "rates_in_use",
    "reachable",
    "refuse_asked_in_vain",
    "resolve",
    "sets_pace",
    "shares_by_weight",
    "spans",
    "total",
    "unpair",
    "unroll",
]
