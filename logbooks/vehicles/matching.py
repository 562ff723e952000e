"""Matches fuel-card or delivery records to the vehicles that stood there at the time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from logbooks.columns import Logbook
from logbooks.vehicles import earth, pings
from twin import toolkit

TITLES = pings.TITLES | {
    "time": (*pings.TITLES["time"], "transaction_time", "transaction_date", "delivered"),
    "site": ("site", "customer", "destination", "location", "station"),
}
CLOCK_ERROR = 0.25 / 24
"""A record's time may be so far off."""
LEAST_SCORE = 0.05
CANDIDATES = 24
"""So many of the nearest moments of stops are scored for each record."""


@dataclass(frozen=True, eq=False)
class _Events:
    """When and where each record was made. A bare date is its noon, give or take half a day."""

    day: np.ndarray
    leeway: np.ndarray
    places: np.ndarray
    vehicle: pd.Series
    """As the record names it, in lower case."""

    @property
    def is_known(self) -> np.ndarray:
        return np.asarray(np.isfinite(self.places.sum(axis=1) + self.day))


def match(
    book: Logbook,
    stops: pd.DataFrame,
    seen: pings.Pings,
    sites: pd.DataFrame,
    radius: float,
    notes: list[str],
) -> pd.DataFrame:
    """The records, each with the vehicle that fits it best. Adds to the `notes`.

    The new columns are the `matched` vehicle; its `score`, 1 at the very place and time; and how
    many `rivals` fit. A vehicle that the record names is preferred, and `agrees` says if it fits.
    """
    events = _read_events(book, sites)
    count = len(events.day)
    unknown = int((~events.is_known).sum())
    if unknown:
        notes.append(
            f"{unknown:,} of {count:,} records ({unknown / count:.1%}) can't be matched, "
            "since their time or place is blank or unknown."
        )
    best = _best(_fits(events, stops, seen.names, radius), count)
    can_tell = events.is_known & _was_tracked(events, seen)
    best["agrees"] = best.agrees.astype("boolean").where(can_tell)
    clashing = {name: f"{name} (given)" for name in best}
    records = book.cells.reset_index(drop=True).rename(columns=clashing)
    return records.join(best)


def _read_events(book: Logbook, sites: pd.DataFrame) -> _Events:
    book.require("time")
    day = book.days("time")
    is_bare_date = day % 1 == 0
    leeway = 0.5 * is_bare_date
    return _Events(day + leeway, leeway, _places(book, sites), book.texts("vehicle").str.casefold())


def _places(book: Logbook, sites: pd.DataFrame) -> np.ndarray:
    if "latitude" in book.titles or "site" not in book.titles:
        book.require("latitude", "longitude")
        return earth.points(book.numbers("latitude"), book.numbers("longitude"))
    known = sites.set_index(sites.site.map(toolkit.keyword))
    known = known[~known.index.duplicated()]
    named = book.texts("site").map(toolkit.keyword)
    return earth.points_of(known.reindex(named))


def _candidates(
    events: _Events, stops: pd.DataFrame, radius: float
) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a record and a stop that are near in place and time."""
    from scipy.spatial import KDTree

    # Place is measured in radii and time in steps, so that one distance covers both.
    step = max(events.leeway.max(), CLOCK_ERROR)
    stop, times = _moments(stops, step)
    places = earth.points_of(stops)[stop]
    tree = KDTree(np.column_stack([places / radius, times / step]))

    known = np.flatnonzero(events.is_known)
    asked = np.column_stack([events.places / radius, events.day / step])
    _, nearest = tree.query(asked[known], CANDIDATES, distance_upper_bound=4)
    row = known.repeat(CANDIDATES)
    moment = nearest.ravel()
    is_found = moment < len(stop)
    return row[is_found], stop[moment[is_found]]


def _moments(stops: pd.DataFrame, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Times a `step` apart that cover each stop, each with its stop's row."""
    start = stops.start.to_numpy()
    length = stops.end.to_numpy() - start
    steps = np.ceil(length / step).astype(int)
    stop, offset = pings.spans(steps + 1)
    return stop, start[stop] + step * offset


def _fits(events: _Events, stops: pd.DataFrame, names: pd.Index, radius: float) -> pd.DataFrame:
    """The vehicles that may have made each record."""
    row, stop = _candidates(events, stops, radius)
    found = stops.iloc[stop]
    columns = {
        "row": row,
        "matched": names[found.vehicle],
        "score": _scores(events, row, found, radius),
    }
    fits = pd.DataFrame(columns)
    fits = fits[fits.score >= LEAST_SCORE]
    named = events.vehicle.to_numpy()[fits.row]
    matched = fits.matched.str.casefold().to_numpy()
    return fits.assign(agrees=matched == named)


def _scores(events: _Events, row: np.ndarray, stops: pd.DataFrame, radius: float) -> np.ndarray:
    """A bell curve of the distance and the lag between each of those records and its stop."""
    day = events.day[row]
    early = stops.start.to_numpy() - day
    late = day - stops.end.to_numpy()
    lag = np.maximum(early, late) - events.leeway[row]
    km = earth.apart(earth.points_of(stops), events.places[row])
    in_place = km / radius
    in_time = lag.clip(0) / CLOCK_ERROR
    squared = in_place**2 + in_time**2
    return np.asarray(np.exp(-squared / 2))


def _best(fits: pd.DataFrame, count: int) -> pd.DataFrame:
    """A row for each of so many records."""
    fits = fits.sort_values(["agrees", "score"], ascending=False)
    fits = fits.drop_duplicates(["row", "matched"])
    rivals = fits.groupby("row").row.transform("size") - 1
    best = fits.assign(rivals=rivals).drop_duplicates("row").set_index("row")
    unmatched = {"matched": "", "score": 0, "rivals": 0, "agrees": False}
    return best.reindex(range(count)).fillna(unmatched).astype({"rivals": int})


def _was_tracked(events: _Events, seen: pings.Pings) -> np.ndarray:
    """Whether the pings of the vehicle that each record names span its time."""
    heard = pd.Series(seen.day).groupby(seen.vehicle).agg(["min", "max"])
    heard.index = seen.names[heard.index].str.casefold()
    heard = heard.reindex(events.vehicle)
    had_begun = heard["min"].to_numpy() <= events.day + events.leeway
    went_on = events.day - events.leeway <= heard["max"].to_numpy()
    return np.asarray(had_begun & went_on)
