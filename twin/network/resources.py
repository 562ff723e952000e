"""Links lanes to their fleets, and lines to their crews and changeovers, each with its calendar."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np
import pandas as pd

from twin.distributions import means
from twin.faults import Findings
from twin.network.arrays import first_of_each, groups, lookup, pair, unpair
from twin.network.calendars import ALWAYS, Calendars
from twin.network.expansion import on_each_line
from twin.network.network import Network
from twin.network.selectors import Selectors
from twin.network.tables import (
    Bools,
    Crews,
    Fleets,
    Floats,
    Ints,
    Lines,
    Routes,
    Routings,
    Sites,
    Supplies,
)
from twin.tables import Array, Rows

_MAKE_THEM_MEET = "Give the two calendars some hours in common within the run"


def link_supplies(
    rows: Rows, calendars: Calendars, oldest: float, selectors: Selectors
) -> Supplies:
    """Gives lead times in `wd` their working days, from the `oldest` open order's on."""
    lead_time = means(rows.lead_time)
    counts_them = np.array([cell.in_working_days for cell in rows.lead_time.tolist()], bool)
    working_days = np.full(len(rows), None)
    names = selectors.sites.calendar[rows.supplier[counts_them]]
    by_name = {name: calendars.working_days(name, oldest) for name in set(names)}
    working_days[counts_them] = [by_name[name] for name in names]
    lead_time[counts_them] *= [by_name[name].mean_length for name in names]
    return Supplies.of(rows, working_days=working_days, mean_lead_time=lead_time)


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
    origin_calendar = sites.calendar[routes.origin]
    fleet = selectors.refer("lanes", routes, "fleet", fleets.fleet)
    vehicle_load = np.minimum(routes.vehicle_load, lookup(fleets.capacity, fleet, np.inf))
    _check_routes(routes, np.where(fleet >= 0, vehicle_load, np.inf), selectors.findings)
    for route in _first_of_each_row(routes, calendars.never_meet(own_calendar, origin_calendar)):
        origin = selectors.site(routes.origin[route])
        problem = f"{routes.calendar[route]!r} is never open while the origin {origin!r} is"
        selectors.findings.fault("lanes", routes.row[route], "calendar", problem, _MAKE_THEM_MEET)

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
    supplier_time = routes.of_supply(supplies.mean_lead_time, 0)
    # What is lent can't wait in its stock's queue, so it waits for the origin on the dock.
    origin_may_delay = (origin_calendar != ALWAYS) | np.isfinite(sites.throughput[routes.origin])
    holds_loans = np.isin(lane, lane[routes.lateral & origin_may_delay])
    linked = routes.with_columns(
        lane=lane,
        fleet=fleet,
        vehicle_load=vehicle_load,
        shared=shared,
        max_wait=max_wait,
        docked=shared | (own_calendar != ALWAYS) | holds_loans,
        calendar=calendars.both(own_calendar, origin_calendar),
        multiple=_common_multiples(routes.multiple, supplier_multiple),
        mean_lead_time=means(routes.transit_time) + supplier_time,
        overtaking=routes.overtaking & ~(shared & np.isin(lane, lane[~routes.overtaking])),
    )
    _check_shared_vehicles(linked[shared], selectors)
    return linked


def _first_of_each_row(rows: Rows, mask: Bools) -> Ints:
    """Of the places in the mask, one for each row as it was written."""
    places = np.flatnonzero(mask)
    return places[first_of_each(rows.row[places])]


def _check_shared_vehicles(routes: Routes, selectors: Selectors) -> None:
    """Products that travel together can't differ in how long that takes, or in what it costs."""
    routes = routes[np.lexsort((routes.row, routes.lane))]
    first = np.searchsorted(routes.lane, routes.lane)
    way_back = np.where(routes.return_time.astype(bool), routes.return_time, _blank_return(routes))
    needs_distance = (routes.zone >= 0) | (routes.vehicle_emissions > 0)
    terms = {
        "distance": np.nan_to_num(routes.distance) * needs_distance,
        "transit_time": _numbered_by_law(routes.transit_time),
        "return_time": np.where(routes.fleet >= 0, _numbered_by_law(way_back), 0),
        "shipment_cost": np.nan_to_num(routes.shipment_cost),
    }
    agrees_so_far = np.ones(len(routes), bool)
    for column, cells in terms.items():
        differs = cells != cells[first]
        for route in _first_of_each_row(routes, differs & agrees_so_far):
            _report_disagreement(routes[np.array([first[route], route])], column, selectors)
        agrees_so_far &= ~differs


