"""The form that makes a scenario, adds or changes one of its edits, or sets its name and cost."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

from dash import html

import twin
from dashboard.frame import Tab, action, panel
from dashboard.frame.address import Value
from dashboard.pages import edit_fields, forms, parts
from dashboard.workspace import scenario_file
from dashboard.workspace.scenario_change import ScenarioChange, faults_of
from twin import toolkit

OPEN = "open"
"""The key of the scenario whose edits are listed."""
COMPARED = "compared"
"""The key of the scenarios that the next comparison is of."""
_OWN_KEYS = "edit-"
_PURPOSE = "edit-form"
_SCENARIO = "edit-of"
_MARK = "edit-mark"
_NAME = "edit-name"
_INCLUDES = "edit-includes"
_COSTS = ("once", "life", "per_day")


def mark_of(number: int, edit: toolkit.Edit) -> str:
    """Names a scenario's `edit` of that `number`, for as long as it stays there unchanged."""
    content = json.dumps([edit.table, edit.action, edit.where, edit.cells])
    return f"{number}-{hashlib.sha256(content.encode()).hexdigest()[:8]}"


def scenario_in(draft: toolkit.Draft, name: str) -> toolkit.Scenario:
    """The one of that `name` in a `draft`. Undo or another tab may have taken it away."""
    if name not in draft.model.scenario_file.scenarios:
        raise twin.InputError(f"The model no longer has the scenario {name}.")
    return draft.model.scenario_file.scenarios[name]


def marked(draft: toolkit.Draft, name: str, mark: str) -> tuple[int, toolkit.Edit]:
    """The number and the edit with that `mark`, in the scenario of that `name` in a `draft`."""
    for number, edit in enumerate(scenario_in(draft, name).edits):
        if mark_of(number, edit) == mark:
            return number, edit
    raise twin.InputError(f"The edits of {name} have changed meanwhile. Choose one again.")


def _show(tab: Tab, values: Mapping[str, Value]) -> None:
    """Empties the form, and fills in the `values`. Without any, it closes."""
    tab.go({key: None for key in tab.address.choices if key.startswith(_OWN_KEYS)})
    tab.go(values)


@action
def open_new(tab: Tab) -> None:
    """Shows the form for a new scenario."""
    _show(tab, {_PURPOSE: "new"})


@action
def open_addition(tab: Tab, name: str) -> None:
    """Shows the form for a further edit of the scenario of that `name`."""
    _show(tab, {_PURPOSE: "add", _SCENARIO: name})


@action
def open_change(tab: Tab, name: str, mark: str) -> None:
    """Shows the form with the edit of that `mark`, of the scenario of that `name`."""
    _, edit = marked(tab.draft, name, mark)
    _show(tab, {_PURPOSE: "change", _SCENARIO: name, _MARK: mark, **edit_fields.showing(edit)})


@action
def open_terms(tab: Tab, name: str) -> None:
    """Shows the form with the `name` of a scenario, what it includes and what it costs."""
    includes = scenario_in(tab.draft, name).includes
    costs = scenario_file.costs(tab.draft.scenarios, name)
    values = {_OWN_KEYS + kind: amount for kind, amount in costs.items()}
    _show(tab, {_PURPOSE: "terms", _SCENARIO: name, _NAME: name, _INCLUDES: includes, **values})


@action
def _close(tab: Tab) -> None:
    _show(tab, {})


def _propose_edit(tab: Tab, label: str, change: ScenarioChange, number: int) -> None:
    tab.propose(label, change, change.notes(tab.draft, number), _close)


def _may_break(edit: scenario_file.WrittenEdit | None) -> bool:
    """Rows come and go together with rows of other tables, one edit at a time."""
    if edit is None or edit["table"] == "disruptions":
        return False
    return "add" in edit or "remove" in edit


def _read_name(tab: Tab) -> str:
    if not tab.get(_NAME):
        raise twin.InputError("Give the scenario a name.")
    return tab.get(_NAME)


def _read_costs(tab: Tab) -> dict[str, str]:
    return {kind: forms.read_amount(tab, _OWN_KEYS + kind) for kind in _COSTS}


def _read_edit(tab: Tab, name: str, old: toolkit.Edit | None = None) -> scenario_file.WrittenEdit:
    edit = edit_fields.read(tab, name, old)
    if edit is None:
        raise twin.InputError("Say what is hit, or which columns change.")
    return edit


