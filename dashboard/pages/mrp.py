"""Shows what `mrp` plans for each of its stocks."""

from typing import Any, NamedTuple

import pandas as pd

import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, deciding, forms, model_answers, parts
from dashboard.views import mrp
from twin import toolkit

TITLE = "MRP"
MOST_STOCKS = 100
_STOCK = "stock"


class _Planned(NamedTuple):
    table: pd.DataFrame
    asked: str


@action(is_slow=True)
def _plan(tab: Tab) -> None:
    baseline = tab.model()
    model = baseline.scenario(deciding.scenario(tab))
    with toolkit.reading_option("day"):
        day = model.moment(tab.get("day") or 0)
    seed = forms.read_number(tab, "seed", "a seed", 0, deciding.MOST_SEEDS)
    table = twin.mrp_table(model, day=day, seed=seed)
    asked = mrp.describe(model, {"day": day, "seed": seed})
    model_answers.keep(tab, _Planned(table, asked), baseline)


@panel
def _form(tab: Tab) -> list[Any]:
    fields = parts.controls(
        deciding.scenario_field(tab),
        forms.text(tab, "day", "Day", hint="The start", width=130),
        forms.button("Show the plan", _plan),
    )
    text = "What do the stocks with the policy mrp need, and when do they order it?"
    return [parts.box("Requirements", text, fields, deciding.more_options(tab))]


@panel
def _one_stock(tab: Tab) -> list[Any]:
    answer = model_answers.shown(tab, _Planned)
    if answer is None:
        return []
    table, asked = answer.found
    stocks = mrp.summary(table)
    if len(stocks) == 1:
        return []
    keys = zip(stocks.site, stocks["product"], strict=True)
    names = {f"{product} at {site}": (site, product) for site, product in keys}
    name = tab.choice(_STOCK, names)
    site, product = names[name]
    own = table[(table.site == site) & (table["product"] == product)]
    picker = parts.controls(forms.select(tab, _STOCK, "Stock", names, name, 320))
    return [picker, parts.views(tab, [mrp.days(own)], asked=asked)]


@panel
def _answer(tab: Tab) -> list[Any]:
    answer = model_answers.shown(tab, _Planned)
    if answer is None:
        return model_answers.absent(tab)
    table, asked = answer.found
    *heading, listing = parts.findings(tab, mrp.findings(table, asked, MOST_STOCKS))
    if model_answers.is_outdated(tab, answer):
        heading.append(parts.banner(model_answers.OUTDATED))
    return [*heading, _one_stock(tab), listing]


@panel
def _page(tab: Tab) -> list[Any]:
    return choice.needs_model(tab) or [_form(tab), _answer(tab)]


def layout(tab: Tab) -> list[Any]:
    """The form that asks for the plan, and the plan on show."""
    return [_page(tab)]
