"""The part of the Records page that reads incident notes, and makes a scenario of them."""

from dataclasses import replace
from typing import Any

import logbooks
import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import answers, forms, parts
from dashboard.pages.reading import Fields, FileForm
from dashboard.views import Findings
from dashboard.views import logbooks as views
from dashboard.workspace import scenario_file
from twin import toolkit

_NOTES = FileForm(
    "notes",
    {"gap": "Days that may part one incident's notes", "like": "Find notes like"},
    roles=list(logbooks.NOTE_TITLES),
    label="Incident notes",
)
_GAP = 3
_NAME = _NOTES.key_of("name")
_LEFT_OUT = _NOTES.key_of("left-out")
_FACTOR = _NOTES.key_of("factor")


@panel
def form(tab: Tab) -> list[Any]:
    """The notes, and how to join them."""
    notes = Fields(_NOTES, tab)
    like = notes.text("like", hint="Any words")
    row = parts.controls(*notes.file(), like, forms.button("Read notes", _ask))
    return [row, notes.reading(notes.text("gap", hint=str(_GAP), width=260))]


def _find(question: answers.Question) -> tuple[logbooks.Incidents, Findings]:
    found = logbooks.incidents(
        question.model(),
        question.file.path,
        gap=question.number("gap", _GAP),
        progress=question.progress,
        **question.file.spelling,
    )
    return found, views.incidents(found, question.get("like"))


@action(is_slow=True)
def _ask(tab: Tab) -> None:
    answers.ask(tab, _NOTES, "Incidents", _find)


@panel
def answer(tab: Tab) -> list[Any]:
    """The incidents, and the form that accepts the disruptions which they suggest."""
    shown = answers.shown(tab, _NOTES)
    if shown is None:
        advice = "Upload dated notes of incidents."
        return answers.absent(tab, _NOTES, "how often each site is struck", advice)
    found, findings = shown.found
    headline, request, *rest = shown.laid_out(tab, findings)
    if found.proposals.empty:
        return [headline, request, *rest]
    names = found.proposals.disruption.tolist()
    row = parts.controls(
        forms.text(tab, _NAME, "Scenario", "incidents"),
        forms.multi_select(tab, _LEFT_OUT, "Leave out", names, placeholder="No proposal"),
        forms.text(tab, _FACTOR, "Factor on capacity", "0", width=160),
        forms.button("Add as a scenario", _propose),
    )
    return [headline, request, row, *rest]


@action
def _propose(tab: Tab) -> None:
    found, _ = answers.needed(tab, _NOTES).found
    name = tab.get(_NAME)
    if not name:
        raise twin.InputError("Give the scenario a name.")
    accepted = found.proposals[~found.proposals.disruption.isin(tab.get_list(_LEFT_OUT))]
    if accepted.empty:
        raise twin.InputError("Every proposal is left out. Keep one at least.")
    written = replace(found, proposals=accepted.assign(factor=tab.get(_FACTOR) or 0)).scenario(name)

    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        return draft.with_scenarios(scenario_file.with_scenarios(draft.scenarios, written))

    notes = ["Its disruptions can be changed one by one on the Scenarios page."]
    tab.propose(f"Add the scenario {name}", edit, notes)
