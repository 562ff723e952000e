"""Reads what a planner may know off a running replication."""

import numpy as np

from twin.clock import DAY
from twin.kernel import NONE, Engine
from twin.kernel.codes import Stage
from twin.network import Network, Position, Receipts, lookup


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
    way = np.where(rows["stage"] == Stage.BY_PRODUCT, NONE, way)
    is_job = rows["stage"] == Stage.IN_PRODUCTION
    routing = np.where(is_job, way, NONE)
    route = np.where(is_job, NONE, way)
    making = lookup(network.routings.mean_fixed_times(), routing, 0)
    by_means = rows["placed"] / DAY + making
    is_order = route != NONE
    by_means[is_order] = network.mean_arrivals(route[is_order], by_means[is_order])
    arrives = np.where(is_pipeline, lookup(pipeline.mean_arrivals, pipeline_row, 0), by_means)
    return Receipts(
        way, stock=stock, units=rows["units"], arrives=arrives, routing=routing, route=route
    )
