"""Derives NumPy storage from annotated classes: one declaration serves NumPy, Numba and mypy."""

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
    """A row of a table. Subclasses only declare fields, and starting values other than 0."""


class KernelTable(Protocol[T]):
    """A table of which each replication has a copy of its own."""

    def __getitem__(self, index: int) -> T: ...
    def __setitem__(self, index: int, row: T) -> None: ...


class Fixed(Protocol[T]):  # type: ignore[misc]
    """A table that the kernel only reads, so that replications share it."""

    def __getitem__(self, index: int) -> T: ...


@dataclass(frozen=True)
class Storage:
    """How a table of the state is kept: its kind of `row`; whether it is one row, or read-only."""

    row: Any
    single: bool
    fixed: bool

    @cached_property
    def dtype(self) -> Any:
        """The dtype of a row."""
        return dtype_of(self.row)


def tables_of(state: type) -> dict[str, Storage]:
    """The tables that a class declares, in its order."""
    tables = {}
    for name, hint in get_type_hints(state, include_extras=True).items():
        if get_args(hint):
            is_fixed = get_origin(hint) is Fixed
            tables[name] = Storage(get_args(hint)[0], single=False, fixed=is_fixed)
        else:
            tables[name] = Storage(hint, single=True, fixed=False)
    return tables


@cache
def dtype_of(hint: Any) -> Any:
    """The dtype of a Record, or of one of its fields."""
    if get_origin(hint) is Annotated:
        return np.dtype(get_args(hint)[1])
    if not issubclass(hint, Record):
        return np.dtype(hint)
    hints = get_type_hints(hint, include_extras=True)
    fields = {name: dtype_of(field) for name, field in hints.items()}
    return np.dtype((np.record, np.dtype(_placed(fields))))


def padded(length: int, multiple: int) -> int:
    """A number of bytes, rounded up."""
    return length + -length % multiple


def _placed(fields: dict[str, Any]) -> Any:
    """Aligns the fields by hand, since NumPy takes a nested record to need no alignment."""
    offsets = []
    end = 0
    for dtype in fields.values():
        offset = padded(end, min(dtype.itemsize, 8))
        offsets.append(offset)
        end = offset + dtype.itemsize
    fills_cache_lines = end > 112
    if padded(end, CACHE_LINE) % (4 * CACHE_LINE) == 0:
        # Or the rows' first lines would all compete for a quarter of the cache.
        end += CACHE_LINE
    return {
        "names": list(fields),
        "formats": list(fields.values()),
        "offsets": offsets,
        "itemsize": padded(end, CACHE_LINE if fills_cache_lines else 8),
    }


def aligned_copy(block: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A copy that starts on a cache line."""
    room = np.empty(len(block) + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    copy = room[start : start + len(block)]
    copy[:] = block
    return copy


def concatenate(tables: list[NDArray[Any]]) -> NDArray[Any]:
    """Joins tables of one kind as bytes, which keeps their padding and is many times faster."""
    as_bytes = [rows.view(np.uint8) for rows in tables]
    return np.concatenate(as_bytes).view(tables[0].dtype)


def _set_starting_values(rows: NDArray[Any], row: Any) -> None:
    for name, hint in _fields_of(row).items():
        if hasattr(row, name):
            rows[name] = getattr(row, name)
        elif rows.dtype[name].names:
            _set_starting_values(rows[name], hint)


@cache
def _fields_of(row: Any) -> dict[str, Any]:
    return get_type_hints(row) if issubclass(row, Record) else {}


def table(row: Any, count: int, /, **columns: Any) -> NDArray[Any]:
    """A new table with the given columns filled in, and the others at their starting values."""
    rows = np.zeros(count, dtype_of(row))
    _set_starting_values(rows, row)
    for name, values in columns.items():
        rows[name] = values
    return rows
