"""Changes the scenarios in the text of scenarios.yaml. The rest stays as typed."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import twin
from twin import toolkit

FILE = "scenarios.yaml"
_ACTIONS = ("set", "scale", "add")
"""Those that may have several rows, in the order in which one edit does them."""

WrittenEdit = dict[str, Any]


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


def _rewritten(text: str, document: dict[str, Any]) -> str:
    return toolkit.rewritten(toolkit.Written(FILE, text), document)


def _put(parent: dict[str, Any], keyword: str, value: object) -> None:
    """What is blank or empty is taken out."""
    key = _key(parent, keyword)
    if value:
        parent[key] = value
    else:
        parent.pop(key, None)


def check_is_new(name: str, names: Collection[str]) -> None:
    """Raises InputError if the `name` is among the `names` of the scenarios."""
    if name in names:
        raise twin.InputError(f"There is a scenario {name!r} already. Choose another name.")


def costs(text: str, name: str) -> dict[str, str]:
    """Any `once`, `life` and `per_day` of the scenario of that name, as they are written."""
    scenario = _mapping(_scenarios(_read(text)), name)
    amounts = _mapping(scenario, _key(scenario, "cost"))
    return {toolkit.keyword(kind): amount for kind, amount in amounts.items()}


def with_edit(text: str, name: str, edit: WrittenEdit) -> str:
    """Adds an edit to the scenario of that name, which is made if it isn't there."""
    document = _read(text)
    scenario = _mapping(_scenarios(document), name)
    _list(scenario, _key(scenario, "edits")).append(edit)
    return _rewritten(text, document)


def with_edit_replaced(text: str, name: str, number: int, edit: WrittenEdit | None) -> str:
    """Replaces one of a scenario's edits, or with None removes it.

    They are numbered as in `Scenario.edits`, where each row of a written edit counts as one.
    """
    document = _read(text)
    scenario = _mapping(_scenarios(document), name)
    edits = _list(scenario, _key(scenario, "edits"))
    places = [(place, row) for place, each in enumerate(edits) for row in range(len(_split(each)))]
    place, row = places[number]
    singles = _split(edits[place])
    singles[row : row + 1] = [_spelt_like(singles[row], edit)] if edit else []
    edits[place : place + 1] = _joined(singles, edits[place])
    _put(scenario, "edits", edits)
    return _rewritten(text, document)


def _actions(edit: WrittenEdit) -> list[str]:
    """The keys of those that it has."""
    return [key for action in _ACTIONS if (key := _key(edit, action)) in edit]


def _frame(edit: WrittenEdit) -> WrittenEdit:
    """Its table and conditions."""
    return {key: value for key, value in edit.items() if key not in _actions(edit)}


def _split(edit: WrittenEdit) -> list[WrittenEdit]:
    """An edit for each of its rows."""
    rows = [(key, row) for key in _actions(edit) for row in _list(dict(edit), key)]
    return [_frame(edit) | {key: row} for key, row in rows] or [edit]


def _joined(singles: list[WrittenEdit], before: WrittenEdit) -> list[WrittenEdit]:
    """As one edit again, if they still suit the one that they were split from."""
    keeps_frame = all(_frame(each) == _frame(before) for each in singles)
    actions = [key for each in singles for key in _actions(each)]
    order = _actions(before)
    keeps_order = set(actions) <= set(order) and actions == sorted(actions, key=order.index)
    if not (actions and keeps_frame and keeps_order):
        return singles
    joined = _frame(before)
    for key in dict.fromkeys(actions):
        rows = [each[key] for each in singles if key in each]
        joined[key] = rows if isinstance(before[key], list) or len(rows) > 1 else rows[0]
    return [joined]


def _spelt_like(old: object, new: Any) -> Any:
    """With the user's spelling of the keys that both have."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    keys = {name: _key(old, name) for name in new}
    return {key: _spelt_like(old.get(key), new[name]) for name, key in keys.items()}


def with_terms(text: str, name: str, includes: Sequence[str], cost: Mapping[str, str]) -> str:
    """Sets what a scenario includes and costs. It is made if it isn't there.

    Args:
        text: That of the file.
        name: The scenario's.
        includes: All that it includes.
        cost: Any of `once`, `life` and `per_day`. A blank one is taken out.
    """
    document = _read(text)
    scenario = _mapping(_scenarios(document), name)
    key = _key(scenario, "include")
    if list(includes) != _list(dict(scenario), key):
        _put(scenario, "include", list(includes))
    if cost:
        amounts = _mapping(scenario, _key(scenario, "cost"))
        for kind, amount in cost.items():
            _put(amounts, kind, amount)
        _put(scenario, "cost", amounts)
    return _rewritten(text, document)


def without_entry(text: str, name: str, section: str, entry: str) -> str:
    """Removes one of a scenario's `processes` or `playbooks`, as the `section` says."""
    document = _read(text)
    scenario = _mapping(_scenarios(document), name)
    entries = _mapping(scenario, _key(scenario, section))
    entries.pop(entry, None)
    _put(scenario, section, entries)
    return _rewritten(text, document)


def renamed(text: str, name: str, new_name: str) -> str:
    """Renames a scenario, also where others include it."""
    document = _read(text)
    scenarios = _scenarios(document)
    check_is_new(new_name, scenarios)
    for scenario in filter(None, scenarios.values()):
        key = _key(scenario, "include")
        if scenario.get(key) == name:
            scenario[key] = new_name
        elif isinstance(scenario.get(key), list):
            scenario[key] = [new_name if each == name else each for each in scenario[key]]
    document[_key(document, "scenarios")] = {
        new_name if each == name else each: scenario for each, scenario in scenarios.items()
    }
    return _rewritten(text, document)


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
    return _rewritten(text, document)


def without(text: str, name: str) -> str:
    """Removes the scenario of that name."""
    document = _read(text)
    _scenarios(document).pop(name, None)
    return _rewritten(text, document)
