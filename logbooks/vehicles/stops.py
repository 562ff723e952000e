"""Finds where vehicles stood, and at which site or other place."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from logbooks.vehicles import earth
from logbooks.vehicles.pings import MOVING, Pings, spans
from twin import toolkit

SHORTEST = 5 / 1440
STILL = 0.15
"""A standing vehicle's fixes stay so near their centre."""
MOST_REACH = 6
"""A site further than this from the pings round a silence isn't guessed at."""
HOT = 5
"""So many stops make a hot spot."""


@toolkit.cached_jit
def _stays(places: np.ndarray, day: np.ndarray, is_first: np.ndarray) -> np.ndarray:
    """Whether each ping has left the centre of those before it. So must the mean of those that follow at once."""
    leaves, centre, count = is_first.copy(), np.zeros(3), 0
    for ping in range(len(places)):
        end = ping + 1
        while (
            end < min(len(places), ping + 8)
            and not is_first[end]
            and day[end] - day[ping] < 1.5 / 1440
        ):
            end += 1
        own = ahead = 0.0
        for axis in range(3):
            own += (places[ping, axis] - centre[axis]) ** 2
            ahead += (places[ping:end, axis].mean() - centre[axis]) ** 2
        leaves[ping] |= min(own, ahead) > STILL**2
        count = 1 if leaves[ping] else count + 1
        for axis in range(3):
            centre[axis] += (places[ping, axis] - centre[axis]) / count
    return leaves


def with_silent_visits(pings: Pings, sites: pd.DataFrame, radius: float) -> Pings:
    """Some trackers ping only on the move. One that falls silent near a site, and wakes near it, has been there."""
    (usual, interval), gaps = pings.habits, np.diff(pings.day, prepend=0)
    woke = np.flatnonzero(~pings.is_first & (gaps > np.maximum(3 * interval, SHORTEST)))
    woke = woke[pings.speed[woke - 1] > MOVING]
    centres = earth.points_of(sites)
    site = centres[KDTree(centres).query((pings.places[woke - 1] + pings.places[woke]) / 2)[1]]
    km = np.column_stack([earth.apart(pings.places[each], site) for each in (woke - 1, woke)])
    days = pings.day[np.column_stack([woke - 1, woke])] + km / usual[woke, None] * [1, -1]
    reach = np.minimum(1.3 * (usual * interval)[woke], MOST_REACH) + radius
    is_there = (km.max(axis=1) < reach) & (km[:, 0] > radius) & (days @ [-1, 1] > SHORTEST)
    rows = woke[is_there].repeat(2)
    added = zip(
        (pings.vehicle, pings.day, pings.places),
        (pings.vehicle[rows], days[is_there].ravel(), site[is_there].repeat(2, axis=0)),
        strict=True,
    )
    return (
        Pings(pings.names, *(np.insert(own, rows, new, axis=0) for own, new in added))
        if len(rows)
        else pings
    )


