"""Joins stops into visits to sites, and visits into trips and lanes."""

import numpy as np
import pandas as pd

import twin

ERRAND = 3
"""A vehicle that drives so many km between two stops at one site has left it."""


def find_visits(stops: pd.DataFrame, odometer: np.ndarray, is_first: np.ndarray) -> pd.DataFrame:
    """`is_whole` unless the vehicle's pings begin or end in it."""
    at = stops[stops.site != ""]
    driven = odometer[at["first"]] - np.roll(odometer[at["last"]], 1)
    is_new = (at.vehicle != at.vehicle.shift()) | (at.site != at.site.shift()) | (driven > ERRAND)
    ends = dict.fromkeys(["vehicle", "site", "start", "first"], "first") | dict.fromkeys(["end", "last"], "last")
    visits = at.groupby(is_new.cumsum()).agg(ends).reset_index(drop=True)
    return visits.assign(is_whole=~is_first[visits["first"]] & ~np.append(is_first, True)[visits["last"] + 1])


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


def lanes(transits: pd.DataFrame, model: twin.Model) -> pd.DataFrame:
    """`model_days` is the mean transit time of the model's lane, if it has one."""
    own, names = model.network.lanes, model.network.sites.site
    known = pd.Series(twin.means(own.transit_time)).groupby([names[own.origin], names[own.destination]]).mean()
    table = transits.groupby(["origin", "destination"]).agg(
        trips=("days", "size"), days=("days", "mean"), sd=("days", "std"), km=("km", "median")
    )
    table["model_days"] = known.reindex(table.index).to_numpy()
    return table.sort_values("trips", ascending=False, kind="stable").reset_index()
