"""Cash, working capital, cost to serve and emissions."""

from typing import Any

from dashboard.frame import Tab
from dashboard.pages import choice, parts
from dashboard.studies import STUDIES
from dashboard.views import Focus

TITLE = "Money"


def layout(tab: Tab) -> list[Any]:
    """The money and the emissions in one scenario of the run on show."""
    run = tab.showing()
    if run is None:
        return choice.no_results(tab, "its cash, its cost to serve and its emissions")
    digest, scenario = choice.current(tab)
    study = STUDIES["money"]
    if not study.suits(digest):
        return choice.lacks_detail(tab, run)
    findings = study.findings(digest, Focus(scenario))
    return [*choice.toolbar(tab, run), *parts.findings(tab, findings)]
