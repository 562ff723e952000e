"""Repeatable studies: steps that rerun only when what they read has changed, and a record of what made what."""

from flows.running import run
from flows.steps import Flow
from flows.tracing import lineage

__all__ = ["Flow", "lineage", "run"]
