"""From pings to histories of transit and dwell times."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from logbooks.columns import Logbook
from logbooks.vehicles import earth, flags, matching, shared_places, trips
from logbooks.vehicles import stops as stopping
from logbooks.vehicles.pings import TITLES, Pings, read_pings
from twin import toolkit

_WORKINGS = ["first", "last", "is_whole"]


@dataclass(frozen=True, eq=False, repr=False)
class Tracks:
    """What a fleet's pings show.

    Attributes:
        transits: Each trip from site to site. It goes into a model as a history, for cells such
            as `fit(transits.days)`.
        dwells: Each visit to a site, likewise.
        lanes: The trips of each origin and destination, summed up beside the model's mean.
        stops: Every stop, at a site or not.
        hot_spots: Places with many stops that are no site.
        meetings: Two vehicles that stood together away from any site.
        flags: Unusual stops, hours and routes.
        matches: The records, if any were given, each with the vehicle that fits it.
        sites: The model's sites that have coordinates.
        notes: What was left out, and what to check.
    """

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
        """What is saved, by name."""
        tables = {
            "transits": self.transits,
            "dwells": self.dwells,
            "routes": self.lanes,  # a model would take `lanes` for its own table
            "stops": self.stops,
            "hot_spots": self.hot_spots,
            "meetings": self.meetings,
            "flags": self.flags,
        }
        if len(self.matches):
            tables["matches"] = self.matches
        return tables

    @property
    def headline(self) -> str:
        """The counts, in a sentence or two."""
        seen = f"{len(self._pings.day):,} pings of {self._pings.is_first.sum():,} vehicles"
        found = f"{len(self.transits):,} trips on {len(self.lanes):,} routes"
        return f"{seen} hold {found}. {len(self.flags):,} stops, hours or routes are unusual."


def tracks(
    model: twin.Model,
    pings: twin.TableSource,
    records: twin.TableSource | None = None,
    *,
    radius: float = 0.5,
    records_spelling: twin.Spelling | None = None,
    progress: Callable[[int, int], None] = lambda done, planned: None,
    **spelling: Unpack[twin.Spelling],
) -> Tracks:
    """Finds the stops, visits and trips in a fleet's GPS pings.

    Args:
        model: Its sites need a latitude and a longitude.
        pings: A file or table with a vehicle, a time, a latitude and a longitude.
        records: Fuel-card or delivery records, to match to vehicles by place and time.
        radius: A stop within so many km of a site is at it.
        records_spelling: How to read the records, if not as the pings are.
        progress: Called with the stages done and planned.
        **spelling: How to read the files: `sheet`, `decimal`, `day_first` and `columns`, as in
            `twin.Spelling`. `columns` gives titles that aren't usual ones, by role. The roles
            of the records start with `match.`.

    Returns:
        Histories of transit and dwell times, and what is unusual.

    Raises:
        InputError: Most pings can't be used, or no vehicle stopped at a site.
    """
    if not 0 < radius <= 100:
        raise twin.InputError(f"The radius is {radius:g} km. Give more than 0, and at most 100.")
    sites = earth.located_sites(model)
    of_pings, of_records = _split_columns(spelling.pop("columns", None) or {})
    book = Logbook(pings, TITLES, **spelling | {"columns": of_pings})
    progress(1, 4)

    heard = read_pings(book)
    notes = book.left_out()
    seen = stopping.with_silent_visits(heard, sites, radius)
    stops, odometer = stopping.find_stops(seen, sites, radius)
    progress(2, 4)

    stops = stopping.located(stops, shared_places.one_for_each_place(sites), radius)
    _require_a_visit(stops)
    hot_spots = stopping.hot_spots(stops)
    visits = trips.find_visits(stops, odometer, seen.is_first)
    notes += _misplaced_sites(hot_spots, visits, radius)
    notes += shared_places.notes(sites, visits)
    driven = shared_places.on_lanes(trips.find_trips(visits, odometer), sites, model)
    driven = trips.with_pauses(driven, stops, seen.day)
    driven, unseen = _timed_trips(driven, seen, notes)
    notes += _cautions(driven, seen)
    dwells = visits[trips.are_timed(visits, unseen)]
    stops = trips.as_heard(stops, unseen, seen.day)
    progress(3, 4)

    matches = pd.DataFrame()
    if records is not None:
        spelling.pop("sheet", None)
        spelling = (records_spelling or spelling).copy()
        of_records |= spelling.get("columns") or {}
        spelling["columns"] = toolkit.titles_for("match", of_records)
        record_book = Logbook(records, matching.TITLES, "match.", **spelling)
        record_book.zone = book.zone
        matches = matching.match(record_book, stops, seen, sites, radius, notes)

    rounded = driven.round({"km": 1, "stood": 6, "silence": 6})
    transits = _dated(rounded, seen.names, "departed", "arrived")
    return Tracks(
        transits=transits,
        dwells=_dated(dwells, seen.names, "arrived", "departed"),
        lanes=trips.lanes(transits, model),
        stops=_dated(stops, seen.names),
        hot_spots=hot_spots,
        meetings=_dated(stopping.meetings(stops), seen.names),
        flags=_dated(flags.find_flags(stops, driven, seen), seen.names),
        matches=matches,
        sites=sites,
        notes=tuple(notes),
        _pings=heard,
    )


def _split_columns(columns: Mapping[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """The titles of the pings, and those of the records."""
    of_pings = dict(columns)
    of_records = {role: of_pings.pop(role) for role in columns if role.startswith("match.")}
    return of_pings, of_records


def _require_a_visit(stops: pd.DataFrame) -> None:
    if (stops.site != "").any():
        return
    nearest = "none stopped at all"
    if len(stops):
        nearest = f"the nearest is {stops.nearest_km.min():,.1f} km from one"
    raise twin.InputError(
        f"No vehicle stopped at a site: {nearest}. "
        f"Check the coordinates, or widen {toolkit.option('radius')}."
    )


def _misplaced_sites(hot_spots: pd.DataFrame, visits: pd.DataFrame, radius: float) -> list[str]:
    """Notes on hot spots beside a site that nobody visited."""
    is_near = hot_spots.nearest_km < 10 * radius
    is_visited = hot_spots.nearest.isin(visits.site)
    return [
        f"{row.stops:,} stops lie {row.nearest_km:.1f} km from {row.nearest}, where none was. "
        "Check its coordinates."
        for row in hot_spots[is_near & ~is_visited].head(5).itertuples()
    ]


def _timed_trips(
    driven: pd.DataFrame, seen: Pings, notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The trips whose times can be trusted, and those that were unseen. Adds to the `notes`."""
    is_unseen = trips.is_unseen(driven, seen)
    if is_unseen.any():
        notes.append(
            f"Left out {is_unseen.sum():,} trips ({is_unseen.mean():.1%}) with no ping on most of "
            "the way, and the dwells next to them, since their times are unknown."
        )
    is_doubtful = trips.is_doubtful(driven[~is_unseen])
    is_doubtful = is_doubtful.reindex(driven.index, fill_value=False)
    if is_doubtful.any():
        notes.append(
            f"Left out {is_doubtful.sum():,} very slow trips ({is_doubtful.mean():.1%}) "
            "that were mostly silence."
        )
    timed = driven[~is_unseen & ~is_doubtful]
    return timed.reset_index(drop=True), driven[is_unseen]


