"""Links lanes to their fleets, and lines to their crews and changeovers, each with its calendar."""

import math
from fractions import Fraction

import numpy as np

from twin.network.arrays import find, groups, pair, unpair
from twin.network.calendars import ALWAYS, Calendars
from twin.network.expansion import on_each_line
from twin.network.flows import Flows
from twin.network.selectors import Selectors
from twin.tables import Array, Rows


def link_routes(
    flows: Flows,
    supplies: Rows,
    sites: Rows,
    fleets: Rows,
    calendars: Calendars,
    selectors: Selectors,
) -> Rows:
    """Adds `lane`, which routes share if their goods can travel together, and `docked`: whether those may wait."""
    routes, count = calendars.refer("lanes", flows.routes), len(flows.stocks)
    fleet = selectors.refer("lanes", routes, "fleet", fleets.fleet)
    for row in np.unique(routes.row[routes.min_load > np.append(fleets.capacity, np.inf)[fleet]]):
        selectors.findings.fault(
            "lanes", row, "min_load", "it is more than a vehicle holds", "Lower it"
        )
    for_sites = routes.buyer < count
    for row in np.setdiff1d(routes.row[routes.multiple > 0], routes.row[for_sites]):
        selectors.findings.warn(
            "lanes", row, "multiple", "customers order what they like", "It has no effect"
        )
    shared = (fleet >= 0) | (routes.min_load > 0)
    max_wait = np.where(routes.min_load > 0, routes.max_wait, 0)
    return routes.assign(
        fleet=fleet,
        shared=shared,
        max_wait=max_wait,
        docked=shared | (routes.calendar != ALWAYS),
        lane=groups(
            routes.origin,
            routes.destination,
            routes.mode,
            fleet,
            routes.min_load,
            max_wait,
            routes.calendar,
        ),
        calendar=calendars.both(routes.calendar, sites.calendar[routes.origin]),
        multiple=_common_multiple(
            routes.multiple * for_sites,
            np.append(np.zeros(count), supplies.multiple)[routes.source],
        ),
    )


def _common_multiple(these: Array, those: Array) -> Array:
    these, those = np.nan_to_num(these), np.nan_to_num(those)
    multiples = np.maximum(these, those)
    for place in np.flatnonzero(these * those):
        one, other = (Fraction(f"{side[place]:.12g}") for side in (these, those))
        multiples[place] = math.lcm(one.numerator, other.numerator) / math.gcd(
            one.denominator, other.denominator
        )
    return np.asarray(multiples)


def link_lines(lines: Rows, crews: Rows, calendars: Calendars, selectors: Selectors) -> Rows:
    """A line works when both its own calendar and its crew's are open."""
    lines = calendars.refer("lines", lines)
    crew = selectors.refer("lines", lines, "crew", crews.crew)
    for broken, column, problem, remedy in (
        (
            lines.crew_size > np.append(crews.columns["size"], np.inf)[crew],
            "crew_size",
            "it is more than the whole crew",
            "Lower it",
        ),
        (
            (lines.pay >= 0) & np.isinf(lines.machines),
            "machines",
            "the calendar charges for each machine",
            "Give a number",
        ),
    ):
        for row in lines.row[broken]:
            selectors.findings.fault("lines", row, column, problem, remedy)
    return lines.assign(
        crew=crew, calendar=calendars.both(lines.calendar, np.append(crews.calendar, ALWAYS)[crew])
    )


def link_changeovers(rows: Rows, lines: Rows, routings: Rows, selectors: Selectors) -> Rows:
    """Adds the routings `last` and `next`, for the pairs of different products that each line makes."""
    keys = pair(routings.line, routings.product)
    in_order = np.argsort(keys)
    linked = on_each_line("changeovers", rows, lines, selectors)
    for column in ("from", "to"):
        linked = selectors.expand_within(
            "changeovers", linked, column, linked.line, unpair(keys[in_order])
        )
    last, following = (
        find(keys[in_order], pair(linked.line, linked.columns[column])) for column in ("from", "to")
    )
    linked = linked.assign(last=last, next=following)[
        (last >= 0) & (following >= 0) & (last != following)
    ]
    linked = selectors.most_precise("changeovers", linked)
    return linked.assign(last=in_order[linked.last], next=in_order[linked.next])
