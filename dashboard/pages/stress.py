"""Runs and shows stress tests."""

from dataclasses import replace
from typing import Any

import twin
from dashboard import studies, words
from dashboard.frame import SCENARIO, Tab, action, panel
from dashboard.pages import choice, disruption_fields, forms, parts
from dashboard.pages.scenario_form import OPEN
from dashboard.views import stress
from dashboard.workspace import Task, scenario_file
from dashboard.workspace.scenario_change import ScenarioChange
from twin import toolkit

TITLE = "Stress"
_GROUPS = {
    "sites": "Every site",
    "suppliers": "Every supplier",
    "factories": "Every factory",
    "warehouses": "Every warehouse",
    "lines": "Every line",
    "lanes": "Every lane",
    "modes": "Every mode of transport",
    "pairs": "Every pair of sites",
}
_GUARDED = ("fill_rate", "otif", "profit", "total_cost", "backlog", "lost_units", "wait")
"""The KPIs that an outage may be asked to break."""


def _targets(model: twin.Model) -> dict[str, str]:
    """What can be shut in turn, each with its label: groups, the user's own groups, and sites."""
    targets = dict(_GROUPS)
    for column in model.network.selectors.sites.columns:
        if column not in twin.TABLES["sites"].columns:
            targets.setdefault(column, f"Every {column}")
    sites = model.network.sites
    for site in sites.site[sites.kind != "customer"]:
        targets.setdefault(site, site)
    return targets


def _start(tab: Tab, label: str, study: str, **options: object) -> None:
    shut = tab.get_list("shut")
    if not shut:
        raise twin.InputError("Choose what to shut, in the field “Shut in turn”.")
    options |= {"start": tab.get("start") or None, "shut": shut}
    if tab.get("replications"):
        options["replications"] = forms.read_replications(tab)
    tab.start(Task(label, study, options, scenario=tab.get("stressed")))


@action
def _run_stress(tab: Tab) -> None:
    written = [each for each in tab.get("duration").split(";") if each.strip()]
    with toolkit.reading_option("duration"):
        durations = list(map(tab.model().duration, written))
    _start(tab, "The stress test", "stress", duration=durations)


@action
def _run_reverse_stress(tab: Tab) -> None:
    _start(tab, "The search", "reverse stress", target={tab.get("kpi"): tab.get("target")})


@panel
def _form(tab: Tab) -> list[Any]:
    if obstacle := choice.needs_model(tab):
        return obstacle
    model = tab.model()
    scenario = tab.choice(SCENARIO, model.scenarios)
    outages = parts.controls(
        forms.select(tab, "stressed", "Scenario", model.scenarios, scenario, 170),
        forms.multi_select(tab, "shut", "Shut in turn", _targets(model).items(), ["sites"]),
        forms.text(tab, "start", "Start", hint=f"Day {model.network.settings.warmup:g}", width=120),
        forms.replications(tab, value="", width=124, placeholder="As needed"),
        forms.text(tab, "duration", "Duration", "4 w", "Such as 1 w; 4 w", 130),
        forms.button("Run stress test", _run_stress),
    )
    reverse = parts.controls(
        forms.select(tab, "kpi", "Or a KPI to keep", forms.labelled(_GUARDED), "fill_rate", 170),
        forms.text(tab, "target", "Target", "90%", width=120),
        forms.button("Find the shortest outage", _run_reverse_stress, variant="default"),
    )
    text = "Which outage would hurt most? Each is held against the same runs without it."
    return [parts.box("New stress test", text, outages, reverse)]


@action
def _keep_outage(tab: Tab, folder: str, variant: str) -> None:
    run = tab.workspace.archive.find(folder)
    *_, outage = run.manifest["scenarios"][variant]["steps"]
    (edit,) = outage["edits"]
    stressed = tab.digest(run).results.request.scenario
    includes = [] if stressed == twin.BASELINE else [stressed]
    name = ", ".join([*includes, variant])

    def rewrite(draft: toolkit.Draft) -> str:
        scenario_file.check_is_new(name, draft.model.scenarios)
        event = disruption_fields.new_event(draft.model, name)
        rows = [row | {"disruption": event} for row in edit["add"]]
        text = scenario_file.with_edit(draft.scenarios, name, edit | {"add": rows})
        return scenario_file.with_terms(text, name, includes, {})

    def show_it(later: Tab) -> None:
        later.go({OPEN: name}, "/scenarios")

    notes = ["Remedies can then be built on top of it, and compared with it."]
    tab.propose(f"Add the scenario {name}", ScenarioChange(name, rewrite), notes, show_it)


@panel
def _outage(tab: Tab, folder: str) -> list[Any]:
    run = tab.workspace.archive.find(folder)
    results = tab.digest(run).results
    names = dict(zip(results.stress.scenario, words.outage_names(results.stress), strict=True))
    variant = tab.choice("outage", names)
    row = [forms.select(tab, "outage", "Outage", names.items(), variant, 290)]
    if tab.editor.is_open:
        keep = forms.button("Keep as a scenario", _keep_outage, folder, variant, variant="default")
        row.append(keep)
    curve = stress.curve(results, list(names).index(variant))
    return [parts.controls(*row), parts.views(tab, [curve], asked=studies.describe(run.manifest))]


@panel
def _stress_test(tab: Tab) -> list[Any]:
    """Its figures, then the curve of any one outage, and then its tables."""
    run = tab.showing("stress")
    if run is None:
        return []
    found = choice.findings_of(tab, run)
    drawn = [view for view in found.views if view.draw]
    tables = [view for view in found.views if not view.draw]
    return [
        *choice.heading(tab, run),
        *parts.findings(tab, replace(found, views=drawn)),
        _outage(tab, run.name),
        parts.views(tab, tables, asked=found.request),
    ]


def layout(tab: Tab) -> list[Any]:
    """The form, over the stress tests on show."""
    return [_form(tab), _stress_test(tab), *choice.other_findings(tab, "/stress", "stress")]
