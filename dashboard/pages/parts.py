"""The pieces that pages are made of."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, Output, State, dcc, html, set_props

import twin
from dashboard import downloads, figures, words
from dashboard.views import Card, Findings, View
from dashboard.workspace import Task, Workspace, scenario_file

MAX_REPLICATIONS = 1_000_000
MOST_OPTIONS = 5000
MOST_UNSEARCHED = 15
TYPING_SECONDS = 0.6
REMEMBERED: dict[str, Any] = {"persistence": True, "persistence_type": "session"}

FieldId = str | Mapping[str, object]
"""The id of a field, or a pattern that matches several."""


def headline(text: str) -> Any:
    """The answer, set large."""
    return html.H1(text, className="headline")


def request(text: str) -> Any:
    """What was asked, under a headline."""
    return html.P(text, className="note request")


def eyebrow(text: str) -> Any:
    """A small title over a card, view or form."""
    return html.P(text, className="eyebrow")


def note(text: str) -> Any:
    """Small print."""
    return html.P(text, className="note")


def hint(text: str) -> Any:
    """Small print in a row of controls."""
    return dmc.Text(text, size="sm", c="dimmed", pb=8)


def banner(*content: Any) -> Any:
    """A warning across the page."""
    return html.P(list(content), className="banner")


def controls(*content: Any) -> Any:
    """A row of fields and buttons."""
    return html.Div(list(content), className="controls")


def gap() -> Any:
    """Pushes the rest of a row of controls to the right."""
    return html.Span(className="gap")


def text(key: str, label: str, value: str = "", hint: str = "", width: int = 140) -> Any:
    """A field that remembers what was typed."""
    return dmc.TextInput(id=key, label=label, value=value, placeholder=hint, w=width, **REMEMBERED)


def number(key: str, label: str, value: int | str, width: int, **more: Any) -> Any:
    """A field for a number of 1 or more, which remembers what was typed."""
    return dmc.NumberInput(id=key, label=label, value=value, min=1, w=width, **REMEMBERED, **more)


def replications(key: str, value: int | str = 100, **more: Any) -> Any:
    """A field for `read_replications`."""
    return number(key, "Replications", value, 104, max=MAX_REPLICATIONS, allowDecimal=False, **more)


def read_replications(value: object) -> int:
    """The value of a field of `replications`. Raises InputError if it is blank or out of range."""
    if not (isinstance(value, int) and 1 <= value <= MAX_REPLICATIONS):
        raise twin.InputError(f"Give a number of replications from 1 to {MAX_REPLICATIONS:,}.")
    return value


def form(title: str, text: str, *fields: Any) -> Any:
    """A box with a title, a sentence and a row of fields."""
    box = html.Div([eyebrow(title), html.H3(text), controls(*fields)], className="view wide")
    return html.Div(box, className="views")


def empty(title: str, text: str, *content: Any) -> Any:
    """What a page has when there is nothing to show."""
    return html.Div([headline(title), html.P(text), *content], className="view empty")


def labelled(names: Iterable[str]) -> list[tuple[str, str]]:
    """KPIs, tables or columns as the options of a `select`."""
    return [(name, words.label(name)) for name in names]


def _option(option: str | tuple[str, str]) -> dict[str, str]:
    value, label = (option, option) if isinstance(option, str) else option
    return {"value": value, "label": label}


def select(
    key: str,
    label: str,
    options: Iterable[str | tuple[str, str]],
    value: str | None,
    width: int | None = 200,
    **more: Any,
) -> Any:
    """A choice of one option. An option is a name, or a value and its label."""
    data = list(map(_option, options))
    if len(data) > MOST_UNSEARCHED:
        more |= {"searchable": True, "limit": 100}
    return dmc.Select(
        id=key,
        label=label,
        data=data[:MOST_OPTIONS],
        value=value,
        w=width,
        allowDeselect=False,
        **more,
    )


def select_day(
    key: str, label: str, days: Iterable[pd.Timestamp], value: pd.Timestamp, width: int = 200
) -> Any:
    """A choice of one day, whose value is in ISO form."""
    options = [(day.isoformat(), words.day(day)) for day in days]
    return select(key, label, options, value.isoformat(), width)


def _card(card: Card) -> Any:
    value = html.P([card.value, " ", html.Small(card.unit)], className="value")
    content = [eyebrow(card.label), value, note(card.interval), note(card.spread)]
    return html.Div(content, className="card")


def cards(shown: Sequence[Card]) -> Any:
    """A row of KPIs."""
    return html.Div(list(map(_card, shown)), className="cards")


def _table_row(cells: Sequence[Any], element: Any, left: int) -> Any:
    names = [element(cell, className="name") for cell in cells[:left]]
    return html.Tr(names + [element(cell) for cell in cells[left:]])


def table(headings: Sequence[Any], rows: Iterable[Sequence[Any]], left: int) -> Any:
    """A table whose first `left` columns hold names, and the rest figures."""
    head = html.Thead(_table_row(headings, html.Th, left))
    body = html.Tbody([_table_row(cells, html.Td, left) for cells in rows])
    return html.Div(html.Table([head, body]), className="listing")


def download(label: str, href: str) -> Any:
    """A link to a file."""
    return html.A(label, href=href, download="")


def view_top(title: str, href: str = "") -> Any:
    """The title of a box, with a link to its data if it has an `href`."""
    links = [download("Download", href)] if href else []
    return html.Div([eyebrow(title), *links], className="view-top")


def _graph(figure: Any, key: str) -> Any:
    identity = {"id": key} if key else {}
    size = {"height": figure.layout.height}
    return dcc.Graph(figure=figure, config=figures.CONFIG, responsive=True, style=size, **identity)


def view(workspace: Workspace, shown: View, graph: str = "") -> Any:
    """A box with one finding. `graph` is an id for its figure."""
    href = ""
    if shown.data is not None:
        href = downloads.link("table", key=workspace.offer(shown.data), name=shown.title.lower())
    content = [view_top(shown.title, href)]
    if shown.finding:
        content.append(html.H3(shown.finding))
    if shown.figure is not None:
        content.append(_graph(shown.figure, graph))
    if shown.listing:
        content.append(table(shown.listing.headings, shown.listing.rows, shown.listing.left))
    content.append(note(shown.footnote))
    return html.Div(content, className="view wide" if shown.wide else "view")


def views(workspace: Workspace, shown: Iterable[View], graph: str = "") -> Any:
    """A grid of boxes, two abreast."""
    return html.Div([view(workspace, each, graph) for each in shown], className="views")


def findings(workspace: Workspace, found: Findings) -> list[Any]:
    """The headline, what was asked, the warnings, the cards and the views."""
    content = []
    if found.headline:
        content.append(headline(found.headline))
    if found.request:
        content.append(request(found.request))
    content += [banner(warning) for warning in found.warnings]
    if found.cards:
        content.append(cards(found.cards))
    return [*content, views(workspace, found.views)]


def refresh() -> None:
    """Draws the page again."""
    set_props("version", {"data": time.time_ns()})


def notify(text: str, is_fault: bool = False) -> None:
    """Shows a message in the corner."""
    message = {
        "action": "show",
        "id": str(time.time_ns()),
        "message": text,
        "color": "red" if is_fault else "teal",
        "autoClose": 20_000 if is_fault else 6000,
        "withBorder": True,
        "styles": {"description": {"whiteSpace": "pre-line"}},
    }
    set_props("notices", {"sendNotifications": [message]})


def start(workspace: Workspace, task: Task) -> None:
    """Starts a task, and the bar that follows it."""
    workspace.start(task)
    set_props("ticker", {"disabled": False})


def add_scenario(workspace: Workspace, written: str) -> None:
    """Adds to the open model the scenarios of a document like scenarios.yaml."""
    with workspace.lock:
        known = workspace.model().scenarios
        draft = workspace.editor.draft
        draft = draft.with_scenarios(scenario_file.with_scenarios(draft.scenarios, written))
        added = [name for name in draft.model.scenarios if name not in known]
        for name in added:
            # This raises if it can't be built.
            draft.model.scenario(name)
        workspace.editor.draft = draft
    notify(f"Added the scenario {', '.join(added[-1:])}. Save to keep it.")
    refresh()


def on_click(
    app: Dash, button: str, *fields: FieldId, after_typing: bool = False
) -> Callable[[Callable[..., None]], None]:
    """Decorates what a button does, which is called with the values of the `fields`.

    The click ends any typing, and `after_typing` gives that edit time to arrive first.
    """

    def register(action: Callable[..., None]) -> None:
        states = [State(field, "value") for field in fields]

        @app.callback(Input(button, "n_clicks"), *states, prevent_initial_call=True)
        def clicked(clicks: int | None, *values: Any) -> None:
            # Dash also calls when a page brings the button in, with no clicks.
            if not clicks:
                return
            if after_typing:
                time.sleep(TYPING_SECONDS)
            action(*values)

    return register


def on_change(app: Dash, part: str, *fields: FieldId) -> Any:
    """Decorates what draws a `part` of a page again, from the values of the `fields`."""
    inputs = [Input(field, "value") for field in fields]
    return app.callback(Output(part, "children"), *inputs, prevent_initial_call=True)
