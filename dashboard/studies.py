"""Runs what the dashboard asks for into a folder named after it, so that asking again resumes."""

import hashlib
import json
from collections.abc import Callable, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import optimizer
import scenarios
import twin
from dashboard.digest import Digest, daily_split, line_spells
from twin import toolkit

Report = Callable[[str, int, int], None]
STUDIES = {
    **{
        name: (scenarios, name)
        for name in (
            *(
                "run",
                "compare",
                "bottlenecks",
                "stress",
                "reverse_stress",
                "tornado",
                "sobol",
                "sweep",
            ),
            *("validate", "input_uncertainty", "warmup", "surrogate", "confirm"),
        )
    },
    "plan": (optimizer, "closed_loop"),
    "recommend": (optimizer, "recommend"),
    "tune": (optimizer, "tune"),
    "tune-stock": (optimizer, "tune_stock"),
}


def _key(*parts: object) -> str:
    versions = [version(name) for name in ("chaintwin", "numba", "numpy", "scipy", "simpy")]
    return hashlib.sha256(json.dumps([versions, *parts]).encode()).hexdigest()[:10]


def run_study(
    study: str, model: twin.Model, options: Mapping[str, Any], runs: Path, report: Report
) -> Path:
    """Returns the folder. Its pages are prepared, too."""
    files = [
        hashlib.sha256(Path(options[name]).read_bytes()).hexdigest()
        for name in ("actual", "orders")
        if name in options
    ]
    out = (
        runs
        / f"{study}-{_key(model.digest, model.steps, model.scenario_file.written, options, *files)}"
    )
    split = {"daily_by": daily_split(model)} if study in ("run", "compare") else {}
    getattr(*STUDIES[study])(
        model, out=out, progress=lambda *counts: report("Simulating", *counts), **options, **split
    )
    Digest(scenarios.Results.open(out), runs / ".cache").prepare(
        lambda *counts: report("Summarising", *counts)
    )
    return out


def spells_file(manifest: Mapping[str, Any], scenario: str, replication: int, runs: Path) -> Path:
    return runs / ".cache" / f"spells-{_key(manifest, scenario, replication)}.parquet"


def replay(results: scenarios.Results, scenario: str, replication: int, runs: Path) -> Path:
    """Returns a file of the lines' spells."""
    file = spells_file(results.manifest, scenario, replication, runs)
    with toolkit.replacing(file) as pending:
        line_spells(results.replay(replication, scenario)).to_parquet(pending)
    return file
