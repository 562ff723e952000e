"""The model resolved once: selectors expanded, flows traced, defaults filled and values rolled up."""

from twin.network.arrays import find, groups, pair, spans, total, unpair, unroll
from twin.network.calendars import ALWAYS, midnight
from twin.network.disruptions import Disruption, Effect
from twin.network.expectations import demand_by_product, longest_lead_time
from twin.network.histories import Histories, Input, Resampler
from twin.network.network import Network
from twin.network.outlook import Position, expected_due
from twin.network.overheads import ActionCost
from twin.network.profiles import FLAT, Profile
from twin.network.resolve import resolve
from twin.network.targets import Channel, Target, find_reach, find_target

__all__ = [
    "ALWAYS",
    "FLAT",
    "ActionCost",
    "Channel",
    "Disruption",
    "Effect",
    "Histories",
    "Input",
    "Network",
    "Position",
    "Profile",
    "Resampler",
    "Target",
    "demand_by_product",
    "expected_due",
    "find",
    "find_reach",
    "find_target",
    "groups",
    "longest_lead_time",
    "midnight",
    "pair",
    "resolve",
    "spans",
    "total",
    "unpair",
    "unroll",
]
