"""Words a variant of a model as a scenario for the model's file.

A study edits the model once its scenario is applied, while a scenario that includes another is
applied with it in one go. So its selectors don't see the sites that the other adds, and two
included scenarios may not set one cell. Each wording is therefore tried, and the plainest that
makes the variant is taken.
"""

import itertools
from collections.abc import Callable, Iterator
from typing import Any

import twin
from optimizer.editing import (
    Edit,
    applied_scenarios,
    changed_tables,
    numbered_rows,
    replacement_edits,
    without_blanks,
)
from twin import toolkit

Scenarios = dict[str, dict[str, Any]]
"""By name, as they are written in scenarios.yaml."""


def as_scenario(name: str, model: twin.Model, variant: twin.Model) -> Scenarios:
    """The scenarios that make a variant. The last does so, and any others are parts of it.

    Args:
        name: What to call it. It gets a number if the file has another of that name.
        model: The model, under the scenarios that it is to include.
        variant: What has been made of that, by edits or by scenarios.
    """
    for wording in _wordings(name, model, variant):
        named = _with_free_names(wording, model.original)
        if makes(named, variant):
            break
    return named


def _wordings(name: str, model: twin.Model, variant: twin.Model) -> Iterator[Scenarios]:
    bases = applied_scenarios(model)
    *earlier, last = variant.steps[len(model.steps) :]
    if "edits" not in last:
        parts = dict(earlier[0]["scenarios"])
        actions = parts.pop(last["name"])["include"]
        yield {**parts, name: _scenario(include=[*bases, *actions])}
    elif not any("remove" in edit for edit in last["edits"]):
        yield {name: _scenario(include=bases, edits=last["edits"])}
    yield _by_outcome(name, bases, variant, _row_edits)
    yield _by_outcome(name, bases, variant, _table_edits)


def _scenario(**sections: object) -> dict[str, Any]:
    return {key: content for key, content in sections.items() if content}


# The variant, told by what differs.


def _by_outcome(
    name: str,
    bases: list[str],
    variant: twin.Model,
    edits_of: Callable[[str, twin.Model, twin.Model], list[Edit]],
) -> Scenarios:
    start = variant.original.after({"name": base} for base in bases)
    edits = []
    for table in changed_tables(start, variant):
        edits += edits_of(table, start, variant)
    processes = {
        process: settings
        for process, settings in variant.applied.processes.items()
        if start.applied.processes.get(process) != settings
    }
    parts = dict(_costs_and_playbooks(variant, bases))
    return {**parts, name: _scenario(include=[*bases, *parts], edits=edits, processes=processes)}


def _table_edits(table: str, start: twin.Model, variant: twin.Model) -> list[Edit]:
    return replacement_edits(start, table, numbered_rows(variant, table))


def _row_edits(table: str, start: twin.Model, variant: twin.Model) -> list[Edit]:
    """They set the cells that differ and add the new rows, so the other rows follow the model."""
    key = twin.TABLES[table].key
    if not key or table not in start.sheets:
        return _table_edits(table, start, variant)
    before = numbered_rows(start, table)
    after = numbered_rows(variant, table)
    earlier = toolkit.earlier_rows(table, before, after)
    old_rows = before.to_dict("index")
    edits: list[Edit] = []
    added = []
    for number, row in after.to_dict("index").items():
        if number not in earlier:
            added.append(without_blanks(row))
            continue
        old = old_rows[earlier[number]]
        if cells := {name: text for name, text in row.items() if text != old.get(name, "")}:
            where = {name: old[name] for name in key if name in old}
            edits.append({"table": table, "where": where, "set": cells})
    return [*edits, {"table": table, "add": added}] if added else edits


def _costs_and_playbooks(
    variant: twin.Model, bases: list[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    """A scenario has one cost, so each that the variant takes beyond the `bases` gets its own."""
    file = variant.scenario_file
    written = _written(variant)
    in_bases = file.with_included(bases)
    taken = [step["name"] for step in variant.steps if step.keys() == {"name"}]
    for name in file.with_included(taken):
        if name in in_bases:
            continue
        sections = {toolkit.keyword(key): each for key, each in (written[name] or {}).items()}
        part = _scenario(cost=sections.get("cost"), playbooks=sections.get("playbooks"))
        if part:
            yield f"{name}, without its edits", part


def _written(model: twin.Model) -> Scenarios:
    """Those of its file, and those that were declared for it since."""
    found: Scenarios = {}
    for document in (model.scenario_file.written or {}, *model.steps):
        sections = {toolkit.keyword(key): content for key, content in document.items()}
        found |= sections.get("scenarios") or {}
    return found


# Trying a wording.


def _with_free_names(wording: Scenarios, model: twin.Model) -> Scenarios:
    """A name is free unless the model's file uses it for something else."""
    present = _written(model)
    names: dict[str, str] = {}
    named = {}
    for stem, scenario in wording.items():
        if "include" in scenario:
            included = [names.get(each, each) for each in scenario["include"]]
            scenario = scenario | {"include": included}
        as_text = toolkit.read_outline(scenario, toolkit.Findings()).plain()
        choices = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
        names[stem] = next(name for name in choices if present.get(name, as_text) == as_text)
        named[names[stem]] = scenario
    return named


def makes(wording: Scenarios, variant: twin.Model) -> bool:
    """Whether the last of those scenarios simulates as the `variant` does."""
    *_, name = wording
    try:
        made = variant.original.with_scenarios(wording).scenario(name)
    except twin.ModelError:
        return False
    return not changed_tables(made, variant) and _settled(made) == _settled(variant)


def _settled(model: twin.Model) -> tuple[object, ...]:
    """What decides its results, beside its tables."""
    applied = model.applied
    costs = sorted(map(repr, applied.costs))
    return model.opening_stock(), costs, applied.processes, len(applied.playbooks)
