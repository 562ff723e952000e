"""The pieces that pages are made of."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, State, dcc, html, set_props

import twin
from dashboard import downloads, figures
from dashboard.views import Card, Findings, Listing, View
from dashboard.workspace import Request, Workspace, scenario_file

MAX_REPLICATIONS = 1_000_000
MOST_OPTIONS = 5000
TYPING_SECONDS = 0.6
REMEMBERED: dict[str, Any] = {"persistence": True, "persistence_type": "session"}


def headline(text: str) -> Any:
    return html.H1(text, className="headline")


def banner(*content: Any) -> Any:
    return html.P(list(content), className="banner")


def controls(*content: Any) -> Any:
    return html.Div(list(content), className="controls")


def gap() -> Any:
    return html.Span(className="gap")


def text(key: str, label: str, value: str = "", hint: str = "", width: int = 140) -> Any:
    return dmc.TextInput(id=key, label=label, value=value, placeholder=hint, w=width, **REMEMBERED)


def form(title: str, text: str, *fields: Any) -> Any:
    content = [html.P(title, className="eyebrow"), html.H3(text), controls(*fields)]
    return html.Div(html.Div(content, className="view wide"), className="views")


def empty(title: str, text: str, *content: Any) -> Any:
    return html.Div(
        [html.H1(title, className="headline"), html.P(text), *content], className="view empty"
    )


def select(
    key: str,
    label: str,
    options: Iterable[str | tuple[str, str]],
    value: str | None,
    width: int | None = 200,
    **more: Any,
) -> Any:
    """An option is a name, or a value and its label."""
    data = [
        dict(zip(("value", "label"), (each, each) if isinstance(each, str) else each, strict=True))
        for each in options
    ]
    searchable = {"searchable": True, "limit": 100} if len(data) > 15 else {}
    return dmc.Select(
        id=key,
        label=label,
        data=data[:MOST_OPTIONS],
        value=value,
        w=width,
        allowDeselect=False,
        **searchable,
        **more,
    )


def replications(key: str, value: int = 100) -> Any:
    return dmc.NumberInput(
        id=key,
        label="Replications",
        value=value,
        min=1,
        max=MAX_REPLICATIONS,
        allowDecimal=False,
        w=104,
        **REMEMBERED,
    )


def read_replications(value: object) -> int:
    if not (isinstance(value, int) and 1 <= value <= MAX_REPLICATIONS):
        raise twin.InputError(f"Give a number of replications from 1 to {MAX_REPLICATIONS:,}.")
    return value


def cards(shown: Sequence[Card]) -> Any:
    def card(each: Card) -> Any:
        value = html.P([each.value, " ", html.Small(each.unit)], className="value")
        notes = (html.P(text, className="note") for text in (each.interval, each.spread))
        return html.Div([html.P(each.label, className="eyebrow"), value, *notes], className="card")

    return html.Div(list(map(card, shown)), className="cards")


def table(headings: Sequence[Any], rows: Iterable[Sequence[Any]], left: int) -> Any:
    def row(cells: Sequence[Any], kind: Any) -> Any:
        return html.Tr(
            [
                kind(cell, className="name") if place < left else kind(cell)
                for place, cell in enumerate(cells)
            ]
        )

    body = html.Tbody([row(cells, html.Td) for cells in rows])
    return html.Div(html.Table([html.Thead(row(headings, html.Th)), body]), className="listing")


def _listing(listing: Listing) -> Any:
    return table(listing.headings, listing.rows, listing.left)


def download(label: str, href: str) -> Any:
    return html.A(label, href=href, download="")


def view(workspace: Workspace, shown: View, graph: str = "") -> Any:
    top = [html.P(shown.title, className="eyebrow")]
    if shown.data is not None:
        top.append(
            download(
                "Download",
                downloads.link("table", key=workspace.offer(shown.data), name=shown.title.lower()),
            )
        )
    content = [html.Div(top, className="view-top"), html.H3(shown.finding)]
    if shown.figure is not None:
        size = {"height": shown.figure.layout.height}
        content.append(
            dcc.Graph(
                figure=shown.figure,
                config=figures.CONFIG,
                responsive=True,
                style=size,
                **({"id": graph} if graph else {}),
            )
        )
    if shown.listing:
        content.append(_listing(shown.listing))
    return html.Div(
        [*content, html.P(shown.footnote, className="note")],
        className="view wide" if shown.wide else "view",
    )


def views(workspace: Workspace, shown: Iterable[View], graph: str = "") -> Any:
    return html.Div([view(workspace, each, graph) for each in shown], className="views")


def findings(workspace: Workspace, found: Findings) -> list[Any]:
    """The headline, what was asked, the warnings, the cards and the views."""
    content = [headline(found.headline)] if found.headline else []
    if found.request:
        content.append(html.P(found.request, className="note request"))
    content += [banner(warning) for warning in found.warnings]
    if found.cards:
        content.append(cards(found.cards))
    return [*content, views(workspace, found.views)]


def refresh() -> None:
    """Draws the page again."""
    set_props("version", {"data": time.time_ns()})


def notify(text: str, is_fault: bool = False) -> None:
    message = {
        "action": "show",
        "id": str(time.time_ns()),
        "message": text,
        "color": "red" if is_fault else "teal",
    }
    style = {
        "autoClose": 20_000 if is_fault else 6000,
        "withBorder": True,
        "styles": {"description": {"whiteSpace": "pre-line"}},
    }
    set_props("notices", {"sendNotifications": [message | style]})


def start(workspace: Workspace, request: Request) -> None:
    workspace.start(request)
    set_props("ticker", {"disabled": False})


def add_scenario(workspace: Workspace, written: str) -> None:
    """`written` is a document like scenarios.yaml."""
    with workspace.lock:
        known = workspace.model().scenarios
        draft = workspace.desk.draft.with_scenarios(
            scenario_file.with_scenarios(workspace.desk.draft.scenarios, written)
        )
        added = [
            draft.model.scenario(name).applied.name
            for name in draft.model.scenarios
            if name not in known
        ]
        workspace.desk.draft = draft
    notify(f"Added the scenario {', '.join(added[-1:])}. Save to keep it.")
    refresh()


def on_click(
    app: Dash, button: str, *fields: str, after_typing: bool = False
) -> Callable[[Callable[..., None]], None]:
    """Calls the function with the fields' values. Dash also calls when a page brings the button in, with no clicks.

    The click ends any typing, and `after_typing` gives that edit time to arrive first.
    """

    def register(action: Callable[..., None]) -> None:
        def clicked(clicks: int | None, *values: Any) -> None:
            if clicks:
                time.sleep(TYPING_SECONDS * after_typing)
                action(*values)

        app.callback(
            Input(button, "n_clicks"),
            *(State(field, "value") for field in fields),
            prevent_initial_call=True,
        )(clicked)

    return register
