"""Links lanes to their fleets, and lines to their crews and changeovers, each with its calendar."""

import math
from fractions import Fraction

import numpy as np

from twin.distributions import means
from twin.faults import Findings
from twin.network.arrays import groups, lookup, pair, unpair
from twin.network.calendars import ALWAYS, Calendars
from twin.network.expansion import on_each_line
from twin.network.selectors import Selectors
from twin.network.tables import (
    Crews,
    Fleets,
    Floats,
    Lines,
    Routes,
    Routings,
    Sites,
    Supplies,
)
from twin.tables import Rows


def link_routes(
    routes: Routes,
    supplies: Supplies,
    sites: Sites,
    fleets: Fleets,
    calendars: Calendars,
    selectors: Selectors,
) -> Routes:
    """Completes the traced routes, whose `fleet` and `calendar` are still names."""
    own_calendar = calendars.numbers("lanes", routes)
    fleet = selectors.refer("lanes", routes, "fleet", fleets.fleet)
    _check_routes(routes, lookup(fleets.capacity, fleet, np.inf), selectors.findings)

    waits_for_load = routes.min_load > 0
    max_wait = np.where(waits_for_load, routes.max_wait, 0)
    shared = (fleet >= 0) | waits_for_load
    lane = groups(
        routes.origin,
        routes.destination,
        routes.mode,
        fleet,
        routes.min_load,
        max_wait,
        own_calendar,
    )
    supplier_multiple = np.where(routes.to_stock, routes.of_supply(supplies.multiple, 0), 0)
    supplier_time = routes.of_supply(means(supplies.lead_time), 0)
    return routes.with_columns(
        lane=lane,
        fleet=fleet,
        shared=shared,
        max_wait=max_wait,
        docked=shared | (own_calendar != ALWAYS),
        calendar=calendars.both(own_calendar, sites.calendar[routes.origin]),
        multiple=_common_multiples(routes.multiple, supplier_multiple),
        mean_lead_time=means(routes.transit_time) + supplier_time,
    )


def _check_routes(routes: Routes, vehicle_load: Floats, findings: Findings) -> None:
    never_fills = routes.min_load > vehicle_load
    for row in np.unique(routes.row[never_fills]):
        findings.fault("lanes", row, "min_load", "it is more than a vehicle holds", "Lower it")


def _common_multiples(these: Floats, those: Floats) -> Floats:
    """The least multiple of each two, where a blank or 0 asks for nothing."""
    these = np.nan_to_num(these)
    those = np.nan_to_num(those)
    multiples = np.maximum(these, those)
    for place in np.flatnonzero((these > 0) & (those > 0)):
        multiples[place] = _least_common_multiple(these[place], those[place])
    return multiples


def _least_common_multiple(this: float, that: float) -> float:
    """Of two decimals as they were written, such as 1.5 for 0.3 and 0.5."""
    one = Fraction(f"{this:.12g}")
    other = Fraction(f"{that:.12g}")
    numerator = math.lcm(one.numerator, other.numerator)
    return numerator / math.gcd(one.denominator, other.denominator)


def link_lines(rows: Rows, crews: Crews, calendars: Calendars, selectors: Selectors) -> Lines:
    """A line works when both its own calendar and its crew's are open."""
    own_calendar = calendars.numbers("lines", rows)
    crew = selectors.refer("lines", rows, "crew", crews.crew)
    lines = Lines.of(
        rows,
        crew=crew,
        calendar=calendars.both(own_calendar, lookup(crews.calendar, crew, ALWAYS)),
        pay=calendars.pay_numbers(rows.calendar),
    )
    _check_lines(lines, crews, selectors.findings)
    return lines


def _check_lines(lines: Lines, crews: Crews, findings: Findings) -> None:
    understaffed = lines.crew_size > lookup(crews.size, lines.crew, np.inf)
    for row in lines.row[understaffed]:
        findings.fault("lines", row, "crew_size", "it is more than the whole crew", "Lower it")
    costs_endlessly = (lines.pay >= 0) & np.isinf(lines.machines)
    problem = "the calendar charges for each machine"
    for row in lines.row[costs_endlessly]:
        findings.fault("lines", row, "machines", problem, "Give a number")


def link_changeovers(rows: Rows, lines: Lines, routings: Routings, selectors: Selectors) -> Rows:
    """Adds the routings `last` and `next`, for the pairs of different products a line makes."""
    made = unpair(np.sort(pair(routings.line, routings.product)))
    rows = on_each_line("changeovers", rows, lines, selectors)
    for column in ("from", "to"):
        rows = selectors.expand_within("changeovers", rows, column, rows.line, made)

    last = routings.find(rows.line, rows.columns["from"])
    following = routings.find(rows.line, rows.columns["to"])
    makes_both = (last >= 0) & (following >= 0)
    is_change = makes_both & (last != following)
    rows = rows.assign(last=last, next=following)
    return selectors.most_precise("changeovers", rows[is_change])
