"""Lays a Network out as the kernel's tables at time 0."""

from twin.simulation.layout.demand import Surge, step_table
from twin.simulation.layout.expectations import measured_mondays
from twin.simulation.layout.line_groups import has_choice
from twin.simulation.layout.orders import known_lines
from twin.simulation.layout.policies import policy_fields
from twin.simulation.layout.production import limited_sites
from twin.simulation.layout.schedules import WORKSPACE, Lookahead, schedule_fields
from twin.simulation.layout.stocks import inlets, outlets, sites_and_products
from twin.simulation.layout.streams import digest, mixed, stream_keys
from twin.simulation.layout.transport import tariff_fields
from twin.simulation.layout.workspace import lay_out

__all__ = [
    "WORKSPACE",
    "Lookahead",
    "Surge",
    "digest",
    "has_choice",
    "inlets",
    "known_lines",
    "lay_out",
    "limited_sites",
    "measured_mondays",
    "mixed",
    "outlets",
    "policy_fields",
    "schedule_fields",
    "sites_and_products",
    "step_table",
    "stream_keys",
    "tariff_fields",
]
