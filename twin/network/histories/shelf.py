"""A model's histories, read and fitted once for all its variants."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from twin.distributions import Reference
from twin.tables import Array, Records, Sheet

T = TypeVar("T")


@dataclass(frozen=True)
class Histories:
    """With a `bootstrap` number, the `perturbed` inputs, or groups of them, are fitted to that resample of the data."""

    sheets: Mapping[str, Sheet] = field(default_factory=dict)
    bootstrap: int = 0
    perturbed: tuple[str, ...] = ()
    _known: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._known:
            self._known[key] = make()
        found: T = self._known[key]
        return found

    def records(self, table: str) -> Records:
        return Records(self.sheets[table])

    def is_perturbed(self, label: str, groups: Sequence[str]) -> Array:
        return np.array(
            [label in self.perturbed or f"{label}: {name}" in self.perturbed for name in groups],
            bool,
        )

    def random(self, cell: Reference) -> np.random.Generator:
        """Cells that use the same values get the same resample of them."""
        return np.random.default_rng(
            [self.bootstrap, *f"{cell.table} {cell.column} {cell.since}".casefold().encode()]
        )
