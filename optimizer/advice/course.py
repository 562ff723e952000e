"""Plays one stock through its futures. The order of all events is known, so this is one loop."""

from typing import NamedTuple

import numpy as np

from twin import toolkit
from twin.toolkit import Floats

# What happens at one moment happens in this order.
RECEIPT, ARRIVAL, OLD_EXPIRY, EXPIRY, DEMAND, REVIEW, DUE, LAPSE, END = range(9)
"""A RECEIPT and an OLD_EXPIRY are of what the stock has or awaits already. An ARRIVAL and an
EXPIRY are of the order of a REVIEW. Demand becomes DUE, and is lost at its LAPSE."""
TOLERANCE = 1e-9


class Events(NamedTuple):
    """A row for each path, in order of time.

    Attributes:
        time: When.
        kind: What happens.
        review: The number of the review whose order it is about.
        amount: The units, or for such an order its yield.
    """

    time: Floats
    kind: np.ndarray
    review: np.ndarray
    amount: Floats


class Terms(NamedTuple):
    """What a stock starts with, may order, and pays.

    Attributes:
        on_hand: At the start.
        on_order: Likewise.
        least: The smallest order, before yield.
        step: What an order is a multiple of, or 0.
        most: The largest order.
        max_stock: The highest position.
        mean_yield: Of an order.
        order_cost: For each order but the first.
        holding_cost: For a unit a day.
        backorder_cost: For a unit a day overdue.
        late_cost: For a unit that isn't there when due.
        lost_cost: For a unit lost.
        impatient: The share of the demand that is lost at its lapse.
        spoil_cost: For a unit that expires.
        leftover_cost: For a unit that is left at the end.
        fades: From when costs count less and less, so that no last order is favoured.
        ends: When they count for nothing.
    """

    on_hand: float
    on_order: float
    least: float
    step: float
    most: float
    max_stock: float
    mean_yield: float
    order_cost: float
    holding_cost: float
    backorder_cost: float
    late_cost: float
    lost_cost: float
    impatient: float
    spoil_cost: float
    leftover_cost: float
    fades: float
    ends: float


class Trial(NamedTuple):
    """One way to order, and what to measure of it.

    Attributes:
        first: The units of the first order, or NaN to leave it to the levels.
        reorder: For each review, the position below which it orders.
        top: For each review, the position that it orders up to.
        openings: For each path, what is on hand in place of the real stock and pipeline; or none.
        withheld: Units that count in the position, but never come.
        costs_from: When costs start to count.
        fill_from: When due units start to count.
        fill_until: When they stop.
    """

    first: float
    reorder: Floats
    top: Floats
    openings: Floats
    withheld: float
    costs_from: float
    fill_from: float
    fill_until: float


class Record(NamedTuple):
    """What to fill in, for as many paths as there are rows.

    Attributes:
        orders: The units ordered at each review.
        days: When to look at the stock.
        levels: What is then on hand, less what is owed.
    """

    orders: Floats
    days: Floats
    levels: Floats


@toolkit.cached_jit
def _order_size(terms: Terms, position: float, top: float) -> float:
    units = max((top - position) / terms.mean_yield, terms.least)
    most = min(terms.most, (terms.max_stock - position) / terms.mean_yield)
    if terms.step > 0:
        units = np.ceil(units / terms.step - TOLERANCE) * terms.step
        most = np.floor(most / terms.step + TOLERANCE) * terms.step
    return min(units, most) if most >= terms.least else 0.0


@toolkit.cached_jit
def _weight(terms: Terms, time: float) -> float:
    return min((terms.ends - time) / (terms.ends - terms.fades), 1.0)


@toolkit.cached_jit
def play(
    events: Events, terms: Terms, delays: Floats, trial: Trial, record: Record, paths: int
) -> tuple[float, float, float]:
    """The mean cost, units due and units late, over the first so many `paths`.

    `delays` says what overdue units cost the stocks that wait for them. Its first row has numbers
    of units, and its second what each unit beyond that number adds in a day.
    """
    cost = due = late = 0.0
    ordered = np.zeros(len(trial.reorder))
    is_real = len(trial.openings) == 0
    for path in range(paths):
        opening = terms.on_hand if is_real else trial.openings[path]
        level = opening - trial.withheld
        position = opening + (terms.on_order if is_real else 0.0)
        unexpired = opening
        not_yet_due = not_yet_lapsed = 0.0
        counted_until = trial.costs_from
        day = 0 if path < len(record.levels) else len(record.days)
        for event in range(events.time.shape[1]):
            time = events.time[path, event]
            while day < len(record.days) and record.days[day] < time:
                record.levels[path, day] = level
                day += 1
            if time > counted_until:
                rate = terms.holding_cost * level
                if level < 0:
                    overdue = max(-level - not_yet_due, 0.0)
                    rate = terms.backorder_cost * overdue
                    for piece in range(delays.shape[1]):
                        rate += delays[1, piece] * max(overdue - delays[0, piece], 0.0)
                cost += rate * (time - counted_until) * _weight(terms, (time + counted_until) / 2)
                counted_until = time

            kind = events.kind[path, event]
            amount = events.amount[path, event]
            review = events.review[path, event]
            charge = 0.0
            if kind == DEMAND:
                level -= amount
                position -= amount
                not_yet_due += amount
                not_yet_lapsed += amount
            elif kind == DUE:
                not_yet_due -= amount
                missed = min(max(-level - not_yet_due, 0.0), amount)
                charge = terms.late_cost * missed
                if trial.fill_from <= time < trial.fill_until:
                    due += amount
                    late += missed
            elif kind == LAPSE:
                not_yet_lapsed -= amount
                lost = terms.impatient * min(max(-level - not_yet_lapsed, 0.0), amount)
                level += lost
                position += lost
                charge = terms.lost_cost * lost
            elif kind == REVIEW:
                units = 0.0
                if review == 0 and not np.isnan(trial.first):
                    units = trial.first
                elif position < trial.reorder[review] - TOLERANCE:
                    units = _order_size(terms, position, trial.top[review])
                ordered[review] = units
                position += units * terms.mean_yield
                if path < len(record.orders):
                    record.orders[path, review] = units
            elif kind == ARRIVAL:
                units = ordered[review]
                level += units * amount
                unexpired += units * amount
                position += units * (amount - terms.mean_yield)
                if units > 0 and review > 0:
                    charge = terms.order_cost
            elif kind == END:
                cost += terms.leftover_cost * max(level, 0.0)
                break
            elif kind == RECEIPT and is_real:
                level += amount
                unexpired += amount
            elif kind == EXPIRY or (kind == OLD_EXPIRY and is_real):
                if kind == EXPIRY:
                    amount = ordered[review] * amount + (0.0 if is_real or review else opening)
                # The oldest goes first, so what is left beyond the younger lots has expired.
                unexpired -= amount
                spoilt = max(level - max(unexpired, 0.0), 0.0)
                level -= spoilt
                position -= spoilt
                charge = terms.spoil_cost * spoilt
            if charge != 0 and time >= trial.costs_from:
                cost += charge * _weight(terms, time)
    return cost / paths, due / paths, late / paths
