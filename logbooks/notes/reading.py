"""Reads the notes, and finds the site of each."""

import re

import numpy as np
import pandas as pd

import twin
from logbooks.columns import Logbook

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
_RISK_WORDS = {"l": "low", "m": "medium", "med": "medium", "h": "high", "critical": "high"}
LEAST_NOTES = 5
MOST_NOTES = 1_000_000


def read_notes(book: Logbook, model: twin.Model, remarks: list[str]) -> pd.DataFrame:
    """The usable notes, in order of `day`. Adds to the `remarks`.

    `end` is known only from a column, and `words` is the text without the names of sites.
    """
    book.require("date", "text")
    count = len(book.cells)
    if not LEAST_NOTES <= count <= MOST_NOTES:
        raise twin.InputError(
            f"{book.file} has {count:,} notes. Give {LEAST_NOTES} to {MOST_NOTES:,}."
        )
    day = book.days("date")
    if book.is_clock("start"):
        day = np.fmax(day, book.days("start"))
    text = book.texts("text")
    sieve = book.sieve
    sieve.drop(np.isnan(day), "the date is blank or unreadable")
    sieve.drop(_is_stray(day), "the date is far from all the others")
    sieve.drop((text == "").to_numpy(), "the text is blank")
    remarks += book.left_out()
    if sieve.kept.sum() < LEAST_NOTES:
        raise twin.InputError(f"{book.file} has too few usable notes. {remarks[-1]}")
    site, words = _sites(book, model)
    columns = {
        "day": day,
        "end": _ends(book, day, remarks),
        "site": site,
        "text": text,
        "words": words,
        "category": book.labels("category"),
        "risk": _risks(book, remarks),
        "ticket": book.labels("incident"),
    }
    notes = pd.DataFrame(columns)[sieve.kept]
    return notes.sort_values("day", kind="stable", ignore_index=True)


def _is_stray(day: np.ndarray) -> np.ndarray:
    """Further from the bulk of the dates than that is long, as a mistyped year is."""
    low, high = np.nanquantile(day, [0.1, 0.9])
    outside = np.maximum(low - day, day - high)
    return np.asarray(outside > max(high - low, 300))


def _bare(text: str) -> str:
    """In lower case, and without punctuation."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


class _SiteNames:
    """Finds the names of a model's sites in texts."""

    def __init__(self, model: twin.Model) -> None:
        self.known = {_bare(name): name for name in model.network.sites.site if _bare(name)}
        word_counts = {len(name.split()) for name in self.known}
        self._longest_first = sorted(word_counts, reverse=True)

    def part(self, text: str) -> tuple[str, str]:
        """The first site that a text names, and the text without any such names."""
        words = _bare(text).split()
        first_site = ""
        kept = []
        place = 0
        while place < len(words):
            site, size = self._site_at(words, place)
            if not site:
                kept.append(words[place])
            first_site = first_site or site
            place += size
        return first_site, " ".join(kept)

    def _site_at(self, words: list[str], place: int) -> tuple[str, int]:
        """The site whose name starts there, or a blank; and the words to move on by."""
        for size in self._longest_first:
            name = " ".join(words[place : place + size])
            # A name as short as "A" is more often a word.
            if len(name) > 1 and name in self.known:
                return self.known[name], size
        return "", 1


def _sites(book: Logbook, model: twin.Model) -> tuple[pd.Series, pd.Series]:
    """Each note's site, from its column or else its text; and its text without sites' names.

    With the names in them, the texts would be clustered by place and not by topic.
    """
    names = _SiteNames(model)
    parts = [names.part(text) for text in book.texts("text")]
    found = pd.DataFrame(parts, columns=["site", "words"], dtype="str")
    given = book.texts("site")
    as_in_model = given.map(_bare).map(names.known).fillna(given)
    return as_in_model.where(given != "", found.site), found.words


def _ends(book: Logbook, day: np.ndarray, remarks: list[str]) -> np.ndarray:
    """From the column of ends, or else that of durations. NaN where neither can be used."""
    end = np.full(len(day), np.nan)
    if "end" in book.titles:
        end = book.days("end")
    if book.is_clock("end"):
        is_past_midnight = end < day
        end = end + is_past_midnight
    if "duration" in book.titles:
        end = np.where(np.isnan(end), day + _durations(book), end)
    is_usable = end >= day
    written = book.texts("end") + book.texts("duration")
    unusable = written[~is_usable & (written != "") & np.isfinite(day)]
    if len(unusable):
        example = unusable.iloc[0][:40]
        remarks.append(f"{len(unusable):,} ends or durations, such as {example!r}, can't be used.")
    return np.where(is_usable, end, np.nan)


def _durations(book: Logbook) -> np.ndarray:
    """In days. A bare number takes its unit from the title."""
    title = book.titles["duration"]
    numbers = book.numbers("duration", are_times=True)
    is_bare = book.texts("duration").str.fullmatch(r"[\d.,]+").to_numpy()
    if not is_bare.any():
        return numbers
    unit = _unit_in(title)
    if unit is None:
        raise twin.InputError(
            f"{book.file}, column {title}: the numbers have no unit. "
            "Call it days, hours or minutes."
        )
    return np.where(is_bare, numbers * unit, numbers)


def _unit_in(title: str) -> float | None:
    """The last unit that a title names, in days."""
    for word in reversed(_bare(title).split()):
        for pattern, days in _UNITS.items():
            if re.fullmatch(pattern, word):
                return days
    return None


def _risks(book: Logbook, remarks: list[str]) -> pd.Series:
    written = book.texts("risk").str.lower().replace(_RISK_WORDS)
    any_risk = "|".join(RISKS)
    found = written.str.extract(rf"\b({any_risk})\b")[0].fillna("")
    unknown = written[(found == "") & (written != "")]
    if len(unknown):
        example = unknown.iloc[0][:40]
        remarks.append(
            f"{len(unknown):,} risks, such as {example!r}, aren't low, medium or high, "
            "and count as blank."
        )
    return found
