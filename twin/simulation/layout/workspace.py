"""Puts the tables together, with the clock and the room that the kernel works in."""

import numpy as np

from twin.clock import ticks
from twin.distributions import means
from twin.kernel import CHAINS, FAN_BITS, MAX_TIERS, POOLS, codes, pool, records, table
from twin.model import Model
from twin.network import Network, midnight
from twin.simulation.layout.demand import lay_out_demand
from twin.simulation.layout.fields import Tables, indices
from twin.simulation.layout.production import lay_out_production
from twin.simulation.layout.stocks import inlets, lay_out_calendars, lay_out_stocks
from twin.simulation.layout.streams import Streams
from twin.simulation.layout.transport import lay_out_transport
from twin.simulation.series import Series
from twin.tables import Array

ARRIVALS_PER_WINDOW = 80_000
"""Enough to make the return to Python for sorting cheap, and few enough to stay in the processor's cache."""
ORDERS_PER_SLOT = 128
MAX_SLOTS = 1 << 16
ROUTES_IN_CACHE = 2500


def lay_out(model: Model, series: Series) -> Tables:
    network = model.network
    streams = Streams()
    inlet = inlets(model)
    tables = lay_out_stocks(network, series, inlet) | lay_out_calendars(network)
    tables |= lay_out_transport(network, streams, inlet) | lay_out_production(network, streams)
    tables |= lay_out_demand(network, streams)
    tables |= streams.tables()
    tables |= _workspace(network, series, tables)
    counted = table(records.Counts, 1).dtype.names or ()
    lengths = {name: len(tables.get(name, ())) for name in counted} | {
        "stocks": len(network.stocks)
    }
    return tables | {"counts": table(records.Counts, 1, **lengths)}


def _opening_commands(network: Network) -> Array:
    pipeline = network.pipeline
    commands = table(records.Command, 64 + len(pipeline), verb=codes.Verb.OPEN)
    sent = commands[1 : 1 + len(pipeline)]
    sent["verb"] = codes.Verb.SEND_PIPELINE
    sent["subject"] = pipeline.stock
    sent["amount"] = pipeline.quantity
    sent["time"] = ticks(pipeline.arrives.clip(0))
    return commands


def _workspace(network: Network, series: Series, tables: Tables) -> Tables:
    settings = network.settings
    stocks = network.stocks
    demand = network.demand[network.demand.random]
    horizon = int(ticks(settings.horizon))
    days = len(series.edges) + 1
    # The most rows that one step can claim: for each part of an order, its own and those of its blame; or a BOM's.
    widest, longest = (
        int(np.bincount(rows).max(initial=0))
        for rows in (network.routes.buyer, network.needs.stock)
    )
    margin = 16 + (2 * MAX_TIERS + 8) * widest + longest
    room = 2 * margin + min(len(stocks), 1024)
    docks = int(network.lanes.docked.sum())
    perishable = int(np.isfinite(network.products.shelf_life[stocks.product]).sum())

    demand_bits = len(network.demand).bit_length()
    expected = float((settings.horizon / means(demand.interval)).sum()) + len(tables["listed"])
    windows = int(expected / max(ARRIVALS_PER_WINDOW, 8 * len(demand))) + 1
    slot_bits = int(
        horizon / min(expected / ORDERS_PER_SLOT + settings.horizon, MAX_SLOTS)
    ).bit_length()
    opening_events = perishable + docks + len(tables["cycles"]) + len(network.calendars)
    first_leaf = 1 << FAN_BITS * ((len(stocks) + len(network.lines)).bit_length() // FAN_BITS + 1)
    months = (np.datetime64(settings.start.date()) + np.arange(days)).astype("datetime64[M]")
    return {
        "clock": table(
            records.Clock,
            1,
            warmup=ticks(settings.warmup),
            horizon=horizon,
            midnight=midnight(settings),
            day_end=series.edges[1],
            series=len(series),
            margin=margin,
            first_leaf=first_leaf,
            slot_bits=slot_bits,
            restartable=docks,
            commands=1 + len(network.pipeline),
            looks_ahead=len(network.demand) > 0 and len(network.routes) > ROUTES_IN_CACHE,
            demand_bits=demand_bits,
            window_length=min(horizon // windows + 1, 1 << (62 - demand_bits)),
            opening_backlog=(tables["listed"]["placed"] < 0).sum(),
        ),
        "commands": _opening_commands(network),
        "arrivals": table(int, int(1.1 * expected / windows) + len(demand) + 64),
        "agenda": table(records.Event, room + opening_events),
        "slots": np.zeros(CHAINS * ((horizon >> slot_bits) + 1), np.int32),
        "servings": np.zeros(len(tables["stocks"]) + len(network.sites), np.int32),
        "tasks": table(int, 2 * first_leaf >> FAN_BITS),
        "notices": table(records.Notice, len(stocks) + 2),
        "days": table(records.DayTotals, days * len(series)),
        "months": indices(months.astype(int)),
        "blames": table(records.Blame, 2 * room),
        "misses": table(records.Miss, 2 * room + days),
        "trace_amounts": np.zeros(0),
        "trace_numbers": np.zeros(0, np.int32),
        **{name: pool(name, room + opening_events * (name in ("lots", "later"))) for name in POOLS},
    }
