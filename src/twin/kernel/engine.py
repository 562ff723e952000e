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
from numpy.typing import NDArray

from twin.faults import InputError
from twin.kernel import storage
from twin.kernel.codes import Command, Status
from twin.kernel.compiler import COMPILED
from twin.kernel.loop import advance
from twin.kernel.records import Pooled, State

Tables = Mapping[str, NDArray[Any]]
STORAGE = storage.tables_of(State)
POOLS = [name for name, kept in STORAGE.items() if isinstance(kept.row, type) and issubclass(kept.row, Pooled)]
MAX_OPEN = 20_000_000
FIRST_UNCOUNTED = "counts"
_CACHE_LINE = 64
# A plain void scalar reads by name several times faster than a record does.
_CLOCK = np.dtype((np.void, STORAGE["clock"].dtype))
_compiling = threading.Lock()


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"] is advance:
            logging.getLogger("twin").warning("Compiling the engine. This happens once, and takes under a minute.")

    def on_end(self, compiling: Any) -> None:
        pass


def compile_kernel() -> None:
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
    rows["spare"][0] += spare
    return rows


def _extended(rows: NDArray[Any], extra: int) -> NDArray[Any]:
    return np.concatenate([rows.view(np.uint8), np.zeros(extra * rows.itemsize, np.uint8)]).view(rows.dtype)


class Image:
    """The tables at time 0. Those that change lie in one block of bytes, so that a replication starts with one copy."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.places: dict[str, slice] = {}
        length = 0
        for name in (name for name, kept in STORAGE.items() if not kept.fixed):
            self.places[name] = slice(length, length + tables[name].nbytes)
            length += -(-tables[name].nbytes // _CACHE_LINE) * _CACHE_LINE
        self.block = np.zeros(length, np.uint8)
        for name, place in self.places.items():
            self.block[place] = tables[name].view(np.uint8)
        self.moves = np.array([name in self.places for name in STORAGE], np.intp)
        self.addresses = np.array(
            [self.places[name].start if name in self.places else tables[name].ctypes.data for name in STORAGE], np.intp
        )

    def table(self, name: str, block: NDArray[np.uint8]) -> NDArray[Any]:
        """A table within a copy of the block, or within each of a stack of copies."""
        if name not in self.places:
            return self.tables[name]
        return block[..., self.places[name]].view(STORAGE[name].dtype)


class Engine:
    def __init__(self, image: Image, key: int, between_calls: Callable[[], None] = lambda: None) -> None:
        self._image, self._between_calls = image, between_calls
        self._block = image.block.copy()
        self._grown: dict[str, NDArray[Any]] = {}
        self._addresses = image.addresses + image.moves * self._block.ctypes.data
        self._state = self._addresses.ctypes.data if COMPILED else self._namespace()
        self.clock = self._block[image.places["clock"]].view(_CLOCK)[0]
        self.clock["key"] = key
        self.obey(Command.OPEN)

    def __getitem__(self, name: str) -> NDArray[Any]:
        """One of the kernel's own tables. Python may use it until it next calls the kernel."""
        return self._grown[name] if name in self._grown else self._image.table(name, self._block)

    def _namespace(self) -> SimpleNamespace:
        return SimpleNamespace(**{name: self[name][0] if kept.single else self[name] for name, kept in STORAGE.items()})

    def snapshot(self) -> NDArray[np.uint8]:
        """A copy of the tables that hold counters, with every integral brought up to now. Image.table reads it."""
        self.obey(Command.TAKE_STOCK)
        return self._block[: self._image.places[FIRST_UNCOUNTED].start].copy()

    def obey(self, command: Command) -> None:
        """Carries out a command and all that it sets off, without moving on in time."""
        self.clock["command"] = command.value
        self.run(0)

    def run(self, until: int, events: int = 1 << 60) -> None:
        """Handles what comes before the moment `until`, or the next so many events."""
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
        margin = self.clock["margin"]
        for name in POOLS:
            if self[name]["spare"][0] < margin:
                self._replace(name, pool(name, len(self[name]), self[name]))
        filled = {"agenda": self.clock["agenda_length"] + margin, "arrivals": self.clock["drawn_arrivals"]}
        for name, used in filled.items():
            if used >= len(self[name]):
                self._replace(name, _extended(self[name], len(self[name])))

    def _replace(self, name: str, rows: NDArray[Any]) -> None:
        if len(rows) > 2 * MAX_OPEN:
            raise InputError(
                f"Over {MAX_OPEN:,} {name} are open at once, so something in the model piles up without end. "
                "Look for a line or supplier far below its demand, or shorten the horizon."
            )
        self._grown[name] = rows
        self["counts"][name] = len(rows)
        self._addresses[list(STORAGE).index(name)] = rows.ctypes.data
        if not COMPILED:
            self._state = self._namespace()
