"""How well a run's policies foresaw demand, and how their orders swung from tier to tier."""

import pandas as pd

from dashboard import words
from dashboard.digest import Digest
from dashboard.views import Bar, Columns, Findings, Focus, Listing, View, figures

_TITLE = "Forecasts and bullwhip"
_NOTHING = (
    "Nothing forecasts in this run. That takes a stock with the policy mrp or days_of_cover, "
    "and two whole weeks after the warm-up."
)


def suits(digest: Digest) -> bool:
    """Whether some scenario of the results measured its forecasts."""
    return any(digest.forecasts(name) for name in digest.results.scenarios)


def findings(digest: Digest, focus: Focus) -> Findings:
    """The errors of one scenario's forecasts, and the bullwhip of each tier."""
    scenario = focus.scenario_of(digest.results)
    title = f"{_TITLE}, {scenario}" if len(digest.results.scenarios) > 1 else _TITLE
    tables = digest.forecasts(scenario)
    sentences = []
    views = []
    if "overall" in tables:
        overall = tables["overall"].iloc[0]
        sentences.append(
            f"Weekly forecasts miss by {words.percent(overall.wape)} of demand, "
            f"with a bias of {words.signed_percent(overall.bias)}."
        )
        views.append(_accuracy(tables["products"], focus.top))
    if "tiers" in tables and tables["tiers"].bullwhip.notna().any():
        tiers = tables["tiers"]
        worst = tiers.loc[tiers.bullwhip.idxmax()]
        times = words.number(worst.bullwhip, 1)
        sentences.append(
            f"The orders of tier {worst.tier:.0f} have {times} times the variance of demand."
        )
        views.insert(0, _tiers(tiers))
    return Findings(title, " ".join(sentences) or _NOTHING, views)


def _tiers(tiers: pd.DataFrame) -> View:
    most = tiers.bullwhip.max()
    columns: Columns = {
        "Tier": lambda row: row.tier,
        "Stocks": lambda row: f"{row.stocks:,}",
        "Swing of demand": lambda row: words.percent(row.demand_cv),
        "Swing of orders": lambda row: words.percent(row.order_cv),
        "Bullwhip": lambda row: words.estimate_of(row, "bullwhip", "bullwhip", 1),
    }
    return View(
        "Bullwhip by tier",
        "",
        lambda: figures.bullwhip_by_tier(tiers),
        Listing.of(tiers, columns, most=len(tiers), mark=lambda row: Bar(0, row.bullwhip, 0, most)),
        tiers,
        note="Tier 1 is nearest the customers. A swing is a week's standard deviation ÷ its mean. "
        "The bullwhip is the variance of weekly orders ÷ that of the customers' demand.",
    )


def _accuracy(products: pd.DataFrame, top: int) -> View:
    errors = products.wape * products.actual_units
    ranked = products.loc[errors.sort_values(ascending=False, kind="stable").index]
    largest = ranked.actual_units.max()
    columns: Columns = {
        "Product": lambda row: row.product,
        "Ordered": lambda row: words.number(row.actual_units, largest),
        "Forecast": lambda row: words.number(row.forecast_units, largest),
        "Error": lambda row: words.percent(row.wape),
        "Bias": lambda row: words.signed_percent(row.bias),
    }
    return View(
        "Forecast accuracy",
        f"The most units are misjudged for {ranked['product'].iloc[0]}.",
        listing=Listing.of(ranked, columns, most=top),
        data=ranked,
        note="Each customer's week is set against its forecast as that week began. "
        "Errors and bias are shares of the units ordered.",
    )
