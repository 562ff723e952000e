"""Reads the notes, and finds the site of each."""

import re

import numpy as np
import pandas as pd

import twin
from logbooks.columns import Logbook
from logbooks.omissions import left_out

_ENDINGS = ("", "_days", "_hours", "_minutes", " (h)", " (min)")
TITLES = {
    "date": (
        "date",
        "reported",
        "created",
        "opened",
        "start",
        "started",
        "timestamp",
        "datetime",
        "time",
    ),
    "start": ("start", "started", "time"),
    "text": (
        "text",
        "note",
        "notes",
        "description",
        "comment",
        "comments",
        "details",
        "summary",
        "message",
    ),
    "site": ("site", "location", "plant", "facility", "supplier"),
    "category": ("category", "cause", "type"),
    "risk": ("risk", "severity", "priority"),
    "incident": ("incident", "incident_id", "ticket", "ticket_id", "case"),
    "end": ("end", "ended", "closed", "resolved"),
    "duration": (
        *(name + unit for name in ("duration", "downtime") for unit in _ENDINGS),
        "days",
        "hours",
        "minutes",
    ),
}
RISKS = {"low": 1, "medium": 3, "high": 9}
"""With their weights in a site's score."""
_UNITS = {"d|days?": 1, "h|hrs?|hours?": 1 / 24, "mins?|minutes?": 1 / 1440}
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
                (
                    each
                    for each in sizes
                    if len(name := " ".join(words[place : place + each])) > 1 and name in known
                ),
                0,
            )
            named += [known[name]] if size else []
            kept += [] if size else [words[place]]
            place += size or 1
        return named[0] if named else "", " ".join(kept)

    named, texts = (
        pd.Series(each, dtype="str") for each in zip(*map(parted, book.texts("text")), strict=True)
    )
    given = book.texts("site")
    return given.map(_bare).map(known).fillna(given).where(given != "", named), texts


def _durations(book: Logbook) -> np.ndarray:
    """A bare number takes its unit from the title."""
    title, texts = book.titles["duration"], book.texts("duration")
    days, is_bare = (
        book.numbers("duration", are_times=True),
        texts.str.fullmatch(r"[\d.,]+").to_numpy(),
    )
    units = [
        size
        for word in _bare(title).split()
        for start, size in _UNITS.items()
        if re.fullmatch(start, word)
    ]
    if is_bare.any() and not units:
        raise twin.InputError(
            f"{book.file}, column {title}: the numbers have no unit. Call it days, hours or minutes."
        )
    return np.where(is_bare, days * (units or [1])[-1], days)


def _ends(book: Logbook, day: np.ndarray, remarks: list[str]) -> np.ndarray:
    end = book.days("end") if "end" in book.titles else np.full(len(day), np.nan)
    end = end + (book.is_clock("end") & (end < day))
    if "duration" in book.titles:
        end = np.where(np.isnan(end), day + _durations(book), end)
    written = book.texts("end") + book.texts("duration")
    if len(odd := written[~(end >= day) & (written != "") & np.isfinite(day)]):
        remarks.append(
            f"{len(odd):,} ends or durations, such as {odd.iloc[0][:40]!r}, can't be used."
        )
    return np.where(end >= day, end, np.nan)


def _risks(book: Logbook, remarks: list[str]) -> pd.Series:
    written = (
        book.texts("risk")
        .str.lower()
        .replace({"l": "low", "m": "medium", "med": "medium", "h": "high", "critical": "high"})
    )
    found = written.str.extract(rf"\b({'|'.join(RISKS)})\b")[0].fillna("")
    if len(odd := written[(found == "") & (written != "")]):
        remarks.append(
            f"{len(odd):,} risks, such as {odd.iloc[0][:40]!r}, aren't low, medium or high, and count as blank."
        )
    return found


def _is_stray(day: np.ndarray) -> np.ndarray:
    """Further from the bulk of the dates than that is long, as a mistyped year is."""
    low, high = np.nanquantile(day, [0.1, 0.9])
    return np.asarray(np.maximum(low - day, day - high) > max(high - low, 300))


def read_notes(book: Logbook, model: twin.Model, remarks: list[str]) -> pd.DataFrame:
    """In order of `day`. `end` is known only from a column, and `words` is the text without names."""
    book.require("date", "text")
    if not LEAST_NOTES <= len(book.cells) <= MOST_NOTES:
        raise twin.InputError(
            f"{book.file} has {len(book.cells):,} notes. Give {LEAST_NOTES} to {MOST_NOTES:,}."
        )
    day, (site, words) = book.days("date"), _sites(book, model)
    day = np.fmax(day, book.days("start")) if book.is_clock("start") else day
    book.sieve.drop(np.isnan(day), "the date is blank or unreadable")
    book.sieve.drop(_is_stray(day), "the date is far from all the others")
    book.sieve.drop((book.texts("text") == "").to_numpy(), "the text is blank")
    remarks += left_out(book)
    if book.sieve.kept.sum() < LEAST_NOTES:
        raise twin.InputError(f"{book.file} has too few usable notes. {remarks[-1]}")
    columns = {
        "day": day,
        "end": _ends(book, day, remarks),
        "site": site,
        "text": book.texts("text"),
        "words": words,
    }
    labels = {
        "category": book.labels("category"),
        "risk": _risks(book, remarks),
        "ticket": book.labels("incident"),
    }
    return pd.DataFrame(columns | labels)[book.sieve.kept].sort_values(
        "day", kind="stable", ignore_index=True
    )
