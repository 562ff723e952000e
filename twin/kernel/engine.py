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
MAX_ROWS = 50_000_000
FIRST_UNCOUNTED = "counts"
# A plain void scalar reads by name several times faster than a record does.
_PLAIN = {
    name: np.dtype((np.void, kept.dtype)) for name, kept in STORAGE.items() if kept.dtype.names
}
_TRACE = {"trace_amounts": trace.AMOUNTS, "trace_numbers": trace.NUMBERS}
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
    """Loads the kernel from Numba's cache, or says that it is compiling and does so."""
    dispatcher: Any = advance
    with _compiling:
        if COMPILED and not dispatcher.overloads:
            with event.install_listener("numba:compile", _Announcer()):
                dispatcher.compile((types.int64,))


def pool(name: str, spare: int, old: NDArray[Any] | None = None) -> NDArray[Any]:
    """A pool with `spare` more free rows than `old` has."""
    old = storage.table(STORAGE[name].row, 1) if old is None else old
    rows = _extended(old, spare)
    rows["next"][len(old) :] = np.append(np.arange(len(old) + 1, len(rows)), old["next"][0])
    rows["next"][0] = len(old)
    rows["previous"][0] += spare
    return rows


def _extended(rows: NDArray[Any], extra: int) -> NDArray[Any]:
    longer = np.zeros((len(rows) + int(extra)) * rows.itemsize, np.uint8)
    longer[: rows.nbytes] = rows.view(np.uint8)
    return longer.view(rows.dtype)


