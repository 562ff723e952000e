"""Simulates variants into a store, or whatever of them it lacks."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from typing import Any, Unpack, cast

import numpy as np
import pandas as pd
import pyarrow as pa

import twin
from scenarios import reuse
from scenarios.options import (
    MAX_VARIANTS,
    Options,
    check_count,
    check_options,
    progress_of,
    seed_of,
)
from scenarios.reader import ResultTables
from scenarios.request import record_request
from scenarios.store import (
    FORMAT,
    MODEL_FOLDER,
    FolderStore,
    Manifest,
    MemoryStore,
    ScenarioEntry,
    StudyEntry,
    Timing,
    fingerprint,
)
from scenarios.workers import Pools, ReplicationJob, Variant, Work, Worker, run_jobs, versions

DETAIL = (
    "shortages",
    "misses",
    "days",
    "customers",
    "known_orders",
    "stocks",
    "lanes",
    "lines",
    "fleets",
    "crews",
    "sites",
    "pipeline",
    "accuracy",
    "bullwhip",
)
"""The tables that a run can keep beside the KPIs."""


def open_pools(worker: Worker, options: Options) -> Pools:
    """The workers that the options ask for."""
    if address := options.get("cluster"):
        from scenarios.workers.cluster import Cluster

        return Cluster(worker, options.get("workers"), address)
    return Pools(worker, options.get("workers"))


def same_kpis(one: pa.Table, other: pa.Table) -> bool:
    """Of the first row of each. Two kinds of processor may round differently."""
    if not set(twin.KPIS) <= set(one.column_names) & set(other.column_names):
        return False
    first = [one[name][0].as_py() for name in twin.KPIS]
    second = [other[name][0].as_py() for name in twin.KPIS]
    return bool(np.allclose(first, second, rtol=1e-9, atol=1e-9, equal_nan=True))


def _work(model: twin.Model, tables: Sequence[str], options: Options) -> Work:
    daily_by = options.get("daily_by", ())
    trace = options.get("trace", False)
    settings = {
        "trace": trace,
        "daily_by": [daily_by] if isinstance(daily_by, str) else list(daily_by),
        "processes": options.get("processes"),
    }
    kept = ["kpis", *tables]
    if trace:
        kept.append("events")
    return Work(model, seed_of(options), settings, tuple(kept))


class Runner(ExitStack):
    """Fills a store. `Batch` documents the arguments, and reads the store as `Results`."""

    def __init__(
        self,
        model: twin.Model,
        study: Mapping[str, Any],
        tables: Sequence[str] = (),
        named: Sequence[Variant] = (),
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        check_options(options)
        self.baseline = Variant(model.applied.name)
        self.warnings: list[str] = []
        self._model = model
        self._options = options
        self._worker = Worker(_work(model, tables, options))
        self._variants: dict[str, Variant] = {}
        self._numbers: dict[str, int] = {}
        self._runs_python: dict[str, bool] = {}
        self._timings: dict[str, Timing] = {}
        self._checked: set[str] = set()
        self._replications = 0
        self._extended: dict[str, int] = {}
        self._earlier: list[ResultTables] = []

        self._manifest = self._new_manifest(cast(StudyEntry, study))
        for variant in named or [self.baseline]:
            self._describe(variant)
        record_request(self._manifest, model)

        self.store: MemoryStore | FolderStore
        out = options.get("out")
        if out is None:
            self.store = MemoryStore(self._manifest, model)
        else:
            self.store = FolderStore(out, self._manifest, model)
        self.callback(self.store.close)

    def _new_manifest(self, study: StudyEntry) -> Manifest:
        work = self._worker.work
        return {
            "format": FORMAT,
            "finished": False,
            "versions": versions(),
            "name": self._model.name,
            "currency": self._model.network.settings.currency,
            "objective": self._model.objective,
            "model": MODEL_FOLDER,
            "inputs": self._model.original.table_digests,
            "digests": {},
            "processes": {},
            "study": study,
            "seed": work.seed,
            "daily_by": work.options["daily_by"],
            "tables": list(work.tables),
            "findings": [],
            "replications": 0,
            "warnings": [],
            "scenarios": {},
        }

    def _describe(self, variant: Variant) -> None:
        """Builds a named scenario, so that its faults come before anything is written."""
        model = self.model(variant)
        given = self._worker.work.options
        processes = twin.prepare(model, given["daily_by"], given["processes"])
        self._runs_python[variant.name] = bool(processes)
        self._manifest["digests"][variant.name] = model.digest
        for name, process in processes.items():
            self._manifest["processes"][name] = fingerprint(process.func)
        settings = model.network.settings
        self._timings[variant.name] = Timing(
            start=settings.start.isoformat(), warmup=settings.warmup, horizon=settings.horizon
        )
        own_warnings = model.warnings[len(self._model.warnings) :]
        self.warnings += map(str, own_warnings)

    @cached_property
    def _pools(self) -> Pools:
        return self.enter_context(open_pools(self._worker, self._options))

    def model(self, variant: Variant) -> twin.Model:
        """The variant, built. Raises ModelError if it has faults."""
        return self._worker.model(variant)

    @property
    def holds_some(self) -> bool:
        """Whether the store has replications already."""
        return self.store.count(0) > 0

    def is_random(self) -> bool:
        """Whether two replications of the baseline differ. Neither is kept."""
        kpis = self._worker.do(self.baseline, range(2)).chunk["kpis"]
        return not same_kpis(kpis, kpis[1:])

    def saved(self, name: str) -> int:
        """The replications that the store has of the variant so named."""
        return self.store.count(self._numbers[name])

    def most_saved(self) -> int:
        """The most replications that any variant so far has in the store."""
        return max(map(self.store.count, self._numbers.values()))

    def reuse(self, folders: reuse.Folders) -> None:
        """Has named variants copied, not simulated, as far as the runs in `folders` hold them."""
        self._earlier = reuse.open_like(folders, self._manifest)

    def fill(
        self, variants: Sequence[Variant], replications: int, ahead: int = 0, *, last: bool = True
    ) -> Manifest:
        """As `Batch.simulate`, but returns only the manifest of all results so far."""
        check_count("replications", replications)
        check_count("The number of variants", len(variants), 0, MAX_VARIANTS)
        jobs = [self._job(variant, replications, last) for variant in variants]
        self._replications = int(replications)
        for job in jobs:
            self._check_saved(job)
        jobs = list(map(self._without_earlier, jobs))
        return self._run(jobs, len(self._variants) * replications, ahead)

    def fill_further(self, counts: Mapping[str, int]) -> Manifest:
        """As `Batch.extend`, but returns only the manifest of all results so far."""
        jobs = [self._job(self._variants[name], count, False) for name, count in counts.items()]
        self._extended.update(counts)
        planned = sum(self._extended.get(name, self._replications) for name in self._variants)
        return self._run(jobs, planned, 0)

    def _run(self, jobs: Sequence[ReplicationJob], planned: int, ahead: int) -> Manifest:
        report = progress_of(self._options)
        done = planned - sum(len(job.numbers) for job in jobs)
        report(done, planned + ahead)
        if done < planned:
            with closing(run_jobs(self._pools, jobs)) as chunks:
                for job, chunk in chunks:
                    self._keep(job, chunk)
                    done += len(job.numbers)
                    report(done, planned + ahead)
            self.store.flush()
        return self._manifest_so_far()

    def _job(self, variant: Variant, replications: int, last: bool) -> ReplicationJob:
        """The replications that the store lacks."""
        self._variants.setdefault(variant.name, variant)
        number = self._numbers.setdefault(variant.name, len(self._numbers))
        saved = self.store.count(number)
        if last and saved > replications:
            raise twin.InputError(
                f"{self._options.get('out')} already holds {saved:,} replications of this run. "
                "Ask for at least as many, or name a new folder."
            )
        any_runs_python = any(self._runs_python.values())
        missing = range(variant.first + saved, variant.first + replications)
        return ReplicationJob(
            variant, missing, self._runs_python.get(variant.name, any_runs_python)
        )

    def _keep(self, job: ReplicationJob, chunk: Mapping[str, pa.Table]) -> None:
        name = job.variant.name
        start = job.numbers[0] - job.variant.first
        places = range(start, start + len(job.numbers))
        self.store.append(self._numbers[name], name, places, chunk)

    def _without_earlier(self, job: ReplicationJob) -> ReplicationJob:
        """Copies what earlier results hold of a job, and returns the rest of it."""
        digest = self._manifest["digests"].get(job.variant.name, "")
        for results in reuse.holding(self._earlier, digest):
            before = self.saved(job.variant.name)
            held = range(before, min(before + len(job.numbers), results.replications))
            if not held:
                continue
            first = self._worker.do(job.variant, range(1)).chunk
            # What is damaged there is simulated instead.
            with suppress(twin.InputError):
                if same_kpis(first["kpis"], next(results.scan("kpis", results.reference, size=1))):
                    for numbers, chunk in reuse.chunks(results, first, held):
                        self._keep(job._replace(numbers=numbers), chunk)
            self.store.flush()
            copied = self.saved(job.variant.name) - before
            job = job._replace(numbers=job.numbers[copied:])
        return job

    def _check_saved(self, job: ReplicationJob) -> None:
        """Repeats a saved replication.

        No manifest sees everything that a process reads, or an edit to the engine.
        """
        variant = job.variant
        number = self._numbers[variant.name]
        is_new = variant.name not in self._checked
        has_own_processes = self._runs_python.get(variant.name, False)
        if is_new and self.store.count(number) and (number == 0 or has_own_processes):
            again = self._worker.do(variant, range(variant.first, variant.first + 1))
            saved = next(self.store.blocks("kpis", number, None))
            if not same_kpis(again.chunk["kpis"], saved):
                raise twin.InputError(
                    f"{self._options.get('out')} holds the results of another run: the first "
                    f"replication of {variant.name} no longer comes out the same. "
                    "Name a new folder."
                )
        self._checked.add(variant.name)

    def _entry(self, variant: Variant, timing: Timing) -> ScenarioEntry:
        steps = [*self._model.steps, *variant.steps]
        return cast(ScenarioEntry, {"first": variant.first, **timing, "steps": steps})

    def _manifest_so_far(self) -> Manifest:
        usual_timing = next(iter(self._timings.values()))
        scenarios: dict[str, ScenarioEntry] = {
            name: self._entry(variant, self._timings.get(name, usual_timing))
            for name, variant in self._variants.items()
        }
        counts = {name: self._extended.get(name, self._replications) for name in scenarios}
        fewest = min(counts.values(), default=0)
        for name, count in counts.items():
            if count > fewest:
                scenarios[name]["replications"] = count
        return self._manifest | {"replications": fewest, "scenarios": scenarios}

    def seal(self, findings: Mapping[str, pd.DataFrame]) -> Manifest:
        """As `Batch.finish`, but returns only the manifest."""
        # In place, since the store shares it.
        self._manifest.update(self._manifest_so_far())
        self._manifest["finished"] = True
        self._manifest["findings"] = list(findings)
        self._manifest["warnings"] = list(dict.fromkeys(self.warnings))
        self.store.finish(findings)
        return self._manifest
