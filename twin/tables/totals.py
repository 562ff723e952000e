"""Tells totals from names.

Total Foods is a customer, so a label alone never makes a total: it must add up.
"""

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
    """A mask of the rows of `amounts` that each add up those under them, as in a compact pivot.

    There are none unless such groups fill the table.
    """
    figures = np.nan_to_num(amounts)
    is_head = np.zeros(len(figures), bool)
    edges = _group_edges(figures)
    # One group, or groups of one, could be chance.
    if len(edges) > 2 and np.diff(edges).max() > 2:
        is_head[edges[:-1]] = True
        is_head[~is_head] = group_heads(figures[~is_head])
    return is_head


def _group_edges(figures: Array) -> list[int]:
    """Where each group starts, and the last one ends; nothing if a row heads no group."""
    sums_before = _sums_before(figures)
    whole_before = sums_before.sum(axis=1)
    edges = [0]
    while edges[-1] < len(figures):
        head = edges[-1]
        first = head + 1
        goal = (whole_before[first] + figures[head].sum()) * (1 + 1e-9)
        end = int(np.searchsorted(whole_before, goal, "right")) - 1
        if end <= first or not np.allclose(sums_before[end] - sums_before[first], figures[head]):
            return []
        edges.append(end)
    return edges


def _sums_before(figures: Array) -> Array:
    """Of the rows before each, and then of all."""
    return np.vstack([np.zeros(figures.shape[1]), figures.cumsum(axis=0)])


@dataclass(frozen=True)
class Candidates:
    """The rows of a table, or its columns, of which those with a label may be totals.

    `labels` is blank for the others, and `names` has what all hold in the labels' place. `amounts`
    has a row of figures for each. One `has_gap` if it lacks a name or a date that all the others
    have.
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
        figures = np.column_stack([np.ones(len(self.labels)), np.nan_to_num(self.amounts)])
        return _sums_before(figures * self._is_plain[:, None])

    def totals(self) -> Array:
        """A mask of the totals.

        Raises AmbiguityError where a last `Total` is too large for a name, yet no sum.
        """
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
        if not found[-1]:
            self._check_last()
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
        is_last = places[0] == len(self.labels) - 1
        is_lone_word = len(places) == 1 and re.fullmatch(_BARE, label)
        has_gap = self.has_gap[places].all()
        return bool(is_last or is_lone_word or has_gap or self._names_its_block(label, places))

    def _check_last(self) -> None:
        label = self.labels[-1]
        if not re.fullmatch(_BARE, label) or len(self._places[label]) > 1:
            return
        others = np.nan_to_num(self.amounts[self._is_plain])
        if len(others) > 1 and (self.amounts[-1] > 1.5 * others.max(axis=0)).any():
            problem = f"{label!r} comes last and is the largest, but isn't the sum of the others"
            remedy = "Remove it if it is a total, or put it first if it is a name"
            raise AmbiguityError(problem, remedy)

    def _is_total(self, label: str, places: Array, before: Array, after: Array) -> bool:
        """`before` and `after` each of the label's `places` is a block, given as `_running` is."""
        is_bare = bool(re.fullmatch(_BARE, label))
        has_gap = bool(self.has_gap[places].all())
        if re.fullmatch(_CERTAIN, label) or (is_bare and has_gap and len(places) == 1):
            return True
        own = np.nan_to_num(self.amounts[places])
        together = own.sum(axis=0, keepdims=True)
        everything = self._running[-1:]
        needs_one_sum = has_gap or self._names_its_block(label, places)
        for figures, blocks in ((own, before), (own, after), (together, everything)):
            sums = _count_sums(figures, blocks[:, 1:])
            adds_several = blocks[:, 0].sum() >= 2 * len(places)
            is_beyond_chance = adds_several and (is_bare or sums >= _ENOUGH_SUMS)
            if sums and (needs_one_sum or is_beyond_chance):
                return True
        # One word may head both the subtotals and the grand total.
        return has_gap and is_bare and _count_sums(together, 2 * everything[:, 1:]) > 0


def _count_sums(figures: Array, sums: Array) -> int:
    """The columns in which all the `figures` are those `sums`, and not just 0."""
    agrees = np.isclose(figures, sums, rtol=1e-3).all(axis=0)
    return int((agrees & figures.any(axis=0)).sum())
