"""Turns the plan table into dated releases."""

import numpy as np

from twin.network.arrays import find, lookup, pair, spans, unroll
from twin.network.flows import Flows
from twin.network.network import Network
from twin.network.propagation import mean_unit_times, replenishment_times
from twin.network.selectors import Selectors
from twin.network.tables import Ints, PlannedNeeds, Releases
from twin.tables import Rows


def link_plan(plan: Rows, flows: Flows, selectors: Selectors) -> Releases:
    """Finds each row's routing or route. Rows that start together keep their order in the file."""
    routing = flows.routings.find(plan.line, plan.product, plan.step)
    route = _routes_of(plan, flows)
    is_linked = (routing >= 0) | (route >= 0)
    _report_unlinked(plan[plan.named & ~is_linked], selectors)

    made_for = lookup(flows.routings.stock, routing, -1)
    moved_to = lookup(flows.routes.buyer, route, -1)
    supplied = np.where(routing >= 0, made_for, moved_to)
    releases = Releases.of(plan, routing=routing, route=route, supplied=supplied)
    releases = releases[is_linked & (plan.quantity > 0)]
    return releases[np.lexsort([releases.row, releases.start])]


def _routes_of(plan: Rows, flows: Flows) -> Ints:
    """For each purchase or transfer, the first of its buyer's routes that fits, or -1."""
    routes = flows.routes
    stock = find(flows.stocks.key, pair(plan.destination, plan.product))
    buyer = np.where(plan.line < 0, stock, -1)
    candidates, release = unroll(*spans(routes.buyer, buyer))

    mode = plan.mode[release]
    mode_fits = (mode == "") | (mode == routes.mode[candidates])
    fits = mode_fits & (plan.origin[release] == routes.origin[candidates])
    linked, first_fit = np.unique(release[fits], return_index=True)
    route = np.full(len(plan), -1)
    route[linked] = candidates[fits][first_fit]
    return route


def _report_unlinked(plan: Rows, selectors: Selectors) -> None:
    cells = plan.each("line", "origin", "destination", "product", "step")
    for row, line, origin, site, product, step in cells:
        name = selectors.product(product)
        destination = selectors.site(site)
        if line >= 0:
            what = repr(name) if np.isnan(step) else f"step {step:.0f} of {name!r}"
            problem = f"this line can't make {what}"
            remedy = f"Give it a routing, and {destination!r} a policy other than none"
        else:
            problem = f"no lane brings {name!r} from {selectors.site(origin)!r} to {destination!r}"
            remedy = "Add one, and stock or supply at each end"
        selectors.findings.fault("plan", row, "product", problem, remedy)


def planned_needs(plan: Releases, flows: Flows | Network) -> PlannedNeeds:
    """The components of planned jobs, each owed from its own mean lead time before the job.

    Where the plan has jobs for the step before, their output is owed only when it is due.
    """
    jobs = plan[plan.routing >= 0]
    need, job = unroll(*spans(flows.needs.stock, jobs.supplied))
    stock = flows.needs.component_stock[need]
    units = flows.needs.quantity[need] * jobs.quantity[job]
    due = jobs.start[job]

    start = due
    if len(stock):
        lead_times = replenishment_times(flows.stocks, flows.routes, flows.routings, flows.needs)
        unit_times = mean_unit_times(flows.routings, flows.needs, len(flows.stocks))
        is_planned_step = flows.needs.in_progress[need] & np.isin(stock, jobs.supplied)
        start = np.where(is_planned_step, due, due - lead_times[stock] - units * unit_times[stock])
    return PlannedNeeds(jobs.row[job], stock=stock, units=units, due=due, start=start)
