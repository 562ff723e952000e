"""Lays a Network out as the kernel's tables at time 0."""

from twin.simulation.layout.demand import bundle_table, step_table
from twin.simulation.layout.stocks import inlets, policy_fields
from twin.simulation.layout.streams import digest
from twin.simulation.layout.workspace import lay_out

__all__ = ["bundle_table", "digest", "inlets", "lay_out", "policy_fields", "step_table"]
