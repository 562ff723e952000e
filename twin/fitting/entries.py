"""Demand as a list of dated quantities, which every layout of a file is turned into."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from twin.fitting.roles import DASHES
from twin.fitting.wording import Note
from twin.tables import Array, Records, Sieve


@dataclass(frozen=True)
class Entries:
    """One for each row of a long table, or each cell of a wide one.

    Attributes:
        days: Each one's date, in days from 1970.
        keys: Each one's name under `product` and `customer`, if the file has those.
        units: Each one's quantity. NaN marks its period as unrecorded.
        sieve: Which of them count, and why the others don't.
        titles: The columns that were read, by their roles.
        notes: What the user should know of how they were read.
        sold_out: Whether each ran out of stock, if the file says.
    """

    days: Array
    keys: Mapping[str, Array]
    units: Array
    sieve: Sieve
    titles: Mapping[str, str]
    notes: list[Note] = field(default_factory=list)
    sold_out: Array | None = None

    @property
    def is_long(self) -> bool:
        """Whether each is a row, which may be one order."""
        return "quantity" in self.titles


def read_units(records: Records, columns: Sequence[str], sieve: Sieve) -> Array:
    """The quantities in those columns, one after another. The `sieve` loses the unreadable."""
    reading = records.numbers(*columns)
    is_dash = pd.Series(reading.texts, dtype=object).isin(DASHES)
    units = np.where(is_dash, 0, reading.values)
    sieve.weigh(units)
    return sieve.require(reading._replace(values=units), may_be_blank=True)
