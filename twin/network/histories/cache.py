"""A model's histories, read and fitted once for all its variants."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from twin.distributions import Reference
from twin.network.tables import Bools
from twin.tables import Records, Sheet

T = TypeVar("T")


@dataclass(frozen=True)
class Histories:
    """The tables of records that cells refer to, and what has been worked out from them.

    Attributes:
        sheets: Each history, by name.
        bootstrap: The number of a resample of the data.
        perturbed: The inputs, or groups of them, that are fitted to that resample.
    """

    sheets: Mapping[str, Sheet] = field(default_factory=dict)
    bootstrap: int = 0
    perturbed: tuple[str, ...] = ()
    _known: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """What `make` returns. It is called only the first time that `key` is asked for."""
        if key not in self._known:
            self._known[key] = make()
        found: T = self._known[key]
        return found

    def records(self, table: str) -> Records:
        """One history, ready to be read by column."""
        return Records(self.sheets[table])

    def is_perturbed(self, label: str, groups: Sequence[str]) -> Bools:
        """For each of the `groups` of an input, whether it uses the bootstrap."""
        if label in self.perturbed:
            return np.ones(len(groups), bool)
        return np.array([f"{label}: {name}" in self.perturbed for name in groups], bool)

    def random(self, cell: Reference) -> np.random.Generator:
        """Draws the bootstrap. Cells that use the same values get the same resample of them."""
        values = f"{cell.table} {cell.column} {cell.since}".casefold()
        return np.random.default_rng([self.bootstrap, *values.encode()])
