"""Puts the tables together, with the clock and the room that the kernel works in."""

from dataclasses import dataclass

import numpy as np

from twin.clock import ticks
from twin.distributions import means
from twin.kernel import CHAINS, FAN_BITS, MOST_JOBS_CUT, NONE, POOLS, pool, records, table
from twin.model import Model
from twin.network import ALWAYS, Network, midnight
from twin.simulation.layout.calendars import lay_out_calendars, lay_out_working_days
from twin.simulation.layout.commands import lay_out_openings, planned_commands
from twin.simulation.layout.demand import lay_out_demand
from twin.simulation.layout.expectations import clock_fields, lay_out_expectations
from twin.simulation.layout.fields import Tables, indices
from twin.simulation.layout.merits import lay_out_merits
from twin.simulation.layout.money import lay_out_money
from twin.simulation.layout.orders import lay_out_orders
from twin.simulation.layout.policies import lay_out_reviews
from twin.simulation.layout.production import lay_out_production, most_rows_of_blame
from twin.simulation.layout.stocks import inlets, lay_out_stocks
from twin.simulation.layout.streams import Streams
from twin.simulation.layout.transport import lay_out_transport
from twin.simulation.layout.turns import lay_out_turns
from twin.simulation.series import DailySeries
from twin.tables import Array

ARRIVALS_PER_WINDOW = 40_000
"""Enough that returning to Python to sort them is cheap, and few enough to stay in the cache."""
ORDERS_PER_SLOT = 32
MAX_SLOTS = 1 << 16
ROUTES_IN_CACHE = 1000
"""With more routes than this, the kernel fetches rows ahead."""


def lay_out(model: Model, series: DailySeries) -> Tables:
    """Every table of `records.State`, as it stands before the opening commands."""
    network = model.network
    streams = Streams()
    inlet = inlets(model)
    tables = lay_out_stocks(network, series, inlet)
    tables |= lay_out_reviews(network)
    tables |= lay_out_turns(network, tables["stocks"])
    tables |= lay_out_calendars(network)
    tables |= lay_out_transport(network, series, streams, inlet)
    tables |= lay_out_merits(model, tables["routes"])
    tables |= lay_out_working_days(network, tables["supplies"])
    tables |= lay_out_production(network, streams)
    tables |= lay_out_orders(network)
    tables |= lay_out_demand(network, streams, tables["demand"])
    tables |= lay_out_openings(network)
    tables |= lay_out_expectations(network, streams, tables)
    tables |= streams.tables()
    tables["plan"] = planned_commands(network)
    sizes = _sizes(network, tables)
    tables["clock"] = _clock(network, series, sizes, tables)
    tables |= lay_out_money(network, series, tables)
    tables |= _worklists(network, sizes, len(tables["stocks"]))
    tables |= _outputs(network, series, sizes)
    tables["counts"] = _counts(network, tables)
    return tables


@dataclass(frozen=True)
class _Sizes:
    """How much room the kernel starts with. Tables that fill up grow.

    Attributes:
        horizon: In ticks.
        margin: The most rows that one step can claim.
        room: The free rows that a pool starts with.
        docks: The lanes on which goods may wait.
        opening_events: The most events that opening the run can schedule.
        demand_bits: The bits of an arrival that tell its row of demand.
        window_length: The ticks for which arrivals are drawn at once.
        arrivals: The room for one window's arrivals.
        slot_bits: A slot of the agenda lasts 2 to this power of ticks.
        first_leaf: Where the turns start in the tree of tasks.
    """

    horizon: int
    margin: int
    room: int
    docks: int
    opening_events: int
    demand_bits: int
    window_length: int
    arrivals: int
    slot_bits: int
    first_leaf: int


