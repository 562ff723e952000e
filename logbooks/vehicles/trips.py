"""Joins stops into visits to sites, and visits into trips and lanes."""

import numpy as np
import pandas as pd

import twin
from logbooks.vehicles.pings import Pings, spans
from logbooks.vehicles.stops import SHORTEST

ERRAND = 3
"""A vehicle that drives so many km between two stops at one site has left it."""


def find_visits(stops: pd.DataFrame, odometer: np.ndarray, is_first: np.ndarray) -> pd.DataFrame:
    """`is_whole` unless the vehicle's pings begin or end in it."""
    at = stops[stops.site != ""]
    driven = odometer[at["first"]] - np.roll(odometer[at["last"]], 1)
    is_new = (at.vehicle != at.vehicle.shift()) | (at.site != at.site.shift()) | (driven > ERRAND)
    ends = dict.fromkeys(["vehicle", "site", "start", "first"], "first") | dict.fromkeys(
        ["end", "last"], "last"
    )
    visits = at.groupby(is_new.cumsum()).agg(ends).reset_index(drop=True)
    return visits.assign(
        is_whole=~is_first[visits["first"]] & ~np.append(is_first, True)[visits["last"] + 1]
    )


def find_trips(visits: pd.DataFrame, odometer: np.ndarray) -> pd.DataFrame:
    """From each visit to the vehicle's next, at another site. Stops on the way count."""
    one, other = visits[:-1].reset_index(drop=True), visits[1:].reset_index(drop=True)
    columns = {
        "vehicle": one.vehicle,
        "origin": one.site,
        "destination": other.site,
        "start": one.end,
        "end": other.start,
    }
    trips = pd.DataFrame(columns | {"first": one["last"], "last": other["first"]})
    trips = trips.assign(km=odometer[trips["last"]] - odometer[trips["first"]])
    return trips[(one.vehicle == other.vehicle) & (one.site != other.site)].reset_index(drop=True)


def with_pauses(trips: pd.DataFrame, stops: pd.DataFrame, day: np.ndarray) -> pd.DataFrame:
    """Adds the days that each `stood` on the way, and its longest `silence`."""
    stood = np.append(0, np.cumsum(stops.end - stops.start))
    after, before = (
        np.searchsorted(stops["first"], trips["first"], "right"),
        np.searchsorted(stops["first"], trips["last"]),
    )
    trip, place = spans((trips["last"] - trips["first"]).to_numpy())
    ping = trips["first"].to_numpy()[trip] + place
    gaps = np.minimum(day[ping + 1], trips.end.to_numpy()[trip]) - np.maximum(
        day[ping], trips.start.to_numpy()[trip]
    )
    return trips.assign(
        stood=stood[before] - stood[after], silence=pd.Series(gaps).groupby(trip).max()
    )


def is_unseen(trips: pd.DataFrame, pings: Pings) -> pd.Series:
    """No ping lies on the way; or most of the way lies in silences that the visits at its ends share.

    Nothing then tells the drive from the wait before or after it.
    """
    first, last = trips["first"].to_numpy(), trips["last"].to_numpy()
    silence = np.maximum(3 * pings.habits[1][first], SHORTEST)
    left_unheard = trips.start - pings.day[first] > silence
    arrived_unheard = pings.day[last] - trips.end > silence
    unheard_km = left_unheard * pings.km[first + 1] + arrived_unheard * pings.km[last]
    return (last == first + 1) | (unheard_km > trips.km / 2)


def are_timed(visits: pd.DataFrame, unseen: pd.DataFrame) -> pd.Series:
    """Whole, and with no `unseen` trip at either end."""
    return (
        visits.is_whole
        & ~visits["last"].isin(unseen["first"])
        & ~visits["first"].isin(unseen["last"])
    )


def as_heard(stops: pd.DataFrame, unseen: pd.DataFrame, day: np.ndarray) -> pd.DataFrame:
    """The `stops`, with those before and after an `unseen` trip cut back to the `day` of their own pings."""
    return stops.assign(
        start=np.where(stops["first"].isin(unseen["last"]), day[stops["first"]], stops.start),
        end=np.where(stops["last"].isin(unseen["first"]), day[stops["last"]], stops.end),
    )


def is_doubtful(trips: pd.DataFrame) -> pd.Series:
    """Far slower than the lane's quicker trips, and for that time unheard of: it may have been anywhere."""
    days = trips.end - trips.start
    quick = (
        (days - trips.stood).groupby([trips.origin, trips.destination]).transform("quantile", 0.25)
    )
    is_slow = days > 3 * np.minimum(quick, np.maximum(trips.km, 20) / 10 / 24)
    return is_slow & (trips.silence > np.maximum(0.5 * days, 1 / 24))


def lanes(transits: pd.DataFrame, model: twin.Model) -> pd.DataFrame:
    """`model_days` is the mean transit time of the model's lane, if it has one."""
    own, names = model.network.lanes, model.network.sites.site
    known = (
        pd.Series(twin.means(own.transit_time))
        .groupby([names[own.origin], names[own.destination]])
        .mean()
    )
    table = transits.groupby(["origin", "destination"]).agg(
        trips=("days", "size"),
        days=("days", "mean"),
        median=("days", "median"),
        sd=("days", "std"),
        km=("km", "median"),
    )
    table["model_days"] = known.reindex(table.index).to_numpy()
    return table.sort_values("trips", ascending=False, kind="stable").reset_index()
