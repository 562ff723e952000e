"""Ties the rows of `pipeline` to their lanes, and settles what is known of their timing."""

import numpy as np

from twin.distributions import SAME_TIME, Tails, can_last, constant, means
from twin.faults import Findings
from twin.network.arrays import find, first_of_each, lookup, pair
from twin.network.selectors import Selectors
from twin.network.tables import Bools, Floats, Ints, Pipeline, Routes, Supplies
from twin.network.working_days import tails_in_calendar_days
from twin.tables import Rows

_NO_TIME = constant(0)


def check_pipeline(rows: Rows, findings: Findings) -> None:
    """Reports the rows, as written, that contradict themselves or leave their timing open."""
    is_undated = np.isnan(rows.arrives)
    has_no_origin = rows.origin == ""
    breaches = [
        (
            is_undated & np.isnan(rows.placed),
            "arrives",
            "this is blank, and so is placed",
            "Give one of them",
        ),
        (
            is_undated & has_no_origin,
            "arrives",
            "without an origin, there is no lead time to go by",
            "Give arrives, or origin",
        ),
        (
            (rows.shipped == 0) & has_no_origin,
            "origin",
            "what hasn't shipped needs an origin",
            "Fill it in, or leave shipped blank",
        ),
        (
            # A snapshot may hold the orders of its own day, with their times.
            rows.placed >= 1,
            "placed",
            "it is after the start",
            "Correct it or `start` in settings, or move the row to plan",
        ),
        (
            np.floor(rows.placed) > np.floor(rows.arrives),
            "arrives",
            "it is before placed",
            "Correct one of them",
        ),
    ]
    for is_broken, column, problem, remedy in breaches:
        for row in rows.row[is_broken]:
            findings.fault("pipeline", row, column, problem, remedy)


def link_pipeline(
    rows: Pipeline, routes: Routes, supplies: Supplies, selectors: Selectors
) -> Pipeline:
    """Completes the traced pipeline, whose `origin` is still as written."""
    origin, route = _origins_and_routes(rows, routes, selectors)
    supply = np.where(origin >= 0, find(supplies.key, pair(origin, rows.product)), -1)
    _report_without_lane(rows, route, selectors)
    rows = rows.with_columns(
        origin=origin,
        route=route,
        supply=supply,
        source_stock=lookup(routes.source_stock, route, -1),
    )
    rows = _with_timing(rows, routes, supplies, selectors.findings)
    _warn_of_dated_transfers(rows, selectors.findings)
    usual_arrival = rows.placed + lookup(routes.mean_lead_time, route, 0)
    arrival = np.where(np.isnan(rows.arrives), usual_arrival, rows.arrives)
    # Every column has a say, so that the order of the file has none.
    ties = (rows.expires, rows.shipped, rows.placed, rows.order.astype(str), rows.origin)
    return rows[np.lexsort([*ties, rows.quantity, arrival, rows.stock])]


def _origins_and_routes(rows: Pipeline, routes: Routes, selectors: Selectors) -> tuple[Ints, Ints]:
    """Each row's origin and the route from there, or -1. A selector must leave only one origin."""
    given = Rows(rows.row, origin=rows.origin, place=np.arange(len(rows)))
    sites = selectors.expand("pipeline", given, "origin")
    origin = np.full(len(rows), -1)
    origin[sites.place[sites.named]] = sites.origin[sites.named]

    usual = _usual_routes(routes)
    keys = pair(routes.buyer, routes.origin)[usual]
    found = find(keys, pair(rows.stock[sites.place], sites.origin))
    place = sites.place[found >= 0]
    candidates = usual[found[found >= 0]]
    is_only_one = np.bincount(place)[place] == 1
    route = np.full(len(rows), -1)
    route[place[is_only_one]] = candidates[is_only_one]
    return np.where(route >= 0, lookup(routes.origin, route, -1), origin), route


def _usual_routes(routes: Routes) -> Ints:
    """In order of buyer and origin, the mode that most orders take, or else the quickest."""
    merits = (routes.shipment_cost, routes.unit_cost, routes.mean_lead_time, -routes.share)
    best_first = np.lexsort([*merits, routes.priority])
    return best_first[first_of_each(pair(routes.buyer, routes.origin)[best_first])]


