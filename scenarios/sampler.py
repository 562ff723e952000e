"""KPIs for a search: any replications of any variants, each simulated once and kept in memory."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from typing import Unpack

import pandas as pd
import pyarrow as pa

import twin
from scenarios.options import Options, progress_of, seed_of
from scenarios.runner import open_pools
from scenarios.workers import ReplicationJob, Variant, Work, Worker, run_jobs

FIRST = 1_000_000_000
"""A search's replications are numbered from here, so that no run or check of its result ever shares
one.
"""


class Sampler(ExitStack):
    """Simulates any replications of any variants for a search, each once. Use it in `with`.

    Args:
        model: What the variants are made from.
        planned: A guess at the replications to come, for the progress bar.
        tables: Those to keep in memory beside `kpis`.
        options: As for `run`. It heeds `seed`, `workers`, `cluster`, `processes` and `progress`.
    """

    def __init__(
        self,
        model: twin.Model,
        planned: int = 0,
        tables: Sequence[str] = (),
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        settings = {"trace": False, "daily_by": [], "processes": options.get("processes")}
        self._worker = Worker(Work(model, seed_of(options), settings, ("kpis", *tables)))
        self._pools = self.enter_context(open_pools(self._worker, options))
        self._report = progress_of(options)
        self._given = options.get("processes")
        self._chunks: dict[str, list[dict[str, pa.Table]]] = {}
        self._known: dict[str, set[int]] = {}
        self._runs_python: dict[str, bool] = {}
        self.planned = planned
        self.done = 0

    def model(self, variant: Variant) -> twin.Model:
        """Raises ModelError if the variant has faults."""
        model = self._worker.model(variant)
        self._runs_python[variant.name] = bool(twin.prepare(model, (), self._given))
        return model

    def is_sound(self, variant: Variant) -> bool:
        """Whether the variant builds without faults."""
        try:
            return variant.name in self._runs_python or bool(self.model(variant))
        except twin.ModelError:
            return False

    def simulate(self, variants: Sequence[Variant], numbers: Sequence[int]) -> None:
        """`numbers` count from each variant's first."""
        jobs = self._new_jobs(variants, numbers)
        end = self.done + sum(len(job.numbers) for job in jobs)
        with closing(run_jobs(self._pools, jobs)) as chunks:
            for job, chunk in chunks:
                self._chunks.setdefault(job.variant.name, []).append(chunk)
                self.done += len(job.numbers)
                self._report(self.done, max(self.planned, end))

    def _new_jobs(
        self, variants: Sequence[Variant], numbers: Sequence[int]
    ) -> list[ReplicationJob]:
        """Jobs for the replications not yet asked for, which from now on count as known."""
        model = self._worker.work.model
        has_processes = bool(self._given or model.applied.processes)
        usually = any(self._runs_python.values()) or has_processes
        jobs = []
        for variant in variants:
            known = self._known.setdefault(variant.name, set())
            first = FIRST + variant.first
            wanted = [first + number for number in numbers if number not in known]
            runs_python = self._runs_python.get(variant.name, usually)
            jobs.append(ReplicationJob(variant, wanted, runs_python))
            known.update(numbers)
        return jobs

    def table(self, name: str, variant: Variant, numbers: Sequence[int]) -> pd.DataFrame:
        """Indexed by replication, from 0."""
        self.simulate([variant], numbers)
        rows = pa.concat_tables(chunk[name] for chunk in self._chunks[variant.name]).to_pandas()
        rows.index = rows.pop("replication") - FIRST - variant.first
        return rows.loc[list(numbers)] if name == "kpis" else rows[rows.index.isin(numbers)]

    def kpis(self, variants: Sequence[Variant], numbers: Sequence[int]) -> list[pd.DataFrame]:
        """For each variant, the KPIs of the replications with those `numbers`."""
        self.simulate(variants, numbers)
        return [self.table("kpis", variant, numbers) for variant in variants]

    def forget(self, variant: Variant) -> None:
        """Frees the variant's tables."""
        self._chunks.pop(variant.name, None)
        self._known.pop(variant.name, None)
