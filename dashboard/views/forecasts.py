"""A forecast of each series from its history, and how such forecasts have done."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

import twin
from dashboard import words
from dashboard.views import Columns, Findings, Listing, Sparkline, View, figures, request

MOST_SERIES = 20
MOST_PERIODS = 8
MOST_PAST_PERIODS = 400
_KEYS = ["customer", "product"]


def findings(
    forecast: twin.Forecast, options: Mapping[str, object], most: int = MOST_SERIES
) -> Findings:
    """The `most` largest series, each with its backtest. The `options` are what was asked."""
    series = ranked(forecast)
    columns: Columns = {
        "Product": lambda row: row.product,
        "Customer": lambda row: row.customer,
        "Next period": lambda row: words.number(row.next_period),
        "Mean a period": lambda row: words.number(row.mean),
        "Error": lambda row: words.percent(row.wape, 0),
        "Moving average's": lambda row: words.percent(row.naive_wape, 0),
        "Bias": lambda row: words.signed_percent(row.bias, 0),
        "In the 90% band": lambda row: words.percent(row.coverage, 0),
    }
    view = View(
        "Series and backtest",
        "",
        listing=Listing.of(series, columns, left=2, most=most),
        data=series,
        note="The backtest forecasts the last periods from what came before them. "
        "Errors and bias are shares of their demand.",
        wide=True,
    )
    asked = describe(forecast, options)
    return Findings("Forecast", forecast.headline, [view], forecast.notes, request=asked)


def describe(forecast: twin.Forecast, options: Mapping[str, object]) -> str:
    """What was asked, in a line."""
    return request.describe_call("Forecast", forecast.model, options, {}, has_money=False)


def ranked(forecast: twin.Forecast) -> pd.DataFrame:
    """The backtest's rows with the `next_period` and the `mean` forecast, largest first."""
    ahead = forecast.periods.groupby(_KEYS)["mean"].agg(next_period="first", mean="mean")
    series = forecast.backtest.join(ahead, on=_KEYS)
    return series.sort_values("mean", ascending=False, kind="stable", ignore_index=True)


def name_of(customer: str, product: str) -> str:
    """That of a series."""
    return f"{product} for {customer}"


def fan(forecast: twin.Forecast, customer: str, product: str) -> View:
    """One series over its history."""

    def own(table: pd.DataFrame) -> pd.DataFrame:
        return table[(table.customer == customer) & (table["product"] == product)]

    periods = own(forecast.periods)
    history = own(forecast.history).tail(MOST_PAST_PERIODS)
    quantiles = list(periods.filter(regex=r"^p\d"))
    largest = periods[["mean", *quantiles]].max(axis=None)
    cells = {"From": periods.date.map(words.day)}
    for name in ["mean", *quantiles]:
        heading = "Mean" if name == "mean" else f"{name[1:]}%"
        cells[heading] = periods[name].map(lambda units: words.number(units, largest))
    rows = pd.DataFrame(cells).head(MOST_PERIODS).to_numpy().tolist()
    first = periods.iloc[0]
    period = f"{words.days(first.days)} from {words.day(first.date)}"
    course = np.nan_to_num(np.append(history.quantity, periods["mean"]))
    return View(
        name_of(customer, product),
        f"Expect {words.number(first['mean'])} in the {period}.",
        lambda: figures.forecast_fan(history, periods),
        Listing(list(cells), rows, 1, len(periods)),
        periods,
        marks={"Past and forecast": Sparkline(course.tolist(), 0, course.max(), 60, "mean")},
        wide=True,
    )
