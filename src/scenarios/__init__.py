"""Many replications of a model, and what they show."""

from scenarios.batch import run
from scenarios.results import Results

__all__ = ["Results", "run"]
