"""How many rows one of a scenario's edits changes."""

from dataclasses import replace

import pandas as pd

from twin.faults import Findings
from twin.model.edits import Editor
from twin.model.includes import with_includes
from twin.model.model import Model
from twin.tables import plain_cells


def count_touched(model: Model, name: str, number: int) -> tuple[int, int]:
    """Makes a scenario's edits as far as one of them, without checking the model that they give.

    Args:
        model: The one that declares the scenario.
        name: The scenario's.
        number: That of the edit, among the scenario's own.

    Returns:
        How many rows this edit changes or removes, after the earlier edits and those of any
        includes; and how many its table had.

    Raises:
        ModelError: One of these edits can't be made.
    """
    file = model.scenario_file
    scenario = file.scenarios[name]
    so_far = replace(scenario, edits=scenario.edits[: number + 1])
    file = replace(file, scenarios={**file.scenarios, name: so_far})
    findings = Findings()
    *earlier, edit = with_includes(name, file, findings).edits

    editor = Editor(model.sheets, model.network, findings)
    editor.apply(earlier)
    sheet = editor.sheets.get(edit.table)
    before = plain_cells(edit.table, sheet).copy() if sheet else pd.DataFrame()
    editor.apply([edit])
    findings.raise_faults()
    after = editor.sheets[edit.table].cells
    before = before.reindex(columns=after.columns, fill_value="")

    in_both = before.index.intersection(after.index)
    are_same = (before.loc[in_both] == after.loc[in_both]).all(axis=1)
    return len(before) - int(are_same.sum()), len(before)
