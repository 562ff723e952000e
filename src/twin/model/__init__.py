"""A model as the user gave it, and its scenarios."""

from twin.model.model import BASELINE, Model, load

__all__ = ["BASELINE", "Model", "load"]
