"""Builds, runs and compares scenarios."""

from functools import lru_cache
from typing import Any

import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, forms, parts, scenario_form, scenario_list
from dashboard.pages.scenario_form import COMPARED
from dashboard.studies import STUDIES
from dashboard.views import Focus, customers
from dashboard.workspace import Task

TITLE = "Scenarios"
_NO_GOALS = (
    "orders",
    "order_lines",
    "ordered_units",
    "in_transit",
    "produced_units",
    "utilization",
    "stock_change_cost",
)


@panel
def _comparison(tab: Tab) -> list[Any]:
    run = tab.showing()
    if run is None:
        return []
    if len(run.manifest["scenarios"]) < 2:
        hint = parts.hint("These are of one scenario. Choose others, or run a comparison.")
        return [parts.controls(choice.results_picker(tab, run), hint)]
    results = tab.digest(run).results
    usual, *_ = Focus().or_as_asked(results).kpis or [results.objective().name]
    goals = [name for name in results.kpi_names if name == usual or name not in _NO_GOALS]
    kpi = tab.choice("judged-by", goals, usual)
    reference = tab.choice("against", results.scenarios)
    digest = tab.digest(run).against(reference)
    focus = Focus(kpis=[] if kpi == usual else [kpi])
    found = STUDIES["compare"].findings(digest, focus)
    harm = customers.harm(digest, Focus()) if digest.has("customers") else []
    row = parts.controls(
        choice.results_picker(tab, run),
        forms.select(tab, "judged-by", "Judged by", forms.labelled(goals), kpi),
        forms.select(tab, "against", "Against", results.scenarios, reference),
        choice.report_button("Report", run, against=reference, kpi="".join(focus.kpis)),
    )
    return [
        row,
        *choice.warnings(tab, run),
        *parts.findings(tab, found),
        parts.views(tab, harm, asked=found.request),
    ]


@action
def _compare(tab: Tab) -> None:
    reference = tab.get("reference")
    chosen = tab.get_list(COMPARED)
    # In the model's order, so that the same choice always resumes the same run.
    names = [name for name in tab.model().scenarios if name in chosen and name != reference]
    if not names:
        raise twin.InputError(f"Choose a scenario to compare with {reference}.")
    replications = forms.read_replications(tab)
    options = {"replications": replications, "scenario": names, "reference": reference}
    tab.start(Task("The comparison", "compare", options))


@lru_cache(1)
def _runnable(model: twin.Model) -> list[str]:
    """Finding out builds each scenario that has a disruption."""
    over = model.scenarios_that_are_over()
    return [name for name in model.scenarios[1:] if name not in over]


@panel
def _comparison_form(tab: Tab) -> list[Any]:
    model = tab.model()
    if len(model.scenarios) < 2:
        return []
    usual = () if forms.given(tab, COMPARED) else _runnable(model)
    form = parts.form(
        "Compare",
        "Every scenario meets the same orders and delays, so small differences show.",
        forms.multi_select(
            tab, COMPARED, "Scenarios", model.scenarios, usual, None, style=forms.STRETCHED
        ),
        forms.select(tab, "reference", "Reference", model.scenarios, twin.BASELINE, 170),
        forms.replications(tab),
        forms.button("Run comparison", _compare),
    )
    return [form]


@panel
def _building(tab: Tab) -> list[Any]:
    return choice.needs_model(tab) or [
        scenario_list.scenario(tab),
        scenario_form.form(tab),
        _comparison_form(tab),
    ]


def layout(tab: Tab) -> list[Any]:
    """The forms come first, so that results which arrive never move a field that is being typed."""
    others = choice.other_findings(tab, "/scenarios", "compare")
    return [_building(tab), _comparison(tab), *others]
