"""Runs many replications of a model's scenarios."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

import pyarrow as pa

import twin
from scenarios.drift import Drift
from scenarios.results import Results
from scenarios.store import FolderStore, MemoryStore, describe_run
from scenarios.workers import Work, cores, run_chunks


def run(
    model: twin.Model,
    replications: int = 100,
    seed: int = 0,
    workers: int | None = None,
    out: str | os.PathLike[str] | None = None,
    *,
    scenario: str | Sequence[str] = twin.BASELINE,
    trace: bool = False,
    daily_by: str | Sequence[str] = (),
    processes: Mapping[str, twin.ProcessFunction] | None = None,
    detail: bool = True,
    progress: Callable[[int], None] = lambda done: None,
) -> Results:
    """Simulates one or more scenarios many times, on the same random numbers and whatever the number of workers.

    With `out`, tables go to that folder as they come instead of piling up in memory. `detail=False` keeps only the
    KPIs and the causes of shortage. `progress` is told how many replications are done. The rest is as in Simulation.
    """
    workers = cores() if workers is None else workers
    for name, count in (("replications", replications), ("workers", workers)):
        if count < 1:
            raise twin.InputError(f"{name} is {count}. Give 1 or more.")
    variants = [model.scenario(name) for name in dict.fromkeys([scenario] if isinstance(scenario, str) else scenario)]
    for variant in variants:
        twin.prepare(variant, daily_by, processes)
    options = {
        "trace": trace,
        "daily_by": [daily_by] if isinstance(daily_by, str) else list(daily_by),
        "processes": processes,
    }
    manifest = describe_run(variants, replications, seed, detail, options)
    with closing(MemoryStore(manifest) if out is None else FolderStore(out, manifest)) as store:
        done = 0
        for variant in variants:
            drift, label = Drift(variant), pa.array([variant.applied.name])
            with closing(run_chunks(Work(variant, seed, options), range(replications), workers)) as chunks:
                for chunk in chunks:
                    for name in manifest["tables"]:
                        labels = pa.DictionaryArray.from_arrays(
                            pa.repeat(pa.scalar(0, pa.int32()), len(chunk[name])), label
                        )
                        store.append(
                            name,
                            chunk[name].add_column(
                                0, "scenario", labels.dictionary_decode() if name == "kpis" else labels
                            ),
                        )
                    drift.add(chunk["days"], len(chunk["kpis"]))
                    progress(done := done + len(chunk["kpis"]))
            manifest["warnings"] += [
                str(warning) for warning in variant.warnings[len(model.warnings) :]
            ] + drift.warnings()
        return store.finish()
