"""Tells where a run breaks a limit that only plans keep to."""

from collections.abc import Iterator

import numpy as np

import twin
from scenarios.results import Results
from twin import toolkit

MOST_NAMED = 5


def may_have_limits(model: twin.Model) -> bool:
    """Whether its tables or its scenarios have such a column."""
    edits = [edit for each in model.scenario_file.scenarios.values() for edit in each.edits]
    written = [(edit.table, edit.cells) for edit in edits]
    written += [(name, dict.fromkeys(sheet.cells, "")) for name, sheet in model.sheets.items()]
    return any(
        column in cells
        for table, cells in written
        for column in toolkit.PLANNING_LIMITS.get(table, ())
    )


def limit_warnings(model: twin.Model, scenario: str, results: Results) -> Iterator[str]:
    """One for each limit that the mean over the measured days and the replications breaks."""
    limits = model.network.limits
    if not len(limits):
        return
    total = np.zeros(len(limits))
    for window in results.scan("limits", scenario, ["units_a_day"]):
        total += window["units_a_day"].to_numpy().reshape(-1, len(limits)).sum(axis=0)
    mean = total / results.replications
    is_under = mean < limits.least * (1 - 1e-6)
    # The simulation itself keeps to a site's max_output, unless a disruption raises it.
    is_over = (mean > limits.most * (1 + 1e-6)) & (limits.site < 0)
    broken = np.flatnonzero(is_under | is_over).tolist()
    for limit in broken[:MOST_NAMED]:
        verb = "makes" if limits.site[limit] >= 0 else "carries"
        bound = f"above its {limits.column(limit, 'max')} of {limits.most[limit]:,g}"
        if is_under[limit]:
            bound = f"below its {limits.column(limit, 'min')} of {limits.least[limit]:,g}"
        yield (
            f"In {scenario}, {limits.name[limit]} {verb} {mean[limit]:,g} units a day, {bound}. "
            "Only plans keep to that limit."
        )
    if len(broken) > MOST_NAMED:
        yield (
            f"In {scenario}, {len(broken) - MOST_NAMED:,} more such limits are broken. "
            "The table limits has their units a day."
        )
