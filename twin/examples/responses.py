"""The example's one decision that is a SimPy process. It is installed under the name `call_co_packer`."""

from collections.abc import Generator
from typing import Any

import simpy

from twin.simulation import Simulation


def call_co_packer(
    sim: Simulation, plant: str, co_packer: str, products: str, every: float = 7
) -> Generator[simpy.Event, Any, None]:
    """While a plant is shut, the warehouses regularly buy from a co-packer, the more the less stock they have."""
    site = sim.site(plant)
    while True:
        if not site.is_shut:
            yield site.shuts()
        stocks = sim.stocks("kind=warehouse", products)
        while site.is_shut:
            for stock in stocks:
                stock.order(
                    max(every * stock.daily_demand - stock.on_hand / 2, 0), source=co_packer
                )
            yield sim.env.timeout(every) | site.reopens()
