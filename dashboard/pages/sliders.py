"""A slider for each lever, the surrogate's answer, and its confirmation by simulation."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any

import dash_mantine_components as dmc
from dash import html

import scenarios
import twin
from dashboard import studies
from dashboard.frame import Tab, action, panel, results_key
from dashboard.pages import choice, deciding, forms, parts
from dashboard.views import Focus, surrogates
from dashboard.workspace import SavedRun, Task
from twin import toolkit

_REPLICATIONS = "confirm-replications"
_opened = lru_cache(2)(scenarios.Surrogate)


def _current(tab: Tab) -> tuple[SavedRun, scenarios.Surrogate]:
    run = tab.showing("surrogate")
    if run is None:
        raise twin.InputError("The surrogate is gone. Reload the page.")
    return run, _opened(tab.digest(run).results)


def _key(name: str) -> str:
    return f"{name} at"


def _value(lever: twin.Lever, written: str) -> float:
    """Until it is moved, a factor is 1, which changes nothing, and any other in the middle."""
    with suppress(twin.InputError):
        return lever.snap(toolkit.read_number(written))
    return lever.snap(1 if lever.edit.action == "scale" else (lever.low + lever.high) / 2)


def _values(tab: Tab, learnt: scenarios.Surrogate) -> dict[str, float]:
    return {name: _value(lever, tab.get(_key(name))) for name, lever in learnt.levers.items()}


def _slider(tab: Tab, name: str, lever: twin.Lever) -> Any:
    (written, *_) = forms.given(tab, _key(name)) or [""]
    top = lever.snap(lever.high)
    hundredth = float(f"{(top - lever.low) / 100:.0e}")
    slider = dmc.Slider(
        **forms.field(tab, _key(name), _value(lever, written)),
        min=lever.low,
        max=top,
        step=lever.step or hundredth,
        updatemode="drag",
        labelAlwaysOn=True,
        thumbLabel=name,
        mt=36,
    )
    return html.Div([parts.eyebrow(name), slider])


@action
def _confirm(tab: Tab) -> None:
    run, learnt = _current(tab)
    folder = str(tab.workspace.archive.path(run))
    options = {
        "surrogate": folder,
        "values": _values(tab, learnt),
        "replications": forms.read_replications(tab, _REPLICATIONS),
    }
    tab.start(Task("The what-if", "what-if", options, folder, learnt.results.scenarios[0]))


@panel
def _answer(tab: Tab) -> list[Any]:
    run, learnt = _current(tab)
    values = _values(tab, learnt)
    lever = tab.choice("curves", values)
    predicted = surrogates.prediction(learnt, values, Focus())
    asked = f"{studies.describe(run.manifest)} {predicted.headline}"
    curves = surrogates.curves(learnt, values, lever)
    table = [replace(view, wide=True) for view in predicted.views]
    views = parts.views(tab, [*curves, *table], asked=asked)
    return [parts.request(asked), parts.cards(predicted.cards), views]


@panel
def _confirmation(tab: Tab) -> list[Any]:
    """The one that this tab asked for, or else the surrogate's latest."""
    _, learnt = _current(tab)
    own = {
        run.name: run
        for run in tab.runs("what-if")
        if run.manifest["study"].get("surrogate") == learnt.digest
    }
    if not own:
        return []
    return deciding.outcome(tab, own[tab.choice(results_key("what-if"), own)], has_picker=False)


def _doubts(tab: Tab, run: SavedRun, learnt: scenarios.Surrogate) -> list[Any]:
    """Other changes to the model have a banner already."""
    if not tab.editor.is_open or tab.is_stale(run):
        return []
    changed = learnt.change(tab.model().after(learnt.results.model().steps))
    text = f"The open model differs from this surrogate's in {changed}. Learn it again."
    return [parts.banner(text)] if changed else []


@panel
def surrogate(tab: Tab) -> list[Any]:
    """The one on show: its sliders, its answer, and how far to trust that."""
    run, learnt = _current(tab)
    names = list(learnt.levers)
    sliders = [_slider(tab, name, lever) for name, lever in learnt.levers.items()]
    controls = parts.controls(
        forms.select(tab, "curves", "Curves over", names, names[0]),
        forms.replications(tab, _REPLICATIONS),
        forms.button("Confirm by simulation", _confirm),
        parts.hint("Values that are confirmed can be applied."),
    )
    return [
        *choice.heading(tab, run),
        *_doubts(tab, run, learnt),
        parts.headline(f"Move a lever of {learnt.results.scenarios[0]}, and the KPIs follow."),
        html.Div(sliders, className="view sliders"),
        controls,
        _answer(tab),
        _confirmation(tab),
        *parts.findings(tab, choice.findings_of(tab, run)),
    ]
