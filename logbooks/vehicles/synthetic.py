"""Synthetic pings, from the fleets' trips in a traced simulation."""

import heapq
import math
from collections import defaultdict

import numpy as np
import pandas as pd

import twin
from logbooks.vehicles import earth

UNLOADING = 0.5 / 24
JITTER_KM = 0.02
WILD_KM = 50
DETOUR_KM = 25


def synthetic_pings(
    model: twin.Model, minutes: float = 5, detours: float = 0.02, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Makes up the GPS pings of the model's fleets, for trying `tracks` against a known truth.

    The pings jitter by 20 m, and are out of order. Some are lost, for hours at a time; others are
    repeated or wild.

    Args:
        model: One with fleets that drive between sites with coordinates.
        minutes: The time between a vehicle's pings.
        detours: The share of outward trips that take a detour.
        seed: Of the simulation and the noise.

    Returns:
        The pings, and the true outward trips.

    Raises:
        InputError: No fleet made such a trip.
    """
    events = twin.Simulation(model, seed=seed, trace=True).run().events
    random = np.random.default_rng(abs(seed))
    sites = earth.located_sites(model).set_index("site")
    start = pd.Timestamp(model.network.settings.start)
    trips = _round_trips(events, sites)
    trips["vehicle"] = _assign_vehicles(trips)
    trips["detour"] = random.random(len(trips)) < detours

    tables = []
    for _, own in trips.groupby("vehicle"):
        tables.append(_pings_of(own, sites, start, minutes, random))
    pings = pd.concat(tables)
    shuffled = pings.sample(frac=1, random_state=random, ignore_index=True)
    return shuffled, _truth(trips, start)


def _pings_of(
    trips: pd.DataFrame,
    sites: pd.DataFrame,
    start: pd.Timestamp,
    minutes: float,
    random: np.random.Generator,
) -> pd.DataFrame:
    """Those of one vehicle."""
    days = _ping_days(trips, minutes, random)
    errors = _position_errors(len(days), random)
    places = _drive(trips, sites, days) + errors
    times = start + pd.to_timedelta(days, "D")
    columns = {
        "vehicle": trips.vehicle.iloc[0],
        "time": times.round("s"),
        **earth.degrees(places),
    }
    return pd.DataFrame(columns).round({"latitude": 5, "longitude": 5})


def _round_trips(events: pd.DataFrame, sites: pd.DataFrame) -> pd.DataFrame:
    """Each leaves at its `time`, `arrives`, is `unloaded`, and is `back`."""
    returns = events[events.event == "vehicle_back"].set_index("shipment").time
    trips = events[events.event == "vehicle_left"].astype({"origin": "str", "destination": "str"})
    trips["back"] = trips.shipment.map(returns) + UNLOADING
    trips["unloaded"] = trips.arrives + UNLOADING
    is_located = trips.origin.isin(sites.index) & trips.destination.isin(sites.index)
    trips = trips[trips.back.notna() & is_located]
    if trips.empty:
        raise twin.InputError(
            "No fleet of the model made a trip between two sites with coordinates."
        )
    return trips.copy()


def _assign_vehicles(trips: pd.DataFrame) -> list[str]:
    """The vehicle of its site that has waited longest, or a new one."""
    fleets: dict[str, list[tuple[float, str]]] = defaultdict(list)
    names = []
    for trip in trips.itertuples():
        fleet = fleets[trip.origin]  # a heap of when each vehicle is free
        if fleet and fleet[0][0] < trip.time:
            _, name = heapq.heappop(fleet)
        else:
            name = f"{trip.origin} {len(fleet) + 1}"
        heapq.heappush(fleet, (trip.back + UNLOADING, name))
        names.append(name)
    return names


def _ping_days(trips: pd.DataFrame, minutes: float, random: np.random.Generator) -> np.ndarray:
    """When one vehicle is heard: with outages of two hours, single losses, and repeats."""
    head_start = UNLOADING * (1 + random.random())
    first = trips.time.min() - head_start
    last = trips.back.max() + UNLOADING
    days = np.arange(first, last, minutes / 1440)
    is_in_outage = _outages(len(days), minutes, random)
    is_received = random.random(len(days)) > 0.05
    days = days[is_received & ~is_in_outage]
    is_repeated = random.random(len(days)) < 0.01
    return np.asarray(days.repeat(1 + is_repeated))


def _outages(count: int, minutes: float, random: np.random.Generator) -> np.ndarray:
    """Which of so many pings fall in an outage. One starts about every two weeks."""
    starts = random.random(count) < minutes / 20_000
    length = math.ceil(120 / minutes)
    running = np.convolve(starts, np.ones(length))
    return running[:count] > 0


def _position_errors(count: int, random: np.random.Generator) -> np.ndarray:
    is_wild = random.random((count, 1)) < 0.001
    return np.asarray(np.where(is_wild, WILD_KM, JITTER_KM) * random.normal(size=(count, 3)))


def _drive(trips: pd.DataFrame, sites: pd.DataFrame, days: np.ndarray) -> np.ndarray:
    """Where one vehicle is on those days. Roads wind, and a detour takes a fifth of the way."""
    trip, share = _progress(trips, days)
    home = earth.points_of(sites.loc[trips.origin])
    away = earth.points_of(sites.loc[trips.destination])
    arrives = trips.arrives.to_numpy()
    has_detour = trips.detour.to_numpy()
    takes_detour = has_detour[trip] & (days < arrives[trip])
    return _on_the_road(home[trip], away[trip], share, takes_detour)


def _progress(trips: pd.DataFrame, days: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The trip on each of those days, and the share of the way out at which the vehicle is."""
    turns = trips[["time", "arrives", "unloaded", "back"]].to_numpy()
    share_at_turns = np.tile([0, 1, 1, 0], len(trips))
    share = np.interp(days, turns.ravel(), share_at_turns)
    trips_begun = np.searchsorted(trips.time, days)
    trip = np.maximum(trips_begun - 1, 0)
    return trip, share


def _on_the_road(
    home: np.ndarray, away: np.ndarray, share: np.ndarray, takes_detour: np.ndarray
) -> np.ndarray:
    way = away - home
    straight = home + share[:, None] * way
    aside_km = _winding_km(earth.apart(home, away), share)
    aside_km += takes_detour * _detour_km(share)
    sideways = np.cross(home, away)
    scale = aside_km / np.linalg.norm(sideways, axis=1)
    return np.asarray(straight + sideways * scale[:, None])


def _winding_km(length: np.ndarray, share: np.ndarray) -> np.ndarray:
    three_bends = np.sin(3 * np.pi * share)
    return np.asarray(0.04 * length * three_bends)


def _detour_km(share: np.ndarray) -> np.ndarray:
    from_middle = share - 0.5
    is_midway = np.abs(from_middle) < 0.1
    bulge = np.cos(5 * np.pi * from_middle)
    return np.asarray(DETOUR_KM * is_midway * bulge)


def _truth(trips: pd.DataFrame, start: pd.Timestamp) -> pd.DataFrame:
    truth = trips[["vehicle", "origin", "destination", "detour"]].assign(
        departed=start + pd.to_timedelta(trips.time, "D"),
        arrived=start + pd.to_timedelta(trips.arrives, "D"),
        days=trips.arrives - trips.time,
    )
    return truth.reset_index(drop=True)
