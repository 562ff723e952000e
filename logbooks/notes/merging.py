"""Merges the notes that tell of one incident."""

from typing import Any

import numpy as np
import pandas as pd

from logbooks.notes.reading import RISKS

ALIKE = 0.6
"""The cosine between the words of two notes that repeat each other."""
LOOKBACK = 8
UNSURE = 0.5
"""A learnt category with less confidence doesn't keep a note apart from the next day's."""


def number_incidents(notes: pd.DataFrame, weights: Any, gap: float) -> np.ndarray:
    """Notes with one ticket are one. So are others of one site within `gap` days, if alike or of one category.

    A note with an end of its own is a whole incident, which only one that is alike and overlaps it repeats.
    """
    from scipy import sparse

    places, is_open = pd.Series(notes.index), notes.end.isna()
    links = [places.groupby(notes.ticket.where(notes.ticket != "")).shift()]
    earlier = (
        places.groupby([notes.site, notes.category]).shift().fillna(places).astype(int).to_numpy()
    )
    reach = np.where(is_open, notes.day + gap, notes.end)
    guesses = [
        pd.Series(earlier).where(
            (notes.day <= reach[earlier])
            & (notes.site != "")
            & (is_open | is_open.to_numpy()[earlier])
        )
    ]
    is_unsure, days = (notes.confidence < UNSURE).to_numpy(), notes.day.to_numpy()
    for back in range(1, LOOKBACK + 1):
        earlier = places.groupby(notes.site).shift(back).fillna(places).astype(int).to_numpy()
        likeness = np.asarray(weights.multiply(weights[earlier]).sum(axis=1)).ravel()
        is_in_doubt = is_unsure | is_unsure[earlier]
        is_sequel = (
            (back == 1)
            & is_in_doubt
            & (notes.day <= days[earlier] + 1)
            & is_open
            & (notes.site != "")
        )
        guesses.append(
            pd.Series(earlier).where(
                ((likeness >= ALIKE) | is_sequel) & (notes.day <= reach[earlier])
            )
        )
    pairs = (
        pd.concat([*links, *(each[notes.ticket == ""] for each in guesses)]).dropna().astype(int)
    )
    graph = sparse.coo_array((np.ones(len(pairs)), (pairs.index, pairs)), (len(notes),) * 2)
    return np.asarray(sparse.csgraph.connected_components(graph, directed=False)[1] + 1)


def merged(notes: pd.DataFrame, gap: float) -> pd.DataFrame:
    """It lasts to its end; or if no note has one, from its first note to its last, and bare dates count whole.

    For `reach` days from its start, another incident would have been taken for the same.
    """
    is_guessed = notes.end.isna() & (notes.ticket == "")
    rows = notes.assign(
        weight=notes.risk.map(RISKS),
        site=notes.site.where(notes.site != ""),
        reach=notes.end.fillna(notes.day + gap * is_guessed),
    ).groupby("incident")
    table = rows.agg(
        site=("site", "first"), day=("day", "min"), notes=("day", "size"), text=("text", "first")
    )
    votes = (
        notes.groupby(["incident", "category"], as_index=False)
        .confidence.sum()
        .sort_values("confidence", kind="stable")
    )
    are_bare = not ((notes.day % 1).any() or (notes.end % 1 > 0).any())
    days = (
        (rows.end.max() - table.day).clip(0.5 * are_bare)
        if notes.end.notna().any()
        else rows.day.max() - table.day + are_bare
    )
    return table.assign(
        site=table.site.fillna(""),
        category=votes.groupby("incident").category.last(),
        risk=rows.weight.max().map({weight: name for name, weight in RISKS.items()}).fillna(""),
        days=days.where(days > 0),
        reach=rows.reach.max() - table.day,
    ).reset_index()
