"""Stops, hours and routes that are unlike the fleet's own habits."""

import numpy as np
import pandas as pd

from logbooks.vehicles.pings import Pings
from logbooks.vehicles.stops import HOT_SPOT_STOPS
from logbooks.vehicles.trips import steps_of

LONG_STOP = 0.5 / 24
ENOUGH_TRIPS = 8
"""A lane with fewer has no usual route."""
ENOUGH_DEPARTURES = 60
"""A site with fewer has no usual hours."""
RARE_ROAD = 0.1
"""The share of a lane's trips that may pass through a place that is off its route."""
RARE_HOUR = 0.02
"""The share of a site's departures below which an hour or a weekday is unusual."""
_COLUMNS = ["vehicle", "start", "end", "kind", "detail", "latitude", "longitude"]


def find_flags(stops: pd.DataFrame, trips: pd.DataFrame, pings: Pings) -> pd.DataFrame:
    """A row for each unusual stop, route or hour, in order of time."""
    found = [_unusual_stops(stops)]
    if len(trips):
        found.append(_unusual_routes(trips, pings))
        found.append(_unusual_hours(trips))
    flags = pd.concat(found)[_COLUMNS].astype({"kind": "str", "detail": "str"})
    return flags.sort_values("start", ignore_index=True)


def _unusual_stops(stops: pd.DataFrame) -> pd.DataFrame:
    """Long stops that are neither at a site nor at a hot spot."""
    is_away = stops.place >= 0
    stops_there = stops.groupby("place").place.transform("size")
    is_long = stops.end - stops.start >= LONG_STOP
    unusual = stops[is_away & is_long & (stops_there < HOT_SPOT_STOPS)]
    details = [
        f"stood {24 * (row.end - row.start):.1f} h, {row.nearest_km:,.0f} km from {row.nearest}"
        for row in unusual.itertuples()
    ]
    return unusual.assign(kind="stop", detail=details)


def _unusual_routes(trips: pd.DataFrame, pings: Pings) -> pd.DataFrame:
    """Trips that are far longer than others on their lane, or go where those don't."""
    lanes = trips.groupby(["origin", "destination"]).ngroup()
    off_route_km, cell_km = _off_route(trips, lanes.to_numpy(), pings)
    usual_km = trips.km.groupby(lanes).transform("median")
    is_off_route = off_route_km > _upper_limit(off_route_km, lanes, 5 * cell_km)
    leeway_km = 0.15 * usual_km + 2
    is_long = trips.km > _upper_limit(trips.km, lanes, leeway_km)
    is_busy_lane = np.bincount(lanes)[lanes] >= ENOUGH_TRIPS
    measured = trips.assign(usual_km=usual_km, off_route_km=off_route_km)
    unusual = measured[(is_off_route | is_long) & is_busy_lane]
    details = [
        f"{row.origin} to {row.destination}: {row.km:,.0f} km (usually {row.usual_km:,.0f}), "
        f"{row.off_route_km:,.0f} off route"
        for row in unusual.itertuples()
    ]
    return unusual.assign(kind="route", detail=details)


def _upper_limit(values: pd.Series, lanes: pd.Series, least: pd.Series | float) -> pd.Series:
    """The lane's median, plus 8 median deviations or the `least` margin."""
    median = values.groupby(lanes).transform("median")
    deviation = (values - median).abs()
    median_deviation = deviation.groupby(lanes).transform("median")
    return median + np.maximum(8 * median_deviation, least)


def _off_route(trips: pd.DataFrame, lanes: np.ndarray, pings: Pings) -> tuple[pd.Series, float]:
    """Each trip's km in cells of a grid that few others on its lane entered; and a cell's km."""
    trip, ping = steps_of(trips)
    step_km = pings.km[ping]
    long_step_km = float(np.quantile(step_km, 0.75))
    cell_km = max(3, 1.5 * long_step_km)
    cell = _grid_cells(pings.places[ping], lanes[trip], cell_km)
    trips_on_lane = np.bincount(lanes)[lanes]
    few_trips = np.maximum(RARE_ROAD * trips_on_lane, 1)
    is_rare = _trips_through(cell, trip) <= few_trips[trip]
    rare_km = is_rare * step_km.clip(max=cell_km)
    totals = np.bincount(trip, rare_km, len(trips))
    return pd.Series(totals), cell_km


def _trips_through(cell: np.ndarray, trip: np.ndarray) -> np.ndarray:
    """For each ping, how many trips entered its cell."""
    trip_in_cell = pd.Series(cell * (trip.max() + 1) + trip)
    is_first_there = ~trip_in_cell.duplicated().to_numpy()
    counts = np.bincount(cell[is_first_there])
    return np.asarray(counts[cell])


def _grid_cells(places: np.ndarray, lanes: np.ndarray, cell_km: float) -> np.ndarray:
    """Numbers the cubes that the places lie in, with a grid of its own for each lane."""
    cubes = (places // cell_km).astype(int)
    packed = cubes @ [1, 2**13, 2**26] + lanes * 2**40
    cells, _ = pd.factorize(packed)
    return np.asarray(cells)


def _unusual_hours(trips: pd.DataFrame) -> pd.DataFrame:
    """Departures at a time of day, or on a day of the week, at which the site hardly has any."""
    site, _ = pd.factorize(trips.origin)
    start = trips.start.to_numpy()
    at_that_hour = _share_nearby(site, start % 1 * 24, slots=24, reach=1)
    on_that_weekday = _share_nearby(site, start % 7, slots=7, reach=0)
    is_rare = np.minimum(at_that_hour, on_that_weekday) < RARE_HOUR
    is_busy_site = np.bincount(site)[site] >= ENOUGH_DEPARTURES
    unusual = trips[is_rare & is_busy_site]
    details = [f"left {name} when few vehicles do" for name in unusual.origin]
    return unusual.assign(kind="hour", detail=details)


def _share_nearby(site: np.ndarray, time: np.ndarray, slots: int, reach: int) -> np.ndarray:
    """For each departure, the share of its site's that lie within `reach` slots of a cycle."""
    slot = time.astype(int)
    counts = np.zeros((site.max() + 1, slots))
    np.add.at(counts, (site, slot), 1)
    nearby = np.zeros_like(counts)
    for shift in range(-reach, reach + 1):
        nearby += np.roll(counts, shift, axis=1)
    return np.asarray(nearby[site, slot] / np.bincount(site)[site])
