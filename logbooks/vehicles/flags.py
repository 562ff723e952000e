"""Stops, hours and routes that are unlike the fleet's own habits."""

import numpy as np
import pandas as pd

from logbooks.vehicles.pings import Pings, spans
from logbooks.vehicles.stops import HOT

LONG_STOP = 0.5 / 24
ENOUGH_TRIPS, ENOUGH_DEPARTURES = 8, 60
RARE_ROAD, RARE_HOUR = 0.1, 0.02


def _limit(values: pd.Series, lanes: pd.Series, least: pd.Series | float) -> pd.Series:
    """Far above what is usual on the lane, by its median and its median deviation."""
    usual = values.groupby(lanes).transform("median")
    return usual + np.maximum(8 * (values - usual).abs().groupby(lanes).transform("median"), least)


def _off_route(trips: pd.DataFrame, lanes: pd.Series, pings: Pings) -> tuple[pd.Series, float]:
    """Each trip's km in cells of a grid that few others on its lane were seen in; and the cells' size."""
    trip, place = spans((trips["last"] - trips["first"]).to_numpy())
    ping = trips["first"].to_numpy()[trip] + 1 + place
    size = max(3, 1.5 * float(np.quantile(pings.km[ping], 0.75)))
    cell = pd.factorize(
        (pings.places[ping] // size).astype(int) @ [1, 2**13, 2**26]
        + lanes.to_numpy()[trip] * 2**40
    )[0]
    is_entry = ~pd.Series(cell * len(trips) + trip).duplicated().to_numpy()
    is_rare = (
        np.bincount(cell[is_entry])[cell]
        <= np.maximum(RARE_ROAD * np.bincount(lanes)[lanes], 1)[trip]
    )
    return pd.Series(np.bincount(trip, is_rare * pings.km[ping].clip(max=size), len(trips))), size


def _routes(trips: pd.DataFrame, pings: Pings) -> pd.DataFrame:
    lanes = trips.groupby(["origin", "destination"]).ngroup()
    (astray, size), usual = (
        _off_route(trips, lanes, pings),
        trips.km.groupby(lanes).transform("median"),
    )
    is_odd = (astray > _limit(astray, lanes, 5 * size)) | (
        trips.km > _limit(trips.km, lanes, 0.15 * usual + 2)
    )
    odd = trips.assign(usual=usual, astray=astray)[
        is_odd & (np.bincount(lanes)[lanes] >= ENOUGH_TRIPS)
    ]
    texts = [
        f"{row.origin} to {row.destination}: {row.km:,.0f} km (usually {row.usual:,.0f}), {row.astray:,.0f} off route"
        for row in odd.itertuples()
    ]
    return odd.assign(kind="route", detail=texts)


def _hours(trips: pd.DataFrame) -> pd.DataFrame:
    """Departures at a time of day, or on a day of the week, at which the site hardly has any."""
    site, shares = pd.factorize(trips.origin)[0], []
    for slot, count, reach in ((trips.start % 1 * 24, 24, 1), (trips.start % 7, 7, 0)):
        table = np.zeros((site.max() + 1, count))
        np.add.at(table, (site, slot.astype(int)), 1)
        near = sum(np.roll(table, step, axis=1) for step in range(-reach, reach + 1))
        shares.append(np.asarray(near)[site, slot.astype(int)] / np.bincount(site)[site])
    odd = trips[(np.minimum(*shares) < RARE_HOUR) & (np.bincount(site)[site] >= ENOUGH_DEPARTURES)]
    return odd.assign(
        kind="hour", detail=[f"left {name} when few vehicles do" for name in odd.origin]
    )


def find_flags(stops: pd.DataFrame, trips: pd.DataFrame, pings: Pings) -> pd.DataFrame:
    lone = stops[
        (stops.place >= 0)
        & (stops.groupby("place").place.transform("size") < HOT)
        & (stops.end - stops.start >= LONG_STOP)
    ]
    texts = [
        f"stood {24 * (row.end - row.start):.1f} h, {row.nearest_km:,.0f} km from {row.nearest}"
        for row in lone.itertuples()
    ]
    found = [
        lone.assign(kind="stop", detail=texts),
        *([_routes(trips, pings), _hours(trips)] if len(trips) else []),
    ]
    columns = ["vehicle", "start", "end", "kind", "detail", "latitude", "longitude"]
    return (
        pd.concat(found)[columns]
        .astype({"kind": "str", "detail": "str"})
        .sort_values("start", ignore_index=True)
    )
