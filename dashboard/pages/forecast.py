"""Forecasts the model's demand from its histories, and makes that its `forecast` table."""

from typing import Any, NamedTuple

import twin
from dashboard import downloads
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, forms, model_answers, parts
from dashboard.views import forecasts

TITLE = "Forecast"
MOST_SERIES = 50
MOST_BACKTESTS = 100
_SERIES = "series"


class _Asked(NamedTuple):
    forecast: twin.Forecast
    options: dict[str, Any]


@action(is_slow=True)
def _forecast(tab: Tab) -> None:
    model = tab.model()
    options: dict[str, Any] = {
        "horizon": tab.get("horizon") or None,
        "backtests": forms.read_number(
            tab, "backtests", "a number of backtests", 0, MOST_BACKTESTS
        ),
    }
    forecast = twin.forecast(model, progress=tab.progress, **options)
    model_answers.keep(tab, _Asked(forecast, options), model)


@panel
def _form(tab: Tab) -> list[Any]:
    form = parts.form(
        "New forecast",
        "What will each customer order of each product, and how sure is that?",
        forms.text(tab, "horizon", "Horizon", hint="The model's", width=130),
        forms.number(tab, "backtests", "Backtests", 4, min=0, max=MOST_BACKTESTS),
        forms.button("Forecast", _forecast),
    )
    return [form]


@action(is_slow=True)
def _put_in_model(tab: Tab) -> None:
    table = model_answers.current(tab, _Asked).forecast.table
    note = "Policies, plans and advice then expect these means. Runs still draw from the history."
    tab.propose(
        "Make it the forecast table",
        lambda draft: draft.with_plain_table("forecast", table),
        [note],
    )


@panel
def _fan(tab: Tab) -> list[Any]:
    answer = model_answers.shown(tab, _Asked)
    if answer is None:
        return []
    forecast, options = answer.found
    ranked = forecasts.ranked(forecast)
    series = {
        forecasts.name_of(*key): key for key in zip(ranked.customer, ranked["product"], strict=True)
    }
    name = tab.choice(_SERIES, series)
    picker = parts.controls(forms.select(tab, _SERIES, "Series", series, name, 320))
    fan = forecasts.fan(forecast, *series[name])
    return [picker, parts.views(tab, [fan], asked=forecasts.describe(forecast, options))]


@panel
def _answer(tab: Tab) -> list[Any]:
    answer = model_answers.shown(tab, _Asked)
    if answer is None:
        return model_answers.absent(tab)
    forecast, options = answer.found
    *heading, listings = parts.findings(tab, forecasts.findings(forecast, options, MOST_SERIES))
    everything = downloads.offer(tab.workspace, forecast.periods, "quantiles", "")
    buttons = [forms.link_button("Download all series", everything, True, variant="default")]
    if model_answers.is_outdated(tab, answer):
        heading.append(parts.banner(model_answers.OUTDATED))
    else:
        buttons.append(forms.button("Make it the model's forecast", _put_in_model, variant="light"))
    return [*heading, parts.controls(*buttons), _fan(tab), listings]


@panel
def _page(tab: Tab) -> list[Any]:
    if obstacle := choice.needs_model(tab):
        return obstacle
    if not tab.model().network.demand.is_resampled.any():
        text = "Add past orders or sales to the model, and each series can be forecast."
        link = forms.link_button("Read a sales history", "/demand")
        return [parts.empty("No demand has a history.", text, link)]
    return [_form(tab), _answer(tab)]


def layout(tab: Tab) -> list[Any]:
    """The form that asks for a forecast, and the forecast on show."""
    return [_page(tab)]
