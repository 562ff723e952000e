"""Tells totals from names. Total Foods is a customer, so a label alone never makes a total: it must add up."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from twin.faults import AmbiguityError
from twin.tables.rows import Array

_WORD = r"(?:totals?|totale|sum|summe|gesamt|result|ergebnis|average)"
_CERTAIN = (
    r"(?i)(?:grand|sub|overall)[ -]?(?:totals?|result):?|gesamt(?:summe|ergebnis)|zwischensumme"
)
_BARE = rf"(?i){_WORD}:?|all"
_LABEL = rf"(?i)(?:.* )?(?:sub-?|gesamt|zwischen)?{_WORD}:?|(?:sub-?)?{_WORD}[ :_].*|all"
_AROUND_NAME = (rf"(?i)^{_WORD}(?: for| of)?[ :]+", rf"(?i) (?:sub-?)?{_WORD}:?$")
_ENOUGH_SUMS = 3
"""So many columns don't add up by chance."""


def are_labels(names: Array) -> Array:
    """Which of the `names` could be a total's."""
    codes, distinct = pd.factorize(names)
    return np.asarray(pd.Series(distinct, dtype="str").str.fullmatch(_LABEL).to_numpy()[codes])


def group_heads(amounts: Array) -> Array:
    """The rows of `amounts` that each add up those under them, if such groups fill the table, as in a compact pivot."""
    figures = np.nan_to_num(amounts)
    running = np.vstack([np.zeros(figures.shape[1]), figures.cumsum(axis=0)])
    reached = running.sum(axis=1)
    heads = [0]
    while (head := heads[-1]) < len(figures):
        end = (
            int(
                np.searchsorted(
                    reached, (reached[head + 1] + figures[head].sum()) * (1 + 1e-9), "right"
                )
            )
            - 1
        )
        if end <= head + 1 or not np.allclose(running[end] - running[head + 1], figures[head]):
            return np.zeros(len(figures), bool)
        heads.append(end)
    found = np.isin(np.arange(len(figures)), heads)
    # One group, or groups of one, could be chance.
    if len(heads) < 3 or np.diff(heads).max() < 3:
        return np.zeros(len(figures), bool)
    found[~found] = group_heads(figures[~found])
    return found


@dataclass(frozen=True)
class Candidates:
    """The rows of a table, or its columns, of which those with a label may be totals.

    `labels` is blank for the others, and `names` has what all hold in the labels' place. `amounts` has a row of
    figures for each. One `has_gap` if it lacks a name or a date that all the others have.
    """

    labels: Array
    names: Array
    amounts: Array
    has_gap: Array

    @cached_property
    def _is_plain(self) -> Array:
        return np.asarray(self.labels == "")

    @cached_property
    def _running(self) -> Array:
        """Before each place and after the last: the count of the plain entries, and their sums."""
        figures = (
            np.column_stack([np.ones(len(self.labels)), np.nan_to_num(self.amounts)])
            * self._is_plain[:, None]
        )
        return np.vstack([np.zeros(figures.shape[1]), figures.cumsum(axis=0)])

    def totals(self) -> Array:
        """A mask of the totals. Raises AmbiguityError where a last `Total` is too large for a name, yet no sum."""
        found = self._proven()
        # What turns out to be a name is a part of the true totals.
        labels = self.labels.copy()
        for label, places in self._places.items():
            if not (found[places[0]] or self._looks_like_total(label, places)):
                labels[places] = ""
        found |= replace(self, labels=labels)._proven()
        # Totals of subtotals add up no block of plain entries.
        if found.any():
            lone = [places[0] for places in self._places.values() if len(places) == 1]
            found[lone] |= self.has_gap[lone]
        last = self.labels[-1]
        if (
            re.fullmatch(_BARE, last)
            and not found[-1]
            and len(self._places[last]) == 1
            and self._outweighs_others()
        ):
            problem = f"{last!r} comes last and is the largest, but isn't the sum of the others"
            raise AmbiguityError(
                problem, "Remove it if it is a total, or put it first if it is a name"
            )
        return found

    @cached_property
    def _places(self) -> dict[str, Array]:
        """Of each label."""
        places = np.flatnonzero(~self._is_plain)
        groups = pd.Series(places).groupby(self.labels[places]).indices
        return {str(label): places[own] for label, own in groups.items()}

    def _proven(self) -> Array:
        labelled = np.flatnonzero(~self._is_plain)
        blocks = np.diff(self._running[[0, *labelled, -1]], axis=0)
        found = np.zeros(len(self.labels), bool)
        for label, places in self._places.items():
            turns = np.searchsorted(labelled, places)
            found[places] = self._is_total(label, places, blocks[turns], blocks[turns + 1])
        return found

    def _names_its_block(self, label: str, places: Array) -> bool:
        neighbours = self.names[np.clip([places[0] - 1, places[0] + 1], 0, len(self.names) - 1)]
        names = {re.sub(pattern, "", label) for pattern in _AROUND_NAME} - {label}
        return len(places) == 1 and not names.isdisjoint(neighbours)

    def _looks_like_total(self, label: str, places: Array) -> bool:
        stands_apart = len(places) == 1 and (
            re.fullmatch(_BARE, label) or places[0] == len(self.labels) - 1
        )
        return bool(
            stands_apart or self.has_gap[places].all() or self._names_its_block(label, places)
        )

    def _outweighs_others(self) -> bool:
        others = np.nan_to_num(self.amounts[self._is_plain])
        return len(others) > 1 and bool((self.amounts[-1] > 1.5 * others.max(axis=0)).any())

    def _is_total(self, label: str, places: Array, before: Array, after: Array) -> bool:
        is_bare = bool(re.fullmatch(_BARE, label))
        has_gap = bool(self.has_gap[places].all())
        if re.fullmatch(_CERTAIN, label) or (is_bare and has_gap and len(places) == 1):
            return True
        names_its_block = self._names_its_block(label, places)
        own = np.nan_to_num(self.amounts[places])
        everything = self._running[-1:]
        for figures, parts in (
            (own, before),
            (own, after),
            (own.sum(axis=0, keepdims=True), everything),
        ):
            sums = (
                np.isclose(figures, parts[:, 1:], rtol=1e-3).all(axis=0) & figures.any(axis=0)
            ).sum()
            has_several = parts[:, 0].sum() >= 2 * len(places)
            if sums and (
                has_gap or names_its_block or (has_several and (is_bare or sums >= _ENOUGH_SUMS))
            ):
                return True
        # One word may head both the subtotals and the grand total.
        return (
            has_gap
            and is_bare
            and bool(np.isclose(own.sum(axis=0), 2 * everything[0, 1:], rtol=1e-3).any())
        )
