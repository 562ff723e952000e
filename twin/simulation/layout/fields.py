"""Small conversions from a Network's columns to the kernel's fields."""

from enum import IntEnum

import numpy as np

from twin.network import spans
from twin.tables import Array

Tables = dict[str, Array]


def coded(words: Array, codes: type[IntEnum], **others: int) -> Array:
    numbers = {code.name.lower(): code.value for code in codes} | others
    return np.select([words == word for word in numbers], list(numbers.values()))


def span(name: str, keys: Array, wanted: Array, offset: int = 0) -> Tables:
    """Where each wanted key's rows lie among the sorted `keys`."""
    first, end = spans(keys, wanted)
    return {f"first_{name}": first + offset, f"end_{name}": end + offset}


def indices(*parts: Array) -> Array:
    return np.concatenate(parts).astype(np.int32)
