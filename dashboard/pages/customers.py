"""Each customer's service, and what it costs to serve."""

from typing import Any

from dashboard.frame import Tab
from dashboard.pages import choice, forms, parts
from dashboard.studies import STUDIES
from dashboard.views import Focus

TITLE = "Customers"


def layout(tab: Tab) -> list[Any]:
    """The customers in one scenario of the run on show, and whom its scenarios hurt."""
    run = tab.showing()
    if run is None:
        return choice.no_results(tab, "who is served worst, and who costs most to serve")
    digest, scenario = choice.current(tab)
    if not digest.has("customers"):
        return choice.lacks_detail(tab, run)
    as_asked = Focus().or_as_asked(digest.results).customers_by
    names = dict.fromkeys([*digest.customer_splits.name, as_asked])
    by = tab.choice("by", names, as_asked)
    picker = forms.select(tab, "by", "By", forms.labelled(names), by, 150)
    focus = Focus(scenario, by="" if by == as_asked else by)
    findings = STUDIES["customers"].findings(digest, focus)
    return [*choice.toolbar(tab, run, picker, by=focus.by), *parts.findings(tab, findings)]
