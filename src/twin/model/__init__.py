"""A model as the user gave it, and its scenarios."""

from twin.model.draft import Draft
from twin.model.model import BASELINE, Model, Step, load
from twin.model.scenarios import Lever

__all__ = ["BASELINE", "Draft", "Lever", "Model", "Step", "load"]
