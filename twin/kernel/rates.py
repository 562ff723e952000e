"""Prices a shipment by its mode's bands, and counts the vehicles that it fills.

`twin.network.rates` does the same for the usual shipments, before any run.
"""

from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import TOLERANCE, round_up
from twin.kernel.records import Freight, State


@inlined
def _vehicles_filled(freight: Freight, weight: float, load: float) -> float:
    return max(weight / freight.max_weight, load / freight.capacity)


@inlined
def vehicles_for(freight: Freight, weight: float, load: float) -> int:
    """How many vehicles goods of this weight and load need."""
    return max(int(round_up(_vehicles_filled(freight, weight, load), 1.0)), 1)


@compiled
def _price_of_vehicle(state: State, freight: Freight, weight: float, load: float) -> float:
    """Its band's rate, or a heavier band's at its least weight, and at least the minimum."""
    km = freight.distance
    price = 0.0
    least = 0.0
    for index in range(freight.first_band, freight.end_band):
        band = state.bands[index]
        per_kg = band.per_kg + band.per_kg_km * km
        per_load = band.per_load + band.per_load_km * km
        charged_kg = max(weight, band.from_weight)
        amount = band.per_shipment + band.per_km * km + per_kg * charged_kg + per_load * load
        amount = max(amount, band.minimum)
        if weight >= band.from_weight * (1 - TOLERANCE):
            price = amount
            least = band.minimum
        else:
            price = min(price, amount)
    return max(price, least)


@compiled
def price_of(state: State, freight: Freight, weight: float, load: float, vehicles: int) -> float:
    """What the rates charge for goods on so many vehicles, of which all but the last are full."""
    if vehicles == 1:
        return _price_of_vehicle(state, freight, weight, load)
    on_full = 1 / _vehicles_filled(freight, weight, load)
    on_last = 1 - (vehicles - 1) * on_full
    of_full = _price_of_vehicle(state, freight, weight * on_full, load * on_full)
    of_last = _price_of_vehicle(state, freight, weight * on_last, load * on_last)
    return (vehicles - 1) * of_full + of_last
