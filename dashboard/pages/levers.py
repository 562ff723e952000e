"""The model's levers: what each does, why one can't, and which of them a study takes."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from dash import html

import twin
from dashboard import words
from dashboard.frame import Tab, action, panel
from dashboard.pages import deciding, forms, lever_form, parts
from dashboard.views import edits
from twin import toolkit


@lru_cache(4)
def _obstacles(model: twin.Model, scenario: str) -> dict[str, str]:
    """Why each of the levers that can't be moved under that `scenario` can't."""
    studied = model.scenario(scenario)
    found = {}
    for name in model.levers:
        try:
            studied.check_levers([name])
        except twin.ModelError as error:
            found[name] = lever_form.reason(name, error)
    return found


def field(tab: Tab) -> Any:
    """Chooses some of the levers."""
    names = list(tab.model().levers)
    return forms.multi_select(tab, "levers", "Levers", names, placeholder="All that work")


def chosen(tab: Tab) -> list[str]:
    """Those that the `field` names, or else all that work. Raises InputError if they don't."""
    model = tab.model()
    obstacles = _obstacles(model, deciding.scenario(tab))
    working = [name for name in model.levers if name not in obstacles]
    names = tab.get_list("levers") or working or list(model.levers)
    for name in names:
        if name in obstacles:
            raise twin.InputError(f"The lever {name} can't be moved. {obstacles[name]}")
    return names


@action
def _remove(tab: Tab, name: str) -> None:
    tab.propose(
        f"Remove the lever {name}",
        lambda draft: toolkit.with_entries(draft, "levers", {name: None}),
    )


def _in_words(lever: twin.Lever) -> str:
    values = f"a value from {lever.low:,.12g} to {lever.high:,.12g} {lever.unit}".strip()
    if lever.step:
        values += f" in steps of {lever.step:,.12g}"
    return edits.describe(replace(lever.edit, cells=dict.fromkeys(lever.edit.cells, values)))


def _row(name: str, lever: twin.Lever, obstacle: str) -> Any:
    said = [html.Strong(name), " ", _in_words(lever)]
    if obstacle:
        said.append(html.Span(f"It can't be moved. {obstacle}", className="obstacle"))
    style: dict[str, Any] = {"variant": "subtle", "size": "compact-sm"}
    buttons = [
        forms.button("Change", lever_form.change, name, **style),
        forms.button("Remove", _remove, name, **style),
    ]
    return html.Div([html.P(said), html.Div(buttons)], className="lever")


@panel
def listing(tab: Tab) -> list[Any]:
    """Each lever in words, over the form that defines one."""
    model = tab.model()
    text = "A lever is a number in the model that a study may vary. Define the first."
    rows = []
    if model.levers:
        obstacles = _obstacles(model, deciding.scenario(tab))
        rows = [_row(name, each, obstacles.get(name, "")) for name, each in model.levers.items()]
        text = f"The model has {words.count(len(rows), 'lever')}."
    return [parts.box("Levers", text, *rows, lever_form.form(tab))]
