"""Warns of modes and rates that have no effect, and of goods that no vehicle holds."""

import numpy as np

from twin.faults import IDLE_ROW, Findings
from twin.network.arrays import first_of_each, total
from twin.network.modes import great_circles, mode_numbers
from twin.network.network import Network
from twin.network.tables import Modes, Rates

ACROSS_AN_OCEAN = 6000
"""In km."""


def modes_in_use(network: Network) -> Modes:
    """Those that some route has."""
    numbers = np.unique(mode_numbers(network.lanes, network.modes))
    return network.modes[numbers[numbers >= 0]]


def rates_in_use(network: Network) -> Rates:
    """Those of a mode and a distance that some route has."""
    return network.rates[np.isin(network.rates.zone, network.routes.zone)]


def warn_of_modes(network: Network, findings: Findings) -> None:
    """Adds those warnings to the `findings`."""
    if not len(network.modes):
        return
    used = modes_in_use(network)
    for row in np.setdiff1d(network.modes.row, used.row):
        findings.warn("modes", row, None, "no lane in use has this mode", IDLE_ROW)
    rates = network.rates[np.isin(network.modes.row[network.rates.mode], used.row)]
    problem = "no lane of this mode has such a distance"
    for row in np.setdiff1d(rates.row, rates_in_use(network).row):
        findings.warn("rates", row, "from_distance", problem, IDLE_ROW)
    _warn_of_oversized_units(network, findings)
    _warn_of_lost_signs(network, findings)


def _warn_of_lost_signs(network: Network, findings: Findings) -> None:
    """Of a customer that is far from all its origins, but close in the other hemisphere."""
    sites = network.sites
    lanes = network.lanes
    lanes = lanes[sites.kind[lanes.destination] == "customer"]
    nearest = np.full(len(sites), np.inf)
    np.fmin.at(nearest, lanes.destination, great_circles(sites, lanes.origin, lanes.destination))
    is_far = np.isfinite(nearest) & (nearest > ACROSS_AN_OCEAN)
    if not is_far.any() or np.median(nearest[np.isfinite(nearest)]) > ACROSS_AN_OCEAN / 2:
        return
    mirrored = sites.with_columns(longitude=np.where(is_far, -sites.longitude, sites.longitude))
    distance = great_circles(mirrored, lanes.origin, lanes.destination)
    is_suspect = is_far[lanes.destination] & (distance < ACROSS_AN_OCEAN / 3)
    remedy = "Check its sign: west is negative"
    for site in np.unique(lanes.destination[is_suspect]).tolist():
        problem = f"{sites.site[site]!r} is {nearest[site]:,.0f} km from its nearest origin"
        findings.warn("sites", int(sites.row[site]), "longitude", problem, remedy)


def _warn_of_oversized_units(network: Network, findings: Findings) -> None:
    routes = network.routes
    is_oversized = routes.are_oversized(network.products) & (routes.fleet < 0) & ~routes.chooses
    has_other_mode = total(routes.choice + 1, routes.is_mode & ~is_oversized)[routes.choice + 1] > 0
    stuck = routes[is_oversized & ~has_other_mode]
    remedy = "It pays for as many vehicles as it would fill. Check its weight and load"
    for row, product, mode in stuck[first_of_each(stuck.row)].each("product", "mode"):
        name = network.products.product[product]
        problem = f"one {name!r} is more than a vehicle of {mode!r} holds"
        findings.warn("lanes", row, "mode", problem, remedy)
