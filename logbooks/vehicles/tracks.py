"""From pings to histories of transit and dwell times."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from logbooks.columns import Logbook
from logbooks.omissions import left_out
from logbooks.vehicles import earth, flags, matching, trips
from logbooks.vehicles.pings import TITLES, Pings, read_pings
from twin import toolkit

_WORKINGS = ["first", "last", "is_whole"]


@dataclass(frozen=True, eq=False, repr=False)
class Tracks:
    """`transits` and `dwells` go into a model as histories, for cells such as `fit(transits.days)`."""

    transits: pd.DataFrame
    dwells: pd.DataFrame
    lanes: pd.DataFrame
    stops: pd.DataFrame
    hot_spots: pd.DataFrame
    meetings: pd.DataFrame
    flags: pd.DataFrame
    matches: pd.DataFrame
    sites: pd.DataFrame
    notes: tuple[str, ...]
    _pings: Pings

    @cached_property
    def pings(self) -> pd.DataFrame:
        """Those that were used, in order, with their speeds."""
        return self._pings.table()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        names = "transits", "dwells", "lanes", "stops", "hot_spots", "meetings", "flags"
        # A model would take `lanes` for its own table.
        tables = {name.replace("lanes", "routes"): getattr(self, name) for name in names}
        return tables | ({"matches": self.matches} if len(self.matches) else {})

    @property
    def headline(self) -> str:
        seen = f"{len(self._pings.day):,} pings of {self._pings.is_first.sum():,} vehicles"
        found = f"{len(self.transits):,} trips on {len(self.lanes):,} routes"
        return f"{seen} hold {found}. {len(self.flags):,} stops, hours or routes are unusual."


def _dated(
    table: pd.DataFrame, names: pd.Index, start: str = "start", end: str = "end"
) -> pd.DataFrame:
    times = {
        "start": toolkit.as_dates(table.start.to_numpy()),
        "end": toolkit.as_dates(table.end.to_numpy()),
    }
    vehicles = {each: names[table[each]] for each in ("vehicle", "other") if each in table}
    table = table.assign(days=(table.end - table.start).round(6), **times, **vehicles)
    return (
        table.drop(columns=_WORKINGS, errors="ignore")
        .rename(columns={"start": start, "end": end})
        .reset_index(drop=True)
    )


def tracks(
    model: twin.Model,
    pings: twin.TableSource,
    records: twin.TableSource | None = None,
    *,
    radius: float = 0.5,
    progress: Callable[[int, int], None] = lambda done, planned: None,
    **spelling: Unpack[twin.Spelling],
) -> Tracks:
    """A stop within `radius` km of a site is at it. `records` are matched to vehicles by place and time.

    `columns` names the pings' vehicle, time, latitude or longitude, where their titles aren't usual ones. Those of
    the records start with `match.`.
    """
    from logbooks.vehicles import stops as stopping

    if not 0 < radius <= 100:
        raise twin.InputError(f"The radius is {radius:g} km. Give more than 0, and at most 100.")
    sites = earth.located_sites(model)
    columns = dict(spelling.pop("columns", None) or {})
    of_records = {name: columns.pop(name) for name in list(columns) if name.startswith("match.")}
    book = Logbook(pings, TITLES, **spelling | {"columns": columns})
    progress(1, 4)
    heard = read_pings(book)
    notes = left_out(book)
    seen = stopping.with_silent_visits(heard, sites, radius)
    stops, odometer = stopping.find_stops(seen, sites, radius)
    progress(2, 4)
    stops = stopping.located(stops, sites, radius)
    if not (stops.site != "").any():
        nearest = (
            f"the nearest is {stops.nearest_km.min():,.1f} km from one"
            if len(stops)
            else "none stopped at all"
        )
        raise twin.InputError(
            f"No vehicle stopped at a site: {nearest}. Check the coordinates, or widen the radius."
        )
    visits = trips.find_visits(stops, odometer, seen.is_first)
    driven, spots = (
        trips.with_pauses(trips.find_trips(visits, odometer), stops, seen.day),
        stopping.hot_spots(stops),
    )
    is_unseen = trips.is_unseen(driven, seen)
    dwells = visits[trips.are_timed(visits, driven[is_unseen])]
    stops = trips.as_heard(stops, driven[is_unseen], seen.day)
    is_doubtful = trips.is_doubtful(driven[~is_unseen]).reindex(driven.index, fill_value=False)
    driven = driven[~is_unseen & ~is_doubtful].reset_index(drop=True)
    progress(3, 4)
    notes += [
        f"{row.stops:,} stops lie {row.nearest_km:.1f} km from {row.nearest}, where none was. Check its coordinates."
        for row in spots[(spots.nearest_km < 10 * radius) & ~spots.nearest.isin(visits.site)][
            :5
        ].itertuples()
    ]
    if is_unseen.any():
        notes.append(
            f"Left out {is_unseen.sum():,} trips ({is_unseen.mean():.1%}) with no ping on most of the way, "
            "and the dwells next to them, since their times are unknown."
        )
    if is_doubtful.any():
        notes.append(
            f"Left out {is_doubtful.sum():,} very slow trips ({is_doubtful.mean():.1%}) that were mostly silence."
        )
    if parked := (driven.stood > np.maximum(0.25, 0.5 * (driven.end - driven.start))).sum():
        notes.append(
            f"{parked:,} trips are mostly a stop of six hours or more. If that is at a depot, add it as a site."
        )
    if (
        len(driven)
        and (seen.habits[1][driven["first"]] > (driven.end - driven.start) / 3).mean() > 0.25
    ):
        notes.append(
            "Many trips are shorter than three pings' time, so some visits are missed and the times are rough."
        )
    spelling.pop("sheet", None)
    matches = pd.DataFrame()
    if records is not None:
        other = Logbook(
            records,
            matching.TITLES,
            "match.",
            **spelling | {"columns": toolkit.titles_for("match", of_records)},
        )
        other.zone = book.zone
        matches = matching.match(other, stops, seen, sites, radius, notes)
    transits = _dated(
        driven.round({"km": 1, "stood": 6, "silence": 6}), seen.names, "departed", "arrived"
    )
    return Tracks(
        transits,
        _dated(dwells, seen.names, "arrived", "departed"),
        trips.lanes(transits, model),
        _dated(stops, seen.names),
        spots,
        _dated(stopping.meetings(stops), seen.names),
        _dated(flags.find_flags(stops, driven, seen), seen.names),
        matches,
        sites,
        tuple(notes),
        heard,
    )
