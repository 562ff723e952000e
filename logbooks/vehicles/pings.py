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
MOVING, TOP_SPEED = 10 * 24, 200 * 24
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
        return np.where(
            self.is_first, 0, np.append(0, earth.apart(self.places[1:], self.places[:-1]))
        )

    @cached_property
    def speed(self) -> np.ndarray:
        return np.asarray(self.km / np.where(self.is_first, np.nan, np.diff(self.day, prepend=0)))

    @cached_property
    def habits(self) -> tuple[np.ndarray, np.ndarray]:
        """For each ping, its vehicle's usual speed on the move, and its usual time between pings then."""
        is_moving = (self.speed > MOVING) & (self.km > 0.1)
        steps = pd.DataFrame(
            {"speed": self.speed[is_moving], "gap": np.diff(self.day, prepend=0)[is_moving]}
        )
        usual = steps.groupby(self.vehicle[is_moving]).median().reindex(range(len(self.names)))
        return usual.speed.fillna(MOVING).to_numpy()[self.vehicle], usual.gap.fillna(0).to_numpy()[
            self.vehicle
        ]

    def only(self, rows: np.ndarray) -> "Pings":
        return Pings(self.names, self.vehicle[rows], self.day[rows], self.places[rows])

    def table(self) -> pd.DataFrame:
        columns = {
            "vehicle": pd.Categorical.from_codes(self.vehicle, self.names),
            "time": toolkit.as_dates(self.day),
        }
        return pd.DataFrame(columns | earth.degrees(self.places) | {"km_per_hour": self.speed / 24})


def _is_wild(pings: Pings) -> np.ndarray:
    """A fix that leaps away and straight back: too fast for this fleet, or from a standstill."""
    there, back = pings.km[1:-1], pings.km[2:]
    across = earth.apart(pings.places[2:], pings.places[:-2])
    moving = pings.speed[pings.speed > MOVING]
    top = min(TOP_SPEED, 2 * np.quantile(moving, 0.9)) if len(moving) else TOP_SPEED
    is_fast = np.minimum(pings.speed[1:-1], pings.speed[2:]) > top
    is_brief = pings.day[2:] - pings.day[:-2] < 0.5 / 24
    return np.pad(
        (np.minimum(there, back) > np.maximum(0.1, across)) & (is_fast | is_brief & (across < 0.2)),
        1,
    )


def read_pings(book: Logbook) -> Pings:
    book.require("vehicle", "time", "latitude", "longitude")
    (vehicle, names), day, sieve = (
        pd.factorize(book.labels("vehicle"), sort=True),
        book.days("time"),
        book.sieve,
    )
    north, east = book.numbers("latitude"), book.numbers("longitude")
    sieve.drop((names == "")[vehicle], "the vehicle is blank")
    sieve.drop(~np.isfinite(day), "the time is blank or unreadable")
    sieve.drop(
        ~((np.abs(north) <= 90) & (np.abs(east) <= 180)) | (north == 0) & (east == 0),
        "there is no position",
    )
    order = np.flatnonzero(sieve.kept)
    # One whole number sorts several times faster than two keys do.
    milliseconds = ((day[order] - day[order].min(initial=np.inf)) * 86_400_000).astype(np.int64)
    order = order[np.argsort(vehicle[order] * (milliseconds.max(initial=0) + 1) + milliseconds)]
    is_again = np.append(False, (np.diff(vehicle[order]) == 0) & (np.diff(day[order]) == 0))[
        : len(order)
    ]
    if len(order) - is_again.sum() < 3 or not (day[order] % 1).any():
        raise twin.InputError(
            f"{book.file} has too few pings with a time of day. {toolkit.describe_left_out(sieve.left_out)}"
        )
    sieve.drop(_mask(len(day), order[is_again]), "a vehicle's time is repeated", is_meant=True)
    order = order[~is_again]
    pings = Pings(names, vehicle[order], day[order], earth.points(north[order], east[order]))
    is_wild = _is_wild(pings)
    sieve.drop(_mask(len(day), order[is_wild]), "the position leaps away and back")
    return pings.only(~is_wild)


def _mask(rows: int, places: np.ndarray) -> np.ndarray:
    return np.bincount(places, minlength=rows) > 0


def spans(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For runs of those lengths end to end: each member's run, and its place in it."""
    run = np.repeat(np.arange(len(counts)), counts)
    return run, np.arange(len(run)) - (np.cumsum(counts) - counts)[run]
