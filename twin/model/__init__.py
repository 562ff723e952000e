"""A model as the user gave it, and its scenarios.

`loading` reads the tables into a `model`. `scenario_file` reads an `outline` of the YAML into
`scenarios`, whose `edits` make the model's variants. A `draft` is a model that may have faults.
"""

from twin.model.draft import Draft
from twin.model.draft_table import DraftTable
from twin.model.forecasts import Forecast, forecast
from twin.model.loading import load, load_as_run, load_for_sync
from twin.model.mending import Repair, repairs
from twin.model.model import Model, Step, build
from twin.model.outline import Outline, Written, as_yaml, read_outline, read_plain
from twin.model.placing_fits import (
    FitTarget,
    PlacedFit,
    row_names,
    shared_names,
    with_fitted_history,
    with_fitted_numbers,
)
from twin.model.placing_histories import PlacedDemand, demand_names, with_past_demand
from twin.model.playbooks import Boost, Order, Playbook
from twin.model.renaming import NAMING, with_name_changed
from twin.model.scenario_file import read_scenarios
from twin.model.scenarios import BASELINE, Edit, Lever, Scenario
from twin.model.splicing import rewritten
from twin.model.touched import count_touched
from twin.model.transcribing import earlier_rows, with_cells, with_entries

__all__ = [
    "BASELINE",
    "NAMING",
    "Boost",
    "Draft",
    "DraftTable",
    "Edit",
    "FitTarget",
    "Forecast",
    "Lever",
    "Model",
    "Order",
    "Outline",
    "PlacedDemand",
    "PlacedFit",
    "Playbook",
    "Repair",
    "Scenario",
    "Step",
    "Written",
    "as_yaml",
    "build",
    "count_touched",
    "demand_names",
    "earlier_rows",
    "forecast",
    "load",
    "load_as_run",
    "load_for_sync",
    "read_outline",
    "read_plain",
    "read_scenarios",
    "repairs",
    "rewritten",
    "row_names",
    "shared_names",
    "with_cells",
    "with_entries",
    "with_fitted_history",
    "with_fitted_numbers",
    "with_name_changed",
    "with_past_demand",
]
