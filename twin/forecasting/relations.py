"""Which series are related, by the names and attributes that they share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from twin.tables import Array

MOST_GROUPINGS = 8


def groupings_of(count: int, labels: Iterable[Array]) -> tuple[Array, ...]:
    """Numbers the groups of `count` series: all as one, then by `labels`, from coarse to fine.

    Labels that repeat others, or that hardly any series share, are passed over.
    """
    distinct = {}
    for cells in (np.zeros(count), *labels):
        groups = pd.factorize(cells, use_na_sentinel=False)[0]
        if 2 * (groups.max() + 1) <= count or not groups.any():
            distinct[groups.tobytes()] = groups
    in_order = sorted(distinct.values(), key=lambda groups: sorted(np.bincount(groups))[::-1])
    in_order.sort(key=np.max)
    if len(in_order) <= MOST_GROUPINGS:
        return tuple(in_order)
    spread = np.linspace(0, len(in_order) - 1, MOST_GROUPINGS).round().astype(int)
    return tuple(in_order[place] for place in spread)
