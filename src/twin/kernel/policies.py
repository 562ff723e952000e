"""Reviews a stock, and orders what its policy asks for."""

import numpy as np

from twin.kernel.agenda import call_to_review, drop_first_event, schedule
from twin.kernel.codes import Due, Phase, Policy
from twin.kernel.compiler import compiled
from twin.kernel.production import make
from twin.kernel.records import State
from twin.kernel.sourcing import buy
from twin.kernel.stocks import reorder_level, slack


@compiled
def review(state: State, index: int) -> None:
    stock = state.stocks[index]
    level = reorder_level(stock)
    if stock.position > level:
        return
    if stock.policy == Policy.REORDER_QUANTITY:
        wanted = (float(np.floor((level - stock.position) / stock.order_quantity)) + 1) * stock.order_quantity
    else:
        wanted = stock.order_up_to - stock.position
        if wanted <= slack(stock, stock.order_up_to):
            return
    stock.replenishments += 1
    state.clock.events += 1
    if stock.first_routing < stock.end_routing:
        make(state, index, wanted)
    else:
        buy(state, stock, wanted)


@compiled
def review_cycles(state: State, index: int) -> None:
    """Calls every stock whose review falls on this moment, so that they take their turns in one order."""
    clock = state.clock
    while True:
        cycle = state.cycles[index]
        for place in range(cycle.first_stock, cycle.end_stock):
            call_to_review(state, state.cycle_stocks[place])
        schedule(state, clock.now + cycle.period, Phase.REVIEW.value, 0, Due.REVIEW.value, index, 0)
        if clock.agenda_length == 0 or state.agenda[0].moment != clock.moment or state.agenda[0].kind != Due.REVIEW:
            return
        index = state.agenda[0].subject
        drop_first_event(state)
