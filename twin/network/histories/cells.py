"""The cells of one column that use one history in one way, and what came of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from twin.distributions import Reference
from twin.faults import Findings
from twin.fitting import Fits, usual_titles
from twin.network.arrays import first_of_each
from twin.network.histories.resampling import Resampler
from twin.network.tables import Bools, Floats, Ints, Texts
from twin.schema import Column
from twin.spelling import folded
from twin.tables import LeftOut, Records, describe_left_out

MOST_COLUMNS_SEARCHED = 100

Key = tuple[str, ...]
"""A row's names in some of its key columns."""


@dataclass(frozen=True)
class Input:
    """Something that a model takes from a history.

    Attributes:
        label: Such as `supply.lead_time = fit(receipts.days)`.
        reference: The cell, which names the method, the history and its column.
        groups: For each group's name, the fits that it is among and its place there. If it is
            resampled, None and its series in the `resampler`'s history.
        titles: The history's column for each key column of the model's table.
        resampler: What draws resampled demand; None for other inputs.
    """

    label: str
    reference: Reference
    groups: Mapping[str, tuple[Fits | None, int]] = field(repr=False)
    titles: Mapping[str, str]
    resampler: Resampler | None = field(repr=False, default=None)


@dataclass(frozen=True)
class Cells:
    """The cells, with an entry in each array for each row once its selectors are expanded.

    Attributes:
        table: Where they are.
        column: Likewise.
        reference: What they all say, but for their scale.
        rows: Each one's row in the file.
        scales: Each one's factor and unit.
        names: Their rows' names, in each key column.
        is_named: Whether the file spells that name out.
        findings: Collects their faults.
    """

    table: str
    column: Column
    reference: Reference
    rows: Ints
    scales: Floats
    names: Mapping[str, Texts]
    is_named: Mapping[str, Bools]
    findings: Findings

    @property
    def label(self) -> str:
        """The name of their Input."""
        return f"{self.table}.{self.column.name} = {self.reference}"

    def keys(self, columns: Sequence[str]) -> list[Key]:
        """Each cell's names in these key columns."""
        if not columns:
            return [() for _ in self.rows]
        names = [self.names[column] for column in columns]
        return list(zip(*names, strict=True))

    def titles(self, records: Records) -> dict[str, str]:
        """The history's column for each key column."""
        cell = self.reference
        return key_titles(records, self.names, [cell.column, cell.since, cell.actual])

    def spelt(self, column: str, written: Texts) -> Texts:
        """A history's names in the model's letter case."""
        exact = set(self.names[column].tolist())
        by_folded = {folded(name): name for name in sorted(exact)}
        codes, texts = pd.factorize(written)
        respelt = np.array(texts, object)
        for code, text in enumerate(texts):
            if text not in exact:
                respelt[code] = by_folded.get(folded(text), text)
        return np.asarray(respelt[codes])

    def where(self, place: int, columns: Sequence[str]) -> str:
        """One cell's names, as in `supplier is 'S' and product is 'P'`."""
        return " and ".join(f"{column} is {self.names[column][place]!r}" for column in columns)

    def first_in_each_row(self, chosen: Bools) -> list[int]:
        """The place of the first `chosen` cell in each row of the file, to report that once."""
        places = np.flatnonzero(chosen)
        return list(places[first_of_each(self.rows[places])])

    def fault(self, place: int, problem: str, remedy: str) -> None:
        """Reports a fault in one cell."""
        self.findings.fault(self.table, self.rows[place], self.column.name, problem, remedy)

    def warn(self, place: int, problem: str, remedy: str) -> None:
        """Warns about one cell."""
        self.findings.warn(self.table, self.rows[place], self.column.name, problem, remedy)

    def report_all(self, problem: str, remedy: str) -> None:
        """Reports a fault that all the cells have."""
        for place in first_of_each(self.rows):
            self.fault(place, problem, remedy)

    def warn_of_history(self, problem: str, remedy: str) -> None:
        """Warns about the history as a whole."""
        self.findings.warn(self.reference.table, None, None, problem, remedy)

    def report_left_out(self, left_out: LeftOut) -> None:
        """Warns of the history's rows that couldn't be used, if there are any."""
        if left_out:
            problem = f"{self.reference} leaves out rows: {describe_left_out(left_out)}"
            self.warn_of_history(problem, "The rest are used")


def key_titles(
    records: Records, names: Mapping[str, Texts], values: Collection[str]
) -> dict[str, str]:
    """Finds a history's column for each key column: by its title, or else by what it holds.

    Args:
        records: The history.
        names: The model's, in each key column of a table.
        values: The titles of the history's values.
    """
    found = {key: records.find(key) for key in names}
    for key in names:
        if not found[key]:
            taken = {*map(records.find, values), *found.values()}
            found[key] = _guess_title(records, key, names[key], taken)
    return {key: title for key, title in found.items() if title}


def _guess_title(records: Records, key: str, names: Texts, taken: set[str | None]) -> str | None:
    """The first column that holds some of the model's `names`.

    Failing that, one with a usual title is the key, so that names which all differ are a fault.
    """
    known = set(map(folded, names.tolist())) - {""}
    usual = [title for title in usual_titles(records, key) if title not in taken]
    for title in records.titles[:MOST_COLUMNS_SEARCHED]:
        if title in taken:
            continue
        shared = known.intersection(map(folded, pd.unique(records.texts(title))))
        # Numbers may match by chance, as a quantity of 12 would a product 12.
        shares_words = not all(map(_is_number, shared))
        if shares_words or (shared and title in usual):
            return title
    return usual[0] if usual and len(known) > 1 else None


def name_of(key: Key) -> str:
    """What a group of a history is called."""
    return " / ".join(key) or "all"


def _is_number(name: str) -> bool:
    return name.replace(".", "").isdigit()
