"""Synthetic pings, from the fleets' trips in a traced simulation."""

import heapq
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
    for name, own in trips.groupby("vehicle"):
        days = _ping_days(own, minutes, random)
        places = _drive(own, sites, days) + _position_errors(len(days), random)
        times = (start + pd.to_timedelta(days, "D")).round("s")
        tables.append(pd.DataFrame({"vehicle": name, "time": times, **earth.degrees(places)}))
    pings = pd.concat(tables).round({"latitude": 5, "longitude": 5})
    shuffled = pings.sample(frac=1, random_state=random, ignore_index=True)
    return shuffled, _truth(trips, start)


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
    first = trips.time.min() - UNLOADING * (1 + random.random())
    days = np.arange(first, trips.back.max() + UNLOADING, minutes / 1440)
    starts_outage = random.random(len(days)) < minutes / 20_000
    outage = np.ones(int(np.ceil(120 / minutes)))
    is_in_outage = np.convolve(starts_outage, outage)[: len(days)] > 0
    is_received = random.random(len(days)) > 0.05
    days = days[is_received & ~is_in_outage]
    is_repeated = random.random(len(days)) < 0.01
    return np.asarray(days.repeat(1 + is_repeated))


def _position_errors(count: int, random: np.random.Generator) -> np.ndarray:
    is_wild = random.random((count, 1)) < 0.001
    return np.asarray(np.where(is_wild, WILD_KM, JITTER_KM) * random.normal(size=(count, 3)))


def _drive(trips: pd.DataFrame, sites: pd.DataFrame, days: np.ndarray) -> np.ndarray:
    """Where one vehicle is on those days. Roads wind, and a detour takes a fifth of the way."""
    turns = trips[["time", "arrives", "unloaded", "back"]].to_numpy()
    share_at_turns = np.tile([0, 1, 1, 0], len(trips))
    share = np.interp(days, turns.ravel(), share_at_turns)
    trip = (np.searchsorted(trips.time, days) - 1).clip(0)
    home = earth.points_of(sites.loc[trips.origin])[trip]
    away = earth.points_of(sites.loc[trips.destination])[trip]
    straight = home + share[:, None] * (away - home)

    is_outward = days < trips.arrives.to_numpy()[trip]
    is_midway = np.abs(share - 0.5) < 0.1
    is_on_detour = trips.detour.to_numpy()[trip] & is_outward & is_midway
    winding_km = 0.04 * earth.apart(home, away) * np.sin(3 * np.pi * share)
    detour_km = DETOUR_KM * is_on_detour * np.cos(5 * np.pi * (share - 0.5))
    sideways = np.cross(home, away)
    scale = (winding_km + detour_km) / np.linalg.norm(sideways, axis=1)
    return np.asarray(straight + sideways * scale[:, None])


def _truth(trips: pd.DataFrame, start: pd.Timestamp) -> pd.DataFrame:
    truth = trips[["vehicle", "origin", "destination", "detour"]].assign(
        departed=start + pd.to_timedelta(trips.time, "D"),
        arrived=start + pd.to_timedelta(trips.arrives, "D"),
        days=trips.arrives - trips.time,
    )
    return truth.reset_index(drop=True)
