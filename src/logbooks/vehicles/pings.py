"""Reads pings, and puts them in order without duplicates or wild fixes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

import twin
from logbooks.columns import Logbook
from logbooks.vehicles import earth

TITLES = {
    "vehicle": ("vehicle", "vehicle_id", "truck", "truck_id", "plate", "registration", "device", "device_id", "asset"),
    "time": ("timestamp", "datetime", "date_time", "recorded_at", "gps_time", "time", "date"),
    "date": ("date", "day"),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "lng", "long"),
}
TOP_SPEED = 200 * 24
"""In km a day."""


@dataclass(frozen=True, eq=False)
class Pings:
    """By vehicle and time."""

    names: pd.Index
    vehicle: np.ndarray
    day: np.ndarray
    places: np.ndarray

    @cached_property
    def is_first(self) -> np.ndarray:
        return np.asarray(np.diff(self.vehicle, prepend=-1) != 0)

    @cached_property
    def km(self) -> np.ndarray:
        """From the vehicle's ping before."""
        return np.where(self.is_first, 0, np.append(0, earth.apart(self.places[1:], self.places[:-1])))

    @cached_property
    def speed(self) -> np.ndarray:
        return np.asarray(self.km / np.where(self.is_first, np.nan, np.diff(self.day, prepend=0)))

    def only(self, rows: np.ndarray) -> "Pings":
        return Pings(self.names, self.vehicle[rows], self.day[rows], self.places[rows])

    def table(self) -> pd.DataFrame:
        columns = {"vehicle": pd.Categorical.from_codes(self.vehicle, self.names), "time": twin.as_dates(self.day)}
        return pd.DataFrame(columns | earth.degrees(self.places) | {"km_per_hour": self.speed / 24})


def moments(book: Logbook) -> np.ndarray:
    """The date and the time of day may be in two columns."""
    if "date" in book.titles and book.texts("time")[:100].str.match(r"\d\d?:\d\d").any():
        joined = {"time": book.texts("date") + " " + book.texts("time")}
        return Logbook(joined, {"time": ["time"]}, **book.spelling).days("time")
    return book.days("time")


def _is_wild(pings: Pings) -> np.ndarray:
    """A fix that leaps away and straight back: too fast for this fleet, or from a standstill."""
    there, back = pings.km[1:-1], pings.km[2:]
    across = earth.apart(pings.places[2:], pings.places[:-2])
    moving = pings.speed[pings.speed > 10 * 24]
    top = min(TOP_SPEED, 2 * np.quantile(moving, 0.9)) if len(moving) else TOP_SPEED
    is_fast = np.minimum(pings.speed[1:-1], pings.speed[2:]) > top
    is_brief = pings.day[2:] - pings.day[:-2] < 0.5 / 24
    return np.pad((np.minimum(there, back) > np.maximum(0.1, across)) & (is_fast | is_brief & (across < 0.2)), 1)


def read_pings(book: Logbook) -> Pings:
    book.require("vehicle", "time", "latitude", "longitude")
    (vehicle, names), day, sieve = pd.factorize(book.texts("vehicle"), sort=True), moments(book), book.sieve
    north, east = book.numbers("latitude"), book.numbers("longitude")
    sieve.drop((names == "")[vehicle], "the vehicle is blank")
    sieve.drop(~np.isfinite(day), "the time is blank or unreadable")
    sieve.drop(~((np.abs(north) <= 90) & (np.abs(east) <= 180)) | (north == 0) & (east == 0), "there is no position")
    order = np.flatnonzero(sieve.kept)
    order = order[np.lexsort([day[order], vehicle[order]])]
    is_again = np.append(False, (np.diff(vehicle[order]) == 0) & (np.diff(day[order]) == 0))[: len(order)]
    if len(order) - is_again.sum() < 3 or not (day[order] % 1).any():
        raise twin.InputError(f"{book.file} has too few pings with a time of day. {twin.account(sieve.left_out)}")
    order = order[~is_again]
    pings = Pings(names, vehicle[order], day[order], earth.points(north[order], east[order]))
    is_wild = _is_wild(pings)
    counts = {"a vehicle's time is repeated": is_again.sum(), "the position leaps away and back": is_wild.sum()}
    sieve.left_out |= {reason: int(count) for reason, count in counts.items() if count}
    return pings.only(~is_wild)
