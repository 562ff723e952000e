"""Writes what a study chose into a model's files."""

import os
from pathlib import Path
from typing import NamedTuple

import scenarios
import twin
from optimizer.advice.advice import Advice
from optimizer.decision import Decision
from optimizer.plan_files import holds_plan, saved_decision
from twin import toolkit


class Applied(NamedTuple):
    """What `apply` did.

    Attributes:
        scenario: The one that now carries the decision out: `baseline` if the tables do.
        changed: The names of the tables that were changed, or of the scenario file.
        previous: The folder that keeps the files which were replaced, if any were.
        warnings: About the scenarios and levers that no longer work.
    """

    scenario: str
    changed: list[str]
    previous: Path | None
    warnings: list[str]


def apply(
    results: scenarios.Results | Advice | str | os.PathLike[str],
    model: str | os.PathLike[str],
    as_scenario: bool = False,
) -> Applied:
    """Saves a plan, actions, tuned stock or values of levers in the model that they were made for.

    They go in its tables. They become a scenario instead if they rest on one, if they have a cost
    of their own, or if the model is a workbook, which is never written over.

    Args:
        results: Those that `Decision.of` takes, or their folder; the folder of a saved plan; or
            what `advise` gave.
        model: The model's folder or workbook.
        as_scenario: Whether to add a scenario in any case, and leave the tables as they are.

    Returns:
        What was done. Simulating its `scenario` gives the figures of the results.

    Raises:
        InputError: The results decide nothing, or the model has changed since they were made.

    Example:
        applied = optimizer.apply(optimizer.tune_stock(twin.load("my-chain")), "my-chain")
        tuned = twin.load("my-chain").scenario(applied.scenario)
    """
    path = Path(model)
    before = toolkit.Draft.open(path)
    decision = _decision(results, before.model)
    if as_scenario or not path.is_dir() or not decision.fits_tables:
        draft, scenario = decision.in_scenarios(before)
    else:
        draft = decision.in_tables(before)
        scenario = twin.BASELINE
    changed = sorted(draft.differences(before))
    previous = draft.save(path) if changed else None
    return Applied(scenario, changed, previous, side_effects(before.model, draft.model))


def _decision(
    results: scenarios.Results | Advice | str | os.PathLike[str], model: twin.Model
) -> Decision:
    if isinstance(results, Advice):
        return results.decision
    if isinstance(results, scenarios.Results):
        return Decision.of(results)
    folder = Path(results)
    # Its plan.csv may have been edited.
    if holds_plan(folder):
        return saved_decision(model, folder)
    return Decision.of(scenarios.Results.open(folder))


def side_effects(before: twin.Model, after: twin.Model) -> list[str]:
    """Tells which scenarios and levers a change of the tables has broken, or left with no effect.

    Args:
        before: The model as it was.
        after: The model as it has become.

    Returns:
        A sentence for each new fault and warning of those.
    """
    if before.table_digests == after.table_digests:
        return []
    remarks = [each for each in _remarks(after) if each not in after.warnings]
    known = {each.problem for each in _remarks(before)} if remarks else set()
    return [str(each) for each in remarks if each.problem not in known]


def _remarks(model: twin.Model) -> tuple[twin.Fault, ...]:
    try:
        return model.check_scenarios()
    except twin.ModelError as error:
        return (*error.faults, *error.warnings)
