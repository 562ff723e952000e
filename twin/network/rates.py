"""The modes' rate bands: which of them a route has, and what they charge for a shipment.

`twin.kernel.rates` charges the simulation's shipments by the same rule.
"""

from typing import NamedTuple

import numpy as np

from twin.faults import IDLE_ROW, Findings
from twin.network.arrays import first_of_each, groups, lookup, spans
from twin.network.selectors import Selectors
from twin.network.tables import Floats, Ints, Modes, Rates, Routes
from twin.tables import Rows
from twin.units import rounded_up

MAX_BANDS = 200
"""Of one mode and distance, since a shipment looks at them all."""


def link_rates(rows: Rows, modes: Modes, selectors: Selectors) -> Rates:
    """Sorts the bands into zones, and reports those that overlap or leave a weight out."""
    findings = selectors.findings
    rows = rows.assign(mode=selectors.refer("rates", rows, "mode", modes.mode))
    is_readable = (rows.mode >= 0) & ~np.isnan(rows.from_weight + rows.from_distance)
    rows = rows[is_readable].sorted_by("mode", "from_distance", "from_weight")
    rates = Rates.of(rows, zone=groups(rows.mode, rows.from_distance))
    _refuse_overlaps(rates, findings)

    lightest = rates[first_of_each(rates.zone)]
    for row, weight in lightest[lightest.from_weight > 0].each("from_weight"):
        problem = f"no band of this mode and from_distance covers less than {weight:g} kg"
        findings.fault("rates", row, "from_weight", problem, "Add one from 0, or clear this")
    for row in lightest.row[np.bincount(rates.zone) > MAX_BANDS]:
        problem = f"this mode and from_distance have over {MAX_BANDS} bands"
        findings.fault("rates", row, "from_weight", problem, "Merge some")

    is_too_heavy = rates.from_weight > modes.max_weight[rates.mode]
    for row in rates.row[is_too_heavy]:
        problem = "it is above the mode's max_weight"
        findings.warn("rates", row, "from_weight", problem, IDLE_ROW)
    return rates[~is_too_heavy]


def _refuse_overlaps(rates: Rates, findings: Findings) -> None:
    band = groups(rates.zone, rates.from_weight)
    first = np.searchsorted(band, band)
    for place in np.flatnonzero(first != np.arange(len(rates))):
        problem = f"this band overlaps that of row {rates.row[first[place]]}"
        remedy = "Give it another from_weight or from_distance"
        findings.fault("rates", rates.row[place], "from_weight", problem, remedy)


def zones_of(routes: Routes, mode: Ints, rates: Rates, selectors: Selectors) -> Ints:
    """Each route's zone, given its `mode`: that of the greatest `from_distance` that it reaches."""
    zone = np.full(len(routes), -1)
    zones = rates[first_of_each(rates.zone)]
    for number in np.unique(zones.mode):
        own = zones[zones.mode == number]
        users = np.flatnonzero((mode == number) & ~np.isnan(routes.distance))
        reached = np.searchsorted(own.from_distance, routes.distance[users], side="right") - 1
        zone[mode == number] = own.zone[0]
        zone[users] = lookup(own.zone, reached, -1)
        if (reached < 0).any():
            _report_too_short(routes[users[reached < 0]], own.row[0], selectors)
    return zone


def _report_too_short(routes: Routes, band_row: int, selectors: Selectors) -> None:
    route = routes.distance.argmin()
    lane = f"{selectors.site(routes.origin[route])}>{selectors.site(routes.destination[route])}"
    way = f"the {routes.distance[route]:g} km of {lane}"
    problem = f"no band of {routes.mode[route]!r} covers {way}"
    remedy = "Add one from 0, or clear this"
    selectors.findings.fault("rates", band_row, "from_distance", problem, remedy)


class Quote(NamedTuple):
    """For each of some shipments: its `price`, the `vehicles` that it fills, and its band's rates.

    The price is without the lane's own costs.
    """

    price: Floats
    vehicles: Floats
    per_kg: Floats
    per_load: Floats


def quote(routes: Routes, rates: Rates, weight: Floats, load: Floats) -> Quote:
    """Prices a shipment on each route: its full vehicles, and one with the rest."""
    filled = np.maximum(weight / routes.vehicle_weight, load / routes.vehicle_load)
    vehicles = np.maximum(rounded_up(filled), 1)
    on_full = 1 / np.maximum(filled, 1)
    on_last = 1 - (vehicles - 1) * on_full
    price, per_kg, per_load = _one_vehicle(routes, rates, weight * on_last, load * on_last)
    if (vehicles > 1).any():
        of_full, _, _ = _one_vehicle(routes, rates, weight * on_full, load * on_full)
        price += (vehicles - 1) * of_full
    return Quote(price, vehicles, per_kg, per_load)


def _one_vehicle(
    routes: Routes, rates: Rates, weight: Floats, load: Floats
) -> tuple[Floats, Floats, Floats]:
    """The price, and the rates for a kg and for a load of the band that the weight is in."""
    price, least, own_per_kg, own_per_load = np.zeros((4, len(routes)))
    first, end = spans(rates.zone, routes.zone)
    for offset in range((end - first).max(initial=0)):
        users = np.flatnonzero(first + offset < end)
        band = rates[first[users] + offset]
        km = np.nan_to_num(routes.distance[users])
        per_kg = band.per_kg + band.per_kg_km * km
        per_load = band.per_load + band.per_load_km * km
        charged_kg = np.maximum(weight[users], band.from_weight)
        amount = band.per_shipment + band.per_km * km + per_kg * charged_kg + per_load * load[users]
        amount = np.maximum(amount, band.minimum)
        is_reached = weight[users] >= band.from_weight * (1 - 1e-9)
        price[users] = np.where(is_reached, amount, np.minimum(amount, price[users]))
        least[users[is_reached]] = band.minimum[is_reached]
        own_per_kg[users[is_reached]] = per_kg[is_reached]
        own_per_load[users[is_reached]] = per_load[is_reached]
    return np.maximum(price, least), own_per_kg, own_per_load
