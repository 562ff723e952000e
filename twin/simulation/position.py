"""Reads what a planner may know off a running replication."""

import numpy as np

from twin.clock import DAY
from twin.distributions import means
from twin.kernel import Engine
from twin.network import Network, Position
from twin.tables import Rows


def read_position(engine: Engine, network: Network, now: float) -> Position:
    """Open supply is dated by mean times: the kernel's own dates hold draws that nobody has seen yet."""
    stocks = engine["stocks"][: len(network.stocks)]
    receipts = engine["receipts"]
    receipts = receipts[(receipts["parts"] > 0) & (receipts["units"] > 0)]
    way = receipts["way"].astype(int)
    placed = receipts["placed"] / DAY
    is_made = network.stocks.made[receipts["stock"]] & (way >= 0) & (way < len(network.routings))
    is_made[is_made] = network.routings.stock[way[is_made]] == receipts["stock"][is_made]
    routing = np.where(is_made, way, -1)
    route = np.where(is_made, -1, way)
    routings = network.routings
    making = means(routings.setup_time) + means(routings.batch_time) + routings.hold
    lead_time = np.append(making, 0)[routing] + np.append(network.routes.mean_lead_time, 0)[route]
    arrives = np.where(way < 0, receipts["expected"] / DAY, placed + lead_time)
    scheduled = Rows(
        way,
        stock=receipts["stock"].astype(int),
        units=receipts["units"],
        arrives=arrives,
        routing=routing,
        route=route,
    )
    on_hand = stocks["on_hand"]["amount"].copy()
    owed = (on_hand + stocks["on_order"] - stocks["position"]).clip(0)
    return Position(
        now,
        on_hand,
        owed,
        scheduled,
        engine["lines"]["speed"].astype(float),
        engine["routes"]["shut"].astype(bool),
    )
