"""Owns one replication's memory, and calls the kernel on it."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from types import SimpleNamespace
from typing import Any

import numpy as np
from numba import types
from numba.core import event
from numpy.typing import ArrayLike, NDArray

from twin.clock import DAY
from twin.faults import InputError
from twin.kernel import storage, trace
from twin.kernel.codes import Status, Verb
from twin.kernel.compiler import COMPILED
from twin.kernel.loop import advance
from twin.kernel.records import Pooled, State

Tables = Mapping[str, NDArray[Any]]
STORAGE = storage.tables_of(State)
POOLS = [
    name
    for name, kept in STORAGE.items()
    if isinstance(kept.row, type) and issubclass(kept.row, Pooled)
]
RULES = 2
"""Rises when the same model and seed come to give other results. Those of 0.1.0 are 1."""
MAX_ROWS = 50_000_000
MAX_BYTES = 2 << 30
"""Of the tables that grow, without the trace."""
BYTES_PER_OPENING_BYTE = 20
"""What a large model may use beyond that."""
MAX_STEPS = 2 * 10**10
"""The fastest pace that a run may keep up, as steps in a whole horizon."""
MAX_BURST = 50_000_000
"""The steps that it may get ahead of that pace."""
STEPS_PER_OPENING_BYTE = 1
"""What a large model may get ahead beyond that."""
BYTES_KEPT_GROWN = 1 << 20
"""A table that has grown larger starts small again, since few replications may need that."""
FIRST_UNCOUNTED = "counts"
# A plain void scalar reads by name several times faster than a record does.
_PLAIN = {
    name: np.dtype((np.void, kept.dtype)) for name, kept in STORAGE.items() if kept.dtype.names
}
_TRACE = {"trace_amounts": trace.AMOUNTS, "trace_numbers": trace.NUMBERS}
_ROW_NAMES = {
    "agenda": "events",
    "later": "events",
    "goods": "shipments",
    "entries": "rows of trace",
    "arrivals": "orders",
}
_SLIVERS = "a vehicle or a batch that is tiny against the quantities ordered"
_compiling = threading.Lock()


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] is advance:
            logging.getLogger("twin").warning(
                "Compiling the engine. This happens once, and takes under a minute."
            )

    def on_end(self, compiling: Any) -> None:
        pass


def compile_engine() -> None:
    """Loads the kernel from Numba's cache, or logs a warning that it is compiling and does so.

    The first simulation does this anyway. Call it to have the wait at a time of your choosing.
    """
    dispatcher: Any = advance
    with _compiling:
        if COMPILED and not dispatcher.overloads:
            with event.install_listener("numba:compile", _Announcer()):
                dispatcher.compile((types.int64,))


def pool(name: str, spare: int, old: NDArray[Any] | None = None) -> NDArray[Any]:
    """The pool called `name`, with `spare` more free rows than `old` has."""
    if old is None:
        old = storage.table(STORAGE[name].row, 1)
    rows = _extended(old, spare)
    # The new rows lead to each other, and the last to the old free rows.
    first_new = len(old)
    rows["next"][first_new:] = np.append(np.arange(first_new + 1, len(rows)), old["next"][0])
    rows["next"][0] = first_new
    rows["previous"][0] += spare
    return rows


def _extended(rows: NDArray[Any], extra: int) -> NDArray[Any]:
    longer = np.zeros((len(rows) + int(extra)) * rows.itemsize, np.uint8)
    longer[: rows.nbytes] = rows.view(np.uint8)
    return longer.view(rows.dtype)


def _longer(name: str, rows: NDArray[Any], extra: int) -> NDArray[Any]:
    return pool(name, extra, rows) if name in POOLS else _extended(rows, extra)


class OpeningState:
    """The tables at time 0.

    Those that change lie in one block of bytes, so that a replication starts with one copy.

    Attributes:
        tables: Each table of `records.State`, by name.
        size: The bytes of them all.
        block: The bytes of the tables that change.
        places: Where each of those lies in the block.
    """

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.size = sum(table.nbytes for table in tables.values())
        self.places: dict[str, slice] = {}
        length = 0
        for name, kept in STORAGE.items():
            if not kept.fixed:
                size = tables[name].nbytes
                self.places[name] = slice(length, length + size)
                length += storage.padded(size, storage.CACHE_LINE)
        self.block = np.zeros(length, np.uint8)
        for name, place in self.places.items():
            self.block[place] = tables[name].view(np.uint8)
        self._is_in_block = np.array([name in self.places for name in STORAGE], np.intp)
        self._offsets = np.array([self._offset(name) for name in STORAGE], np.intp)

    def _offset(self, name: str) -> int:
        """From the start of the block, or for a fixed table from the start of memory."""
        if name in self.places:
            return int(self.places[name].start)
        return self.tables[name].ctypes.data

    def with_room(self, lengths: Mapping[str, int]) -> "OpeningState":
        """The same state, with some tables that grow as long as `lengths` says."""
        tables = dict(self.tables)
        counts = tables["counts"] = tables["counts"].copy()
        for name, length in lengths.items():
            tables[name] = _longer(name, tables[name], length - len(tables[name]))
            if name in (counts.dtype.names or ()):
                counts[name] = length
        return OpeningState(tables)

    def addresses(self, block: NDArray[np.uint8]) -> NDArray[np.intp]:
        """The address of each table, for a copy of the block."""
        return self._offsets + self._is_in_block * block.ctypes.data

    def table(self, name: str, block: NDArray[np.uint8]) -> NDArray[Any]:
        """A table within a copy of the block, or within each of a stack of copies."""
        if name not in self.places:
            return self.tables[name]
        return np.asarray(block[..., self.places[name]].view(STORAGE[name].dtype))


class _Pace:
    """Stops a run that would never end, within seconds of its starting to spin."""

    def __init__(self, burst: int) -> None:
        self._burst = burst
        self._ahead = 0.0
        self._tick = 0
        self._events = 0
        self._steps = 0

    def check(self, clock: Any) -> None:
        """Counts the events since the last check, or the steps if they are more."""
        tick = int(clock["now"])
        events = int(clock["events"])
        allowed = MAX_STEPS * (tick - self._tick) / int(clock["horizon"])
        steps = int(clock["steps"])
        taken = max(steps - self._steps, events - self._events)
        self._ahead = max(self._ahead + taken - allowed, 0)
        self._tick = tick
        self._events = events
        self._steps = steps
        if self._ahead > self._burst:
            raise InputError(
                f"On day {tick / DAY:,.6g}, a replication needs more events than can be simulated. "
                f"Look for {_SLIVERS}, or for a tiny shelf life."
            )


class Engine:
    """One replication's tables, and the calls that run the kernel on them.

    The opening commands wait for the first `execute`, so that the tables can be adjusted before.

    Args:
        opening: The tables at time 0.
        key: 64 bits that set all the replication's random streams.
        between_calls: Called whenever the kernel returns before it is done. It may raise.

    Attributes:
        clock: The row of `records.Clock`.
    """

    def __init__(
        self, opening: OpeningState, key: int, between_calls: Callable[[], None] = lambda: None
    ) -> None:
        self._opening = opening
        self._between_calls = between_calls
        self._pace = _Pace(MAX_BURST + STEPS_PER_OPENING_BYTE * opening.size)
        self._block = storage.aligned_copy(opening.block)
        self._tables: dict[str, NDArray[Any]] = {}
        self._grown: dict[str, int] = {}
        self._plain: dict[str, NDArray[Any]] = {}
        self._addresses = opening.addresses(self._block)
        self._state = self._addresses.ctypes.data if COMPILED else self._namespace()
        clock_bytes = self._block[opening.places["clock"]]
        self.clock = clock_bytes.view(_PLAIN["clock"])[0]
        self.clock["key"] = key

    def __getitem__(self, name: str) -> NDArray[Any]:
        """One of the kernel's own tables. Python may use it until it next calls the kernel."""
        if name not in self._tables:
            self._tables[name] = self._opening.table(name, self._block)
        return self._tables[name]

    def row(self, name: str, index: int) -> Any:
        """One row of a table, to read or write by the names of its fields."""
        if name not in self._plain:
            self._plain[name] = self[name].view(np.uint8).view(_PLAIN[name])
        return self._plain[name][index]

    def _namespace(self) -> SimpleNamespace:
        """The state as the uncompiled kernel takes it."""
        state = SimpleNamespace()
        for name, kept in STORAGE.items():
            setattr(state, name, self[name][0] if kept.single else self[name])
        return state

    def replace(self, name: str, rows: NDArray[Any]) -> None:
        """Gives the kernel another table in place of one of its own."""
        self._tables[name] = rows
        self._plain.pop(name, None)
        if name in STORAGE["counts"].dtype.names:
            self.row("counts", 0)[name] = len(rows)
        self._addresses[list(STORAGE).index(name)] = rows.ctypes.data
        if not COMPILED:
            self._state = self._namespace()

    def next_opening(self) -> OpeningState:
        """What the next replication should start from, so that it needn't grow as this one did."""
        return self._opening.with_room(self._grown) if self._grown else self._opening

    def close(self) -> None:
        """Frees the memory now, which SimPy's cycles would hold until the next collection."""
        vars(self).clear()

    def keep_trace(self, rows: int) -> None:
        """Switches the trace on, with room for so many more rows."""
        counts = self.row("counts", 0)
        used = int(self.clock["entries"])
        length = int(used + rows + len(self["stocks"]) + self.clock["margin"])
        for name, columns in _TRACE.items():
            longer = np.empty((len(columns), length), STORAGE[name].dtype)
            longer[:, :used] = self[name].reshape(len(columns), -1)[:, :used]
            self.replace(name, longer.ravel())
        self.clock["tracing"] = True
        counts["entries"] = length

    def trace(self) -> dict[str, NDArray[Any]]:
        """The columns of the trace so far, without a copy."""
        used = self.clock["entries"]
        found: dict[str, NDArray[Any]] = {}
        for name, columns in _TRACE.items():
            cells = self[name].reshape(len(columns), -1)
            found.update(zip(columns, cells[:, :used], strict=True))
        return found

    def snapshot(self) -> NDArray[np.uint8]:
        """A copy of the tables that hold counters. OpeningState.table reads it."""
        self.queue(Verb.TAKE_STOCK, 0)
        self.execute()
        return self._block[: self._opening.places[FIRST_UNCOUNTED].start].copy()

    def queue(
        self,
        verb: Verb,
        subjects: ArrayLike,
        amount: ArrayLike = 0.0,
        time: int = 0,
        other: ArrayLike = 0.0,
    ) -> None:
        """Adds a command for one subject, or for each of an array of them."""
        is_array = isinstance(subjects, np.ndarray)
        first = int(self.clock["commands"])
        end = first + (np.size(subjects) if is_array else 1)
        self.clock["commands"] = end
        if end > len(self["commands"]):
            self.replace("commands", _extended(self["commands"], end))
        rows = self["commands"][first:end] if is_array else self.row("commands", first)
        rows["verb"] = verb.value
        rows["subject"] = subjects
        rows["amount"] = amount
        rows["time"] = time
        rows["other"] = other

    def execute(self) -> None:
        """Carries out the queued commands and all that they set off, without moving on in time."""
        self.clock["executing"] = True
        self._advance(0, 0)
        self.clock["executing"] = False
        self.clock["commands"] = 0
        self.clock["next_command"] = 0

    def run(self, until: int, events: int) -> None:
        """Handles up to so many events before the moment `until`. A notice stops it sooner."""
        self.clock["interrupted"] = False
        self._advance(until, events)

    def take_notices(self) -> list[tuple[int, int]]:
        """The Alert and the subject of each notice since the last call."""
        notices = self["notices"][: self.clock["notices"]].tolist()
        self.clock["notices"] = 0
        return list(notices)

    def _advance(self, until: int, events: int) -> None:
        self.clock["until"] = until
        self.clock["event_limit"] = self.clock["events"] + events
        # Uncompiled, NumPy would warn of the overflow that the random generator relies on.
        with nullcontext() if COMPILED else np.errstate(over="ignore"):
            while True:
                status = advance(self._state)
                if status == Status.PAUSED:
                    return
                if status == Status.UNSORTED:
                    self["arrivals"][: self.clock["arrivals"]].sort()
                elif status == Status.OUT_OF_ROOM:
                    self._grow()
                self._pace.check(self.clock)
                self._between_calls()

    def _rows_needed(self) -> dict[str, int]:
        """For each table that grows: the rows in use, and those that the next step may claim."""
        clock = self.clock
        margin = clock["margin"]
        restartable = clock["restartable"]
        needed = {}
        for name in POOLS:
            free = self.row(name, 0)["previous"]
            needed[name] = len(self[name]) - free + margin
        needed["later"] += restartable
        needed["agenda"] = clock["agenda"] + clock["later"] + restartable + margin
        if clock["tracing"]:
            needed["entries"] = clock["entries"] + 2 * restartable + margin
        needed["blames"] = clock["blames"] + margin
        needed["misses"] = clock["misses"] + margin
        needed["incoming"] = clock["incoming_needed"]
        needed["arrivals"] = clock["drawn_arrivals"]
        return needed

    def _grow(self) -> None:
        """Tables grow only here, between steps, where the kernel holds no row."""
        for name, rows in self._rows_needed().items():
            if rows > MAX_ROWS:
                raise _too_many_rows(name, MAX_ROWS)
            try:
                self._make_room(name, int(rows))
            except MemoryError:
                raise _too_many_rows(name, rows - 1) from None

    def _make_room(self, name: str, rows: int) -> None:
        """Raises MemoryError at the limit too, since the system may kill rather than refuse."""
        if name == "entries":
            if rows >= self.row("counts", 0)["entries"]:
                self.keep_trace(rows)
        elif rows >= len(self[name]):
            old = self[name]
            held = sum(table.nbytes for key, table in self._tables.items() if key not in _TRACE)
            if held + rows * old.itemsize > MAX_BYTES + BYTES_PER_OPENING_BYTE * self._opening.size:
                raise MemoryError
            self.replace(name, _longer(name, old, rows))
            if self[name].nbytes <= BYTES_KEPT_GROWN:
                self._grown[name] = len(self[name])


def _too_many_rows(name: str, rows: int) -> InputError:
    remedy = f"Look for a line or supplier far below its demand, or for {_SLIVERS}"
    if name == "entries":
        remedy = "Shorten the horizon"
    what = _ROW_NAMES.get(name, name.replace("_", " "))
    return InputError(
        f"A replication needs over {rows:,} {what} at once, which is more than it has memory for. "
        f"{remedy}."
    )
