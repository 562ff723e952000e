"""Synthetic pings, from the fleets' trips in a traced simulation."""

import heapq
from collections import defaultdict

import numpy as np
import pandas as pd

import twin
from logbooks.vehicles import earth

UNLOADING = 0.5 / 24
JITTER, DETOUR = 0.02, 25


def _assigned(trips: pd.DataFrame) -> list[str]:
    """The vehicle of its site that has waited longest, or a new one."""
    waiting: dict[str, list[tuple[float, str]]] = defaultdict(list)
    names: list[str] = []
    for trip in trips.itertuples():
        own = waiting[trip.origin]
        names.append(
            heapq.heappop(own)[1]
            if own and own[0][0] < trip.time
            else f"{trip.origin} {len(own) + 1}"
        )
        heapq.heappush(own, (trip.back + UNLOADING, names[-1]))
    return names


def _drive(own: pd.DataFrame, sites: pd.DataFrame, days: np.ndarray) -> np.ndarray:
    """Roads wind, and a detour swings out over a fifth of the way."""
    edges = own[["time", "arrives", "unloaded", "back"]].to_numpy()
    share = np.interp(days, edges.ravel(), np.tile([0, 1, 1, 0], len(own)))
    trip = (np.searchsorted(own.time, days) - 1).clip(0)
    home, away = (earth.points_of(sites.loc[own[end]])[trip] for end in ("origin", "destination"))
    is_astray = own.detour.to_numpy()[trip] & (days < edges[trip, 1]) & (np.abs(share - 0.5) < 0.1)
    side = np.cross(home, away)
    aside = 0.04 * earth.apart(home, away) * np.sin(
        3 * np.pi * share
    ) + DETOUR * is_astray * np.cos(5 * np.pi * (share - 0.5))
    return np.asarray(
        home
        + share[:, None] * (away - home)
        + side * (aside / np.linalg.norm(side, axis=1))[:, None]
    )


def synthetic_pings(
    model: twin.Model, minutes: float = 5, detours: float = 0.02, seed: int = 0
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Pings so many `minutes` apart, and the true outward trips, of which that share take a detour.

    The pings jitter by 20 m, and are out of order. Some are lost, for hours at a time; others repeated or wild.
    """
    events, random = (
        twin.Simulation(model, seed=seed, trace=True).run().events,
        np.random.default_rng(abs(seed)),
    )
    sites, back = (
        earth.located_sites(model).set_index("site"),
        events[events.event == "vehicle_back"].set_index("shipment").time,
    )
    trips = events[events.event == "vehicle_left"].astype({"origin": "str", "destination": "str"})
    trips = trips.assign(
        back=trips.shipment.map(back) + UNLOADING, unloaded=trips.arrives + UNLOADING
    )
    trips = trips[
        trips.back.notna() & trips.origin.isin(sites.index) & trips.destination.isin(sites.index)
    ]
    if trips.empty:
        raise twin.InputError(
            "No fleet of the model made a trip between two sites with coordinates."
        )
    trips = trips.assign(vehicle=_assigned(trips), detour=random.random(len(trips)) < detours)
    start, tables = pd.Timestamp(model.network.settings.start), []
    for name, own in trips.groupby("vehicle"):
        days = np.arange(
            own.time.min() - UNLOADING * (1 + random.random()),
            own.back.max() + UNLOADING,
            minutes / 1440,
        )
        is_silent = (
            np.convolve(
                random.random(len(days)) < minutes / 20_000,
                np.ones(int(np.ceil(120 / minutes))),
                "full",
            )[: len(days)]
            > 0
        )
        days = days[~is_silent & (random.random(len(days)) > 0.05)]
        days = days.repeat(1 + (random.random(len(days)) < 0.01))
        errors = np.where(random.random((len(days), 1)) < 0.001, 50, JITTER) * random.normal(
            size=(len(days), 3)
        )
        place = earth.degrees(_drive(own, sites, days) + errors)
        tables.append(
            pd.DataFrame(
                {"vehicle": name, "time": (start + pd.to_timedelta(days, "D")).round("s"), **place}
            )
        )
    times = {
        name: start + pd.to_timedelta(trips[column], "D")
        for name, column in (("departed", "time"), ("arrived", "arrives"))
    }
    truth = trips[["vehicle", "origin", "destination", "detour"]].assign(
        **times, days=trips.arrives - trips.time
    )
    pings = pd.concat(tables).round({"latitude": 5, "longitude": 5})
    return pings.sample(frac=1, random_state=random, ignore_index=True), truth.reset_index(
        drop=True
    )