def _cautions(driven: pd.DataFrame, seen: Pings) -> list[str]:
    cautions = []
    days = driven.end - driven.start
    is_parked = driven.stood > np.maximum(0.25, 0.5 * days)
    if is_parked.any():
        cautions.append(
            f"{is_parked.sum():,} trips are mostly a stop of six hours or more. "
            "If that is at a depot, add it as a site."
        )
    has_few_pings = seen.usual_interval[driven["first"]] > days / 3
    if has_few_pings.mean() > 0.25:
        cautions.append(
            "Many trips are shorter than three pings' time, "
            "so some visits are missed and the times are rough."
        )
    return cautions


def _dated(
    table: pd.DataFrame, names: pd.Index, start: str = "start", end: str = "end"
) -> pd.DataFrame:
    """For the reader: with vehicles' names, `days`, and dates in columns of those names."""
    table = table.assign(
        days=(table.end - table.start).round(6),
        start=toolkit.as_dates(table.start.to_numpy()),
        end=toolkit.as_dates(table.end.to_numpy()),
        vehicle=names[table.vehicle],
    )
    if "other" in table:
        table["other"] = names[table.other]
    table = table.drop(columns=_WORKINGS, errors="ignore")
    return table.rename(columns={"start": start, "end": end}).reset_index(drop=True)
