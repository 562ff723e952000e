"""What the pages that decide share: fields of their forms, and the buttons that apply a result."""

from collections.abc import Iterable
from typing import Any

from dash import html

import optimizer
import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, forms, parts
from dashboard.workspace import SavedRun, Task
from twin import toolkit

MOST_SIDE_EFFECTS = 8
MOST_SEEDS = 2**32
UNDER = "under"
"""The key of the scenario that a form's study starts from."""
_DECIDING = ("plan", "recommend", "tune", "tune stock", "what-if", "sweep")


def scenario_field(tab: Tab) -> Any:
    """Chooses the scenario that a study starts from."""
    return forms.select(tab, UNDER, "Scenario", tab.model().scenarios, twin.BASELINE, 170)


def scenario(tab: Tab) -> str:
    """The one that `scenario_field` shows."""
    return tab.choice(UNDER, tab.model().scenarios)


def floor_field(tab: Tab) -> Any:
    """Takes a target for the fill rate."""
    return forms.text(tab, "floor", "Least fill rate", hint="Such as 95%", width=120)


def more_options(tab: Tab, *fields: Any) -> Any:
    """Those `fields` and the seed, folded away unless one of them has been filled in."""
    every = [*fields, forms.number(tab, "seed", "Seed", 0, min=0)]
    is_open = any(any(forms.given(tab, each.id["field"]) or ()) for each in every)
    content = [html.Summary("More options"), parts.controls(*every)]
    return html.Details(content, open=is_open, className="reading")


def read_amount(tab: Tab, key: str) -> float | None:
    """The number in the field for the option `key`, or None if it is blank."""
    with toolkit.reading_option(key):
        return toolkit.read_number(tab.get(key)) if tab.get(key) else None


def start(tab: Tab, label: str, study: str, options: dict[str, Any]) -> None:
    """Starts a study of the form's scenario, with those `options` that aren't None."""
    given = {name: value for name, value in options.items() if value is not None}
    if seed := forms.read_number(tab, "seed", "a seed", 0, MOST_SEEDS):
        given["seed"] = seed
    tab.start(Task(label, study, given, scenario=scenario(tab)))


def _decision(tab: Tab, name: str) -> optimizer.Decision:
    run = tab.workspace.archive.find(name)
    return optimizer.Decision.of(tab.digest(run).results).for_model(tab.model())


def _promise(tab: Tab, name: str, subject: str) -> str:
    manifest = tab.workspace.archive.find(name).manifest
    same = f"{manifest['replications']:,} replications and the seed {manifest['seed']}"
    return f"With {same}, a run of {subject} then gives the figures that were simulated here."


@action(is_slow=True)
def _put_in_tables(tab: Tab, name: str) -> None:
    decision = _decision(tab, name)
    before = tab.draft
    after = decision.in_tables(before)
    notes = [_promise(tab, name, "the baseline")]
    if "inventory" in after.differences(before):
        notes.append("Each stock keeps its opening stock, so a higher level has to be bought.")
    notes += optimizer.side_effects(before.model, after.model)[:MOST_SIDE_EFFECTS]
    title = tab.workspace.archive.find(name).study.title.lower()

    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        return after if draft is before else decision.in_tables(draft)

    tab.propose(f"Put the result of the {title} in the model", edit, notes)


@action(is_slow=True)
def _add_as_scenario(tab: Tab, name: str) -> None:
    decision = _decision(tab, name)
    before = tab.draft
    after, added = decision.in_scenarios(before)
    if added in before.model.scenarios:
        tab.say(f"The model has it already, as the scenario {added}.")
        return

    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        return after if draft is before else decision.in_scenarios(draft)[0]

    tab.propose(f"Add the scenario {added}", edit, [_promise(tab, name, added)])


def _apply_buttons(tab: Tab, run: SavedRun) -> list[Any]:
    if run.kind not in _DECIDING or not tab.editor.is_open or tab.is_stale(run):
        return []
    results = tab.digest(run).results
    fits_tables = results.request.scenario == twin.BASELINE
    if run.kind == "recommend":
        if not results.recommendation.actions[0]:
            return []
        # No table has a place for a scenario's own cost.
        fits_tables &= results.gains.set_index("kpi").after["action_cost"] == 0
    buttons = [forms.button("Add it as a scenario", _add_as_scenario, run.name, variant="light")]
    if fits_tables:
        buttons.insert(0, forms.button("Put it in the model", _put_in_tables, run.name))
    return buttons


def outcome(tab: Tab, run: SavedRun, has_picker: bool = True) -> list[Any]:
    """Some results, under the buttons that apply what they chose."""
    buttons = _apply_buttons(tab, run)
    if has_picker:
        heading = choice.heading(tab, run, *buttons)
    else:
        row = parts.controls(choice.report_button("Report", run), *buttons)
        heading = [row, *choice.warnings(tab, run)]
    return [*heading, *parts.findings(tab, choice.findings_of(tab, run))]


@panel
def study(tab: Tab, kind: str) -> list[Any]:
    """The `outcome` of the results on show of that `kind`, if there are any."""
    run = tab.showing(kind)
    return outcome(tab, run) if run else []


def newest_first(tab: Tab, kinds: Iterable[str]) -> list[str]:
    """Those of the `kinds` that have results on show. What was just run then lies by its form."""
    shown = [kind for kind in kinds if tab.showing(kind)]
    return sorted(shown, key=lambda kind: tab.runs(kind)[0].saved, reverse=True)
