"""What a planner may know of the present. Never a future draw or disruption."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from twin.network.arrays import total
from twin.network.lots import opening_lots
from twin.network.network import Network
from twin.network.tables import Commitments, Receipts
from twin.tables import Array


@dataclass(frozen=True)
class Position:
    """The state of the chain at one moment. The arrays follow the Network's tables.

    Attributes:
        now: The moment, in days.
        on_hand: What each stock holds.
        owed: What each stock owes to waiting orders, and to jobs not yet started.
        receipts: The open orders and jobs.
        line_speed: Each line's speed, as a factor on its usual one.
        route_is_shut: Whether a disruption has shut each route.
        transfers: The part of `owed` that is for open transfers of the pipeline, with its dates.
    """

    now: float
    on_hand: Array
    owed: Array
    receipts: Receipts
    line_speed: Array
    route_is_shut: Array
    transfers: Commitments = field(default_factory=Commitments.none)

    @classmethod
    def opening(cls, network: Network) -> Self:
        """The position at time 0: the opening stock and the pipeline, with nothing disrupted."""
        pipeline = network.pipeline
        transfers = pipeline.commitments(np.where(pipeline.draws_on_stock, pipeline.quantity, 0))
        lots = opening_lots(network)
        count = len(network.stocks)
        expired = total(lots.stock, lots.quantity * (lots.expires <= 0), count)
        receipts = Receipts(
            pipeline.row,
            stock=pipeline.stock,
            units=pipeline.quantity,
            arrives=pipeline.mean_arrivals,
            routing=np.full(len(pipeline), -1),
            route=pipeline.routes_ahead,
        )
        return cls(
            now=0.0,
            on_hand=(network.stocks.initial - expired).clip(0),
            owed=total(transfers.stock, transfers.units, count),
            receipts=receipts,
            line_speed=np.ones(len(network.lines)),
            route_is_shut=np.zeros(len(network.routes), bool),
            transfers=transfers,
        )
