"""Who goes when within a moment: the turns of the tasks, and which stocks compete."""

import numpy as np

from twin.distributions import means
from twin.kernel import records, table
from twin.kernel.codes import Task
from twin.network import Network, mask_of, total
from twin.simulation.layout.fields import Tables, starts_of
from twin.simulation.layout.stocks import outlets
from twin.tables import Array


def lay_out_turns(network: Network, stocks: Array) -> Tables:
    """The turns of stocks, suppliers and lines, in that order. It tells the `stocks` of theirs."""
    _mark_competition(network, stocks)
    of_stocks = _turns_of_stocks(network, stocks[: len(network.stocks)])
    outlet = outlets(network)
    has_queue = np.isfinite(network.supplies.capacity) | stocks["takes_turns"][outlet]
    queueing = outlet[has_queue]
    stocks["serving_turn"][queueing] = len(of_stocks) + np.arange(len(queueing))
    of_suppliers = table(records.Turn, len(queueing), task=Task.SERVE, subject=queueing)
    of_lines = table(records.Turn, 2 * len(network.lines), task=Task.DISPATCH)
    contenders = len(stocks) if stocks["takes_turns"].any() else 0
    return {
        "turns": np.concatenate([of_stocks, of_suppliers, of_lines]),
        "contenders": table(records.Queued, contenders),
    }


def _turns_of_stocks(network: Network, stocks: Array) -> Array:
    """Each tier has turns to serve, as many to review, and two for each stock that draws its."""
    tier = network.stocks.tier
    # A due date passes upstream from the first order that a position doesn't cover.
    heeds_due_dates = np.isin(network.lines.sequencing, ["due_date", "custom"]).any()
    draws = _weighs_its_sources(network) | stocks["supplied_at_once"] | heeds_due_dates
    # Whoever orders first may fill a line's queue for the others.
    draws |= network.stocks.made & np.isfinite(network.routings.max_queue).any()
    members = np.bincount(tier)
    drawn_turns = 2 * total(tier, draws).astype(int)
    lengths = 2 * members + drawn_turns
    first = starts_of(lengths)[tier]
    by_tier = np.argsort(tier, kind="stable")
    place = np.argsort(by_tier) - starts_of(members)[tier]
    serving = first + place
    reviewing = serving + members[tier]
    stocks["serving_turn"] = serving
    stocks["review_turn"] = np.where(draws, first + 2 * members[tier], reviewing)
    stocks["review_turns"] = np.where(draws, drawn_turns[tier], 0)
    turns = table(records.Turn, int(lengths.sum()), task=Task.REVIEW)
    turns["task"][serving] = Task.SERVE
    turns["subject"][serving] = stocks["number"]
    turns["subject"][reviewing] = stocks["number"]
    return turns


def _weighs_its_sources(network: Network) -> Array:
    """Whether each stock may order past a first choice that is open, so that its turn matters."""
    later = network.later_policies
    does_later = mask_of(later.stock[later.sourcing != "priority"], len(network.stocks))
    borrows = mask_of(network.routes.buyer[network.routes.lateral], len(network.stocks))
    return np.asarray((network.stocks.sourcing != "priority") | does_later | borrows)


def _mark_competition(network: Network, stocks: Array) -> None:
    routes = network.routes
    demand = network.demand

    def ships_on(chosen: Array) -> Array:
        return mask_of(routes.source[chosen], len(stocks))

    is_transfer = routes.to_stock & routes.draws & ~routes.lateral
    is_weighed = routes.of_buyer_stock(_weighs_its_sources(network), False)
    holds_orders_back = routes.of_demand(~np.isnan(demand.earliest), False)
    backs_up_lines = routes.of_buyer_stock(network.stocks.made, False)
    is_usual = is_transfer & (routes.first_choice | is_weighed | backs_up_lines)
    stocks["is_contested"] = ships_on(is_usual | holds_orders_back)
    stocks["is_backup"] = ships_on(is_transfer)
    stocks["has_complete_orders"] = ships_on(routes.of_demand(demand.ship_complete, False))
    shares_vehicles = ships_on(_compete_for_room(network))
    stocks["takes_turns"] = stocks["regulated"] | stocks["has_complete_orders"] | shares_vehicles
    has_impatient = ships_on(routes.of_demand(demand.patience == 0, False))
    stocks["supplied_at_once"] = has_impatient & mask_of(_instantly_supplied(network), len(stocks))


def _compete_for_room(network: Network) -> Array:
    """Whether each route shares vehicles of a limited size with other products."""
    routes = network.routes
    has_limit = np.isfinite(routes.vehicle_load) | np.isfinite(routes.vehicle_weight)
    is_limited = (routes.fleet >= 0) & has_limit
    has_company = np.bincount(routes.lane)[routes.lane] > 1
    return np.asarray(is_limited & has_company)


def _instantly_supplied(network: Network) -> Array:
    """The stocks that have a route or a routing which takes no time."""
    routes = network.routes
    routings = network.routings
    is_instant = routes.to_stock & routes.draws & (routes.mean_lead_time == 0)
    making_time = routings.mean_fixed_times() + means(routings.unit_time)
    return np.append(routes.buyer_stock[is_instant], routings.stock[making_time == 0])
