"""Lists earlier results, to reopen, to download, or to put in one report."""

from typing import Any

from dash import html

import twin
from dashboard import downloads, studies, words
from dashboard.frame import SCENARIO, Tab, link, panel, results_key
from dashboard.pages import choice, forms, parts
from dashboard.workspace import SavedRun

TITLE = "Results"
_REPORTED = "reported"
_FIRST = "first"


def _table_links(run: SavedRun) -> Any:
    names = [
        name for name in [*run.manifest["findings"], *run.manifest["tables"]] if name != "drift"
    ]
    links = [
        parts.download(words.label(name), downloads.link("results", run=run.name, table=name))
        for name in names
    ]
    return html.Details([html.Summary("Tables as CSV"), html.Div(links, className="links")])


def _focus(tab: Tab) -> dict[str, str]:
    """What the other pages have chosen."""
    kpi = tab.choice("judged-by", ["", *twin.KPIS])
    return {"scenario": tab.get(SCENARIO), "against": tab.get("against"), "kpi": kpi}


def _entry(run: SavedRun, focus: dict[str, str]) -> Any:
    links = [
        parts.download("Report", downloads.link("report", run=run.name, **focus)),
        parts.download("Workbook", downloads.link("results", run=run.name)),
    ]
    if run.study.can_reopen:
        links.insert(0, parts.link("Open", link(run.study.page, {results_key(run.kind): run.name})))
    what = [
        html.P(studies.describe(run.manifest)),
        parts.note(f"{words.day(run.saved)} {run.saved:%H:%M}, in {run.name}"),
        _table_links(run),
    ]
    return html.Li([html.Div(what), html.Div(links, className="links")])


def _on_show(tab: Tab) -> list[str]:
    """The folders of the results that the pages show. Outdated ones only if all are."""
    kinds = {run.kind for run in tab.runs()}
    shown = [study.kind for study in studies.STUDIES.values() if study.page and study.kind in kinds]
    runs = [run for run in map(tab.showing, dict.fromkeys(shown)) if run]
    current = [run for run in runs if not tab.is_stale(run)]
    return [run.name for run in current or runs]


@panel
def _report_button(tab: Tab, usual: list[str]) -> list[Any]:
    runs = {run.name: run for run in tab.runs()}
    chosen = [runs[name] for name in tab.get_list(_REPORTED, usual) if name in runs]
    if not chosen:
        return []
    return [choice.report_button("Download the report", *chosen, **_focus(tab))]


def _report_form(tab: Tab, runs: list[SavedRun]) -> Any:
    usual = _on_show(tab)
    options = [(run.name, f"{run.study.title}: {run.label}") for run in runs]
    return parts.form(
        "One report",
        "Several results in one file, in this order. At first, the current ones that pages show.",
        forms.multi_select(tab, _REPORTED, "Results", options, usual, None, style=forms.STRETCHED),
        _report_button(tab, usual),
    )


def layout(tab: Tab) -> list[Any]:
    """An entry for each folder of results, under a banner for each that is damaged."""
    runs = tab.runs()
    content = [parts.banner(fault) for fault in tab.workspace.archive.faults().values()]
    if not runs:
        return [*content, *choice.no_results(tab, "them listed here")]
    content.append(parts.headline(f"This folder holds {words.count(len(runs), 'set')} of results."))
    if len(runs) > 1:
        content.append(_report_form(tab, runs))
    ranges = forms.ranges(len(runs), choice.MOST_RUNS)
    first = tab.choice(_FIRST, ranges)
    if len(ranges) > 1:
        picker = forms.select(tab, _FIRST, "Newest first", ranges.items(), first)
        content.append(parts.controls(picker))
    shown = runs[int(first) :][: choice.MOST_RUNS]
    entries = [_entry(run, _focus(tab)) for run in shown]
    return [*content, html.Div(html.Ul(entries, className="entries"), className="view")]
