"""Merges the notes that tell of one incident."""

from typing import Any

import numpy as np
import pandas as pd

from logbooks.notes.reading import RISKS

ALIKE = 0.6
"""The cosine between the words of two notes that repeat each other."""
LOOKBACK = 8


def number_incidents(notes: pd.DataFrame, weights: Any, gap: float) -> np.ndarray:
    """Notes with one ticket are one. So are others of one site within `gap` days, if alike or of one category."""
    from scipy import sparse

    places = pd.Series(notes.index)
    links = [places.groupby(notes.ticket.where(notes.ticket != "")).shift()]
    last = notes[["day", "end"]].max(axis=1)
    reach = last.groupby(kinds := [notes.site, notes.category]).cummax().groupby(kinds).shift()
    guesses = [places.groupby(kinds).shift().where((notes.day <= reach + gap) & (notes.site != ""))]
    for back in range(1, LOOKBACK + 1):
        earlier = places.groupby(notes.site).shift(back).fillna(places).astype(int).to_numpy()
        likeness = np.asarray(weights.multiply(weights[earlier]).sum(axis=1)).ravel()
        guesses.append(
            pd.Series(earlier).where((likeness >= ALIKE) & (notes.day - notes.day.to_numpy()[earlier] <= gap))
        )
    pairs = pd.concat([*links, *(each[notes.ticket == ""] for each in guesses)]).dropna().astype(int)
    graph = sparse.coo_array((np.ones(len(pairs)), (pairs.index, pairs)), (len(notes),) * 2)
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1] + 1)


def merged(notes: pd.DataFrame) -> pd.DataFrame:
    """It lasts to its end if that is given; else from its first note to its last, and bare dates count whole."""
    rows = notes.assign(weight=notes.risk.map(RISKS), site=notes.site.where(notes.site != "")).groupby("incident")
    table = rows.agg(site=("site", "first"), day=("day", "min"), notes=("day", "size"), text=("text", "first"))
    votes = (
        notes.groupby(["incident", "category"], as_index=False)
        .confidence.sum()
        .sort_values("confidence", kind="stable")
    )
    are_bare, end = not ((notes.day % 1).any() or (notes.end % 1 > 0).any()), rows.end.max()
    days = (end - table.day).clip(0.5 * are_bare).fillna(rows.day.max() - table.day + are_bare)
    return table.assign(
        site=table.site.fillna(""),
        category=votes.groupby("incident").category.last(),
        risk=rows.weight.max().map({weight: name for name, weight in RISKS.items()}).fillna(""),
        days=days.where(days > 0),
        reach=np.maximum(end.fillna(0), rows.day.max()) - table.day,
    ).reset_index()
