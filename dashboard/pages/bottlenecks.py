"""What limits service, down to one replication's machines."""

from dataclasses import replace
from typing import Any

import pandas as pd

from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, forms, parts, replay
from dashboard.views import bottlenecks, shortages

TITLE = "Bottlenecks"
CONFIRMING_REPLICATIONS = 30
_DETAIL = ("days", "shortages", "misses", "stocks", "lines", "lanes")


@action
def _confirm(tab: Tab) -> None:
    digest, _ = choice.current(tab)
    options = {"replications": min(digest.results.replications, CONFIRMING_REPLICATIONS)}
    choice.start_from_run(tab, "The search for bottlenecks", "bottlenecks", options)


@panel
def _confirmation(tab: Tab) -> list[Any]:
    """The search for bottlenecks in this very scenario, or else a button that starts one."""
    digest, scenario = choice.current(tab)
    model_digest = digest.results.manifest["digests"][scenario]
    for search in tab.runs("bottlenecks"):
        # Its other variants are this model with a limit relaxed.
        if model_digest == next(iter(search.manifest["digests"].values())):
            return parts.findings(tab, choice.findings_of(tab, search))
    button = forms.button("Confirm by relaxing", _confirm, variant="default")
    hint = parts.hint("Paired runs can relax the top limits, to show what each would gain.")
    return [parts.controls(button, hint)]


def _drilled(tab: Tab, forecast: pd.DataFrame, column: str, worst: str) -> tuple[Any, str | None]:
    """The picker of a product or a site, and what it has chosen. None stands for all."""
    units = forecast.groupby(column).expected_units.sum()
    names = list(units.sort_values(ascending=False).index)
    chosen = tab.choice(column, ["", *names], worst) or None
    label = column.title()
    picker = forms.select(tab, column, label, names, chosen, 220, clearable=True, placeholder="All")
    return picker, chosen


@panel
def _drill_down(tab: Tab) -> list[Any]:
    digest, scenario = choice.current(tab)
    forecast = digest.forecast(scenario)
    if forecast.empty:
        return []
    worst_product, worst_site = forecast.groupby(["product", "site"]).expected_units.sum().idxmax()
    product_picker, product = _drilled(tab, forecast, "product", worst_product)
    site_picker, site = _drilled(tab, forecast, "site", worst_site)
    weeks = shortages.drill_down(digest, scenario, product, site)
    pickers = parts.controls(product_picker, site_picker)
    return [pickers, parts.views(tab, [weeks], asked=choice.asked(tab))]


def layout(tab: Tab) -> list[Any]:
    """The causes of shortage in one scenario of the run on show."""
    run = tab.showing()
    if run is None:
        search = choice.study(tab, "bottlenecks")
        return [search, *choice.no_results(tab, "what limits its service, and when")]
    digest, scenario = choice.current(tab)
    if not digest.has(*_DETAIL):
        return [*choice.lacks_detail(tab, run), choice.study(tab, "bottlenecks")]
    causes = bottlenecks.by_cause(digest, scenario)
    content = choice.toolbar(tab, run)
    content += parts.findings(tab, replace(causes, request=choice.asked(tab)))
    if not digest.causes(scenario).empty:
        content.append(_confirmation(tab))
    return [*content, _drill_down(tab), replay.machines_panel(tab)]
