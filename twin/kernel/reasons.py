"""A reason for a shortage, packed into one number: its cause, its stock and its line or lane."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from twin.kernel.compiler import inlined
from twin.kernel.storage import NONE

UPSTREAM = 255
"""In place of a cause: the stock named is itself short, so look there."""
SHORT_COMPONENT = 254
"""Likewise, where it is a job that waits for the stock."""
COMPONENTS_SHORT = 253
"""The stock's jobs wait for the components that are marked in `holdups`."""
COMPONENTS_LATE = 252
"""They waited for several components that came together, for the reasons in `holdups`."""
SEVERAL_LINES = 251
"""The stock's lines share the blame by their `faults`. Their cause stands in the resource."""
STOCK_SHIFT = 8
RESOURCE_SHIFT = 32
CAUSE_MASK = (1 << STOCK_SHIFT) - 1
STOCK_MASK = (1 << (RESOURCE_SHIFT - STOCK_SHIFT)) - 1


@inlined
def reason(cause: int, stock: int, resource: int) -> int:
    """Packs a reason. The resource is NONE, a line, or `on_lane` of a lane."""
    return ((int(resource) + 1) << RESOURCE_SHIFT) + (int(stock) << STOCK_SHIFT) + cause


@inlined
def reason_at(cause: int, stock: int) -> int:
    """A reason that involves no line or lane."""
    return reason(cause, stock, NONE)


@inlined
def on_lane(lane: int) -> int:
    """A lane as a resource: lines count up from 0, and lanes down from below NONE."""
    return NONE - 1 - lane


@inlined
def cause_of(why: int) -> int:
    """A Cause, or UPSTREAM."""
    return why & CAUSE_MASK


@inlined
def stock_of(why: int) -> int:
    """The stock that the reason names."""
    return (why >> STOCK_SHIFT) & STOCK_MASK


@inlined
def resource_of(why: int) -> int:
    """NONE, a line, or `on_lane` of a lane."""
    return (why >> RESOURCE_SHIFT) - 1


def unpack_reasons(reasons: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """The cause, stock, line and lane of each of an array of reasons, or NONE where it has none."""
    causes = reasons & CAUSE_MASK
    stocks = (reasons >> STOCK_SHIFT) & STOCK_MASK
    resources = (reasons >> RESOURCE_SHIFT) - 1
    lines = np.maximum(resources, NONE)
    lanes = np.maximum(NONE - 1 - resources, NONE)
    return causes, stocks, lines, lanes
