"""Finds the lines that are alike and share their work, which findings treat as one."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csgraph

import twin
from twin import toolkit

LIKENESS = 0.05
"""The figures of like lines differ by no more than this share, as fitted ones will."""
MOST_NAMED = 4
_DUTY = ["site", "product", "step", "priority", "calendar", "crew", "sequencing"]


def like_lines(model: twin.Model) -> dict[str, list[str]]:
    """Groups the lines that make the same products and steps at the same site, about equally well.

    Args:
        model: The one that has the lines.

    Returns:
        The names of each group's lines, under a name for them all, such as "L1 and L2". A line that
        is like no other is a group of its own name.
    """
    groups = {}
    for names, figures in _sharing_work(model.network):
        for _, alike in pd.Series(names).groupby(_clusters(figures)):
            members = sorted(alike)
            groups[_together(members)] = members
    return groups


def name_like_lines(model: twin.Model, lines: pd.Series) -> pd.Series:
    """Replaces the name of each of the `lines` by that of its group in `like_lines` of `model`."""
    groups = like_lines(model).items()
    group_of = {line: name for name, members in groups for line in members}
    return lines.map(lambda line: group_of.get(line, line)).astype("str")


def _sharing_work(network: twin.Network) -> Iterator[tuple[list[str], toolkit.Floats]]:
    """The lines that have the same duties, with a row of figures for each."""
    routings = _routings(network)
    duties = routings[_DUTY].to_numpy()
    figures = routings.drop(columns=["line", *_DUTY]).to_numpy(float)
    rows_of_line = routings.groupby("line").indices
    by_duties: dict[Hashable, list[str]] = defaultdict(list)
    for line, rows in rows_of_line.items():
        by_duties[tuple(duties[rows].flat)].append(str(line))
    for names in by_duties.values():
        yield names, np.array([figures[rows_of_line[name]].ravel() for name in names])


def _routings(network: twin.Network) -> pd.DataFrame:
    """What each line makes and how well, in order of site and product."""
    routings = network.routings
    lines = network.lines[routings.line]
    downtime = twin.means(lines.repair_time) / twin.means(lines.time_between_failures)
    columns = {
        "line": lines.line,
        "site": routings.site,
        "product": routings.product,
        "step": routings.step,
        "priority": routings.priority,
        "calendar": lines.calendar,
        "crew": lines.crew,
        "sequencing": lines.sequencing,
        "machines": lines.machines,
        "crew_size": lines.crew_size,
        "downtime": np.nan_to_num(downtime),
        "unit_time": twin.means(routings.unit_time),
        "batch_time": twin.means(routings.batch_time),
        "setup_time": _mean_setups(network),
        "yield": twin.means(routings.good_share),
        "min_batch": routings.min_batch,
        "max_batch": routings.max_batch,
        "multiple": routings.multiple,
    }
    return pd.DataFrame(columns)


def _mean_setups(network: twin.Network) -> toolkit.Floats:
    """For each routing, the mean of its own setup and of the changeovers to it."""
    own = twin.means(network.routings.setup_time)
    changeovers = network.changeovers
    times = pd.Series(np.append(own, twin.means(changeovers.time)))
    routing = np.append(np.arange(len(own)), changeovers.next)
    return np.asarray(times.groupby(routing).mean())


def _clusters(figures: toolkit.Floats) -> toolkit.Ints:
    """Numbers the rows, giving one number to those that a chain of like rows joins."""
    distinct, kind = np.unique(figures, axis=0, return_inverse=True)
    is_like = [
        (np.minimum(distinct, row) >= (1 - LIKENESS) * np.maximum(distinct, row)).all(axis=1)
        for row in distinct
    ]
    _, cluster = csgraph.connected_components(np.array(is_like), directed=False)
    return np.asarray(cluster[kind.ravel()])


def _together(names: Sequence[str]) -> str:
    if len(names) == 1:
        return names[0]
    if len(names) <= MOST_NAMED:
        return f"{', '.join(names[:-1])} and {names[-1]}"
    named = names[: MOST_NAMED - 1]
    return f"{', '.join(named)} and {len(names) - len(named):,} like them"
