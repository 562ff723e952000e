"""Small conversions from a Network's columns to the kernel's fields."""

from collections.abc import Mapping
from enum import IntEnum

import numpy as np

from twin.clock import ticks
from twin.kernel.codes import Sourcing
from twin.network import spans
from twin.tables import Array

Tables = dict[str, Array]
"""The kernel's tables, or the fields of one, by name."""


def codes_by_name(codes: type[IntEnum]) -> dict[str, int]:
    """The codes' numbers, by the words that a model has for them."""
    return {code.name.lower(): code.value for code in codes}


def coded(words: Array, numbers: Mapping[str, int]) -> Array:
    """The number of each word."""
    return np.select([words == word for word in numbers], list(numbers.values()))


def sourcing_codes(rules: Array) -> Array:
    """The kernel's code for each cell of a column `sourcing`."""
    return coded(rules, codes_by_name(Sourcing))


def ticks_or_never(days: Array) -> Array:
    """Times in ticks, where a blank is never."""
    return ticks(np.nan_to_num(days, nan=np.inf))


def span(name: str, keys: Array, wanted: Array, offset: int = 0) -> Tables:
    """The fields `first_NAME` and `end_NAME`: where each wanted key lies among sorted `keys`."""
    first, end = spans(keys, wanted)
    return {f"first_{name}": first + offset, f"end_{name}": end + offset}


def starts_of(counts: Array) -> Array:
    """Where each of some runs starts, if they have these lengths and lie end to end."""
    return np.asarray(counts.cumsum() - counts)


def indices(*parts: Array) -> Array:
    """Row numbers, joined into a table of the kernel's Index."""
    return np.concatenate(parts).astype(np.int32)
