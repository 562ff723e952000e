"""Reads pings, and puts them in order without duplicates or wild fixes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

import twin
from logbooks.columns import Logbook
from logbooks.vehicles import earth
from twin import toolkit

TITLES = {
    "vehicle": (
        "vehicle",
        "vehicle_id",
        "truck",
        "truck_id",
        "plate",
        "registration",
        "device",
        "device_id",
        "asset",
    ),
    "time": ("timestamp", "datetime", "date_time", "recorded_at", "gps_time", "time", "date"),
    "date": ("date", "day"),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "lon", "lng", "long"),
}
MOVING_SPEED = 10 * 24
"""In km a day, as all speeds are."""
TOP_SPEED = 200 * 24


@dataclass(frozen=True, eq=False)
class Pings:
    """A fleet's pings, by vehicle and time. Every array has an entry for each ping.

    Attributes:
        names: Of the vehicles.
        vehicle: Its number among the names.
        day: Since 1970.
        places: Points, as `earth` has them.
    """

    names: pd.Index
    vehicle: np.ndarray
    day: np.ndarray
    places: np.ndarray

    @cached_property
    def is_first(self) -> np.ndarray:
        """Of its vehicle."""
        return np.asarray(np.diff(self.vehicle, prepend=-1) != 0)

    @property
    def gap(self) -> np.ndarray:
        """The days since the ping before. It means nothing for a vehicle's first."""
        return np.diff(self.day, prepend=0)

    @cached_property
    def km(self) -> np.ndarray:
        """From the vehicle's ping before."""
        steps = earth.apart(self.places[1:], self.places[:-1])
        return np.where(self.is_first, 0, np.append(0, steps))

    @cached_property
    def speed(self) -> np.ndarray:
        """Since the vehicle's ping before; NaN for its first."""
        return np.asarray(self.km / np.where(self.is_first, np.nan, self.gap))

    @cached_property
    def usual_speed(self) -> np.ndarray:
        """Its vehicle's, on the move."""
        return self._median_on_the_move(self.speed, default=MOVING_SPEED)

    @cached_property
    def usual_interval(self) -> np.ndarray:
        """The days between its vehicle's pings, on the move."""
        return self._median_on_the_move(self.gap, default=0)

    def _median_on_the_move(self, values: np.ndarray, default: float) -> np.ndarray:
        is_moving = (self.speed > MOVING_SPEED) & (self.km > 0.1)
        medians = pd.Series(values[is_moving]).groupby(self.vehicle[is_moving]).median()
        by_vehicle = medians.reindex(range(len(self.names))).fillna(default)
        return np.asarray(by_vehicle.to_numpy()[self.vehicle])

    def only(self, rows: np.ndarray) -> "Pings":
        """The pings that a mask selects."""
        return Pings(self.names, self.vehicle[rows], self.day[rows], self.places[rows])

    def with_added(self, rows: np.ndarray, day: np.ndarray, places: np.ndarray) -> "Pings":
        """With a new ping, of the same vehicle, before each of those `rows`."""
        return Pings(
            self.names,
            np.insert(self.vehicle, rows, self.vehicle[rows]),
            np.insert(self.day, rows, day),
            np.insert(self.places, rows, places, axis=0),
        )

    def table(self) -> pd.DataFrame:
        """With names, dates and degrees."""
        columns = {
            "vehicle": pd.Categorical.from_codes(self.vehicle, self.names),
            "time": toolkit.as_dates(self.day),
            **earth.degrees(self.places),
            "km_per_hour": self.speed / 24,
        }
        return pd.DataFrame(columns)


def read_pings(book: Logbook) -> Pings:
    """The usable pings. The book's sieve notes the others."""
    book.require("vehicle", "time", "latitude", "longitude")
    vehicle, names = pd.factorize(book.labels("vehicle"), sort=True)
    day = book.days("time")
    north = book.numbers("latitude")
    east = book.numbers("longitude")
    sieve = book.sieve
    sieve.drop((names == "")[vehicle], "the vehicle is blank")
    sieve.drop(~np.isfinite(day), "the time is blank or unreadable")
    sieve.drop(~_is_position(north, east), "there is no position")

    rows = _in_order(np.flatnonzero(sieve.kept), vehicle, day)
    is_repeat = _is_repeat(vehicle[rows], day[rows])
    repeats = rows[is_repeat]
    rows = rows[~is_repeat]
    has_time_of_day = (day[rows] % 1).any()
    if len(rows) < 3 or not has_time_of_day:
        left_out = toolkit.describe_left_out(sieve.left_out)
        raise twin.InputError(f"{book.file} has too few pings with a time of day. {left_out}")
    sieve.drop(_mask(len(day), repeats), "a vehicle's time is repeated", is_meant=True)

    places = earth.points(north[rows], east[rows])
    pings = Pings(names, vehicle[rows], day[rows], places)
    is_wild = _is_wild(pings)
    sieve.drop(_mask(len(day), rows[is_wild]), "the position leaps away and back")
    return pings.only(~is_wild)


def _is_position(north: np.ndarray, east: np.ndarray) -> np.ndarray:
    is_on_earth = (np.abs(north) <= 90) & (np.abs(east) <= 180)
    has_no_fix = (north == 0) & (east == 0)
    return np.asarray(is_on_earth & ~has_no_fix)


def _in_order(rows: np.ndarray, vehicle: np.ndarray, day: np.ndarray) -> np.ndarray:
    """By vehicle and time. One whole number sorts several times faster than two keys do."""
    elapsed = day[rows] - day[rows].min(initial=np.inf)
    milliseconds = (elapsed * 86_400_000).astype(np.int64)
    span = milliseconds.max(initial=0) + 1
    return rows[np.argsort(vehicle[rows] * span + milliseconds)]


def _is_repeat(vehicle: np.ndarray, day: np.ndarray) -> np.ndarray:
    is_repeat = np.zeros(len(day), bool)
    is_repeat[1:] = (np.diff(vehicle) == 0) & (np.diff(day) == 0)
    return is_repeat


def _is_wild(pings: Pings) -> np.ndarray:
    """A fix that leaps away and straight back: too fast for this fleet, or from a standstill."""
    km_there = pings.km[1:-1]
    km_back = pings.km[2:]
    km_without = earth.apart(pings.places[2:], pings.places[:-2])
    is_leap = np.minimum(km_there, km_back) > np.maximum(0.1, km_without)
    slower_leg = np.minimum(pings.speed[1:-1], pings.speed[2:])
    is_too_fast = slower_leg > _top_speed(pings)
    is_brief = pings.day[2:] - pings.day[:-2] < 0.5 / 24
    is_from_standstill = is_brief & (km_without < 0.2)
    return np.pad(is_leap & (is_too_fast | is_from_standstill), 1)


def _top_speed(pings: Pings) -> float:
    moving = pings.speed[pings.speed > MOVING_SPEED]
    if not len(moving):
        return TOP_SPEED
    return min(TOP_SPEED, 2 * float(np.quantile(moving, 0.9)))


def _mask(size: int, rows: np.ndarray) -> np.ndarray:
    return np.bincount(rows, minlength=size) > 0


def spans(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of those lengths end to end: each member's run, and its offset in it."""
    run = np.repeat(np.arange(len(counts)), counts)
    starts = np.cumsum(counts) - counts
    return run, np.arange(len(run)) - starts[run]
