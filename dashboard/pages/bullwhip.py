"""A run's forecast accuracy, and its bullwhip by tier."""

from typing import Any

from dashboard.frame import Tab
from dashboard.pages import choice, parts
from dashboard.studies import STUDIES
from dashboard.views import Focus

TITLE = "Bullwhip"


def layout(tab: Tab) -> list[Any]:
    """The forecasts and the swing of orders in one scenario of the run on show."""
    run = tab.showing()
    if run is None:
        return choice.no_results(tab, "how good its forecasts are, and how its orders swing")
    digest, scenario = choice.current(tab)
    if not digest.has("accuracy", "bullwhip"):
        return choice.lacks_detail(tab, run)
    findings = STUDIES["bullwhip"].findings(digest, Focus(scenario))
    return [*choice.toolbar(tab, run), *parts.findings(tab, findings)]
