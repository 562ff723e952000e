"""Makes one route of the lanes that differ only in mode.

That route takes the orders, and *chooses* a mode for each shipment. It is a copy of the mode that
the usual shipment would take, so whatever expects a time or a cost needs to know no more. The modes
stay routes of their own, after all the buyer's others. They carry the goods, and take only the
orders that name them.
"""

import numpy as np

from twin.network.arrays import first_of_each, groups, lookup, pair, total
from twin.network.selectors import Selectors
from twin.network.tables import Demands, Floats, Ints, Rates, Routes
from twin.network.tariffs import usual_unit_costs
from twin.tables import Array, Rows

MAX_MODES = 32
"""Of one choice, since the kernel keeps a bit for each."""


def number_choices(routes: Rows, peers: Ints) -> Ints:
    """Numbers the sets of two or more `peers` from one source with no share. Others get -1."""
    choice = np.full(len(routes), -1)
    if not routes.mode.any():
        return choice
    unshared = np.flatnonzero(np.isnan(routes.share))
    key = pair(peers[unshared], routes.source[unshared])
    _, numbers, sizes = np.unique(key, return_inverse=True, return_counts=True)
    choice[unshared] = np.where(sizes[numbers] > 1, numbers, -1)
    return choice


def with_choosers(routes: Routes, demand: Demands, rates: Rates, selectors: Selectors) -> Routes:
    """Adds a route for each `choice`, and the columns `chooses`, `is_mode` and `dock`."""
    is_mode = routes.choice >= 0
    routes = routes.with_columns(
        chooses=np.zeros(len(routes), bool), is_mode=is_mode, dock=routes.lane
    )
    if not is_mode.any():
        return routes

    places = np.flatnonzero(is_mode)
    choice = groups(routes.choice[places])
    in_order = np.argsort(pair(choice, groups(routes.mode[places])))
    places = places[in_order]
    choice = choice[in_order]
    modes = routes[places]
    routes = routes.with_columns(docked=routes.docked | np.isin(routes.lane, modes.lane))
    _check_counts(modes, choice, selectors)
    cost = usual_unit_costs(modes, selectors.products, rates)
    _refuse_free_labels(modes, choice, cost, selectors)
    usual = places[_usual_modes(modes, choice, demand, cost)]
    starts = first_of_each(choice)

    # A chooser stands where the first of its modes did.
    others = np.flatnonzero(~is_mode)
    copied = np.concatenate([others, usual, places])
    after_all = len(routes) + np.arange(len(places))
    rank = np.concatenate([others, np.minimum.reduceat(places, starts), after_all])
    order = np.argsort(pair(routes.buyer[copied], rank))

    def column(name: str, of_choosers: object, of_modes: object) -> Array:
        cells = routes.columns[name][copied]
        cells[len(others) : len(others) + len(usual)] = of_choosers
        cells[len(others) + len(usual) :] = of_modes
        return np.asarray(cells[order])

    priority = np.minimum.reduceat(modes.priority, starts)
    share = total(choice, modes.share * (modes.priority == priority[choice]))
    changed = {
        "chooses": column("chooses", True, False),
        "is_mode": column("is_mode", False, True),
        "choice": column("choice", np.arange(len(usual)), choice),
        "dock": column("dock", routes.lane.max() + 1 + _docks(modes, choice), modes.lane),
        "mode": column("mode", "", modes.mode),
        "priority": column("priority", priority, np.inf),
        "first_choice": column(
            "first_choice", np.logical_or.reduceat(modes.first_choice, starts), False
        ),
        "share": column("share", np.where(np.isclose(share, 1), 1, share), 0),
        "multiple": column("multiple", np.minimum.reduceat(modes.multiple, starts), modes.multiple),
        "partial": column("partial", np.logical_and.reduceat(modes.partial, starts), modes.partial),
    }
    return routes[copied[order]].with_columns(**changed)


def _check_counts(modes: Routes, choice: Ints, selectors: Selectors) -> None:
    too_many = np.bincount(choice)[choice] > MAX_MODES
    if too_many.any():
        problem = f"a shipment would choose among over {MAX_MODES} modes"
        remedy = "Remove some, or give them a share or another priority"
        selectors.findings.fault("lanes", modes.row[too_many].max(), "mode", problem, remedy)


def _refuse_free_labels(modes: Routes, choice: Ints, cost: Floats, selectors: Selectors) -> None:
    """One that is missing from `modes` has no rates or speed, so it would win every shipment."""
    has_rated_rival = total(choice, modes.zone >= 0)[choice] > 0
    free = modes[has_rated_rival & (modes.zone < 0) & (cost == 0)]
    remedy = "Give it rates, or the lane a cost"
    for row, mode in free[first_of_each(free.row)].each("mode"):
        problem = f"{mode!r} costs nothing, so it would take every shipment from the other modes"
        selectors.findings.fault("lanes", row, "mode", problem, remedy)


def _usual_modes(modes: Routes, choice: Ints, demand: Demands, cost: Floats) -> Ints:
    """For the usual shipment of each choice: the cheapest that is in time, or else the fastest."""
    time = modes.mean_lead_time
    is_late = time > modes.of_demand(demand.deliver_in, np.nan)
    best_first = np.lexsort([cost, time, np.where(is_late, np.inf, cost), choice])
    return best_first[first_of_each(choice)]


def _docks(modes: Routes, choice: Ints) -> Ints:
    """Numbers the sets of choices whose products would travel together by each of their modes."""
    starts = first_of_each(choice)
    sizes = np.bincount(choice)
    company = groups(modes.lane, modes.row * ~modes.shared)
    nth_modes = [np.where(nth < sizes, starts + nth, -1) for nth in range(sizes.max())]
    return groups(*(lookup(company, places, -1) for places in nth_modes))
