"""Merges the notes that tell of one incident."""

import numpy as np
import pandas as pd

import analytics
from logbooks.notes.reading import RISKS

ALIKE = 0.6
"""The cosine between the words of two notes that repeat each other."""
LOOKBACK = 8
"""A note is compared with so many of its site's notes before it."""
UNSURE = 0.5
"""A learnt category with less confidence doesn't keep a note apart from the next day's."""


def number_incidents(notes: pd.DataFrame, corpus: analytics.Corpus, gap: float) -> np.ndarray:
    """The incident of each note, counted from 1.

    Notes with one ticket are one. So are others of one site within `gap` days, if they are alike
    or of one category. A note with an end of its own is a whole incident, which only one that is
    alike and overlaps it repeats.
    """
    reach = np.where(notes.end.isna(), notes.day + gap, notes.end)
    # Each link is a series from a note's row to that of an earlier note of its incident.
    guesses = [_links_by_category(notes, reach)]
    for back in range(1, LOOKBACK + 1):
        guesses.append(_links_by_words(notes, corpus, reach, back))
    has_no_ticket = notes.ticket == ""
    links = [guess[has_no_ticket] for guess in guesses]
    links.append(_links_by_ticket(notes))
    return _components(pd.concat(links), len(notes))


def _components(links: pd.Series, count: int) -> np.ndarray:
    """Numbers the sets of linked notes, from 1."""
    from scipy import sparse

    pairs = links.dropna().astype(int)
    weights = np.ones(len(pairs))
    graph = sparse.coo_array((weights, (pairs.index, pairs)), shape=(count, count))
    _, component = sparse.csgraph.connected_components(graph, directed=False)
    return np.asarray(component + 1)


def _links_by_ticket(notes: pd.DataFrame) -> pd.Series:
    tickets = notes.ticket.where(notes.ticket != "")
    return pd.Series(notes.index).groupby(tickets).shift()


def _earlier(notes: pd.DataFrame, by: list[str], back: int = 1) -> np.ndarray:
    """The row of the note so far `back` in each one's group, or else its own."""
    rows = pd.Series(notes.index)
    groups = rows.groupby([notes[name] for name in by])
    return np.asarray(groups.shift(back).fillna(rows).astype(int))


def _links_by_category(notes: pd.DataFrame, reach: np.ndarray) -> pd.Series:
    earlier = _earlier(notes, ["site", "category"])
    is_in_reach = notes.day <= reach[earlier]
    is_open = notes.end.isna().to_numpy()
    one_is_open = is_open | is_open[earlier]
    return pd.Series(earlier).where(is_in_reach & one_is_open & (notes.site != ""))


def _links_by_words(
    notes: pd.DataFrame, corpus: analytics.Corpus, reach: np.ndarray, back: int
) -> pd.Series:
    earlier = _earlier(notes, ["site"], back)
    products = corpus.weights.multiply(corpus.weights[earlier])
    likeness = np.asarray(products.sum(axis=1)).ravel()
    is_same = likeness >= ALIKE
    if back == 1:
        is_same |= _is_sequel(notes, earlier)
    is_in_reach = notes.day <= reach[earlier]
    return pd.Series(earlier).where(is_in_reach & is_same)


def _is_sequel(notes: pd.DataFrame, earlier: np.ndarray) -> np.ndarray:
    """Follows the site's last note within a day, and only an unsure category tells them apart."""
    is_unsure = notes.confidence.to_numpy() < UNSURE
    one_is_unsure = is_unsure | is_unsure[earlier]
    day = notes.day.to_numpy()
    is_next_day = day <= day[earlier] + 1
    return np.asarray(one_is_unsure & is_next_day & notes.end.isna() & (notes.site != ""))


def merged(notes: pd.DataFrame, gap: float) -> pd.DataFrame:
    """A row for each incident, with its highest risk and its likeliest category.

    For `reach` days from its start, another incident would have been taken for the same.
    """
    is_guessed = notes.end.isna() & (notes.ticket == "")
    prepared = notes.assign(
        weight=notes.risk.map(RISKS),
        site=notes.site.where(notes.site != ""),
        reach=notes.end.fillna(notes.day + gap * is_guessed),
    )
    incidents = prepared.groupby("incident")
    table = incidents.agg(
        site=("site", "first"),
        day=("day", "min"),
        notes=("day", "size"),
        text=("text", "first"),
    )
    risk_names = {weight: name for name, weight in RISKS.items()}
    table["site"] = table.site.fillna("")
    table["category"] = _likeliest_categories(notes)
    table["risk"] = incidents.weight.max().map(risk_names).fillna("")
    table["days"] = _lengths(notes)
    table["reach"] = incidents.reach.max() - table.day
    return table.reset_index()


def _likeliest_categories(notes: pd.DataFrame) -> pd.Series:
    votes = notes.groupby(["incident", "category"], as_index=False).confidence.sum()
    ranked = votes.sort_values("confidence", kind="stable")
    return ranked.groupby("incident").category.last()


def _lengths(notes: pd.DataFrame) -> pd.Series:
    """To its end; or if no note has one, to its last note, and then bare dates count whole."""
    has_times = (notes.day % 1).any() or (notes.end % 1 > 0).any()
    incidents = notes.groupby("incident")
    start = incidents.day.min()
    if notes.end.notna().any():
        shortest = 0.0 if has_times else 0.5
        days = (incidents.end.max() - start).clip(shortest)
    else:
        last_day = 0 if has_times else 1
        days = incidents.day.max() - start + last_day
    return days.where(days > 0)
