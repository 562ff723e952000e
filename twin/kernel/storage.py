"""Derives NumPy storage from annotated classes, so that one declaration serves NumPy, Numba and the type checker."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, Protocol, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
Index = Annotated[int, np.int32]
Bits = np.uint64
CACHE_LINE = 64
NONE = -1
"""The Index of nothing."""


class Record:
    """A row of a table. Subclasses only declare fields, and their values where those don't start at 0."""


class Table(Protocol[T]):
    def __getitem__(self, index: int) -> T: ...
    def __setitem__(self, index: int, row: T) -> None: ...


class Fixed(Protocol[T]):  # type: ignore[misc]
    """A table that the kernel only reads, so that replications share it."""

    def __getitem__(self, index: int) -> T: ...


@dataclass(frozen=True)
class Storage:
    row: Any
    single: bool
    fixed: bool

    @cached_property
    def dtype(self) -> Any:
        return dtype_of(self.row)


def tables_of(state: type) -> dict[str, Storage]:
    hints = get_type_hints(state, include_extras=True)
    return {
        name: Storage(get_args(hint)[0], False, get_origin(hint) is Fixed)
        if get_args(hint)
        else Storage(hint, True, False)
        for name, hint in hints.items()
    }


@cache
def dtype_of(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        return np.dtype(get_args(hint)[1])
    if not issubclass(hint, Record):
        return np.dtype(hint)
    fields = [
        (name, dtype_of(field)) for name, field in get_type_hints(hint, include_extras=True).items()
    ]
    return np.dtype((np.record, np.dtype(_placed(fields))))


def _placed(fields: list[tuple[str, Any]]) -> Any:
    """Aligns the fields by hand, since NumPy takes a nested record to need no alignment. Long rows fill cache lines."""
    offsets, end = [], 0
    for _, dtype in fields:
        offsets.append(end + -end % min(dtype.itemsize, 8))
        end = offsets[-1] + dtype.itemsize
    names, formats = zip(*fields, strict=True)
    return {
        "names": names,
        "formats": formats,
        "offsets": offsets,
        "itemsize": end + -end % (CACHE_LINE if end > 96 else 8),
    }


def aligned_copy(block: NDArray[np.uint8]) -> NDArray[np.uint8]:
    room = np.empty(len(block) + CACHE_LINE, np.uint8)
    copy = room[-room.ctypes.data % CACHE_LINE :][: len(block)]
    copy[:] = block
    return copy


def table(row: Any, count: int, /, **columns: Any) -> NDArray[Any]:
    """A new table with the given columns filled in, and the others at their starting values."""
    rows = np.zeros(count, dtype_of(row))
    starting = {name: getattr(row, name) for name in rows.dtype.names or () if hasattr(row, name)}
    for name, values in (starting | columns).items():
        rows[name] = values
    return rows
