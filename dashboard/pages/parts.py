"""The pieces that pages are made of. Fields and buttons are in `forms`."""

from collections.abc import Iterable, Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import dcc, html

from dashboard import downloads, figures
from dashboard.frame import Tab
from dashboard.views import Card, Findings, View

LONGEST_UNBROKEN = 16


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


def box(title: str, text: str, *content: Any) -> Any:
    """A wide box with a title and a sentence over its `content`."""
    inner = html.Div([eyebrow(title), html.H3(text), *content], className="view wide")
    return html.Div(inner, className="views")


def form(title: str, text: str, *fields: Any) -> Any:
    """A box with a title, a sentence and a row of fields."""
    return box(title, text, controls(*fields))


def empty(title: str, text: str, *content: Any) -> Any:
    """What a page has when there is nothing to show."""
    return html.Div([headline(title), html.P(text), *content], className="view empty")


def _card(card: Card) -> Any:
    value = html.P([card.value, " ", html.Small(card.unit)], className="value")
    content = [eyebrow(card.label), value, note(card.interval), note(card.spread)]
    return html.Div(content, className="card")


def cards(shown: Sequence[Card]) -> Any:
    """A row of KPIs."""
    return html.Div(list(map(_card, shown)), className="cards")


def _name_cell(cell: Any, element: Any) -> Any:
    is_short = isinstance(cell, str) and len(cell) <= LONGEST_UNBROKEN
    return element(cell, className="name short" if is_short else "name")


def _table_row(cells: Sequence[Any], element: Any, left: int) -> Any:
    names = [_name_cell(cell, element) for cell in cells[:left]]
    return html.Tr(names + [element(cell) for cell in cells[left:]])


def table(headings: Sequence[Any], rows: Iterable[Sequence[Any]], left: int) -> Any:
    """A table whose first `left` columns hold names, and the rest figures."""
    head = html.Thead(_table_row(headings, html.Th, left))
    body = html.Tbody([_table_row(cells, html.Td, left) for cells in rows])
    return html.Div(html.Table([head, body]), className="listing")


def link(label: str, href: str) -> Any:
    """A link to a page, whose address `frame.link` makes."""
    return html.A(label, href=href)


def download(label: str, href: str) -> Any:
    """A link to a file."""
    return html.A(label, href=href, download="")


def view_top(title: str, href: str = "") -> Any:
    """The title of a box, with a link to its data if it has an `href`."""
    links = [download("Download", href)] if href else []
    return html.Div([eyebrow(title), *links], className="view-top")


def _graph(figure: Any, picks: str) -> Any:
    identity = {"id": {"picks": picks}} if picks else {}
    size = {"height": figure.layout.height}
    return dcc.Graph(figure=figure, config=figures.CONFIG, responsive=True, style=size, **identity)


def view(tab: Tab, shown: View, picks: str = "", *, asked: str = "") -> Any:
    """A box with one finding, whose Download says what was `asked`.

    A click on a point sets the key `picks` to its customdata.
    """
    href = ""
    if shown.data is not None:
        href = downloads.offer(tab.workspace, shown.data, shown.title, asked)
    content = [view_top(shown.title, href)]
    if shown.finding:
        content.append(html.H3(shown.finding))
    if shown.figure is not None:
        content.append(_graph(shown.figure, picks))
    if shown.listing:
        content.append(table(shown.listing.headings, shown.listing.rows, shown.listing.left))
    content.append(note(shown.footnote))
    return html.Div(content, className="view wide" if shown.wide else "view")


def views(tab: Tab, shown: Iterable[View], picks: str = "", *, asked: str = "") -> Any:
    """A grid of boxes, two abreast, each as `view` makes it."""
    return html.Div([view(tab, each, picks, asked=asked) for each in shown], className="views")


def findings(tab: Tab, found: Findings, *, asked: str = "") -> list[Any]:
    """The headline, the request, the warnings, the cards and the views.

    For findings that stand under the request of others, their Downloads say what was `asked`.
    """
    content = []
    if found.headline:
        content.append(headline(found.headline))
    if found.request:
        content.append(request(found.request))
    content += [banner(warning) for warning in found.warnings]
    if found.cards:
        content.append(cards(found.cards))
    return [*content, views(tab, found.views, asked=found.request or asked)]