def _sizes(network: Network, tables: Tables) -> _Sizes:
    horizon = int(ticks(network.settings.horizon))
    margin = _margin(network)
    docks = int(network.lanes.docked.sum())
    timers = len(tables["cycles"]) + len(network.calendars) + len(tables["limits"])
    orders = _mean_random_orders(network) + len(tables["listed"])
    cadences = len(tables["cadences"])
    windows = int(orders / max(ARRIVALS_PER_WINDOW, 8 * cadences)) + 1
    demand_bits = len(network.demand).bit_length()
    longest_window = 1 << (62 - demand_bits)
    return _Sizes(
        horizon=horizon,
        margin=margin,
        room=2 * margin + min(len(network.stocks), 1024),
        docks=docks,
        opening_events=docks + timers,
        demand_bits=demand_bits,
        window_length=min(horizon // windows + 1, longest_window),
        arrivals=int(1.1 * orders / windows) + cadences + 64,
        slot_bits=_slot_bits(network.settings.horizon, orders),
        first_leaf=_first_leaf(len(tables["turns"])),
    )


def _mean_random_orders(network: Network) -> float:
    demand = network.demand
    intervals = means(demand.interval[demand.random])
    return float((network.settings.horizon / intervals).sum())


def _slot_bits(days: float, orders: float) -> int:
    """About a slot for each day, and one more for every ORDERS_PER_SLOT."""
    slots = min(orders / ORDERS_PER_SLOT + days, MAX_SLOTS)
    slot_length = int(int(ticks(days)) / slots)
    return slot_length.bit_length()


def _first_leaf(turns: int) -> int:
    depth = turns.bit_length() // FAN_BITS + 1
    return 1 << (FAN_BITS * depth)


def _margin(network: Network) -> int:
    """Each part of an order takes rows of its own and rows of blame; a job, a row a component."""
    most_routes = int(np.bincount(network.routes.buyer).max(initial=0))
    most_components = int(np.bincount(network.needs.stock).max(initial=0))
    most_by_products = int(np.bincount(network.by_products.stock).max(initial=0))
    rows_per_part = most_rows_of_blame(network) + 8
    jobs_cut = MOST_JOBS_CUT * int(network.stocks.stage.max(initial=0))
    return 16 + rows_per_part * most_routes + most_components + 3 * most_by_products + jobs_cut


def _has_instant_rivals(network: Network, routes: Array) -> bool:
    """Whether goods that take no time may reach a stock along with others, or just as it opens."""
    is_instant = (routes["demand"] == NONE) & routes["instant"]
    supplied = routes["stock"][is_instant]
    keeps_hours = network.sites.calendar[network.routes.destination[is_instant]] != ALWAYS
    return bool(np.bincount(supplied).max(initial=0) > 1 or keeps_hours.any())


def _clock(network: Network, series: DailySeries, sizes: _Sizes, tables: Tables) -> Array:
    turns = len(tables["turns"])
    is_large = len(network.routes) > ROUTES_IN_CACHE
    return table(
        records.Clock,
        1,
        warmup=ticks(network.settings.warmup),
        horizon=sizes.horizon,
        midnight=midnight(network.settings),
        day_end=series.edges[1],
        series=len(series),
        margin=sizes.margin,
        first_leaf=sizes.first_leaf,
        slot_bits=sizes.slot_bits,
        restartable=sizes.docks,
        commands=np.count_nonzero(tables["commands"]["verb"]),
        last_id=len(network.pipeline),
        looks_ahead=is_large and len(network.demand) > 0,
        draws_servings=_has_instant_rivals(network, tables["routes"]),
        demand_bits=sizes.demand_bits,
        window_length=sizes.window_length,
        first_line_turn=turns - 2 * len(network.lines),
        **clock_fields(network, tables),
    )


def _worklists(network: Network, sizes: _Sizes, stock_rows: int) -> Tables:
    slots = (sizes.horizon >> sizes.slot_bits) + 1
    tables = {
        "arrivals": table(int, sizes.arrivals),
        "agenda": table(records.Event, sizes.room + sizes.opening_events),
        "slots": np.zeros(CHAINS * slots, np.int32),
        "servings": np.zeros(stock_rows + len(network.sites), np.int32),
        "tasks": table(int, (2 * sizes.first_leaf) >> FAN_BITS),
        "notices": table(records.Notice, len(network.stocks) + 2),
    }
    for name in POOLS:
        for_opening = sizes.opening_events if name == "later" else 0
        tables[name] = pool(name, sizes.room + for_opening)
    return tables


def _outputs(network: Network, series: DailySeries, sizes: _Sizes) -> Tables:
    days = len(series.edges) + 1
    dates = np.datetime64(network.settings.start.date()) + np.arange(days)
    return {
        "days": table(records.DayTotals, days * len(series)),
        "months": indices(dates.astype("datetime64[M]").astype(int)),
        "blames": table(records.Blame, 2 * sizes.room),
        "misses": table(records.Miss, 2 * sizes.room + days),
        "trace_amounts": np.zeros(0),
        "trace_numbers": np.zeros(0, np.int32),
    }


def _counts(network: Network, tables: Tables) -> Array:
    counts = table(records.Counts, 1)
    for name in counts.dtype.names or ():
        if name in tables:
            counts[name] = len(tables[name])
    # The kernel walks through the real stocks only.
    counts["stocks"] = len(network.stocks)
    return counts
