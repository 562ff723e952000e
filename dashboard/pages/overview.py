"""The KPIs and their risk."""

from typing import Any

from dashboard.frame import Tab
from dashboard.pages import choice, parts
from dashboard.studies import STUDIES
from dashboard.views import Focus, overview, shortages

TITLE = "Overview"


def layout(tab: Tab) -> list[Any]:
    """The findings of one scenario, its course over time, and the shortages to expect."""
    run = tab.showing()
    if run is None:
        return choice.no_results(tab, "its service, its cost and their risk")
    digest = tab.digest(run)
    focus = Focus(tab.scenario_of(run))
    content = choice.toolbar(tab, run)
    for findings in (
        STUDIES["run"].findings(digest, focus),
        *overview.over_time(digest, focus),
        *shortages.if_kept(digest, focus),
    ):
        content += parts.findings(tab, findings, asked=choice.asked(tab))
    return content
