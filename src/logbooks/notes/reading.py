"""Reads the notes, and finds the site of each."""

import re

import numpy as np
import pandas as pd

import twin
from logbooks.columns import Logbook

TITLES = {
    "date": ("date", "reported", "created", "opened", "start", "started", "timestamp", "datetime", "time"),
    "text": ("text", "note", "notes", "description", "comment", "comments", "details", "summary", "message"),
    "site": ("site", "location", "plant", "facility", "supplier"),
    "category": ("category", "type", "cause"),
    "risk": ("risk", "severity", "priority"),
    "incident": ("incident", "incident_id", "ticket", "ticket_id", "case"),
    "end": ("end", "ended", "closed", "resolved"),
    "duration": ("duration", "days"),
}
RISKS = {"low": 1, "medium": 3, "high": 9}
"""With their weights in a site's score."""
LEAST_NOTES, MOST_NOTES = 5, 1_000_000


def _bare(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _sites(book: Logbook, model: twin.Model) -> tuple[pd.Series, pd.Series]:
    """From its column, or else the first that a text names. The texts lose all names, so topics aren't places."""
    known = {_bare(name): name for name in model.network.sites.site if _bare(name)}
    sizes = sorted({name.count(" ") + 1 for name in known}, reverse=True)

    def parted(text: str) -> tuple[str, str]:
        words, kept, named, place = _bare(text).split(), [], [], 0
        while place < len(words):
            # A name as short as "A" is more often a word.
            size = next(
                (each for each in sizes if len(name := " ".join(words[place : place + each])) > 1 and name in known), 0
            )
            named += [known[name]] if size else []
            kept += [] if size else [words[place]]
            place += size or 1
        return named[0] if named else "", " ".join(kept)

    named, texts = (pd.Series(each, dtype="str") for each in zip(*map(parted, book.texts("text")), strict=True))
    given = book.texts("site")
    return given.map(_bare).map(known).fillna(given).where(given != "", named), texts


def _one_spelling(labels: pd.Series) -> pd.Series:
    return labels.groupby(labels.map(twin.keyword)).transform("first")


def read_notes(book: Logbook, model: twin.Model) -> pd.DataFrame:
    """In order of `day`. `end` is known only from a column, and `words` is the text without names."""
    book.require("date", "text")
    if not LEAST_NOTES <= len(book.cells) <= MOST_NOTES:
        raise twin.InputError(f"{book.file} has {len(book.cells):,} notes. Give {LEAST_NOTES} to {MOST_NOTES:,}.")
    day, risk, (site, words) = book.days("date"), book.texts("risk").str.lower(), _sites(book, model)
    end = book.days("end") if "end" in book.titles else np.full(len(day), np.nan)
    if "duration" in book.titles:
        end = np.where(np.isnan(end), day + book.numbers("duration", are_times=True), end)
    risk = risk.replace({"l": "low", "m": "medium", "med": "medium", "h": "high", "critical": "high"})
    if len(odd := risk[~risk.isin(["", *RISKS])]):
        raise twin.InputError(
            f"{book.file}, column {book.titles['risk']}: {odd.iloc[0][:40]!r} isn't low, medium, high or blank."
        )
    book.sieve.drop(np.isnan(day), "the date is blank or unreadable")
    book.sieve.drop((book.texts("text") == "").to_numpy(), "the text is blank")
    if book.sieve.kept.sum() < LEAST_NOTES:
        raise twin.InputError(f"{book.file} has too few usable notes. Left out: {twin.account(book.sieve.left_out)}.")
    columns = {
        "day": day,
        "end": np.where(end >= day, end, np.nan),
        "site": site,
        "text": book.texts("text"),
        "words": words,
    }
    notes = pd.DataFrame(
        columns | {"category": _one_spelling(book.texts("category")), "risk": risk, "ticket": book.texts("incident")}
    )
    return notes[book.sieve.kept].sort_values("day", kind="stable", ignore_index=True)
