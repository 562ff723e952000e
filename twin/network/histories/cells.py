"""The cells of one column that use one history in one way, and what came of them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from twin.distributions import Reference
from twin.faults import Findings
from twin.fitting import Fits, usual_titles
from twin.network.histories.resampling import Resampler
from twin.schema import Column
from twin.spelling import folded
from twin.tables import Array, LeftOut, Records, describe_left_out

Key = tuple[str, ...]


@dataclass(frozen=True)
class Input:
    """`groups` has, for each name, its group among some fits, or its series in the `resampler`'s history."""

    label: str
    reference: Reference
    groups: Mapping[str, tuple[Fits | None, int]] = field(repr=False)
    titles: Mapping[str, str]
    """The history's column for each key."""
    resampler: Resampler | None = field(repr=False, default=None)


@dataclass(frozen=True)
class Cells:
    """Arrays have an entry for each row once its selectors are expanded; `rows` is its number in the file."""

    table: str
    column: Column
    reference: Reference
    rows: Array
    scales: Array
    names: Mapping[str, Array]
    """For each key column."""
    is_named: Mapping[str, Array]
    """Whether the file spells that name out."""
    findings: Findings

    @property
    def label(self) -> str:
        return f"{self.table}.{self.column.name} = {self.reference}"

    def keys(self, columns: Sequence[str]) -> list[Key]:
        return (
            list(zip(*(self.names[each] for each in columns), strict=True))
            if columns
            else [()] * len(self.rows)
        )

    def titles(self, records: Records) -> dict[str, str]:
        """The history's column for each key: by its title, or else one that holds the model's names.

        Failing both, one with a usual title is the key, so that names which all differ are a fault.
        """
        found = {key: title for key in self.names if (title := records.find(key))}
        used = [*found.values(), *map(records.find, (self.reference.column, self.reference.since))]
        for key in (each for each in self.names if each not in found):
            known = {folded(name) for name in self.names[key].tolist()} - {""}
            usual = [each for each in usual_titles(records, key) if each not in used]
            for title in (each for each in records.titles[:100] if each not in used):
                shared = known.intersection(map(folded, pd.unique(records.texts(title))))
                if shared and (
                    title in usual or not all(name.replace(".", "").isdigit() for name in shared)
                ):
                    found[key] = title
                    break
            else:
                if len(known) > 1 and usual:
                    found[key] = usual[0]
            used.append(found.get(key))
        return {key: found[key] for key in self.names if key in found}

    def spelt(self, column: str, written: Array) -> Array:
        """A history's names in the model's letter case."""
        codes, texts = pd.factorize(written)
        exact = set(self.names[column].tolist())
        alike = {folded(name): name for name in sorted(exact)}
        known = [text if text in exact else alike.get(folded(text), text) for text in texts]
        return np.asarray(np.array(known, object)[codes])

    def where(self, place: int, columns: Sequence[str]) -> str:
        return " and ".join(f"{each} is {self.names[each][place]!r}" for each in columns)

    def report(
        self, chosen: Array, problem: Callable[[int], str], remedy: str, is_fault: bool = True
    ) -> None:
        """Once for each row of the file, with the first of its places."""
        places, tell = (
            np.flatnonzero(chosen),
            self.findings.fault if is_fault else self.findings.warn,
        )
        for place in places[np.unique(self.rows[places], return_index=True)[1]]:
            tell(self.table, self.rows[place], self.column.name, problem(place), remedy)

    def report_left_out(self, left_out: LeftOut) -> None:
        if left_out:
            problem = f"{self.reference} leaves out rows: {describe_left_out(left_out)}"
            self.findings.warn(self.reference.table, None, None, problem, "The rest are used")


def name_of(key: Key) -> str:
    return " / ".join(key) or "all"
