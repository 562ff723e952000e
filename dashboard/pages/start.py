"""Where a new user begins: the ways to get a model, and what to do with it."""

from typing import Any

from dash import html

from dashboard import words
from dashboard.frame import Tab, panel
from dashboard.pages import demand, forms, mending, opening, parts

TITLE = "Start"
MOST_MODELS = 50

_PATH = (
    ("Check the model", "/model", "Its sites, products, lanes and stock rules are tables to edit."),
    ("Fit it to your data", "/fit", "Lead times and other inputs can follow your own exports."),
    ("Run it", "/", "See service, cost and profit, and where goods run short."),
    ("Test it", "/stress", "Find the outages that would hurt most."),
    ("Decide", "/actions", "Find what is worth doing, and apply it."),
    ("Report", "/results", "Download the findings as one page to send on."),
)


def _way(title: str, text: str, button: Any) -> Any:
    return html.Div([html.H3(title), html.P(text), button], className="view")


def _ways() -> Any:
    example = _way(
        "Try an example",
        "A chain with plants, or an importer with freight and duties. Both are ready to run.",
        parts.controls(
            forms.button("Open the example", opening.open_example),
            forms.button("Open the importer", opening.open_importer, variant="default"),
        ),
    )
    upload = _way(
        "Bring a model",
        "A workbook with a sheet for each table, or a CSV file for each. "
        "For one to fill in, open the example and download it.",
        forms.upload("Upload a model", opening.open_upload, many=True),
    )
    history = _way(
        "Start from your sales",
        "Any export of orders or sales, with dates and quantities. "
        "Its demand becomes a first model, to which you add the rest.",
        forms.upload("Upload a sales history", demand.read_upload),
    )
    return html.Div([example, upload, history], className="ways")


def _next_steps() -> Any:
    steps = [html.Li([parts.link(title, path), ". ", text]) for title, path, text in _PATH]
    return parts.box("What next", "From a model to a decision.", html.Ol(steps, className="next"))


@panel
def _beginning(tab: Tab) -> list[Any]:
    editor = tab.editor
    if not editor.is_open:
        return [parts.headline("Start with a model of your supply chain."), _ways(), _next_steps()]
    if editor.draft.faults:
        state = f"{editor.title} is open, and has faults to mend."
        onward = forms.link_button("See the faults", "/model")
    else:
        state = f"{editor.title} is open, and ready to run."
        onward = forms.link_button("Go to the run", "/")
    return [
        parts.headline(state),
        mending.repairs(tab),
        parts.controls(onward, *opening.exchange()),
        _next_steps(),
        _ways(),
    ]


@panel
def _models(tab: Tab) -> list[Any]:
    names = opening.model_names(tab)
    if not names:
        return []
    present = opening.open_name(tab)
    entries = []
    for name, title in list(names.items())[:MOST_MODELS]:
        button = forms.button(
            "Open", opening.open_named, name, size="compact-sm", variant="default"
        )
        entry = [html.Span(title), parts.note("Open now") if name == present else button]
        entries.append(html.Div(entry, className="entry"))
    if len(names) > MOST_MODELS:
        entries.append(parts.link("The Model page offers them all.", "/model"))
    return [parts.box("In this folder", f"{words.count(len(names), 'model')}.", *entries)]


def layout(tab: Tab) -> list[Any]:
    """The ways to begin, the path from there, and the models in the folder."""
    return [_beginning(tab), _models(tab)]
