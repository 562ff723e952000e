"""Times fitting beside a loop over SciPy's `fit`, on the public data."""

import numpy as np
import pandas as pd
from measure import seconds
from scipy import stats

import scenarios
import twin
from twin import toolkit

SCIPY_SHARE = 10
"""SciPy fits one part in so many, and its time is scaled up."""


def scipy_loop(history):
    """Poisson and negative binomial only; we also fit both with a point mass at zero. SciPy's n is whole."""
    for units in history.units.T[::SCIPY_SHARE]:
        units = units[~np.isnan(units)]
        stats.fit(stats.poisson, units, {"mu": (0, units.max() + 1)})
        stats.fit(stats.nbinom, units, {"n": (1, 100), "p": (0, 1)})


def pharmacy(file):
    """The share of the last fifth's weeks that lie in their 90% intervals."""
    whole = twin.read_demand(file)
    cut = len(whole.days) * 4 // 5
    dates = toolkit.as_dates(whole.days[cut:])
    days = pd.DataFrame(whole.units[cut:], pd.Index(dates, name="date"), whole.names["product"])
    weeks = (
        days.resample("7D")
        .sum(min_count=7)
        .dropna()
        .reset_index()
        .melt("date", value_name="demand")
    )
    model = twin.load(twin.starter_tables(twin.read_demand(file, until=pd.Timestamp(dates[0]))))
    found = scenarios.validate(
        model.edited({"table": "settings", "set": {"horizon": len(dates)}}), weeks, 400
    )
    by_product = found.periods.groupby("product").inside.mean()
    return f"{by_product.mean():.0%} ({by_product.min():.0%} to {by_product.max():.0%} by product)"


def rows(data):
    if data:
        twin.fit({"x": [1, 2, 4]})
        history = twin.read_demand(data / "carparts.csv")
        ours, theirs = seconds(history.fits), SCIPY_SHARE * seconds(scipy_loop, history)
        yield (
            "fitting 2,674 car parts",
            f"{ours:.2f} s",
            f"SciPy: {theirs:,.0f} s ({theirs / ours:,.0f}x)",
        )
        yield (
            "the pharmacy's last fifth: weeks in their 90% band",
            pharmacy(data / "salesdaily.csv"),
            "",
        )
