"""Puts a subgroup in words. Where several conditions pick the same rows, it names them all."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from analytics.frames import thinned
from analytics.subgroups.conditions import Feature
from analytics.subgroups.search import Description

SAMPLE_ROWS = 500
"""So many rows rule out most conditions, before all are looked at."""
_PLACE = re.compile(r"\b(site|plant|factory|warehouse|depot|dc|location)s?\b", re.IGNORECASE)


class Naming(NamedTuple):
    """A subgroup's `conditions` by column, and in words each `equivalent` of one of them."""

    conditions: dict[str, object]
    equivalents: list[str]


def name(description: Description, features: Sequence[Feature], among: np.ndarray) -> Naming:
    """Chooses the most telling of the conditions that pick the same rows, `among` those."""
    conditions = list(description)
    equivalents = []
    for place, own in enumerate(description):
        scope = among.copy()
        for feature, condition in conditions[:place] + conditions[place + 1 :]:
            scope &= features[feature].rows(condition)
        taken = {feature for feature, _ in conditions}
        alike = [own, *_alike(own, features, scope, taken)]
        alike.sort(key=lambda each: _rank(features, *each))
        conditions[place] = alike[0]
        equivalents += [in_words(_labelled([each], features)) for each in alike[1:]]
    return Naming(_labelled(conditions, features), equivalents)


def in_words(conditions: Mapping[str, object]) -> str:
    """Such as `mode = sea and weight > 4`."""
    clauses = []
    for column, label in conditions.items():
        if label is None or label == "":
            clauses.append(f"{column} is blank")
        elif str(label).startswith(("<=", "> ")):
            clauses.append(f"{column} {label}")
        else:
            clauses.append(f"{column} = {label}")
    return " and ".join(clauses) or "everywhere else"


def _labelled(
    conditions: Sequence[tuple[int, int]], features: Sequence[Feature]
) -> dict[str, object]:
    return {features[place].name: features[place].labels[each] for place, each in conditions}


def _rank(features: Sequence[Feature], place: int, condition: int) -> tuple[bool, bool, bool, int]:
    """Blanks say least. Sites come first, then names before numbers, then the earlier column."""
    feature = features[place]
    label = feature.labels[condition]
    is_blank = label is None or label == ""
    is_site = bool(_PLACE.search(feature.name.replace("_", " ")))
    is_name = feature.spans is None and any(map(str.isalpha, str(label)))
    return is_blank, not is_site, not is_name, place


def _alike(
    own: tuple[int, int], features: Sequence[Feature], scope: np.ndarray, taken: set[int]
) -> list[tuple[int, int]]:
    """The conditions on features not `taken` that pick the same rows of the `scope` as `own`."""
    is_picked = features[own[0]].rows(own[1])
    inside = np.flatnonzero(scope & is_picked)
    outside = np.flatnonzero(scope & ~is_picked)
    samples = (thinned(inside, SAMPLE_ROWS), thinned(outside, SAMPLE_ROWS))
    found = []
    for place, feature in enumerate(features):
        if place in taken or not feature.parting(*samples):
            continue
        found += [(place, each) for each in feature.parting(inside, outside)[:1]]
    return found
