"""Repeatable studies: steps that rerun only when their inputs change, and what made what."""

from flows.running import run
from flows.steps import Flow
from flows.tracing import lineage

__all__ = ["Flow", "lineage", "run"]
