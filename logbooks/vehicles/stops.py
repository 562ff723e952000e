"""Finds where vehicles stood, and at which site or other place.

A *stay* is a run of one vehicle's pings at one spot; on the move, each ping is a stay of its own.
A *stop* is a stay that lasts long enough. Times are in days, and distances in km.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from logbooks.vehicles import earth
from logbooks.vehicles.pings import MOVING_SPEED, Pings, spans
from twin import toolkit

SHORTEST_STOP = 5 / 1440
STILL_KM = 0.15
"""A standing vehicle's fixes stay so near their centre."""
MOST_REACH_KM = 6
"""A site further than this from the pings round a silence isn't guessed at."""
HOT_SPOT_STOPS = 5
"""So many stops make a hot spot."""
_BURST_PINGS = 8
_BURST_DAYS = 1.5 / 1440
_GRID_KM = 0.05


def silence_limit(interval: np.ndarray) -> np.ndarray:
    """A longer gap is a silence, for a tracker that usually pings at that `interval`."""
    return np.asarray(np.maximum(3 * interval, SHORTEST_STOP))


def _nearest_sites(points: np.ndarray, sites: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The km to each point's nearest site, and that site's row."""
    from scipy.spatial import KDTree

    km, nearest = KDTree(earth.points_of(sites)).query(points)
    return km, nearest


def with_silent_visits(pings: Pings, sites: pd.DataFrame, radius: float) -> Pings:
    """Adds pings of arrival and departure where a tracker fell silent near a site and woke near it.

    Some trackers ping only on the move, so that a visit leaves no ping at the site.
    """
    ends_silence = ~pings.is_first & (pings.gap > silence_limit(pings.usual_interval))
    woke = np.flatnonzero(ends_silence)
    was_moving = pings.speed[woke - 1] > MOVING_SPEED
    woke = woke[was_moving]
    slept = woke - 1

    midway = (pings.places[slept] + pings.places[woke]) / 2
    _, nearest = _nearest_sites(midway, sites)
    site = earth.points_of(sites)[nearest]
    km_in = earth.apart(pings.places[slept], site)
    km_out = earth.apart(pings.places[woke], site)

    speed = pings.usual_speed[woke]
    arrived = pings.day[slept] + km_in / speed
    departed = pings.day[woke] - km_out / speed
    usual_step_km = speed * pings.usual_interval[woke]
    reach = np.minimum(1.3 * usual_step_km, MOST_REACH_KM) + radius
    is_near = np.maximum(km_in, km_out) < reach
    was_outside = km_in > radius
    had_time = departed - arrived > SHORTEST_STOP
    is_visit = is_near & was_outside & had_time
    if not is_visit.any():
        return pings
    days = np.column_stack([arrived, departed])
    return pings.with_added(
        rows=woke[is_visit].repeat(2),
        day=days[is_visit].ravel(),
        places=site[is_visit].repeat(2, axis=0),
    )


@toolkit.cached_jit
def _starts_stay(places: np.ndarray, day: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """Whether each ping has left the centre of the stay before it.

    So must the mean of the burst of pings that follow at once, or it is only jitter.
    """
    starts = is_first.copy()
    centre = np.zeros(3)
    count = 0
    for ping in range(len(places)):
        limit = min(len(places), ping + _BURST_PINGS)
        end = ping + 1
        while end < limit and not is_first[end] and day[end] - day[ping] < _BURST_DAYS:
            end += 1
        own_square = 0.0
        burst_square = 0.0
        for axis in range(3):
            own_square += (places[ping, axis] - centre[axis]) ** 2
            burst_square += (places[ping:end, axis].mean() - centre[axis]) ** 2
        if min(own_square, burst_square) > STILL_KM**2:
            starts[ping] = True
        count = 1 if starts[ping] else count + 1
        for axis in range(3):
            centre[axis] += (places[ping, axis] - centre[axis]) / count
    return starts


@dataclass(frozen=True, eq=False)
class _Stays:
    """Each array has an entry for each stay."""

    first: np.ndarray
    """Its first ping."""
    last: np.ndarray
    usual_speed: np.ndarray
    """Its vehicle's, on the move."""
    usual_interval: np.ndarray
    is_certain: np.ndarray
    """Whether the vehicle surely stood there, and didn't merely pass."""


def find_stops(pings: Pings, sites: pd.DataFrame, radius: float) -> tuple[pd.DataFrame, np.ndarray]:
    """The stops, with their `first` and `last` ping; and the km driven up to each ping.

    A stop reaches into the gaps on either side, but for the time that the drive there took.
    Jitter within a stop doesn't count as driven.
    """
    starts_stay = _starts_stay(pings.places, pings.day, pings.is_first)
    stays = _find_stays(pings, starts_stay, sites, radius)
    before, after = _unheard_standing(pings, stays, starts_stay)
    start = pings.day[stays.first] - before
    end = pings.day[stays.last] + after
    is_stop = end - start >= SHORTEST_STOP

    sizes = stays.last - stays.first + 1
    centres = np.add.reduceat(pings.places, stays.first) / sizes[:, None]
    first = stays.first[is_stop]
    columns = {
        "vehicle": pings.vehicle[first],
        "start": start[is_stop],
        "end": end[is_stop],
        "first": first,
        "last": stays.last[is_stop],
        **earth.degrees(centres[is_stop]),
    }
    is_driven = starts_stay | ~is_stop.repeat(sizes)
    odometer = np.cumsum(pings.km * is_driven)
    return pd.DataFrame(columns), odometer


def _find_stays(
    pings: Pings, starts_stay: np.ndarray, sites: pd.DataFrame, radius: float
) -> _Stays:
    first = np.flatnonzero(starts_stay)
    last = np.append(first[1:], len(starts_stay)) - 1
    interval = pings.usual_interval[first]
    is_certain = last > first
    # Where pings are far apart, one at a site may be all that a visit leaves.
    is_sparse = (last == first) & (interval > SHORTEST_STOP)
    km_to_site, _ = _nearest_sites(pings.places[first[is_sparse]], sites)
    is_certain[is_sparse] = km_to_site <= radius
    return _Stays(first, last, pings.usual_speed[first], interval, is_certain)


def _unheard_standing(
    pings: Pings, stays: _Stays, starts_stay: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How long each stay had lasted before its first ping, and went on after its last."""
    is_driving = starts_stay & (pings.speed > MOVING_SPEED)
    pace = np.where(is_driving, pings.speed, pings.usual_speed)
    pace = np.append(pace, [0, 0])  # for the steps beyond either end of the pings
    pace_in = pace[stays.first - 1]
    pace_out = pace[stays.last + 2]
    before = _spare_time(pings, stays, stays.first, pace_in)
    after = _spare_time(pings, stays, stays.last + 1, pace_out)

    # A tracker that sleeps while parked was last heard where it stands,
    # so a silence belongs to the stay before it.
    fell_silent = after > silence_limit(stays.usual_interval)
    next_is_certain = np.append(stays.is_certain[1:], False)
    after *= stays.is_certain | (fell_silent & ~next_is_certain)
    is_taken_by_previous = np.append(False, after[:-1] > 0)
    before *= stays.is_certain & ~is_taken_by_previous
    return before, after


def _spare_time(pings: Pings, stays: _Stays, ping: np.ndarray, pace: np.ndarray) -> np.ndarray:
    """Of the gap before one `ping` for each stay, what driving at that `pace` doesn't explain."""
    is_same_vehicle = ~np.append(pings.is_first, True)[ping]
    ping = ping.clip(max=len(pings.day) - 1)
    km = pings.km[ping]
    driving = km / np.maximum(pace, 0.5 * stays.usual_speed)
    spare = (pings.gap[ping] - driving).clip(0)
    # In a long silence on the road, the vehicle may have stood anywhere.
    is_short_way = km < 3 * stays.usual_interval * stays.usual_speed
    stood_here = is_same_vehicle & (stays.is_certain | is_short_way)
    return np.asarray(spare * stood_here)


def located(stops: pd.DataFrame, sites: pd.DataFrame, radius: float) -> pd.DataFrame:
    """Adds the `nearest` site and `nearest_km`.

    Within the radius, that is the stop's `site`. Otherwise it gets a numbered `place`.
    """
    points = earth.points_of(stops)
    km, nearest = _nearest_sites(points, sites)
    is_away = km > radius
    place = np.full(len(stops), -1)
    if is_away.any():
        place[is_away] = _clusters(points[is_away])
    names = sites.site.to_numpy()[nearest]
    site = np.where(is_away, "", names)
    return stops.assign(site=site, place=place, nearest=names, nearest_km=km)


def _clusters(points: np.ndarray) -> np.ndarray:
    from sklearn.cluster import DBSCAN

    # On a grid first, or a depot's thousands of stops would each be paired with all the others.
    cells, cell = np.unique((points / _GRID_KM).round(), axis=0, return_inverse=True)
    clusters = DBSCAN(2 * STILL_KM, min_samples=1).fit_predict(_GRID_KM * cells)
    return np.asarray(clusters[cell])


def hot_spots(stops: pd.DataFrame) -> pd.DataFrame:
    """Places with many stops that are no site, busiest first."""
    timed = stops.assign(hours=24 * (stops.end - stops.start))
    away = timed[stops.place >= 0]
    places = away.groupby("place").agg(
        latitude=("latitude", "median"),
        longitude=("longitude", "median"),
        hours=("hours", "median"),
        nearest_km=("nearest_km", "median"),
        nearest=("nearest", "first"),
        stops=("vehicle", "size"),
        vehicles=("vehicle", "nunique"),
    )
    busy = places[places.stops >= HOT_SPOT_STOPS]
    return busy.sort_values("stops", ascending=False).reset_index()


def meetings(stops: pd.DataFrame) -> pd.DataFrame:
    """Two vehicles that stood together away from any site."""
    first, second = _overlapping(stops[stops.place >= 0])
    pairs = first[["vehicle", "latitude", "longitude", "place"]].assign(
        other=second.vehicle,
        start=second.start,
        end=np.minimum(first.end, second.end),
    )
    km = earth.apart(earth.points_of(first), earth.points_of(second))
    is_near = km <= 2 * STILL_KM
    is_long = pairs.end - pairs.start >= SHORTEST_STOP
    are_two = pairs.vehicle != pairs.other
    return pairs[is_near & is_long & are_two].reset_index(drop=True)


def _overlapping(stops: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pairs each stop with those at its place that start before it ends."""
    stops = stops.sort_values(["place", "start"], ignore_index=True)
    # Each place gets an era of its own, so that one search serves them all.
    era = 1e5 * stops.place
    started_by_end = np.searchsorted(era + stops.start, era + stops.end)
    later_stops = started_by_end - np.arange(len(stops)) - 1
    one, offset = spans(later_stops.clip(0))
    first = stops.iloc[one].reset_index(drop=True)
    second = stops.iloc[one + 1 + offset].reset_index(drop=True)
    return first, second
