"""Simulates variants of one model into one store. Every run and study is built on this."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cached_property
from typing import Any, TypedDict, Unpack, cast

import numpy as np
import pandas as pd

import twin
from scenarios.request import record_request
from scenarios.results import Results
from scenarios.store import (
    FORMAT,
    MODEL_FOLDER,
    FolderStore,
    Manifest,
    MemoryStore,
    ScenarioEntry,
    Study,
    Timing,
    fingerprint,
)
from scenarios.workers import Job, Pools, Variant, Work, Worker, run_jobs, versions

DETAIL = ("shortages", "misses", "days", "stocks", "lanes", "lines", "fleets", "crews", "sites")
MAX_VARIANTS = 100_000
MAX_REPLICATIONS = 100_000_000


class ReplayOptions(TypedDict, total=False):
    out: str | os.PathLike[str] | None
    """A folder to save in. If it holds some of the same run, only the rest is simulated."""
    daily_by: str | Sequence[str]
    """As in twin.Simulation."""
    processes: Mapping[str, twin.ProcessFunction] | None
    """As in twin.Simulation."""


class Options(ReplayOptions, total=False):
    """What every run and study takes. Neither `workers` nor `cluster` changes the results."""

    seed: int
    workers: int | None
    """By default, every core that the process may use."""
    cluster: str | None
    """The address of a dask.distributed scheduler."""
    trace: bool
    progress: Callable[[int, int], None]
    """Is told how many replications are done, and how many are planned so far."""


def check_count(name: str, count: int, least: int = 1, most: int = MAX_REPLICATIONS) -> None:
    if not (isinstance(count, int | np.integer) and least <= count <= most):
        raise twin.InputError(f"{name} is {count}. Give a whole number from {least:,} to {most:,}.")


def open_pools(worker: Worker, options: Options) -> Pools:
    if address := options.get("cluster"):
        from scenarios.workers.cluster import Cluster

        return Cluster(worker, options.get("workers"), address)
    return Pools(worker, options.get("workers"))


class Batch(ExitStack):
    """`study` must hold all that decides which variants are run, beyond the model and its `named` scenarios."""

    def __init__(
        self,
        model: twin.Model,
        study: Mapping[str, Any],
        tables: Sequence[str] = (),
        named: Sequence[Variant] = (),
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        if unknown := options.keys() - Options.__optional_keys__:
            hint = " Pass model.scenario(name) as the model." * ("scenario" in unknown)
            raise TypeError(f"There is no option {min(unknown)!r}.{hint}")
        if (workers := options.get("workers")) is not None:
            check_count("workers", workers, most=100_000)
        by, trace = options.get("daily_by", ()), options.get("trace", False)
        settings = {"trace": trace, "daily_by": [by] if isinstance(by, str) else list(by)}
        kept = "kpis", *tables, *["events"] * trace
        work = Work(
            model,
            int(options.get("seed", 0)),
            settings | {"processes": options.get("processes")},
            kept,
        )
        self._model, self._options, self._worker = model, options, Worker(work)
        self.baseline = Variant(model.applied.name)
        self._variants: dict[str, tuple[int, Variant]] = {}
        self._runs_python: dict[str, bool] = {}
        self._timings: dict[str, Timing] = {}
        self._checked: set[str] = set()
        self._replications = 0
        self.warnings: list[str] = []
        self._manifest = self._describe(study, named or [self.baseline])
        record_request(self._manifest, model)
        out = options.get("out")
        self._store = (
            MemoryStore(self._manifest, model)
            if out is None
            else FolderStore(out, self._manifest, model)
        )
        self.callback(self._store.close)

    def _describe(self, study: Mapping[str, Any], named: Sequence[Variant]) -> Manifest:
        """Builds the named scenarios, so that their faults come before anything is written."""
        work, digests, processes = self._worker.work, {}, dict[str, str | None]()
        for variant in named:
            model = self.model(variant)
            active = twin.prepare(model, work.options["daily_by"], work.options["processes"])
            digests[variant.name], self._runs_python[variant.name] = model.digest, bool(active)
            processes |= {name: fingerprint(function.func) for name, function in active.items()}
            settings = model.network.settings
            self._timings[variant.name] = {
                "start": settings.start.isoformat(),
                "warmup": settings.warmup,
                "horizon": settings.horizon,
            }
            self.warnings += map(str, model.warnings[len(self._model.warnings) :])
        return {
            "format": FORMAT,
            "finished": False,
            "versions": versions(),
            "name": self._model.name,
            "currency": self._model.network.settings.currency,
            "objective": self._model.objective,
            "model": MODEL_FOLDER,
            "inputs": self._model.original.table_digests,
            "digests": digests,
            "processes": processes,
            "study": cast(Study, study),
            "seed": work.seed,
            "daily_by": work.options["daily_by"],
            "tables": list(work.tables),
            "findings": [],
            "replications": 0,
            "warnings": [],
            "scenarios": {},
        }

    @cached_property
    def _pools(self) -> Pools:
        return self.enter_context(open_pools(self._worker, self._options))

    def model(self, variant: Variant) -> twin.Model:
        return self._worker.model(variant)

    @property
    def holds_some(self) -> bool:
        """Whether the store has replications already."""
        return self._store.count(0) > 0

    def most_saved(self) -> int:
        """The most replications that any variant so far has in the store."""
        return max(map(self._store.count, range(len(self._variants))))

    def simulate(
        self, variants: Sequence[Variant], replications: int, ahead: int = 0, *, last: bool = True
    ) -> Results:
        """Brings the variants up to so many replications, and returns all results so far.

        `ahead` is how many more are expected after these. Unless this is their `last` count, the store may hold more.
        """
        check_count("replications", replications)
        check_count("The number of variants", len(variants), 0, MAX_VARIANTS)
        jobs = []
        for variant in variants:
            number = self._variants.setdefault(variant.name, (len(self._variants), variant))[0]
            if (saved := self._store.count(number)) > replications and last:
                raise twin.InputError(
                    f"{self._options.get('out')} already holds {saved:,} replications of this run. "
                    "Ask for at least as many, or name a new folder."
                )
            runs_python = self._runs_python.get(variant.name, any(self._runs_python.values()))
            jobs.append(
                Job(
                    variant, range(variant.first + saved, variant.first + replications), runs_python
                )
            )
        self._replications = replications
        for job in jobs:
            self._check_saved(job)
        report = self._options.get("progress", lambda done, planned: None)
        planned = len(self._variants) * replications
        done = planned - sum(len(job.numbers) for job in jobs)
        report(done, planned + ahead)
        if done < planned:
            with closing(run_jobs(self._pools, jobs)) as chunks:
                for (variant, numbers, _), chunk in chunks:
                    places = range(numbers[0] - variant.first, numbers[-1] + 1 - variant.first)
                    self._store.append(self._variants[variant.name][0], variant.name, places, chunk)
                    report(done := done + len(numbers), planned + ahead)
            self._store.flush()
        return self._results()

    def _check_saved(self, job: Job) -> None:
        """No manifest sees everything that a process reads, or an edit to the engine; a repeated replication may."""
        variant, number = job.variant, self._variants[job.variant.name][0]
        is_named = variant.name in self._runs_python
        if (
            variant.name not in self._checked
            and self._store.count(number)
            and (number == 0 or (is_named and job.runs_python))
        ):
            again = self._worker.do(variant, range(variant.first, variant.first + 1)).chunk["kpis"]
            if not _same_kpis(again, next(self._store.blocks("kpis", number, None))):
                raise twin.InputError(
                    f"{self._options.get('out')} holds the results of another run: the first replication of "
                    f"{variant.name} no longer comes out the same. Name a new folder."
                )
        self._checked.add(variant.name)

    def _results(self) -> Results:
        usual = next(iter(self._timings.values()))
        scenarios: dict[str, ScenarioEntry] = {
            name: {
                "first": variant.first,
                **self._timings.get(name, usual),
                "steps": [*self._model.steps, *variant.steps],
            }
            for name, (_, variant) in self._variants.items()
        }
        return Results(
            self._store,
            self._manifest | {"replications": int(self._replications), "scenarios": scenarios},
        )

    def finish(self, **findings: pd.DataFrame) -> Results:
        self._manifest.update(self._results().manifest)
        self._manifest["finished"] = True
        self._manifest["findings"] = list(findings)
        self._manifest["warnings"] = list(dict.fromkeys(self.warnings))
        self._store.finish(findings)
        return Results(self._store, self._manifest)


def _same_kpis(one: Any, other: Any) -> bool:
    """Of the first row of each. Two kinds of processor may round differently."""
    first, second = ([table[name][0].as_py() for name in twin.KPIS] for table in (one, other))
    return bool(np.allclose(first, second, rtol=1e-9, atol=1e-9, equal_nan=True))


def replay(
    results: Results, model: twin.Model, scenario: str, replication: int, options: ReplayOptions
) -> Results:
    first, seed = results.manifest["scenarios"][scenario]["first"], results.manifest["seed"]
    check_count("The replication", replication, first, first + results.replications - 1)
    again = twin.replicate(model, [replication], seed, processes=options.get("processes"))["kpis"]
    if not _same_kpis(again, results.read("kpis", scenario)[replication - first :]):
        made_with = [f"{name} {number}" for name, number in results.manifest["versions"].items()]
        made_with += [f"the process {name}" for name in results.manifest["processes"]]
        raise twin.InputError(
            f"Replication {replication} doesn't come out as it did. It needs {', '.join(made_with)}."
        )
    variant = Variant(scenario, first=int(replication))
    study = {"kind": "replay", "replication": variant.first}
    with Batch(
        model, study, DETAIL, [variant], seed=seed, workers=1, trace=True, **options
    ) as batch:
        batch.simulate([variant], 1)
        return batch.finish()
