"""Times the subgroup search beside one bincount for each set of columns."""

import itertools
import statistics
from functools import partial

import numpy as np
import pandas as pd
from measure import timed

import analytics

LEVELS = [4, 6, 8, 4, 6, 8, 10, 12, 5, 7, 9, 10]


def shipments(count):
    """Half an sd is planted in one row in 192, from day 50."""
    dice = np.random.default_rng(count)
    rows = pd.DataFrame(
        {f"c{place}": dice.integers(0, size, count) for place, size in enumerate(LEVELS)}
    )
    rows["day"], is_hit = (
        dice.integers(0, 100, count),
        (rows.c0 == 1) & (rows.c1 == 2) & (rows.c2 == 3),
    )
    return rows.assign(y=dice.normal(size=count) + 0.5 * (is_hit & (rows.day >= 50)))


def by_bincount(rows):
    """The best √n × change in mean. It doesn't correct, repeat or simplify."""
    columns, values, best = (
        [rows[f"c{n}"].to_numpy() for n in range(len(LEVELS))],
        rows.y.to_numpy(),
        (0, ()),
    )
    after = (rows.day >= 50).to_numpy().astype(np.intp)
    for chosen in (
        each for depth in (1, 2, 3) for each in itertools.combinations(range(len(LEVELS)), depth)
    ):
        cell, size = after, 2
        for place in chosen:
            cell, size = cell * LEVELS[place] + columns[place], size * LEVELS[place]
        count, total = (np.bincount(cell, each, size).reshape(2, -1) for each in (None, values))
        best = max(
            best,
            (
                (np.sqrt(count.sum(axis=0)) * np.abs(np.diff(total / count.clip(1), axis=0))).max(),
                chosen,
            ),
        )
    return best[1]


def rows():
    table = shipments(1_000_000)
    explain = partial(analytics.explain, kpi="y", time="day", change=50)
    rounds = [[timed(way, table) for way in (explain, by_bincount)] for _ in range(5)]
    assert rounds[0][0][0].subgroups.conditions[0] == {"c0": 1, "c1": 2, "c2": 3} and rounds[0][1][
        0
    ] == (0, 1, 2)
    ours, theirs = (statistics.median(each[place][1] for each in rounds) for place in (0, 1))
    yield (
        "subgroups of a million rows and 12 columns",
        f"{ours:.2f} s",
        f"bincount: {theirs:.2f} s ({theirs / ours:.1f}x)",
    )
