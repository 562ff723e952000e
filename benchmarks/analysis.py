"""Times the analytics on synthetic tables, and the subgroup search beside one bincount for each set of columns."""

import itertools
import statistics
from functools import partial

import numpy as np
import pandas as pd
from fitting import timed

import analytics

LEVELS = [4, 6, 8, 4, 6, 8, 10, 12, 5, 7, 9, 10]


def shipments(count):
    """Half an sd is planted in one row in 192, from day 50."""
    dice = np.random.default_rng(count)
    rows = pd.DataFrame({f"c{place}": dice.integers(0, size, count) for place, size in enumerate(LEVELS)})
    rows["day"], is_hit = dice.integers(0, 100, count), (rows.c0 == 1) & (rows.c1 == 2) & (rows.c2 == 3)
    return rows.assign(y=dice.normal(size=count) + 0.5 * (is_hit & (rows.day >= 50)))


def by_bincount(rows):
    """The best √n × change in mean. It doesn't correct, repeat or simplify."""
    columns, values, best = [rows[f"c{n}"].to_numpy() for n in range(len(LEVELS))], rows.y.to_numpy(), (0, ())
    after = (rows.day >= 50).to_numpy().astype(np.intp)
    for chosen in (each for depth in (1, 2, 3) for each in itertools.combinations(range(len(LEVELS)), depth)):
        cell, size = after, 2
        for place in chosen:
            cell, size = cell * LEVELS[place] + columns[place], size * LEVELS[place]
        count, total = (np.bincount(cell, each, size).reshape(2, -1) for each in (None, values))
        best = max(best, ((np.sqrt(count.sum(axis=0)) * np.abs(np.diff(total / count.clip(1), axis=0))).max(), chosen))
    return best[1]


def sales(steps):
    dice = np.random.default_rng(steps)
    level = dice.normal(0, 0.1, steps).cumsum()[:, None] + dice.normal(size=(steps, 2))
    return pd.DataFrame(level, columns=["a", "b"]).assign(date=pd.date_range("2000-01-01", periods=steps))


def rows(scratch):
    small, large = shipments(100_000), shipments(1_000_000)
    explain = partial(analytics.explain, kpi="y", time="day", change=50)
    rounds = [[timed(partial(way, large)) for way in (explain, by_bincount)] for _ in range(5)]
    assert rounds[0][0][1].subgroups.conditions[0] == {"c0": 1, "c1": 2, "c2": 3} and rounds[0][1][1] == (0, 1, 2)
    ours, theirs = (statistics.median(each[place][0] for each in rounds) for place in (0, 1))
    name = "subgroups of 100,000 rows and 12 columns"
    yield (
        name,
        f"{timed(partial(explain, small))[0]:.2f}",
        f"{ours:.2f}",
        f"bincount, on the million: {theirs:.2f} s ({theirs / ours:.1f}x)",
    )
    for place, table in enumerate((small, large)):
        table.to_csv(scratch / f"{place}.csv", index=False)
    late = [
        each[: len(each) // 10].assign(late=each.y[: len(each) // 10] > 1).drop(columns="y") for each in (small, large)
    ]
    series = [sales(count) for count in (300, 3000)]
    watches = [analytics.monitor(each, ["a", "b"], "date", each.date.iloc[-101])[0] for each in series]
    jobs = {
        "the same, from a CSV file": (explain, [scratch / "0.csv", scratch / "1.csv"]),
        "the adviser, on 10,000 rows": (partial(analytics.advise, formula="late ~ ."), late),
        "a classifier with its drift, on those": (partial(analytics.classify, target="late", time="day"), late),
        "19 shuffles of a tree, on those": (partial(analytics.shuffle_target, target="late", shuffles=19), late),
        "fitting a monitor to two series of 300 days": (
            lambda each: analytics.monitor(each, ["a", "b"], "date", each.date.max()),
            series,
        ),
        "scoring 100 more days": (
            lambda watch: watch.score(sales(100).assign(date=watch.forecast(100).time.unique())),
            watches,
        ),
    }
    for name, (job, inputs) in jobs.items():
        job(inputs[0])
        yield name, *(f"{timed(partial(job, each))[0]:.2f}" for each in inputs), ""