def find_stops(pings: Pings, sites: pd.DataFrame, radius: float) -> tuple[pd.DataFrame, np.ndarray]:
    """The stops, with their `first` and `last` ping; and the km driven up to each ping, without jitter.

    A stop reaches into the silence on either side, but for the time that the drive took at the pace nearby.
    """
    leaves = _stays(pings.places, pings.day, pings.is_first)
    first, gaps = np.flatnonzero(leaves), np.diff(pings.day, prepend=0)
    last, (usual, interval) = (
        np.append(first[1:], len(leaves)) - 1,
        (each[first] for each in pings.habits),
    )
    pace = np.append(
        np.where(leaves & (pings.speed > MOVING), pings.speed, pings.habits[0]), [0, 0]
    )
    # Where pings are far apart, one at a site may be all that a visit leaves.
    is_firm, is_lone = last > first, (last == first) & (interval > SHORTEST)
    is_firm[is_lone] = (
        KDTree(earth.points_of(sites)).query(pings.places[first[is_lone]])[0] <= radius
    )

    def stood(step: np.ndarray, nearby: np.ndarray) -> np.ndarray:
        """Of the time before those pings. In a long silence on the road, the vehicle may have stood anywhere."""
        is_own = ~np.append(pings.is_first, True)[step]
        gap, km = gaps[step.clip(max=len(gaps) - 1)], pings.km[step.clip(max=len(gaps) - 1)]
        spare = (gap - km / np.maximum(pace[nearby], 0.5 * usual)).clip(0)
        return np.asarray(is_own * spare * (is_firm | (km < 3 * interval * usual)))

    before, after = stood(first, first - 1), stood(last + 1, last + 2)
    # A tracker that sleeps while parked was last heard where it stands, so a silence belongs to the stop before it.
    after *= is_firm | (
        (after > np.maximum(3 * interval, SHORTEST)) & ~np.append(is_firm[1:], False)
    )
    before *= is_firm & ~np.append(False, after[:-1] > 0)
    start, end = pings.day[first] - before, pings.day[last] + after
    is_stop = end - start >= SHORTEST
    centres = (np.add.reduceat(pings.places, first) / (last - first + 1)[:, None])[is_stop]
    columns = {
        "vehicle": pings.vehicle[first],
        "start": start,
        "end": end,
        "first": first,
        "last": last,
    }
    stops = pd.DataFrame(
        {name: each[is_stop] for name, each in columns.items()} | earth.degrees(centres)
    )
    return stops, np.cumsum(pings.km * (leaves | ~is_stop.repeat(last - first + 1)))


def located(stops: pd.DataFrame, sites: pd.DataFrame, radius: float) -> pd.DataFrame:
    """Adds the `nearest` site and its distance; `site` if that is within the radius; or else a numbered `place`."""
    from sklearn.cluster import DBSCAN

    places, place = earth.points_of(stops), np.full(len(stops), -1)
    km, nearest = KDTree(earth.points_of(sites)).query(places)
    if (is_away := km > radius).any():
        # On a grid first, or a depot's thousands of stops would each be paired with all the others.
        cells, cell = np.unique((places[is_away] / 0.05).round(), axis=0, return_inverse=True)
        place[is_away] = DBSCAN(2 * STILL, min_samples=1).fit_predict(0.05 * cells)[cell]
    names = sites.site.to_numpy()[nearest]
    return stops.assign(
        site=np.where(is_away, "", names), place=place, nearest=names, nearest_km=km
    )


def hot_spots(stops: pd.DataFrame) -> pd.DataFrame:
    """Places that are no site, busiest first."""
    away = stops[stops.place >= 0].assign(hours=24 * (stops.end - stops.start))
    table = away.groupby("place").agg(
        **{name: (name, "median") for name in ("latitude", "longitude", "hours", "nearest_km")},
        nearest=("nearest", "first"),
        stops=("vehicle", "size"),
        vehicles=("vehicle", "nunique"),
    )
    return table[table.stops >= HOT].sort_values("stops", ascending=False).reset_index()


def meetings(stops: pd.DataFrame) -> pd.DataFrame:
    """Two vehicles that stood together away from any site."""
    away = stops[stops.place >= 0].sort_values(["place", "start"], ignore_index=True)
    apart = 1e5 * away.place
    counts = (
        (np.searchsorted(apart + away.start, apart + away.end) - away.index - 1).to_numpy().clip(0)
    )
    one, place = spans(counts)
    other = one + 1 + place
    first, second = (away.iloc[each].reset_index(drop=True) for each in (one, other))
    table = first[["vehicle", "latitude", "longitude", "place"]].assign(
        other=second.vehicle, start=second.start, end=np.minimum(first.end, second.end)
    )
    is_near = earth.apart(earth.points_of(first), earth.points_of(second)) <= 2 * STILL
    return table[
        is_near & (table.end - table.start >= SHORTEST) & (table.vehicle != table.other)
    ].reset_index(drop=True)
