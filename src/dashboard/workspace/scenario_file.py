"""Changes the text of scenarios.yaml, and keeps its comments and layout."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError

import twin
from twin import toolkit


def _yaml() -> YAML:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    yaml.indent(mapping=2, sequence=4, offset=2)
    return yaml


def _inline(value: Any) -> Any:
    """On one line, with numbers bare unless that would change how they are written."""
    if isinstance(value, Mapping):
        value = CommentedMap({key: _inline(each) for key, each in value.items()})
        value.fa.set_flow_style()
    elif isinstance(value, list):
        value = CommentedSeq(value)
        value.fa.set_flow_style()
    elif value.replace(".", "", 1).isdecimal() and str(number := (float if "." in value else int)(value)) == value:
        return number
    return value


def _key(mapping: Mapping[Any, Any], name: str) -> Any:
    """YAML may have typed it, or the user capitalised it."""
    exact = next((key for key in mapping if str(key) == name), None)
    return exact or next(
        (key for key in mapping if name in ("scenarios", "edits", "include", "cost") and str(key).lower() == name), name
    )


def _rewritten(text: str, name: str, change: Any) -> str:
    yaml, written = _yaml(), io.StringIO()
    try:
        document = yaml.load(text) or CommentedMap()
    except YAMLError as error:
        raise twin.InputError(f"scenarios.yaml can't be read ({error}). Mend it on the Model page.") from error
    key = _key(document, "scenarios")
    scenarios = document[key] = document.get(key) or CommentedMap()
    if (changed := change(scenarios.get(name := _key(scenarios, name)) or CommentedMap())) is None:
        scenarios.pop(name, None)
    else:
        scenarios[name] = changed
    yaml.dump(document, written)
    return written.getvalue()


def with_edit(
    text: str, name: str, edit: Mapping[str, Any] | None, cost: Mapping[str, str], include: Sequence[str]
) -> str:
    """Adds to the scenario of that name, or makes it."""

    def change(scenario: Any) -> Any:
        if include:
            earlier = scenario.get(key := _key(scenario, "include")) or []
            scenario[key] = _inline(
                list(dict.fromkeys([*(earlier if isinstance(earlier, list) else [earlier]), *include]))
            )
        if cost:
            earlier = scenario.get(key := _key(scenario, "cost")) or {}
            scenario[key] = _inline(
                {toolkit.keyword(each): str(amount) for each, amount in earlier.items()} | dict(cost)
            )
        if edit:
            earlier = scenario.get(key := _key(scenario, "edits")) or CommentedSeq()
            # A copy, since an alias may share the list with another scenario.
            scenario[key] = CommentedSeq([*(earlier if isinstance(earlier, list) else [earlier]), _inline(edit)])
        return scenario

    return _rewritten(text, name, change)


def with_scenarios(text: str, other: str) -> str:
    """Adds those of another file. None may be there already."""
    from ruamel.yaml.error import YAMLError

    try:
        scenarios = dict(_yaml().load(other)["scenarios"])
    except (YAMLError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise twin.InputError("That isn't YAML with a list of `scenarios`. Check its indents.") from error
    for name, added in scenarios.items():

        def change(scenario: Any, name: str = name, added: Any = added) -> Any:
            if scenario:
                raise twin.InputError(f"There is a scenario {name!r} already. Remove or rename it first.")
            return added

        text = _rewritten(text, name, change)
    return text


def without(text: str, name: str) -> str:
    return _rewritten(text, name, lambda scenario: None)
