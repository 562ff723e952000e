"""What Explain, Monitor, Causal and Learn share: their fields, and the reading of those."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html

import analytics
import scenarios
import twin
from dashboard.frame import Tab
from dashboard.pages import answers, forms, parts
from dashboard.pages.answers import Question
from dashboard.pages.reading import UNFOLDED, Fields, FileForm
from dashboard.pages.sources import ChosenScenario
from dashboard.views import Findings
from twin import toolkit

SOURCE = "Results or file"
TARGET_LABELS = {"target": "Column", "inputs": "From", "formula": "Or a formula"}
YES_OR_NO = [("no", "No"), ("yes", "Yes")]
OWN_PAST = (scenarios.OWN_PAST, "Its own past")
WEEKLY_KPIS = forms.labelled(scenarios.WEEKLY_KPIS)

Reader = Callable[[str], object]
"""Turns a field's text into an argument."""


def method(tab: Tab, key: str, methods: Mapping[str, str]) -> tuple[str, Any]:
    """Which of the `methods`, by name, is chosen under that `key`; and the switch among them."""
    chosen = tab.choice(key, methods)
    data = [{"value": name, "label": label} for name, label in methods.items()]
    switch = dmc.SegmentedControl(data=data, **forms.field(tab, key, chosen, is_choice=True))
    return chosen, switch


def more(tab: Tab, form: FileForm, *fields: Any) -> Any:
    """Folds the `fields` away, unless one has been filled in or a request has failed."""
    is_used = any(any(forms.given(tab, each.id["field"]) or ()) for each in fields)
    is_open = is_used or bool(tab.get(form.key_of(UNFOLDED)))
    content = [html.Summary("More options"), parts.controls(*fields)]
    return html.Details(content, open=is_open, className="reading")


def answer(tab: Tab, form: FileForm, promise: str) -> list[Any]:
    """The answer that the `form` has; or else what it would let one see, and how."""
    if shown := answers.shown(tab, form):
        return shown.laid_out(tab)
    advice = "Choose results or a file above, or upload a table, and then ask."
    links = [] if tab.runs("run") else [forms.link_button("Run the model", "/", variant="default")]
    return answers.absent(tab, form, promise, advice, *links)


def joined(findings: Findings, further: Findings) -> Findings:
    """The `findings`, followed by the one view of some `further` ones, under their headline."""
    (view,) = further.views
    views = [*findings.views, replace(view, finding=further.headline, wide=True)]
    return replace(findings, views=views, warnings=[*findings.warnings, *further.warnings])


def target_fields(own: Fields) -> list[Any]:
    """Those that `target` reads."""
    return [
        own.column("target"),
        own.columns("inputs", hint="All others"),
        own.text("formula", hint="late ~ mode + weight", width=220),
    ]


def target(question: Question) -> str:
    """The formula that was typed; or else the column, as a formula if its inputs are chosen."""
    if formula := question.get("formula"):
        return formula
    column = question.need("target")
    inputs = [f"`{title}`" for title in question.get_list("inputs")]
    return f"`{column}` ~ {' + '.join(inputs)}" if inputs else column


def whole_number(text: str) -> int:
    """A `Reader`."""
    number = toolkit.read_number(text)
    if not float(number).is_integer():
        raise twin.InputError(f"{text!r} is not a whole number.")
    return int(number)


def options(question: Question, **readers: Reader) -> dict[str, Any]:
    """The arguments whose fields are filled in, each as its reader has it."""
    given = {}
    for name, read in readers.items():
        if text := question.get(name):
            with toolkit.reading_option(name):
                given[name] = read(text)
    return given


def is_yes(text: str) -> bool:
    """A `Reader` for a choice of `YES_OR_NO`."""
    return text == "yes"


def table(
    question: Question,
    expected: Sequence[str | None],
    labels: Iterable[str | None] = (),
    is_loose: bool = False,
) -> pd.DataFrame:
    """A file, as `analytics.as_frame` reads it; or the weeks that such a KPI is modelled from."""
    source = question.source
    if isinstance(source, ChosenScenario):
        return scenarios.weekly_for(weeks(source), *expected, *labels)
    return analytics.as_frame(source.path, expected, is_loose, labels=labels, **source.spelling)


@lru_cache(1)
def weeks(source: ChosenScenario) -> pd.DataFrame:
    """They may have to be simulated again, so the last are kept for the next question."""
    return source.table()
