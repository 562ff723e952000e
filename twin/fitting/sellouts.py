"""Reads which rows of a history of demand were out of stock."""

import re

import numpy as np

from twin import spelling
from twin.tables import Array, Records, Sieve, squeezed

_IN_STOCK = re.compile(r"(is|was)?instock(flag)?")
_SOLD_OUT = re.compile(r"(is|was)?(outofstock|stock(ed)?out|soldout|oos)(flag)?")
_YES = r"(?i)y|yes|true|x|ja|wahr|1([.,]0+)?"
_NO = r"(?i)n|no|false|nein|falsch|0([.,]0+)?"
_NUMBER = r"[-+]?[\d.,' ]+"


def is_stock_flag(title: str) -> bool:
    """Whether a column of that `title` says if there was stock."""
    return bool(_IN_STOCK.fullmatch(squeezed(title)) or _SOLD_OUT.fullmatch(squeezed(title)))


def read_sellouts(records: Records, sieve: Sieve, quantity: str | None) -> Array | None:
    """Whether each row ran out of stock; None if no column but that of the `quantity` says.

    Raises:
        ModelError: A row that the `sieve` keeps says neither yes nor no.
    """
    titles = [title for title in records.titles if is_stock_flag(title) and title != quantity]
    flags = [_sold_out(records, sieve, title) for title in titles]
    found = [flag for flag in flags if flag is not None]
    return np.logical_or.reduce(found) if found else None


def _sold_out(records: Records, sieve: Sieve, title: str) -> Array | None:
    texts = records.distinct(title)
    is_yes = texts.matching(_YES)
    is_no = texts.matching(_NO)
    is_unclear = records.is_filled(title) & ~is_yes & ~is_no & sieve.kept
    if not is_unclear.any():
        return is_no if _IN_STOCK.fullmatch(squeezed(title)) else is_yes
    if texts.matching(_NUMBER)[is_unclear].all():
        # It counts the units on hand, at who knows what moment of the period.
        return None
    place = int(is_unclear.argmax())
    problem = f"{spelling.quote(texts.cells[place])} is neither yes nor no"
    raise records.fault(title, problem, "Write yes or no", records.row_of(place))
