"""Joins stops into visits to sites, and visits into trips and lanes.

Each has a `start` and an `end` in days, and the numbers of its `first` and `last` ping.
"""

import numpy as np
import pandas as pd

import twin
from logbooks.vehicles.pings import MOVING_SPEED, Pings, spans
from logbooks.vehicles.stops import silence_limit

ERRAND_KM = 3
"""A vehicle that drives so far between two stops at one site has left it."""


def find_visits(stops: pd.DataFrame, odometer: np.ndarray, is_first: np.ndarray) -> pd.DataFrame:
    """A visit `is_whole` unless the vehicle's pings begin or end in it."""
    at_site = stops[stops.site != ""]
    km_since_last = odometer[at_site["first"]] - np.roll(odometer[at_site["last"]], 1)
    is_other_vehicle = at_site.vehicle != at_site.vehicle.shift()
    is_other_site = at_site.site != at_site.site.shift()
    starts_visit = is_other_vehicle | is_other_site | (km_since_last > ERRAND_KM)
    visits = at_site.groupby(starts_visit.cumsum()).agg(
        vehicle=("vehicle", "first"),
        site=("site", "first"),
        start=("start", "first"),
        first=("first", "first"),
        end=("end", "last"),
        last=("last", "last"),
    )
    is_last = np.append(is_first[1:], True)
    is_cut = is_first[visits["first"]] | is_last[visits["last"]]
    return visits.assign(is_whole=~is_cut).reset_index(drop=True)


def find_trips(visits: pd.DataFrame, odometer: np.ndarray) -> pd.DataFrame:
    """From each visit to the vehicle's next, at another site. Stops on the way count."""
    left = visits[:-1].reset_index(drop=True)
    reached = visits[1:].reset_index(drop=True)
    columns = {
        "vehicle": left.vehicle,
        "origin": left.site,
        "destination": reached.site,
        "start": left.end,
        "end": reached.start,
        "first": left["last"],
        "last": reached["first"],
        "km": odometer[reached["first"]] - odometer[left["last"]],
    }
    is_trip = (left.vehicle == reached.vehicle) & (left.site != reached.site)
    return pd.DataFrame(columns)[is_trip].reset_index(drop=True)


def with_pauses(trips: pd.DataFrame, stops: pd.DataFrame, day: np.ndarray) -> pd.DataFrame:
    """Adds the days that each `stood` on the way, and its longest `silence`."""
    stood_before = np.append(0, np.cumsum(stops.end - stops.start))
    first_on_the_way = np.searchsorted(stops["first"], trips["first"], "right")
    at_destination = np.searchsorted(stops["first"], trips["last"])
    stood = stood_before[at_destination] - stood_before[first_on_the_way]
    return trips.assign(stood=stood, silence=_longest_silences(trips, day))


def steps_of(trips: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """For each step from ping to ping on a trip: the trip's row, and the ping that ends it."""
    first = trips["first"].to_numpy()
    last = trips["last"].to_numpy()
    trip, offset = spans(last - first)
    return trip, first[trip] + 1 + offset


def _longest_silences(trips: pd.DataFrame, day: np.ndarray) -> pd.Series:
    trip, ping = steps_of(trips)
    start = trips.start.to_numpy()
    end = trips.end.to_numpy()
    since = np.maximum(day[ping - 1], start[trip])
    until = np.minimum(day[ping], end[trip])
    return pd.Series(until - since).groupby(trip).max()


def is_unseen(trips: pd.DataFrame, pings: Pings) -> pd.Series:
    """No ping lies on the way, or most of the way lies in silences shared with the visits.

    Nothing then tells the drive from the wait before or after it.
    """
    first = trips["first"].to_numpy()
    last = trips["last"].to_numpy()
    silence = silence_limit(pings.usual_interval[first])
    left_unheard = trips.start - pings.day[first] > silence
    arrived_unheard = pings.day[last] - trips.end > silence
    unheard_km = left_unheard * pings.km[first + 1] + arrived_unheard * pings.km[last]
    has_no_ping = last == first + 1
    return has_no_ping | (unheard_km > trips.km / 2)


def are_timed(visits: pd.DataFrame, unseen: pd.DataFrame) -> pd.Series:
    """Whole, and with no `unseen` trip at either end."""
    left_unseen = visits["last"].isin(unseen["first"])
    arrived_unseen = visits["first"].isin(unseen["last"])
    return visits.is_whole & ~left_unseen & ~arrived_unseen


def as_heard(stops: pd.DataFrame, unseen: pd.DataFrame, day: np.ndarray) -> pd.DataFrame:
    """The `stops`, with those next to an `unseen` trip cut back to the `day` of their own pings."""
    arrived_unseen = stops["first"].isin(unseen["last"])
    left_unseen = stops["last"].isin(unseen["first"])
    return stops.assign(
        start=np.where(arrived_unseen, day[stops["first"]], stops.start),
        end=np.where(left_unseen, day[stops["last"]], stops.end),
    )


def is_doubtful(trips: pd.DataFrame) -> pd.Series:
    """Far slower than the lane's quicker trips, and mostly silent: it may have been anywhere."""
    days = trips.end - trips.start
    driving = days - trips.stood
    lanes = [trips.origin, trips.destination]
    quick_days = driving.groupby(lanes).transform("quantile", 0.25)
    crawling_days = np.maximum(trips.km, 20) / MOVING_SPEED
    is_slow = days > 3 * np.minimum(quick_days, crawling_days)
    is_mostly_silent = trips.silence > np.maximum(0.5 * days, 1 / 24)
    return is_slow & is_mostly_silent


def lanes(transits: pd.DataFrame, model: twin.Model) -> pd.DataFrame:
    """Each lane's trips, summed up. `model_days` is the mean of the model's lane, if it has one."""
    table = transits.groupby(["origin", "destination"]).agg(
        trips=("days", "size"),
        days=("days", "mean"),
        median=("days", "median"),
        sd=("days", "std"),
        km=("km", "median"),
    )
    table["model_days"] = _mean_transit_times(model).reindex(table.index).to_numpy()
    return table.sort_values("trips", ascending=False, kind="stable").reset_index()


def _mean_transit_times(model: twin.Model) -> pd.Series:
    own = model.network.lanes
    names = model.network.sites.site
    days = pd.Series(twin.means(own.transit_time))
    return days.groupby([names[own.origin], names[own.destination]]).mean()
