"""Reads a sales history, to start a model with it or to add it to the open one."""

from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import twin
from dashboard.fields import CHOICES
from dashboard.frame import Address, Tab, action, panel
from dashboard.pages import answers, forms, parts
from dashboard.pages.reading import AS_SHOWN, Fields, FileForm
from dashboard.pages.sources import ChosenFile
from dashboard.views import Findings, demand, placing
from dashboard.workspace import OpenModel, keep_upload
from twin import toolkit

TITLE = "Demand"
_PATH = "/demand"
_FORM = FileForm(
    "demand",
    {"sign": "Demand is", "skip": "Pass over", "until": "Only before"},
    roles=["date", "product", "customer", "quantity"],
)
_COUNTED = "one unit a row"
_WAYS_TO_COUNT = {
    "positive": CHOICES["sign", "positive"],
    "negative": CHOICES["sign", "negative"],
    _COUNTED: CHOICES["count", True],
}


@dataclass(frozen=True)
class _Sales:
    history: twin.DemandHistory
    findings: Findings
    file: ChosenFile


def _find(question: answers.Question) -> _Sales:
    file = question.file
    counted = question.get("sign")
    history = twin.read_demand(
        file.path,
        count=counted == _COUNTED,
        sign=None if counted == _COUNTED else counted,
        skip=question.get_list("skip"),
        until=question.get("until"),
        **file.spelling,
    )
    return _Sales(history, demand.findings(history), file)


@action(is_slow=True)
def _read(tab: Tab) -> None:
    answers.ask(tab, _FORM, "Demand", _find)


@action(is_slow=True)
def read_upload(tab: Tab) -> None:
    """From any page: keeps an uploaded sales history, and reads it on this one."""
    (upload,) = tab.uploads.values()
    name = keep_upload(tab.root, upload)
    tab.go(dict.fromkeys(_FORM.keys), _PATH)
    tab.address = Address(_PATH, {_FORM.key: [name]})
    _read(tab)


@panel
def _form(tab: Tab) -> list[Any]:
    own = Fields(_FORM, tab)
    row = parts.controls(
        *own.file(), own.text("until", hint="Any date"), forms.button("Read as demand", _read)
    )
    more = [
        own.select("sign", _WAYS_TO_COUNT.items(), hint=AS_SHOWN),
        own.columns("skip", hint="No column"),
    ]
    return [row, own.reading(*more)]


@action(is_slow=True)
def _start(tab: Tab) -> None:
    answer = answers.needed(tab, _FORM)
    sales = answer.found
    write = partial(twin.write_starter, sales.history)
    opened = OpenModel.written_by(write, f"{sales.file.path.stem}-chain")
    notes = [answer.request, "Its supplier and stocks are made up: put in your own."]
    label = f"Start a model with {sales.file.path.name}"
    tab.propose_opening(label, opened, notes, then=lambda tab: tab.go(path="/model"))


def _lacking(history: twin.DemandHistory) -> list[str]:
    return [role for role in ("customer", "product") if role not in history.names]


def _owner_key(role: str) -> str:
    return _FORM.key_of(f"only-{role}")


@action(is_slow=True)
def _add(tab: Tab) -> None:
    answer = answers.needed(tab, _FORM)
    sales = answer.found
    owners = {role: tab.get(_owner_key(role)) for role in ("customer", "product")}
    for role in _lacking(sales.history):
        if not owners[role]:
            raise twin.InputError(f"The file names no {role}. Choose one of the model's.")
    history = sales.history.named(**owners)
    file = sales.file.path.name
    place = lru_cache(1)(partial(toolkit.with_past_demand, history=history, file=file))
    notes = [answer.request, *placing.of_demand(tab.draft, place(tab.draft))]
    tab.propose(f"Take demand from {file}", lambda draft: place(draft).draft, notes)


@panel
def _uses(tab: Tab) -> list[Any]:
    history = answers.needed(tab, _FORM).found.history
    title = "Use it in a model"
    if not tab.editor.is_open or tab.draft.faults:
        text = "A new model has one supplier and one warehouse, to build your own chain around."
        return [parts.form(title, text, forms.button("Start a model with it", _start))]
    known = toolkit.demand_names(tab.draft)
    row = []
    for role in _lacking(history):
        only = known[role][0] if len(known[role]) == 1 else None
        label = f"All of it is for the {role}"
        row.append(forms.select(tab, _owner_key(role), label, known[role], only))
    row += [
        forms.button("Add it to the open model", _add),
        forms.button("Start a model with it", _start, variant="default"),
    ]
    return [parts.form(title, "Each run then draws its demand from this history.", *row)]


@panel
def _answer(tab: Tab) -> list[Any]:
    answer = answers.shown(tab, _FORM)
    if answer is None:
        invitation = (
            "Upload past orders or sales. The file may have a row for each order, a column for "
            "each product, or a column for each date."
        )
        return answers.absent(tab, _FORM, "the patterns in your demand", invitation)
    *heading, views = answer.laid_out(tab, answer.found.findings)
    return [*heading, _uses(tab), views]


def layout(tab: Tab) -> list[Any]:
    """The page."""
    return [_form(tab), _answer(tab)]
