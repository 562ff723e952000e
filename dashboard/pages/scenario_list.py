"""What one scenario of the open model does, with buttons that change or remove each part."""

from typing import Any

from dash import html

import twin
from dashboard import words
from dashboard.frame import SCENARIO, Action, Tab, action, panel
from dashboard.pages import forms, parts, scenario_form
from dashboard.pages.scenario_form import OPEN, marked, scenario_in
from dashboard.views import edits
from dashboard.workspace import scenario_file
from dashboard.workspace.scenario_change import ScenarioChange
from twin import toolkit

EDITS_SHOWN = 20
_FIRST = "first-edit"


@action
def _remove_edit(tab: Tab, name: str, mark: str) -> None:
    def rewrite(draft: toolkit.Draft) -> str:
        number, _ = marked(draft, name, mark)
        return scenario_file.with_edit_replaced(draft.scenarios, name, number, None)

    change = ScenarioChange(name, rewrite, may_break=True)
    tab.propose(f"Remove an edit of {name}", change, change.notes(tab.draft))


@action
def _remove_response(tab: Tab, name: str, section: str, entry: str) -> None:
    def rewrite(draft: toolkit.Draft) -> str:
        scenario = scenario_in(draft, name)
        return scenario_file.without_entry(draft.scenarios, scenario.name, section, entry)

    change = ScenarioChange(name, rewrite, may_break=True)
    tab.propose(f"Remove {entry} from {name}", change, change.notes(tab.draft))


@action
def _remove_scenario(tab: Tab, name: str) -> None:
    def rewrite(draft: toolkit.Draft) -> str:
        for other, scenario in draft.model.scenario_file.scenarios.items():
            if name in scenario.includes:
                raise twin.InputError(f"{other} is on top of {name}. Change or remove that first.")
        return scenario_file.without(draft.scenarios, name)

    tab.propose(f"Remove the scenario {name}", ScenarioChange(name, rewrite))


def _small(label: str, does: Action, *arguments: object) -> Any:
    return forms.button(label, does, *arguments, size="compact-sm", variant="subtle")


def _line(text: str, *buttons: Any) -> Any:
    return html.Li([html.Span(text), html.Div(list(buttons))])


def _edit_line(name: str, number: int, edit: toolkit.Edit) -> Any:
    mark = scenario_form.mark_of(number, edit)
    change = _small("Change", scenario_form.open_change, name, mark)
    return _line(edits.describe(edit), change, _small("Remove", _remove_edit, name, mark))


def _lines(scenario: toolkit.Scenario, first: int, currency: str) -> list[Any]:
    name = scenario.name
    shown = list(enumerate(scenario.edits))[first : first + EDITS_SHOWN]
    lines = [_edit_line(name, number, edit) for number, edit in shown]
    for (section, entry), text in edits.describe_responses(scenario).items():
        lines.append(_line(text, _small("Remove", _remove_response, name, section, entry)))
    terms = [edits.describe_includes(scenario), edits.describe_costs(scenario, currency)]
    if any(terms):
        lines.insert(
            0, _line(words.joined(terms), _small("Change", scenario_form.open_terms, name))
        )
    return lines or [_line("It changes nothing yet.")]


@panel
def scenario(tab: Tab) -> list[Any]:
    """The scenario that the address names, or else the first. Nothing, if the model has none."""
    model = tab.model()
    declared = model.scenario_file.scenarios
    if not declared:
        return []
    name = tab.choice(OPEN, declared, tab.choice(SCENARIO, declared))
    row = [forms.select(tab, OPEN, "Scenario", declared, name, 240, clears=[_FIRST])]
    ranges = forms.ranges(len(declared[name].edits), EDITS_SHOWN)
    first = tab.choice(_FIRST, ranges, "0")
    if len(ranges) > 1:
        row.append(forms.select(tab, _FIRST, "Edits", ranges.items(), first, 150))
    row += [
        forms.button("Add an edit", scenario_form.open_addition, name, variant="default"),
        forms.button("Name and cost", scenario_form.open_terms, name, variant="default"),
        forms.button("Remove scenario", _remove_scenario, name, variant="default"),
        parts.gap(),
        forms.button("New scenario", scenario_form.open_new, variant="light"),
    ]
    lines = _lines(declared[name], int(first), model.network.settings.currency)
    text = f"The model has {words.count(len(declared), 'scenario')}, each a list of edits."
    return [parts.box("Build", text, parts.controls(*row), html.Ul(lines, className="entries"))]
