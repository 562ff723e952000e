"""The form that holds the model against a file of real KPIs."""

from dataclasses import replace
from typing import Any

import scenarios
import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import forms, parts
from dashboard.pages.reading import AS_SHOWN, Fields, FileForm
from dashboard.pages.sources import ChosenFile
from dashboard.workspace import Task

MOST_TITLES = 24
_ACTUAL = FileForm("actual", roles=["date"], label="Real KPIs")
_ORDERS = FileForm(
    "orders",
    roles=[f"orders.{name}" for name in twin.TABLES["replay"].columns],
    label="Recorded orders",
    when_blank="The model's own demand",
)
_REPLICATIONS = "validation-replications"
_MEANINGS = {
    "product": "Product",
    "site": "Site",
    "customer": "Customer",
    "kpi": "The name of a KPI",
    "value": "The value of that KPI",
    **dict(forms.labelled(scenarios.VALIDATED)),
}


def _meaning_key(title: str) -> str:
    return _ACTUAL.key_of(f"holds-{title}")


def _meaning_field(tab: Tab, title: str) -> Any:
    blank: dict[str, Any] = {"placeholder": AS_SHOWN, "clearable": True}
    label = f"{title} holds"
    return forms.select(tab, _meaning_key(title), label, _MEANINGS.items(), None, 170, **blank)


def _with_meanings(tab: Tab, file: ChosenFile) -> ChosenFile:
    columns = dict(file.spelling.get("columns") or {})
    for title in file.first_rows():
        meaning = tab.get(_meaning_key(title))
        if meaning and columns.setdefault(meaning, title) != title:
            raise twin.InputError(f"{columns[meaning]} and {title} can't hold the same. Clear one.")
    return replace(file, spelling=file.spelling | {"columns": columns})


@action
def _validate(tab: Tab) -> None:
    actual = _ACTUAL.source(tab)
    if not isinstance(actual, ChosenFile):
        raise twin.InputError(f"Choose or upload a file under “{_ACTUAL.label}”.")
    options: dict[str, Any] = {
        "actual": str(actual.path),
        "spelling": _with_meanings(tab, actual).spelling,
        "replications": forms.read_replications(tab, _REPLICATIONS),
    }
    orders = _ORDERS.source(tab)
    if isinstance(orders, ChosenFile):
        options |= {"orders": str(orders.path), "orders_spelling": orders.spelling}
    tab.start(Task("The validation", "validation", options))


@panel
def form(tab: Tab) -> list[Any]:
    """It starts the study."""
    actual = Fields(_ACTUAL, tab)
    orders = Fields(_ORDERS, tab)
    row = parts.controls(
        *actual.file(),
        *orders.file(),
        forms.replications(tab, _REPLICATIONS, min=40),
        forms.button("Validate", _validate),
    )
    meanings = [_meaning_field(tab, title) for title in actual.titles[:MOST_TITLES]]
    text = "Hold the model against what really happened, such as each week's demand and fill rate."
    return [parts.box("Validation", text, row, actual.reading(*meanings), orders.reading())]
