"""Matches fuel-card or delivery records to the vehicles that stood there at the time."""

import numpy as np
import pandas as pd

from logbooks.columns import Logbook
from logbooks.vehicles import earth, pings
from twin import toolkit

TITLES = pings.TITLES | {
    "time": (*pings.TITLES["time"], "transaction_time", "transaction_date", "delivered"),
    "site": ("site", "customer", "destination", "location", "station"),
}
LATE = 0.25 / 24
"""A record's time may be so far off."""
LEAST_SCORE = 0.05
CANDIDATES = 24


def _places(book: Logbook, sites: pd.DataFrame) -> np.ndarray:
    if "latitude" in book.titles or "site" not in book.titles:
        book.require("latitude", "longitude")
        return earth.points(book.numbers("latitude"), book.numbers("longitude"))
    known = sites.set_index(sites.site.map(toolkit.keyword))
    return earth.points_of(
        known[~known.index.duplicated()].reindex(book.texts("site").map(toolkit.keyword))
    )


def match(
    book: Logbook,
    stops: pd.DataFrame,
    seen: pings.Pings,
    sites: pd.DataFrame,
    radius: float,
    notes: list[str],
) -> pd.DataFrame:
    """The records, with the `matched` vehicle; its `score`, 1 at the very place and time; and how many `rivals` fit.

    A vehicle that the record names is preferred, and `agrees` says whether it fits. A bare date stands for all of it.
    """
    from scipy.spatial import KDTree

    book.require("time")
    day, places, named = book.days("time"), _places(book, sites), book.texts("vehicle")
    reach = 0.5 * (day % 1 == 0)
    day, step = day + reach, max(reach.max(), LATE)
    stop, place = pings.spans(np.ceil((stops.end - stops.start).to_numpy() / step).astype(int) + 1)
    times = stops.start.to_numpy()[stop] + step * place
    centres, is_known = earth.points_of(stops), np.isfinite(places.sum(axis=1) + day)
    if unknown := int((~is_known).sum()):
        notes.append(
            f"{unknown:,} of {len(day):,} records ({unknown / len(day):.1%}) can't be matched, "
            "since their time or place is blank or unknown."
        )
    tree = KDTree(np.column_stack([centres[stop] / radius, times / step]))
    asked = np.column_stack([places / radius, day / step])[is_known]
    pairs = pd.DataFrame(
        {
            "row": np.flatnonzero(is_known).repeat(CANDIDATES),
            "near": tree.query(asked, CANDIDATES, distance_upper_bound=4)[1].ravel(),
        }
    )
    row, near = pairs[pairs.near < len(stop)].to_numpy().T
    found = stops.iloc[stop[near]]
    lag = (np.maximum(found.start - day[row], day[row] - found.end).to_numpy() - reach[row]).clip(0)
    score = np.exp(
        -((earth.apart(centres[stop[near]], places[row]) / radius) ** 2 + (lag / LATE) ** 2) / 2
    )
    fits = pd.DataFrame({"row": row, "matched": seen.names[found.vehicle], "score": score})[
        score >= LEAST_SCORE
    ]
    fits["agrees"] = (
        fits.matched.str.casefold().to_numpy() == named.str.casefold().to_numpy()[fits.row]
    )
    fits = fits.sort_values(["agrees", "score"], ascending=False).drop_duplicates(
        ["row", "matched"]
    )
    best = (
        fits.assign(rivals=fits.groupby("row").row.transform("size") - 1)
        .drop_duplicates("row")
        .set_index("row")
    )
    best = best.reindex(range(len(day))).fillna(
        {"matched": "", "score": 0, "rivals": 0, "agrees": False}
    )
    heard = pd.Series(seen.day).groupby(seen.vehicle).agg(["min", "max"])
    heard = heard.set_axis(seen.names[heard.index].str.casefold()).reindex(named.str.casefold())
    can_tell = (
        is_known
        & (heard["min"].to_numpy() <= day + reach)
        & (day - reach <= heard["max"].to_numpy())
    )
    best = best.astype({"rivals": int}).assign(agrees=best.agrees.astype("boolean").where(can_tell))
    return (
        book.cells.reset_index(drop=True)
        .rename(columns=lambda name: name + " (given)" * (name in best))
        .join(best)
    )