def _report_without_lane(rows: Pipeline, route: Ints, selectors: Selectors) -> None:
    """Such a row can only arrive at its date, as one without an origin does."""
    findings = selectors.findings
    has_no_lane = (rows.origin != "") & (route < 0)
    needs_lane = has_no_lane & (np.isnan(rows.arrives) | (rows.shipped == 0))
    remedy = "Add the lane and the origin's supply or stock, or give arrives and set shipped to yes"
    for row, *names in rows[needs_lane].each("origin", "destination", "product"):
        findings.fault("pipeline", row, "origin", _no_lane(selectors, *names), remedy)

    is_made_there = rows.origin == selectors.names["sites"][rows.destination]
    doubtful = rows[has_no_lane & np.isnan(rows.shipped) & ~needs_lane & ~is_made_there]
    if len(doubtful):
        row, *names = min(doubtful.each("origin", "destination", "product"))
        problem = _no_lane(selectors, *names) + _and_others(doubtful.row)
        remedy = "It counts as shipped, so no disruption of its origin holds it up"
        findings.warn("pipeline", row, "origin", problem, remedy)


def _no_lane(selectors: Selectors, origin: str, destination: int, product: int) -> str:
    ends = f"from {origin!r} to {selectors.site(destination)!r}"
    return f"no one lane carries {selectors.product(product)!r} {ends}"


def _and_others(rows: Ints) -> str:
    count = len(np.unique(rows))
    return f", as in {count:,} rows" if count > 1 else ""


def _with_timing(
    rows: Pipeline, routes: Routes, supplies: Supplies, findings: Findings
) -> Pipeline:
    """Says which two times each row waits for, how far into them it is, and if it has shipped.

    A row goes by its date and the supplier's delay, unless it has no date or is later than any
    delay. Then it goes by its age, if that is known.
    """
    lead_time = lookup(supplies.lead_time, rows.supply, _NO_TIME)
    delay = lookup(supplies.delay, rows.supply, _NO_TIME)
    transit = lookup(routes.transit_time, rows.route, _NO_TIME)
    no_time = np.full(len(rows), _NO_TIME)
    mean_transit = means(transit)
    age = (-rows.placed).clip(0)

    is_undated = np.isnan(rows.arrives)
    working_days = lookup(supplies.working_days, rows.supply, None)
    lead_time_tails = tails_in_calendar_days(lead_time, working_days, -np.nan_to_num(age))
    fits_date = can_last(Tails(delay), Tails(no_time), -rows.arrives)
    fits_age = can_last(lead_time_tails, Tails(transit), age) & (rows.route >= 0)
    is_aged = is_undated | (~fits_date & fits_age)
    shipped = _has_shipped(rows, mean_transit, fits_date, fits_age)
    is_too_old = is_undated & ~fits_age & (shipped == 1) & (rows.route >= 0)
    _warn_of_too_old(rows.row[is_too_old], findings)

    # What waits for its date must leave the mean transit time before it.
    allowed = np.where(shipped == 1, 0, mean_transit)
    distinct, codes = np.unique(allowed, return_inverse=True)
    allowed_cells = np.array([constant(days) for days in distinct], object)[codes]
    second_time = np.where(is_aged, transit, allowed_cells)
    return rows.with_columns(
        shipped=shipped,
        is_aged=is_aged,
        first_time=np.where(is_aged, lead_time, delay),
        second_time=np.where(shipped == 0, no_time, second_time),
        elapsed=np.where(is_aged, age, allowed - rows.arrives),
        mean_transit=mean_transit,
        working_days=working_days,
    )


def _has_shipped(rows: Pipeline, mean_transit: Floats, fits_date: Bools, fits_age: Bools) -> Floats:
    """1 or 0, or NaN for a purchase whose drawn times will tell."""
    is_transfer = rows.source_stock >= 0
    is_undated = np.isnan(rows.arrives)
    is_overdue = rows.arrives < 0
    cases = [
        (~np.isnan(rows.shipped), rows.shipped),
        (rows.route < 0, True),
        # A transfer leaves at once if it can, so one that is too old for the road is still waiting.
        (is_transfer & is_undated, fits_age & (rows.placed < 0)),
        (~is_transfer & is_undated & fits_age, np.nan),
        (~is_transfer & is_overdue & (fits_date | fits_age), np.nan),
        (is_undated, True),
    ]
    conditions, answers = zip(*cases, strict=True)
    is_on_road = rows.arrives <= mean_transit + SAME_TIME
    return np.asarray(np.select(conditions, answers, is_on_road), float)


def _warn_of_too_old(rows: Ints, findings: Findings) -> None:
    if len(rows):
        problem = f"this is longer ago than its lead and transit time can last{_and_others(rows)}"
        remedy = "It arrives at the start; give arrives if it won't"
        findings.warn("pipeline", rows.min(), "placed", problem, remedy)


def _warn_of_dated_transfers(rows: Pipeline, findings: Findings) -> None:
    dated = rows.row[rows.draws_on_stock & ~np.isnan(rows.expires)]
    if len(dated):
        problem = f"the goods are still in their origin's stock{_and_others(dated)}"
        remedy = "They keep the dates that they have there"
        findings.warn("pipeline", dated.min(), "expires", problem, remedy)
