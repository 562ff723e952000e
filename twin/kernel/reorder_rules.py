"""What the policies that go by the position alone order, for a review or for a projection."""

import numpy as np

from twin.kernel.codes import PolicyCode
from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import multiples_above, round_down, slack
from twin.kernel.records import StockState


@compiled
def reorder_level(stock: StockState, top_level: float) -> float:
    """The highest position at which the policy orders."""
    if stock.policy == PolicyCode.NONE:
        return -np.inf
    if stock.policy == PolicyCode.FIXED:
        return np.inf
    if stock.policy == PolicyCode.BASE_STOCK or stock.policy == PolicyCode.DAYS_OF_COVER:
        return top_level - slack(stock, top_level)
    return stock.reorder_point + slack(stock, stock.reorder_point)


@inlined
def units_wanted(stock: StockState, position: float, level: float, top_level: float) -> float:
    """What it orders at a position that has reached its reorder `level`; 0 for rounding error."""
    room = max(stock.max_stock - position, 0.0)
    size = top_level
    if stock.policy == PolicyCode.REORDER_QUANTITY:
        size = 0.0
        units = multiples_above(level - position, stock.order_quantity)
        if units > room:
            units = round_down(room, stock.order_quantity)
    elif stock.policy == PolicyCode.FIXED:
        units = stock.order_quantity
    else:
        units = top_level - position
    units = min(units, room)
    return units if units > slack(stock, size) else 0.0
