"""Adds scenarios to the text of scenarios.yaml, and removes them. The rest stays as typed."""

from collections.abc import Mapping, Sequence
from typing import Any

import twin
from twin import toolkit

FILE = "scenarios.yaml"


def _read(text: str) -> dict[str, Any]:
    document = toolkit.read_plain(toolkit.Written(FILE, text)) or {}
    if not isinstance(document, dict):
        raise twin.InputError(f"{FILE} holds no `scenarios`. Mend it on the Model page.")
    return document


def _key(mapping: Mapping[str, Any], keyword: str) -> str:
    """As the user has spelt it."""
    return next((key for key in mapping if toolkit.keyword(key) == keyword), keyword)


def _mapping(parent: dict[str, Any], key: str) -> dict[str, Any]:
    """It is made if it isn't there."""
    mapping = parent[key] = parent.get(key) or {}
    if not isinstance(mapping, dict):
        raise twin.InputError(
            f"In {FILE}, names with values belong under {key}. Mend it on the Model page."
        )
    return mapping


def _list(parent: dict[str, Any], key: str) -> list[Any]:
    """It is made if it isn't there. A lone value counts as a list of one."""
    value = parent.get(key) or []
    items = parent[key] = value if isinstance(value, list) else [value]
    return items


def _scenarios(document: dict[str, Any]) -> dict[str, Any]:
    return _mapping(document, _key(document, "scenarios"))


def with_edit(
    text: str,
    name: str,
    edit: Mapping[str, Any] | None,
    cost: Mapping[str, str],
    include: Sequence[str],
) -> str:
    """Adds to the scenario of that name, or makes it."""
    document = _read(text)
    scenario = _mapping(_scenarios(document), name)
    if include:
        included = _list(scenario, _key(scenario, "include"))
        included += [other for other in dict.fromkeys(include) if other not in included]
    for kind, amount in cost.items():
        costs = _mapping(scenario, _key(scenario, "cost"))
        costs[_key(costs, kind)] = amount
    if edit:
        _list(scenario, _key(scenario, "edits")).append(edit)
    return toolkit.rewritten(toolkit.Written(FILE, text), document)


def with_scenarios(text: str, other: str) -> str:
    """Adds those of another file. None may be there already."""
    try:
        added = _scenarios(_read(other))
    except twin.InputError:
        added = {}
    if not added:
        raise twin.InputError("That isn't YAML with a list of `scenarios`. Check its indents.")
    document = _read(text)
    scenarios = _scenarios(document)
    for name, scenario in added.items():
        if scenarios.get(name):
            raise twin.InputError(
                f"There is a scenario {name!r} already. Remove or rename it first."
            )
        scenarios[name] = scenario
    return toolkit.rewritten(toolkit.Written(FILE, text), document)


def without(text: str, name: str) -> str:
    """Removes the scenario of that name."""
    document = _read(text)
    _scenarios(document).pop(name, None)
    return toolkit.rewritten(toolkit.Written(FILE, text), document)
