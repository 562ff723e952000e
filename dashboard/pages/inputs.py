"""Shows the model's fits over their data, and checks the model."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

import twin
from dashboard import words
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, forms, parts, validation
from dashboard.views import inputs, warmup
from dashboard.workspace import Task
from twin import toolkit

TITLE = "Inputs"
_INPUT = "input"
_SAMPLES = "samples"
_OF_EACH_SAMPLE = "sample-replications"
_OF_WARMUP = "warmup-replications"


def _groups(model: twin.Model) -> dict[str, tuple[twin.Input, str]]:
    """Each group of each cell that uses a history, by its name in the picker."""
    cells = model.network.inputs
    return {f"{cell.label}: {name}": (cell, name) for cell in cells for name in cell.groups}


def _subject(tab: Tab) -> str:
    return f"Inputs of {tab.model().name or tab.editor.title}"


@panel
def _one_input(tab: Tab) -> list[Any]:
    groups = _groups(tab.model())
    name = tab.choice(_INPUT, groups)
    asked = f"{_subject(tab)}: {name}."
    return [
        parts.controls(forms.select(tab, _INPUT, "Input", groups, name, 620)),
        parts.request(asked),
        parts.views(tab, inputs.one_input(*groups[name]), asked=asked),
    ]


@panel
def _fits(tab: Tab) -> list[Any]:
    model = tab.model()
    found = replace(inputs.findings(model.inputs()), request=f"{_subject(tab)}.")
    *heading, views = parts.findings(tab, found)
    if model.network.inputs:
        return [*heading, _one_input(tab), views]
    return [
        *heading,
        parts.controls(
            forms.link_button("Fit an export", "/fit", variant="default"),
            forms.link_button("Read a sales history", "/demand", variant="default"),
        ),
    ]


@action
def _measure(tab: Tab) -> None:
    options = {
        "samples": forms.read_number(tab, _SAMPLES, "a number of resamples", 8, 5000),
        "replications": forms.read_replications(tab, _OF_EACH_SAMPLE),
    }
    tab.start(Task("The study of input uncertainty", "uncertainty", options))


@panel
def _uncertainty_form(tab: Tab) -> list[Any]:
    if not tab.model().network.inputs:
        return []
    form = parts.form(
        "Input uncertainty",
        "See how much the answers depend on having so little data.",
        forms.number(tab, _SAMPLES, "Resamples", 40, min=8),
        forms.replications(tab, _OF_EACH_SAMPLE, 4, min=2),
        forms.button("Measure input uncertainty", _measure),
    )
    return [form]


@action
def _suggest(tab: Tab) -> None:
    options = {"replications": forms.read_replications(tab, _OF_WARMUP)}
    tab.start(Task("The warm-up study", "warm-up", options))


@panel
def _warmup_form(tab: Tab) -> list[Any]:
    form = parts.form(
        "Warm-up",
        "Find when stock and backlog forget the opening state.",
        forms.replications(tab, _OF_WARMUP, 30),
        forms.button("Suggest a warm-up", _suggest),
    )
    return [form]


def _with_warmup(draft: toolkit.Draft, days: float) -> toolkit.Draft:
    settings = toolkit.DraftTable(draft, "settings")
    names = settings.cells.setting.map(toolkit.keyword).tolist()
    row = names.index("warmup") if "warmup" in names else len(names)
    block = pd.DataFrame({"setting": "warmup", "value": f"{days:g}"}, [row], dtype=object)
    return settings.with_pasted(block, toolkit.Notation(decimal="."))


@action
def _set_warmup(tab: Tab, days: float) -> None:
    tab.propose(f"Set the warm-up to {words.days(days)}", partial(_with_warmup, days=days))


@panel
def _warmup(tab: Tab) -> list[Any]:
    run = tab.showing("warm-up")
    if run is None:
        return []
    days = warmup.days_needed(tab.digest(run).results)
    is_for_open_model = not (choice.needs_model(tab) or tab.is_stale(run))
    buttons = []
    if is_for_open_model and days not in (None, tab.model().network.settings.warmup):
        buttons.append(forms.button("Set this warm-up", _set_warmup, days))
    findings = parts.findings(tab, choice.findings_of(tab, run))
    return [*choice.heading(tab, run, *buttons), *findings]


@panel
def _page(tab: Tab) -> list[Any]:
    validated, uncertain = choice.findings(tab, ["validation", "uncertainty"])
    if obstacle := choice.needs_model(tab):
        return [*obstacle, validated, uncertain, _warmup(tab)]
    return [
        _fits(tab),
        validation.form(tab),
        validated,
        _uncertainty_form(tab),
        uncertain,
        _warmup_form(tab),
        _warmup(tab),
    ]


def layout(tab: Tab) -> list[Any]:
    """The page."""
    return [_page(tab)]