def _blank_return(routes: Routes) -> Array:
    """A blank is the transit time drawn, which only a constant can equal."""
    is_constant = [bool(cell) and cell.shape is None for cell in routes.transit_time.tolist()]
    blanks = np.full(len(routes), None)
    return np.where(is_constant, routes.transit_time, blanks)


def _numbered_by_law(cells: Array) -> Ints:
    """The same number for cells that draw alike, and -1 for blanks."""
    places, distinct = pd.factorize(cells)
    numbers: dict[object, int] = {}
    laws = [numbers.setdefault(cell.law, len(numbers)) for cell in distinct]
    return lookup(np.array(laws, np.int64), places, -1)


def _report_disagreement(two: Routes, column: str, selectors: Selectors) -> None:
    first_row, row = two.row
    first_product, product = map(selectors.product, two.product)
    lane = f"{selectors.site(two.origin[0])}>{selectors.site(two.destination[0])}"
    sharing = f"{product!r} shares vehicles on {lane} with {first_product!r}"
    if row == first_row:
        problem = f"{sharing}, but the history gives each its own {column}"
        remedy = "Take the column of products out of the history, or give each a mode of its own"
    else:
        problem = f"{sharing}, whose row {first_row} has another {column}"
        remedy = "Give both rows the same, or give each a mode of its own"
    selectors.findings.fault("lanes", row, column, problem, remedy)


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
    crew_calendar = lookup(crews.calendar, crew, ALWAYS)
    for line in _first_of_each_row(rows, calendars.never_meet(own_calendar, crew_calendar)):
        problem = f"{rows.calendar[line]!r} is never open while the crew {rows.crew[line]!r} works"
        selectors.findings.fault("lines", rows.row[line], "calendar", problem, _MAKE_THEM_MEET)
    lines = Lines.of(
        rows,
        crew=crew,
        calendar=calendars.both(own_calendar, crew_calendar),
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


def check_calendars_in_use(
    tables: Mapping[str, Rows], network: Network, calendars: Calendars, findings: Findings
) -> None:
    """Reports what the goods depend on, if its calendar never opens.

    A line may stand idle, as one that is yet to be built does, if it shares its queue with others.
    """
    if not calendars.idle:
        return
    routes = network.routes
    routings = network.routings
    can_work = calendars.ever_open(network.lines.calendar[routings.line])
    is_only_maker = routings.usual & ~np.isin(routings.group, routings.group[can_work])
    lines = network.lines[routings.line[is_only_maker]]
    rows_in_use = {
        "sites": network.sites.row[np.append(routes.origin, routes.destination)],
        "lanes": routes.row[routes.usual],
        "lines": lines.row,
        "crews": network.crews.row[lines.crew[lines.crew >= 0]],
    }
    remedy = "Check its dates. To close something on purpose, add a disruption"
    for table, in_use in rows_in_use.items():
        rows = tables[table]
        is_stuck = np.isin(rows.calendar, calendars.idle) & np.isin(rows.row, in_use)
        for row, name in rows[is_stuck].each("calendar"):
            findings.fault(table, row, "calendar", f"{name!r} is never open in the run", remedy)


def link_changeovers(rows: Rows, lines: Lines, routings: Routings, selectors: Selectors) -> Rows:
    """Adds the routings `last` and `next`, for the pairs of products and steps that a line has."""
    made = unpair(np.unique(pair(routings.line, routings.product)))
    rows = on_each_line("changeovers", rows, lines, selectors)
    for column in ("from", "to"):
        rows = selectors.expand_within("changeovers", rows, column, rows.line, made)

    _, usable = _between_routings(rows, routings)
    winners = selectors.most_precise("changeovers", rows[np.unique(usable)])
    return _between_routings(winners, routings)[0]


def _between_routings(rows: Rows, routings: Routings) -> tuple[Rows, Ints]:
    """A changeover for each two routings that a row's products have; and that row's place."""
    last, owner = routings.find_all(rows.line, rows.columns["from"])
    following, place = routings.find_all(rows.line[owner], rows.columns["to"][owner])
    is_change = last[place] != following
    place = place[is_change]
    return rows[owner[place]].assign(last=last[place], next=following[is_change]), owner[place]
