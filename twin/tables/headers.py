"""Finds the header among a file's rows, and gives its titles the names that the user or a table has for them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from twin import spelling
from twin.faults import CellError, InputError
from twin.schema import Table
from twin.tables import dates
from twin.tables.rows import Array

SEARCH_ROWS = 50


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
    usual = {name for name in table.usual.keys() - named if _usual_titles(table, name, titles)}
    return len(named) + len(usual)


def find(table: Table, grid: Array) -> int:
    """The place of the header in the `grid`: the row that names the most known columns."""
    rows = grid[:SEARCH_ROWS]
    filled = (rows != "").sum(axis=1)
    scores = [score(table, row) for row in rows]
    if not (table.is_free and filled.any()):
        return max(range(len(rows)), key=lambda place: (scores[place], filled[place] > 0))
    # Few of its columns may be known, so the header is the first row as wide as the data, give or take a corner.
    usual = np.median(filled[filled > 0])
    has_prompts = np.array([any(cell.endswith(":") for cell in row) for row in rows])
    is_wide = (filled >= usual - (usual > 2)) & ~has_prompts
    return max(range(len(rows)), key=lambda place: (is_wide[place], scores[place]))


def _kind(text: str) -> str:
    if spelling.readings(text):
        return "number"
    return "date" if dates.is_date(text) else "text"


def is_data(table: Table, rows: Array) -> bool:
    """Whether the first of the `rows` is like those under it, and so is no header."""
    own_titles = table.columns.keys() - {letters(place).lower() for place in range(rows.shape[1])}
    if len(rows) < 2 or not rows[0, 0] or own_titles & set(map(spelling.keyword, rows[0])):
        return False
    kinds = []
    for title, *cells in rows[:6].T.tolist():
        below = {_kind(cell.strip()) for cell in cells if cell}
        if title and below and _kind(title.strip()) not in below:
            return False
        kinds.append(_kind(title.strip()) if below else "")
    numbers = [title for title, kind in zip(rows[0], kinds, strict=True) if kind == "number"]
    # Years and week numbers do head columns of numbers.
    are_whole = all(title.isdecimal() for title in numbers)
    is_count = len(numbers) > 1 and are_whole and (np.diff(list(map(float, numbers))) == 1).all()
    return "date" in kinds or (bool(numbers) and not is_count)


def _usual_titles(table: Table, name: str, titles: Iterable[str]) -> list[str]:
    return [title for title in titles if re.fullmatch(table.usual[name], squeezed(title))]


def renamed(table: Table, titles: Sequence[str]) -> list[str]:
    """The `titles`, with the `table`'s name for each that the user has named or that is usual. Raises CellError."""
    if not (table.named or table.usual):
        return list(titles)
    names = _named(table.named, titles)
    # A column that has such a name already makes way.
    taken = set(map(spelling.keyword, names.values()))
    found = [
        names.get(place) or (f"{title} (unused)" if spelling.keyword(title) in taken else title)
        for place, title in enumerate(titles)
    ]
    present = set(map(spelling.keyword, found))
    others = [title for title in found if spelling.keyword(title) not in table.columns]
    choices = {
        name: _usual_titles(table, name, others) for name in table.usual if name not in present
    }
    uses = Counter(title for each in choices.values() for title in each)
    for name, choice in choices.items():
        if len(choice) > 1 or (choice and uses[choice[0]] > 1):
            problem = (
                f"the {name} could be {' or '.join(choice)}"
                if choice[1:]
                else f"{choice[0]} may be the {name}"
            )
            raise CellError(problem, f"Say which, with --column {table.option_name(name)}=TITLE")
        if choice:
            found[found.index(choice[0])] = name
    return found


def _named(named: Mapping[str, str], titles: Sequence[str]) -> dict[int, str]:
    """The name for each place in the header. A title that it lacks is passed over."""
    keywords = [spelling.keyword(title) for title in titles]
    names: dict[int, str] = {}
    for name, title in named.items():
        if spelling.keyword(title) in keywords:
            place = (
                titles.index(title) if title in titles else keywords.index(spelling.keyword(title))
            )
            if place in names:
                raise CellError(f"{title} is named as both {names[place]} and {name}", "Keep one")
            names[place] = name
    return names
