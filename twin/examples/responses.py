"""The example's one decision that is a SimPy process. It is installed as `call_co_packer`."""

from collections.abc import Generator
from typing import Any

import simpy

from twin.simulation import Simulation


def call_co_packer(
    sim: Simulation, plant: str, co_packer: str, products: str, every: float = 7
) -> Generator[simpy.Event, Any, None]:
    """While a plant is shut, the warehouses buy from a co-packer: the less they have, the more.

    Args:
        sim: The replication.
        plant: The site to watch.
        co_packer: The site to buy from.
        products: Selects what is bought.
        every: The days between purchases.
    """
    site = sim.site(plant)
    while True:
        if not site.is_shut:
            yield site.shuts()
        stocks = sim.stocks("kind=warehouse", products)
        while site.is_shut:
            for stock in stocks:
                wanted = every * stock.daily_demand - stock.on_hand / 2
                stock.order(max(wanted, 0), source=co_packer)
            yield sim.env.timeout(every) | site.reopens()
