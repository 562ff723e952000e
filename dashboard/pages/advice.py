"""Works out today's orders and jobs, and shows each stock's outlook."""

from typing import Any

import optimizer
from dashboard import downloads, words
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, deciding, forms, model_answers, parts
from dashboard.views import advice as views
from twin import toolkit

TITLE = "Advice"
MOST_ORDERS = 100
_STOCK = "stock"


@action(is_slow=True)
def _advise(tab: Tab) -> None:
    model = tab.model()
    has_count = bool(tab.get("replications"))
    advice = optimizer.advise(
        model.scenario(deciding.scenario(tab)),
        fill_rate=tab.get("floor") or None,
        replications=forms.read_replications(tab) if has_count else None,
        seed=forms.read_number(tab, "seed", "a seed", 0, deciding.MOST_SEEDS),
        progress=tab.progress,
    )
    model_answers.keep(tab, advice, model)


@panel
def _form(tab: Tab) -> list[Any]:
    fields = parts.controls(
        deciding.scenario_field(tab), deciding.floor_field(tab), forms.button("Advise", _advise)
    )
    more = deciding.more_options(tab, forms.replications(tab, value="", placeholder="By size"))
    today = words.day(tab.model().network.settings.start)
    text = f"What should be ordered and made on {today}, at the least cost or for a fill rate?"
    return [parts.box("Today's orders", text, fields, more)]


@action(is_slow=True)
def _put_in_model(tab: Tab) -> None:
    decision: optimizer.Decision = model_answers.current(tab, optimizer.Advice).decision

    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        if decision.fits_tables:
            return decision.in_tables(draft)
        return decision.in_scenarios(draft)[0]

    note = "The orders become rows of the plan. Each policy takes over again at its next review."
    tab.propose("Put today's orders in the model", edit, [note])


@panel
def _outlook(tab: Tab) -> list[Any]:
    answer = model_answers.shown(tab, optimizer.Advice)
    names = views.stock_names(answer.found) if answer else {}
    if not (answer and names):
        return []
    name = tab.choice(_STOCK, names)
    picker = parts.controls(forms.select(tab, _STOCK, "Stock", names, name, 320))
    outlook = views.outlook(answer.found, names[name])
    return [picker, parts.views(tab, [outlook], asked=views.describe(answer.found))]


@panel
def _answer(tab: Tab) -> list[Any]:
    answer = model_answers.shown(tab, optimizer.Advice)
    if answer is None:
        return model_answers.absent(tab)
    advice: optimizer.Advice = answer.found
    *heading, listings = parts.findings(tab, views.findings(advice, MOST_ORDERS))
    for_erp = downloads.offer(tab.workspace, advice.orders, "advice", "")
    buttons = [forms.link_button("Download for an ERP", for_erp, True, variant="default")]
    if model_answers.is_outdated(tab, answer):
        heading.append(parts.banner(model_answers.OUTDATED))
    else:
        buttons.append(forms.button("Put it in the model", _put_in_model, variant="light"))
    row = [parts.controls(*buttons)] if len(advice.orders) else []
    return [*heading, *row, _outlook(tab), listings]


@panel
def _page(tab: Tab) -> list[Any]:
    return choice.needs_model(tab) or [_form(tab), _answer(tab)]


def layout(tab: Tab) -> list[Any]:
    """The form that asks for advice, and the advice on show."""
    return [_page(tab)]
