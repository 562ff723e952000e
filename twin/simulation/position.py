"""Reads what a planner may know off a running replication."""

import numpy as np

from twin.clock import DAY
from twin.kernel import NONE, Engine
from twin.network import Network, Position, Receipts, lookup
from twin.tables import Array


def read_position(engine: Engine, network: Network, now: float) -> Position:
    """The stocks, the open supply and what is disrupted, on the day `now`."""
    stocks = engine["stocks"][: len(network.stocks)]
    on_hand = stocks["on_hand"]["amount"].copy()
    owed = on_hand + stocks["on_order"] - stocks["position"]
    at_origins = engine["pipeline"]["at_origin"] * network.pipeline.draws_on_stock
    return Position(
        now=now,
        on_hand=on_hand,
        owed=owed.clip(0),
        receipts=_open_supply(engine, network),
        line_speed=engine["lines"]["speed"].astype(float),
        route_is_shut=engine["routes"]["shut"].astype(bool),
        transfers=network.pipeline.commitments(at_origins),
    )


def _open_supply(engine: Engine, network: Network) -> Receipts:
    """Dated by mean times: the kernel's own dates hold draws that nobody has seen yet."""
    rows = engine["receipts"]
    is_open = (rows["parts"] > 0) & (rows["units"] > 0)
    rows = rows[is_open]
    stock = rows["stock"].astype(int)
    pipeline = network.pipeline
    pipeline_row = rows["pipeline_row"]
    is_pipeline = pipeline_row != NONE
    way = np.where(is_pipeline, lookup(pipeline.routes_ahead, pipeline_row, NONE), rows["way"])
    is_job = _is_own_routing(network, way, stock) & ~is_pipeline
    routing = np.where(is_job, way, NONE)
    route = np.where(is_job, NONE, way)
    making = lookup(network.routings.mean_fixed_times(), routing, 0)
    buying = lookup(network.routes.mean_lead_time, route, 0)
    by_means = rows["placed"] / DAY + (making + buying)
    arrives = np.where(is_pipeline, lookup(pipeline.mean_arrivals, pipeline_row, 0), by_means)
    return Receipts(
        way, stock=stock, units=rows["units"], arrives=arrives, routing=routing, route=route
    )


def _is_own_routing(network: Network, way: Array, stock: Array) -> Array:
    """Whether each way is the number of one of its stock's routings."""
    routing = np.where(way < len(network.routings), way, NONE)
    return np.asarray(lookup(network.routings.stock, routing, NONE) == stock)
