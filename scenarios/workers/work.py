"""What a worker is sent, and what it does with it."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import version
from typing import Any, NamedTuple

import pyarrow as pa

import twin
from scenarios.statistics.settling import drift_table
from twin import toolkit

Chunk = dict[str, pa.Table]
"""The tables of some replications in a row."""
VARIANTS_KEPT = 8


@cache
def versions() -> dict[str, str]:
    """Of the code that decides the results."""
    libraries = {
        name: import_module(name).__version__ for name in ("numba", "numpy", "scipy", "simpy")
    }
    return {"chaintwin": version("chaintwin"), "rules": str(toolkit.RULES), **libraries}


@dataclass(frozen=True)
class Variant:
    """How to make a model from a batch's own, so that a study never holds or sends them all.

    Attributes:
        name: That of its scenario in the results.
        steps: What `Model.after` takes.
        first: The number of its first replication. Variants with the same share random numbers.
    """

    name: str
    steps: tuple[twin.Step, ...] = ()
    first: int = 0

    @classmethod
    def edited(cls, name: str, *edits: Mapping[str, Any], first: int = 0) -> "Variant":
        """The variant with these `edits`, each written as in scenarios.yaml."""
        return cls(name, ({"name": name, "edits": list(edits)},), first)


@dataclass(frozen=True)
class Work:
    """`options` are those of a Simulation."""

    model: twin.Model
    seed: int
    options: Mapping[str, Any]
    tables: tuple[str, ...]


class Done(NamedTuple):
    """A simulated chunk, with the time and memory that it took."""

    chunk: Chunk
    building: float
    """The seconds spent on making the variant."""
    seconds: float
    size: int
    """The bytes of all its tables, kept or not."""


class Worker:
    """The threads of one process share one."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self._lock = threading.Lock()
        self._models: dict[str, twin.Model] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Worker, (self.work,)

    def model(self, variant: Variant) -> twin.Model:
        """The variant's model, ready to simulate. The most recently used are cached."""
        with self._lock:
            model = self._models.pop(variant.name, None) or self.work.model.after(variant.steps)
            twin.prepare(model, self.work.options["daily_by"], self.work.options["processes"])
            self._models[variant.name] = model
            if len(self._models) > VARIANTS_KEPT:
                del self._models[next(iter(self._models))]
            return model

    def do(
        self, variant: Variant, numbers: Sequence[int], heartbeat: Callable[[], None] = lambda: None
    ) -> Done:
        """Simulates the variant's replications with these numbers."""
        asked = time.thread_time()
        work = self.work
        model = self.model(variant)
        building = time.thread_time() - asked
        started = time.perf_counter()
        tables = twin.replicate(
            model, numbers, work.seed, wanted=work.tables, heartbeat=heartbeat, **work.options
        )
        if "drift" in work.tables:
            tables["drift"] = drift_table(model, tables["days"], numbers)
        size = sum(table.get_total_buffer_size() for table in tables.values())
        return Done(
            {name: tables[name] for name in work.tables},
            building,
            time.perf_counter() - started,
            size,
        )
