"""Times fitting beside a loop over SciPy's `fit`, and on the public data if it is at hand."""

import time

import numpy as np
import pandas as pd
from scipy import stats

import scenarios
import twin
from twin import toolkit

SCIPY_SHARE = 10
"""SciPy fits one part in so many, and its time is scaled up."""


def timed(action):
    started = time.perf_counter()
    found = action()
    return time.perf_counter() - started, found


def slow_movers(parts, months=51):
    dice = np.random.default_rng(parts)
    means = dice.gamma(1.5, 0.35, (parts, 1))
    dates = pd.date_range("2020-01-01", periods=months, freq="MS").strftime("%Y-%m")
    return pd.DataFrame(dice.negative_binomial(0.6, 0.6 / (0.6 + means), (parts, months)), columns=dates).rename_axis(
        "part"
    )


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
    weeks = days.resample("7D").sum(min_count=7).dropna().reset_index().melt("date", value_name="demand")
    model = twin.load(twin.starter_tables(twin.read_demand(file, until=pd.Timestamp(dates[0]))))
    found = scenarios.validate(model.edited({"table": "settings", "set": {"horizon": len(dates)}}), weeks, 400)
    by_product = found.periods.groupby("product").inside.mean()
    return f"{by_product.mean():.0%} ({by_product.min():.0%} to {by_product.max():.0%} by product)"


def receipts(rows, suppliers):
    dice = np.random.default_rng(rows)
    ordered = pd.Timestamp("2024-01-01") + pd.to_timedelta(dice.uniform(0, 1000, rows), "D")
    dates = {"ordered": ordered, "delivered": ordered + pd.to_timedelta(dice.gamma(4, 3, rows), "D")}
    spelt = {name: each.strftime("%d/%m/%Y %H:%M") for name, each in dates.items()}
    return pd.DataFrame(spelt | {"supplier": (suppliers * dice.random(rows) ** 3).astype(int)})


def rows(data, scratch):
    twin.fit({"x": [1, 2, 4]})
    sources = {"2,674 synthetic parts": slow_movers(2674), "26,740 synthetic parts": slow_movers(26_740)}
    for name, source in (({"2,674 car parts": data / "carparts.csv"} if data else {}) | sources).items():
        history = twin.read_demand(source)
        ours, compared = timed(history.fits)[0], ""
        if len(history.names) < 3000 and (data is None or "car" in name):
            theirs = SCIPY_SHARE * timed(lambda history=history: scipy_loop(history))[0]
            compared = f"SciPy: {theirs:,.0f} s ({theirs / ours:,.0f}x)"
        yield f"fitting {name}", f"{ours:.2f}", compared
    for count, suppliers in ((20_000, 50), (200_000, 500)):
        receipts(count, suppliers).to_csv(file := scratch / "receipts.csv", index=False)
        taken = timed(lambda file=file: twin.fit(file, "delivered", since="ordered", by="supplier"))[0]
        yield f"reading and fitting {count:,} lead times of {suppliers} suppliers", f"{taken:.1f}", ""
    for parts in (2674, 26_740):
        folder = twin.write_starter(twin.read_demand(slow_movers(parts)), scratch / f"parts-{parts}")
        stock = {"site": "Warehouse", "product": np.arange(parts).astype(str), "quantity": 3}
        taken, synced = timed(lambda folder=folder, stock=stock: twin.sync(folder, {"stock": stock}, "2024-05-01"))
        yield f"syncing {parts:,} parts", f"{taken:.1f}", ""
        taken = timed(lambda synced=synced: scenarios.run(synced.model, 20, detail=False))[0]
        yield "20 replications of their resampled demand", f"{taken:.1f}", ""
    if data:
        taken, coverage = timed(lambda: pharmacy(data / "salesdaily.csv"))
        yield "the pharmacy: fit, and validate the last fifth", f"{taken:.1f}", f"weekly coverage: {coverage}"
