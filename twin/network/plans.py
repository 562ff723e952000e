"""Turns the plan table into dated releases."""

import numpy as np

from twin.network.arrays import find, pair, spans, unroll
from twin.network.expectations import stock_lead_times
from twin.network.flows import Flows
from twin.network.selectors import Selectors
from twin.tables import Rows


def link_plan(plan: Rows, flows: Flows, selectors: Selectors) -> Rows:
    """Adds each row's `routing` or `route`, of which the other is -1, and the stock that it has `supplied`."""
    routes, routings = flows.routes, flows.routings
    made = (
        {
            (line, product): place
            for place, (_, line, product) in enumerate(routings.each("line", "product"))
        }
        if len(plan)
        else {}
    )
    buyers = np.where(
        plan.line < 0, find(flows.stocks.key, pair(plan.destination, plan.product)), -1
    )
    routing, route = np.full(len(plan), -1), np.full(len(plan), -1)
    cells = plan.each("line", "origin", "destination", "product", "mode")
    for place, ((row, line, origin, site, product, mode), first, end) in enumerate(
        zip(cells, *spans(routes.buyer, buyers), strict=True)
    ):
        if line >= 0:
            routing[place] = made.get((line, product), -1)
        else:
            options = (
                index
                for index in range(first, end)
                if routes.origin[index] == origin and mode in ("", routes.mode[index])
            )
            route[place] = next(options, -1)
        if routing[place] == route[place] == -1 and plan.named[place]:
            name, where = selectors.product(product), selectors.site(site)
            if line >= 0:
                problem, remedy = (
                    f"this line can't make {name!r}",
                    f"Give it a routing, and {where!r} a policy other than none",
                )
            else:
                problem = f"no lane brings {name!r} from {selectors.site(origin)!r} to {where!r}"
                remedy = "Add one, and stock or supply at each end"
            selectors.findings.fault("plan", row, "product", problem, remedy)
    supplied = np.append(routings.stock, 0)[routing] + np.append(routes.buyer, 0)[route]
    plan = plan.assign(routing=routing, route=route, supplied=supplied, turn=plan.row)
    return plan[((routing >= 0) | (route >= 0)) & (plan.quantity > 0)].sorted_by("start", "turn")


def early_needs(plan: Rows, flows: Flows, supplies: Rows) -> Rows:
    """The components of planned jobs, each owed from its own mean lead time before the job's start."""
    jobs, needs = plan[plan.routing >= 0], flows.needs
    places, owners = unroll(*spans(needs.stock, flows.routings.stock[jobs.routing]))
    stock, units = needs.component_stock[places], needs.quantity[places] * jobs.quantity[owners]
    lead_time, unit_time = stock_lead_times(flows, supplies) if len(stock) else (units, units)
    start = jobs.start[owners]
    return Rows(
        jobs.row[owners],
        stock=stock,
        units=units,
        due=start,
        start=start - lead_time[stock] - units * unit_time[stock],
    )
