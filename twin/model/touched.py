"""Which rows one of a scenario's edits changes."""

from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from twin.faults import Findings
from twin.model.edits import Editor
from twin.model.includes import with_includes
from twin.model.model import Model
from twin.tables import plain_cells


class Touched(NamedTuple):
    """The rows that an edit changes, under the same labels in both tables.

    Attributes:
        before: As they were. One that it adds isn't among them.
        after: As it leaves them. One that it removes isn't among them.
        total: How many rows the table had.
    """

    before: pd.DataFrame
    after: pd.DataFrame
    total: int


def touched_rows(model: Model, name: str, number: int) -> Touched:
    """Makes a scenario's edits as far as one of them, without checking the model that they give.

    Args:
        model: The one that declares the scenario.
        name: The scenario's.
        number: That of the edit, among the scenario's own.

    Returns:
        The rows that this edit changes, after the earlier edits and those of any includes.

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
    same = in_both[(before.loc[in_both] == after.loc[in_both]).all(axis=1)]
    return Touched(before.drop(same), after.drop(same), len(before))
