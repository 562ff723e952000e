"""Has a model's lanes take their transit times from the trips that were tracked."""

from itertools import count
from typing import NamedTuple

import pandas as pd

import twin
from twin import toolkit

LEAST_TRIPS = 5
_ROUTE = ["origin", "destination"]
_HISTORY = "transits"
_KEPT = [*_ROUTE, "vehicle", "departed", "days"]

_Route = tuple[str, str]


class TimedLanes(NamedTuple):
    """A model whose lanes are fitted to trips.

    Attributes:
        draft: The model.
        history: The name of the history that holds the trips.
        routes: The origins and destinations that take their times from it.
        notes: Which routes were left, and why.
    """

    draft: toolkit.Draft
    history: str
    routes: list[_Route]
    notes: list[str]


def with_transits(
    draft: toolkit.Draft, transits: pd.DataFrame, least_trips: int = LEAST_TRIPS
) -> TimedLanes:
    """Adds trips to a model as a history, and fits the lanes that they were made on to it.

    Every other lane keeps its time. So where a row's selector covers both kinds, each tracked
    route gets a copy of that row.

    Args:
        draft: A model without faults.
        transits: The trips, as in `Tracks.transits`.
        least_trips: A route with fewer keeps its time.

    Returns:
        The model, and what was done to it.

    Raises:
        InputError: If no lane has enough trips.
    """
    lanes = _resolved_lanes(draft.model)
    routes, notes = _routes_to_time(lanes, transits, least_trips)
    if not routes:
        raise twin.InputError(" ".join(["No lane can take its time from these trips.", *notes]))
    trips = transits.loc[_is_on(transits, routes), _KEPT]
    name = _history_name(draft, trips)
    cells = _timed_cells(draft.table("lanes"), lanes, routes, f"fit({name}.days)")
    timed = draft.with_plain_table(name, trips).with_table("lanes", cells)
    return TimedLanes(timed, name, routes, notes)


def _resolved_lanes(model: twin.Model) -> pd.DataFrame:
    """Each product's lanes, with the place of the `row` that they come from."""
    lanes = model.network.routes
    sites = model.network.sites.site
    columns = {
        "origin": sites[lanes.origin],
        "destination": sites[lanes.destination],
        "product": model.network.products.product[lanes.product],
        "mode": lanes.mode,
        "row": lanes.row - toolkit.FIRST_ROW,
    }
    return pd.DataFrame(columns)


def _is_on(table: pd.DataFrame, routes: list[_Route]) -> pd.Series:
    return pd.Series(pd.MultiIndex.from_frame(table[_ROUTE]).isin(routes), table.index)


def _routes_to_time(
    lanes: pd.DataFrame, transits: pd.DataFrame, least_trips: int
) -> tuple[list[_Route], list[str]]:
    """The routes, and notes on the others."""
    trips = transits.groupby(_ROUTE).size()
    modes = lanes.groupby(_ROUTE)["mode"].nunique().reindex(trips.index, fill_value=0)
    left = {
        "the model has no such lane": modes == 0,
        "it has several modes, and pings don't tell which was tracked": modes > 1,
        f"there are fewer than {least_trips:,} trips": (modes == 1) & (trips < least_trips),
    }
    notes = []
    for reason, is_left in left.items():
        names = [f"{origin} to {destination}" for origin, destination in trips.index[is_left]]
        if names:
            notes.append(f"Left out, since {reason}: {toolkit.listed(names)}.")
    return trips.index[(modes == 1) & (trips >= least_trips)].tolist(), notes


def _history_name(draft: toolkit.Draft, trips: pd.DataFrame) -> str:
    """Other lanes may be fitted to earlier trips, so those are never replaced."""

    def is_free(name: str) -> bool:
        is_new = name not in draft.sheets
        return is_new or not draft.with_plain_table(name, trips).differences(draft)

    names = (_HISTORY if number == 1 else f"{_HISTORY}_{number}" for number in count(1))
    return next(filter(is_free, names))


def _timed_cells(
    cells: pd.DataFrame, lanes: pd.DataFrame, routes: list[_Route], fitted: str
) -> pd.DataFrame:
    is_timed = _is_on(lanes, routes)
    is_wholly_timed = is_timed.groupby(lanes.row).transform("all")
    cells.loc[lanes.row[is_wholly_timed].unique(), "transit_time"] = fitted

    # Where several rows share a route, only the product's name makes a copy win over the right one.
    is_shared = lanes.groupby(_ROUTE).row.transform("nunique") > 1
    products = lanes["product"].where(is_shared, cells["product"].to_numpy()[lanes.row])
    parted = lanes.assign(product=products)[is_timed & ~is_wholly_timed].drop_duplicates()
    names = {key: parted[key].to_numpy() for key in (*_ROUTE, "product")}
    copies = cells.iloc[parted.row].assign(**names, transit_time=fitted)
    return pd.concat([cells, copies], ignore_index=True).astype(object)