class Image:
    """The tables at time 0. Those that change lie in one block of bytes, so that a replication starts with one copy."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.places: dict[str, slice] = {}
        length = 0
        for name in (name for name, kept in STORAGE.items() if not kept.fixed):
            self.places[name] = slice(length, length + tables[name].nbytes)
            length += -(-tables[name].nbytes // storage.CACHE_LINE) * storage.CACHE_LINE
        self.block = np.zeros(length, np.uint8)
        for name, place in self.places.items():
            self.block[place] = tables[name].view(np.uint8)
        self.moves = np.array([name in self.places for name in STORAGE], np.intp)
        self.addresses = np.array(
            [
                self.places[name].start if name in self.places else tables[name].ctypes.data
                for name in STORAGE
            ],
            np.intp,
        )

    def table(self, name: str, block: NDArray[np.uint8]) -> NDArray[Any]:
        """A table within a copy of the block, or within each of a stack of copies."""
        if name not in self.places:
            return self.tables[name]
        return np.asarray(block[..., self.places[name]].view(STORAGE[name].dtype))


class Engine:
    """The image's opening commands wait for the first `obey`, so that a replication's tables can be adjusted."""

    def __init__(
        self, image: Image, key: int, between_calls: Callable[[], None] = lambda: None
    ) -> None:
        self._image, self._between_calls = image, between_calls
        self._block = storage.aligned_copy(image.block)
        self._tables: dict[str, NDArray[Any]] = {}
        self._plain: dict[str, NDArray[Any]] = {}
        self._addresses = image.addresses + image.moves * self._block.ctypes.data
        self._state = self._addresses.ctypes.data if COMPILED else self._namespace()
        self.clock = self._block[image.places["clock"]].view(_PLAIN["clock"])[0]
        self.clock["key"] = key

    def __getitem__(self, name: str) -> NDArray[Any]:
        """One of the kernel's own tables. Python may use it until it next calls the kernel."""
        if name not in self._tables:
            self._tables[name] = self._image.table(name, self._block)
        return self._tables[name]

    def row(self, name: str, index: int) -> Any:
        if name not in self._plain:
            self._plain[name] = self[name].view(np.uint8).view(_PLAIN[name])
        return self._plain[name][index]

    def _namespace(self) -> SimpleNamespace:
        return SimpleNamespace(
            **{name: self[name][0] if kept.single else self[name] for name, kept in STORAGE.items()}
        )

    def replace(self, name: str, rows: NDArray[Any]) -> None:
        self._tables[name] = rows
        self._plain.pop(name, None)
        if name in STORAGE["counts"].dtype.names:
            self.row("counts", 0)[name] = len(rows)
        self._addresses[list(STORAGE).index(name)] = rows.ctypes.data
        if not COMPILED:
            self._state = self._namespace()

    def close(self) -> None:
        """Frees the memory now. SimPy's processes form cycles, which would hold it until the next collection."""
        vars(self).clear()

    def keep_trace(self, rows: int) -> None:
        """Makes room for so many more rows."""
        counts, used = self.row("counts", 0), int(self.clock["entries"])
        length = int(used + rows + len(self["stocks"]) + self.clock["margin"])
        for name, columns in _TRACE.items():
            longer = np.empty((len(columns), length), STORAGE[name].dtype)
            longer[:, :used] = self[name].reshape(len(columns), -1)[:, :used]
            self.replace(name, longer.ravel())
        self.clock["tracing"], counts["entries"] = True, length

    def trace(self) -> dict[str, NDArray[Any]]:
        used = self.clock["entries"]
        return {
            column: cells[:used]
            for name, columns in _TRACE.items()
            for column, cells in zip(columns, self[name].reshape(len(columns), -1), strict=True)
        }

    def snapshot(self) -> NDArray[np.uint8]:
        """A copy of the tables that hold counters. Image.table reads it."""
        self.queue(Verb.TAKE_STOCK, 0)
        self.obey()
        return self._block[: self._image.places[FIRST_UNCOUNTED].start].copy()

    def queue(
        self,
        verb: Verb,
        subjects: ArrayLike,
        amount: ArrayLike = 0.0,
        time: int = 0,
        other: ArrayLike = 0.0,
    ) -> None:
        """Adds a command for one subject, or for each of an array of them."""
        first = int(self.clock["commands"])
        is_array = isinstance(subjects, np.ndarray)
        self.clock["commands"] = end = first + (np.size(subjects) if is_array else 1)
        if end > len(self["commands"]):
            self.replace("commands", _extended(self["commands"], end))
        rows = self["commands"][first:end] if is_array else self.row("commands", first)
        rows["verb"], rows["subject"], rows["amount"], rows["time"], rows["other"] = (
            verb.value,
            subjects,
            amount,
            time,
            other,
        )

    def obey(self) -> None:
        """Carries out the queued commands and all that they set off, without moving on in time."""
        self.clock["obeying"] = True
        self._advance(0, 0)
        self.clock["obeying"] = self.clock["commands"] = self.clock["next_command"] = 0

    def run(self, until: int, events: int) -> None:
        """Handles what comes before the moment `until`, up to so many events, or until there is a notice."""
        self.clock["interrupted"] = False
        self._advance(until, events)

    def take_notices(self) -> list[tuple[int, int]]:
        notices, self.clock["notices"] = self["notices"][: self.clock["notices"]].tolist(), 0
        return list(notices)

    def _advance(self, until: int, events: int) -> None:
        self.clock["until"], self.clock["event_limit"] = until, self.clock["events"] + events
        # Uncompiled, NumPy would warn of the overflow that the random generator relies on.
        with nullcontext() if COMPILED else np.errstate(over="ignore"):
            while (status := advance(self._state)) != Status.PAUSED:
                if status == Status.UNSORTED:
                    self["arrivals"][: self.clock["arrivals"]].sort()
                elif status == Status.CROWDED:
                    self._grow()
                self._between_calls()

    def _grow(self) -> None:
        """Tables grow only here, between steps, where the kernel holds no row."""
        clock = self.clock
        needed = {
            name: len(self[name]) - self.row(name, 0)["previous"] + clock["margin"]
            for name in POOLS
        }
        needed["later"] += clock["restartable"]
        needed["agenda"] = clock["agenda"] + clock["later"] + clock["restartable"] + clock["margin"]
        needed["entries"] = (
            clock["entries"] + 2 * clock["restartable"] + clock["margin"]
            if clock["tracing"]
            else -1
        )
        needed |= {name: clock[name] + clock["margin"] for name in ("blames", "misses")}
        needed["arrivals"] = clock["drawn_arrivals"]
        for name, rows in needed.items():
            if rows > MAX_ROWS:
                cause = (
                    "Shorten the horizon"
                    if name == "entries"
                    else "Look for a line or supplier far below its demand"
                )
                raise InputError(
                    f"A replication needs over {MAX_ROWS:,} {name} at once, which is the limit. {cause}."
                )
            if name == "entries":
                if rows >= self.row("counts", 0)["entries"]:
                    self.keep_trace(rows)
            elif rows >= len(self[name]):
                self.replace(
                    name,
                    pool(name, rows, self[name]) if name in POOLS else _extended(self[name], rows),
                )
