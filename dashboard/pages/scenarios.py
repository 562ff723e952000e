"""Builds, runs and compares scenarios."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, html

import twin
from dashboard.digest import Digest
from dashboard.pages import choice, parts, scenario_form
from dashboard.studies import STUDIES
from dashboard.views import Focus, customers
from dashboard.workspace import Task, Workspace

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


def _comparison(workspace: Workspace) -> list[Any]:
    run = workspace.showing()
    if run is None or len(run.manifest["scenarios"]) < 2:
        return [parts.headline("Run two or more scenarios to compare them.")]
    results = workspace.archive.digest(run).results
    kpi, *_ = Focus().or_as_asked(results).kpis or [results.objective().name]
    goals = parts.labelled(
        name for name in results.kpi_names if name == kpi or name not in _NO_GOALS
    )
    judge = parts.select("judged-by", "Judged by", goals, kpi)
    against = parts.select("held-against", "Against", results.scenarios, results.reference)
    return [
        parts.controls(choice.results_picker(workspace, run), judge, against),
        *choice.warnings(workspace, run),
        html.Div(_verdict(workspace, kpi, results.reference), id="comparison"),
    ]


def _verdict(workspace: Workspace, kpi: str, reference: str) -> list[Any]:
    digest, _ = choice.current(workspace)
    if reference != digest.results.reference:
        digest = Digest(digest.results.against(reference))
    content = parts.findings(workspace, STUDIES["compare"].findings(digest, Focus(kpis=[kpi])))
    if digest.has("customers"):
        content.append(parts.views(workspace, customers.harm(digest, Focus())))
    return content


def _last_reference(workspace: Workspace) -> str:
    """That of the comparison on show, if the model still has it."""
    run = workspace.showing()
    shown = list(run.manifest["scenarios"]) if run else []
    is_known = len(shown) > 1 and shown[0] in workspace.model().scenarios
    return shown[0] if is_known else twin.BASELINE


def _comparison_form(workspace: Workspace) -> Any:
    model = workspace.model()
    names = model.scenarios[1:]
    over = model.scenarios_that_are_over()
    chosen = dmc.MultiSelect(
        id="compared",
        label="Scenarios",
        data=names,
        value=[name for name in names if name not in over],
        placeholder="" if names else "None yet",
        style={"flex": 1},
        miw=260,
    )
    content = [
        parts.eyebrow("Compare"),
        html.H3("Every scenario meets the same orders and delays, so small differences show."),
        parts.controls(
            chosen,
            parts.select("reference", "Reference", model.scenarios, _last_reference(workspace)),
            parts.replications("compare-replications"),
            dmc.Button("Run comparison", id="compare", disabled=not names),
        ),
    ]
    if names:
        removed = parts.select("removed", "Remove a scenario", names, None)
        remove = dmc.Button("Remove", id="remove-scenario", variant="default")
        content.append(parts.controls(removed, remove))
    return html.Div(content, className="view wide")


def layout(workspace: Workspace) -> list[Any]:
    """The comparison on show, over the forms that build and run scenarios."""
    others = choice.other_findings(workspace, "/scenarios", "compare")
    if obstacle := choice.needs_model(workspace):
        shown = _comparison(workspace) if workspace.showing() else []
        return [*shown, *others, *obstacle]
    forms = [scenario_form.layout(workspace), _comparison_form(workspace)]
    return [*_comparison(workspace), *others, html.Div(forms, className="views")]


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the page's callbacks."""
    scenario_form.connect(app, workspace)

    @parts.on_change(app, "comparison", "judged-by", "held-against")
    def judge(kpi: str, reference: str) -> list[Any]:
        return _verdict(workspace, kpi, reference)

    @parts.on_click(app, "compare", "compared", "reference", "compare-replications")
    def compare(names: list[str], reference: str, count: object) -> None:
        if not set(names) - {reference}:
            raise twin.InputError(f"Choose a scenario to compare with {reference}.")
        replications = parts.read_replications(count)
        options = {"replications": replications, "scenario": names, "reference": reference}
        parts.start(workspace, Task("The comparison", "compare", options))
