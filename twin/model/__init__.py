"""A model as the user gave it, and its scenarios."""

from twin.model.draft import Draft
from twin.model.model import BASELINE, Model, Step, build, load, read_scenarios
from twin.model.outline import Outline, Written, as_yaml, read_outline
from twin.model.playbooks import Boost, Playbook
from twin.model.scenarios import Lever
from twin.model.splicing import read_plain, rewritten

__all__ = [
    "BASELINE",
    "Boost",
    "Draft",
    "Lever",
    "Model",
    "Outline",
    "Playbook",
    "Step",
    "Written",
    "as_yaml",
    "build",
    "load",
    "read_outline",
    "read_plain",
    "read_scenarios",
    "rewritten",
]