@action
def _add_scenario(tab: Tab) -> None:
    name = _read_name(tab)
    includes = tab.get_list(_INCLUDES)
    costs = _read_costs(tab)
    has_terms = includes or any(costs.values())
    edit = edit_fields.read(tab, name) if has_terms else _read_edit(tab, name)

    def rewrite(draft: toolkit.Draft) -> str:
        scenario_file.check_is_new(name, draft.model.scenarios)
        text = scenario_file.with_edit(draft.scenarios, name, edit) if edit else draft.scenarios
        return scenario_file.with_terms(text, name, includes, costs)

    change = ScenarioChange(name, rewrite, _may_break(edit))
    notes = change.notes(tab.draft, 0 if edit else None)
    tab.propose(f"Add the scenario {name}", change, notes, lambda later: _take_up(later, name))


def _take_up(tab: Tab, name: str, old_name: str = "") -> None:
    """Closes the form, lists the scenario's edits, and has it compared in place of any old one."""
    compared = tab.get_list(COMPARED)
    _show(tab, {OPEN: name})
    if not old_name or old_name in compared:
        tab.go({COMPARED: [*(each for each in compared if each not in (old_name, name)), name]})


@action
def _add_edit(tab: Tab, name: str) -> None:
    edit = _read_edit(tab, name)
    number = len(scenario_in(tab.draft, name).edits)

    def rewrite(draft: toolkit.Draft) -> str:
        return scenario_file.with_edit(draft.scenarios, scenario_in(draft, name).name, edit)

    change = ScenarioChange(name, rewrite, _may_break(edit))
    _propose_edit(tab, f"Add an edit to {name}", change, number)


@action
def _change_edit(tab: Tab, name: str, mark: str) -> None:
    number, old = marked(tab.draft, name, mark)
    edit = _read_edit(tab, name, old)

    def rewrite(draft: toolkit.Draft) -> str:
        place, _ = marked(draft, name, mark)
        return scenario_file.with_edit_replaced(draft.scenarios, name, place, edit)

    change = ScenarioChange(name, rewrite, _may_break(edit))
    _propose_edit(tab, f"Change an edit of {name}", change, number)


@action
def _change_terms(tab: Tab, old_name: str) -> None:
    name = _read_name(tab)
    includes = tab.get_list(_INCLUDES)
    costs = _read_costs(tab)

    def rewrite(draft: toolkit.Draft) -> str:
        scenario = scenario_in(draft, old_name)
        text = scenario_file.with_terms(draft.scenarios, scenario.name, includes, costs)
        return text if name == old_name else scenario_file.renamed(text, old_name, name)

    was_broken = bool(faults_of(tab.model(), old_name))
    change = ScenarioChange(name, rewrite, may_break=was_broken)
    label = f"Change the scenario {name}" if name == old_name else f"Rename {old_name} to {name}"
    notes = change.notes(tab.draft)
    tab.propose(label, change, notes, lambda later: _take_up(later, name, old_name))


def _terms(tab: Tab, name: str = "") -> Any:
    model = tab.model()
    others = [each for each in model.scenarios[1:] if each != name]
    currency = model.network.settings.currency
    fields = [
        forms.text(tab, _NAME, "Name", width=None),
        forms.multi_select(tab, _INCLUDES, "On top of", others, width=None, placeholder="Baseline"),
        forms.text(tab, "edit-once", "One-off cost", hint=currency, width=None),
        forms.text(tab, "edit-life", "Spread over", hint="The whole run", width=None),
        forms.text(tab, "edit-per_day", "Cost a day", hint=currency, width=None),
    ]
    return html.Div(fields, className="edit-fields")


def _box(title: str, text: str, fields: Sequence[Any], *buttons: Any) -> list[Any]:
    box = parts.box(title, text, *fields, parts.controls(*buttons))
    return [html.Div(box, className="opened")]


@panel
def form(tab: Tab) -> list[Any]:
    """The form that the address names. While the model has no scenario, that for a new one."""
    names = tab.model().scenarios[1:]
    purpose = tab.get(_PURPOSE)
    name = tab.get(_SCENARIO)
    close = forms.button("Close", _close, variant="default")
    if purpose == "new" or not names:
        buttons = [forms.button("Add", _add_scenario), *([close] if names else [])]
        text = "What if…? Name it, and give its first change. Further edits can follow."
        return _box("A new scenario", text, [_terms(tab), edit_fields.fields(tab)], *buttons)
    if name not in names:
        return []
    if purpose == "terms":
        button = forms.button("Update", _change_terms, name)
        text = "Its cost counts against its profit."
        return _box(f"The name and cost of {name}", text, [_terms(tab, name)], button, close)
    if purpose == "change":
        button = forms.button("Update", _change_edit, name, tab.get(_MARK))
        text = "It keeps its place among the others."
        return _box(f"An edit of {name}", text, [edit_fields.fields(tab)], button, close)
    button = forms.button("Add", _add_edit, name)
    text = "It is made after the others."
    return _box(f"A further edit of {name}", text, [edit_fields.fields(tab)], button, close)
