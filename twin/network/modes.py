"""Gives each route what follows from its mode: distance, time, vehicles, emissions and rates."""

import re

import numpy as np
import pandas as pd

from twin import spelling
from twin.distributions import constant
from twin.network.arrays import first_of_each, lookup
from twin.network.rates import zones_of
from twin.network.selectors import MAX_SUGGESTIONS, Selectors
from twin.network.tables import Bools, Distributions, Floats, Ints, Modes, Rates, Routes
from twin.schema import CIRCUITY
from twin.tables import Rows

EARTH_RADIUS = 6371.0
"""In km."""
KG_A_TONNE = 1000
LIKENESS_OF_A_SLIP = 0.6


def great_circles(sites: Rows, origins: Ints, destinations: Ints) -> Floats:
    """The km between each two sites, or NaN where one of them lacks a coordinate."""
    latitude = np.radians(sites.latitude)
    longitude = np.radians(sites.longitude)
    if np.isnan(latitude).all():
        return np.full(len(origins), np.nan)
    north = np.sin((latitude[destinations] - latitude[origins]) / 2)
    east = np.sin((longitude[destinations] - longitude[origins]) / 2)
    cosine = np.cos(latitude)
    haversine = north**2 + cosine[origins] * cosine[destinations] * east**2
    return np.asarray(2 * EARTH_RADIUS * np.arcsin(np.sqrt(haversine.clip(0, 1))))


def mode_numbers(names: Rows, modes: Modes) -> Ints:
    """The row in `modes` of each row's `mode`, or -1 for a label or a blank."""
    if not len(modes):
        return np.full(len(names), -1)
    known = pd.Index(modes.mode, dtype=object)
    return np.asarray(known.get_indexer(pd.Index(names.mode, dtype=object)))


def refuse_misspelt(lanes: Rows, modes: Modes, selectors: Selectors) -> None:
    """A slip in a mode's name would make it a label, and its lane free and instant."""
    if not len(modes):
        return
    labelled = lanes[(mode_numbers(lanes, modes) < 0) & (lanes.mode != "")]
    for label in pd.unique(labelled.mode)[:MAX_SUGGESTIONS]:
        # Names such as 20ft and 40ft are meant to differ.
        alike = [name for name in modes.mode if _numbers_in(name) == _numbers_in(label)]
        meant = spelling.nearest(label, alike, LIKENESS_OF_A_SLIP)
        if meant is None:
            continue
        problem = f"{spelling.quote(label)} is not in modes"
        remedy = f"Did you mean {meant!r}? If not, add it to modes"
        for row in labelled.row[labelled.mode == label]:
            selectors.findings.fault("lanes", row, "mode", problem, remedy)


def _numbers_in(name: str) -> list[str]:
    return re.findall(r"\d+", name)


def with_modes(routes: Routes, modes: Modes, rates: Rates, selectors: Selectors) -> Routes:
    """Fills in `distance` and `transit_time`, and adds the columns that come from the mode."""
    mode = mode_numbers(routes, modes)
    direct = great_circles(selectors.sites, routes.origin, routes.destination)
    by_coordinates = direct * lookup(modes.circuity, mode, CIRCUITY)
    distance = np.where(np.isnan(routes.distance), by_coordinates, routes.distance)
    routes = routes.with_columns(distance=distance)

    is_untimed = ~routes.transit_time.astype(bool)
    speed = lookup(modes.speed, mode, np.nan)
    per_km = lookup(modes.emissions_per_km, mode, 0)
    per_tonne_km = lookup(modes.emissions_per_tonne_km, mode, 0)
    rated_by_distance = np.isin(mode, rates.mode[rates.goes_by_distance])
    uses = {
        "speed": is_untimed & ~np.isnan(speed),
        "rates": rated_by_distance,
        "emissions": (per_km > 0) | (per_tonne_km > 0),
    }
    _require_distances(routes, uses, selectors)
    _require_weights(routes, mode, modes, rates, selectors)

    km = np.nan_to_num(distance)
    tonnes = selectors.products.weight[routes.product] / KG_A_TONNE
    return routes.with_columns(
        transit_time=_filled(routes.transit_time, is_untimed, np.nan_to_num(km / speed)),
        zone=zones_of(routes, mode, rates, selectors),
        vehicle_load=lookup(modes.capacity, mode, np.inf),
        vehicle_weight=lookup(modes.max_weight, mode, np.inf),
        emissions=routes.emissions + per_tonne_km * tonnes * km,
        vehicle_emissions=per_km * km,
    )


def _filled(times: Distributions, is_blank: Bools, days: Floats) -> Distributions:
    """Equal days share a cell, so that a row's products still travel together."""
    codes, distinct = pd.factorize(days[is_blank])
    cells = np.fromiter(map(constant, distinct.tolist()), object, len(distinct))
    filled = times.copy()
    filled[is_blank] = cells[codes]
    return filled


def _one_of_each_row(routes: Routes, chosen: Bools) -> Routes:
    places = np.flatnonzero(chosen)
    return routes[places[first_of_each(routes.row[places])]]


def _require_distances(routes: Routes, uses: dict[str, Bools], selectors: Selectors) -> None:
    is_unknown = np.isnan(routes.distance)
    for use, needs_distance in uses.items():
        lacks_distance = is_unknown & needs_distance
        for mode in np.unique(routes.mode[lacks_distance]):
            need = f"{mode!r} needs a distance for its {use}"
            report_no_distance(routes, lacks_distance & (routes.mode == mode), need, selectors)
        is_unknown = is_unknown & ~needs_distance


def report_no_distance(routes: Routes, chosen: Bools, need: str, selectors: Selectors) -> None:
    """A fault for each row of the `chosen` routes. `need` says what wants their distance."""
    is_located = ~np.isnan(selectors.sites.latitude + selectors.sites.longitude)
    remedy = "Fill it in, or give the site a latitude and a longitude"
    for row, origin, destination in _one_of_each_row(routes, chosen).each("origin", "destination"):
        site = selectors.site(destination if is_located[origin] else origin)
        problem = f"{need}, and {site!r} has no coordinates"
        selectors.findings.fault("lanes", row, "distance", problem, remedy)


def _require_weights(
    routes: Routes, mode: Ints, modes: Modes, rates: Rates, selectors: Selectors
) -> None:
    """Goods that weigh nothing would travel free, and fill no vehicle."""
    products = selectors.products
    is_weightless = products.weight[routes.product] == 0
    is_charged = np.isin(mode, rates.mode[rates.goes_by_weight])
    weighs = np.isfinite(modes.max_weight) | (modes.emissions_per_tonne_km > 0)
    is_weighed = lookup(weighs, mode, False) & ~is_charged
    for report, is_meant, use, remedy in (
        (selectors.findings.fault, is_charged, "is rated by", "Fill it in"),
        (selectors.findings.warn, is_weighed, "counts its limit or emissions by", "It counts as 0"),
    ):
        lacking = routes[is_weightless & is_meant]
        lacking = lacking[first_of_each(lacking.product)]
        for row, product, name in lacking.each("product", "mode"):
            way = f"{name!r} in row {row} of lanes"
            problem = f"{selectors.product(product)!r} has none, and {way} {use} weight"
            report("products", products.row[product], "weight", problem, remedy)
