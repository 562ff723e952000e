"""Finds the header among a file's rows, and gives its titles the names that the user or a table has
for them.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from twin import spelling
from twin.faults import CellError, InputError
from twin.options import option
from twin.schema import Table
from twin.tables import dates
from twin.tables.rows import Array

SEARCH_ROWS = 50
NO_HEADING = "(no heading)"
AGAIN = " (again)"
"""These two title the columns that have no heading of their own, while a model is being edited."""


def as_written(title: str) -> str:
    """The heading in its file of the column with that `title`, which may be blank or repeated."""
    while title.endswith(AGAIN):
        title = title.removesuffix(AGAIN)
    return "" if title == NO_HEADING else title


def squeezed(title: str) -> str:
    """Its letters and digits alone, so that `On-hand qty.` and `ONHANDQTY` are alike."""
    return re.sub(r"[\W_]+", "", title.casefold())


def letters(column: int) -> str:
    """What a spreadsheet calls the `column`, counted from 0."""
    before, last = divmod(column, 26)
    return (letters(before - 1) if before else "") + chr(ord("A") + last)


def read_titles(written: Iterable[str]) -> dict[str, str]:
    """The title for each name, from pairs `written` as NAME=TITLE. Raises InputError."""
    titles: dict[str, str] = {}
    for pair in written:
        name, equals, title = map(str.strip, pair.partition("="))
        if not name or (equals and not title):
            raise InputError(
                f"{pair!r} names no column. Write NAME=TITLE, such as quantity=Shipped."
            )
        if name in titles:
            raise InputError(f"{name!r} is given two columns. Keep one.")
        titles[name] = title or name
    return titles


def score(table: Table, row: Iterable[str]) -> int:
    """How many of the `table`'s columns a `row` names."""
    titles = set(filter(None, row))
    keywords = set(map(spelling.keyword, titles))
    named = keywords & {*table.columns, *map(spelling.keyword, table.named.values())}
    usual = {name for name in table.usual.keys() - named if usual_titles(table, name, titles)}
    return len(named) + len(usual)


def find(table: Table, grid: Array) -> int:
    """The place of the header in the `grid`: the row that names the most known columns."""
    rows = grid[:SEARCH_ROWS]
    widths = (rows != "").sum(axis=1)
    scores = [score(table, row) for row in rows]
    if (table.is_free or not any(scores)) and widths.any():
        # Few of its columns may be known, so it must be as wide as the data, but for a corner.
        usual = np.median(widths[widths > 0])
        least = usual - 1 if usual > 2 else usual
        is_prompt = np.array([any(cell.endswith(":") for cell in row) for row in rows])
        merits = list(zip((widths >= least) & ~is_prompt, scores, strict=True))
    else:
        merits = list(zip(scores, widths > 0, strict=True))
    return merits.index(max(merits))


def _kind(text: str) -> str:
    if spelling.readings(text):
        return "number"
    return "date" if dates.is_date(text) else "text"


def is_data(table: Table, rows: Array) -> bool:
    """Whether the first of the `rows` is like those under it, and so is no header."""
    first = rows[0]
    expected = table.columns.keys() - {letters(place).lower() for place in range(len(first))}
    if len(rows) < 2 or not first[0] or expected.intersection(map(spelling.keyword, first)):
        return False
    by_kind: dict[str, list[str]] = {"number": [], "date": [], "text": []}
    for title, *cells in rows[:6].T.tolist():
        below = {_kind(cell.strip()) for cell in cells if cell}
        if title and below:
            kind = _kind(title.strip())
            if kind not in below:
                return False
            by_kind[kind].append(title)
    # Years and week numbers do head columns of numbers.
    return bool(by_kind["date"] or (by_kind["number"] and not _count_up(by_kind["number"])))


def _count_up(titles: Sequence[str]) -> bool:
    if len(titles) < 2 or not all(title.isdecimal() for title in titles):
        return False
    return all(float(other) - float(one) == 1 for one, other in pairwise(titles))


def usual_titles(table: Table, name: str, titles: Iterable[str]) -> list[str]:
    """Those of the `titles` that are usual for the `table`'s column of that `name`.

    Those that fit only the pattern's group `vague` make way for any other.
    """
    fits = [(title, re.fullmatch(table.usual[name], squeezed(title))) for title in titles]
    clear = [title for title, fit in fits if fit and not fit.groupdict().get("vague")]
    return clear or [title for title, fit in fits if fit]


def renamed(table: Table, titles: Sequence[str]) -> list[str]:
    """The `titles`, with the `table`'s names for those that are usual, or named by the user.

    Raises CellError.
    """
    found = _with_given_names(table.named, titles) if table.named else list(titles)
    if not table.usual:
        return found
    present = set(map(spelling.keyword, found))
    unknown = [title for title in found if spelling.keyword(title) not in table.columns]
    for name in table.usual:
        choices = [] if name in present else usual_titles(table, name, unknown)
        if len(choices) > 1:
            naming = option("columns", {table.option_name(name): "TITLE"})
            raise CellError(
                f"the {name} could be {' or '.join(choices)}", f"Say which, with {naming}"
            )
        if choices:
            found[found.index(choices[0])] = name
            unknown.remove(choices[0])
    return found


def _with_given_names(named: Mapping[str, str], titles: Sequence[str]) -> list[str]:
    """A title in `named` that isn't among the `titles` is passed over."""
    keywords = list(map(spelling.keyword, titles))
    names: dict[int, str] = {}
    for name, title in named.items():
        keyword = spelling.keyword(title)
        if keyword not in keywords:
            continue
        place = titles.index(title) if title in titles else keywords.index(keyword)
        if place in names:
            raise CellError(f"{title} is named as both {names[place]} and {name}", "Keep one")
        names[place] = name
    # A column that has such a name already makes way.
    taken = set(map(spelling.keyword, names.values()))
    others = [
        f"{title} (unused)" if spelling.keyword(title) in taken else title for title in titles
    ]
    return [names.get(place, title) for place, title in enumerate(others)]
