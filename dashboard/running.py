"""Runs what the dashboard asks for into a folder named after it, so that asking again resumes."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import scenarios
import twin
from dashboard import studies
from dashboard.digest import Digest, daily_split, line_spells
from twin import toolkit

StageProgress = Callable[[str, int, int], None]
"""Is told a stage of the work, how much of it is done, and how much is planned."""

CACHE = ".cache"
_LIBRARIES = ("chaintwin", "numba", "numpy", "scipy", "simpy")
"""Another version of one of these may give other results."""


def _key(*parts: object) -> str:
    versions = [version(name) for name in _LIBRARIES]
    return hashlib.sha256(json.dumps([versions, toolkit.RULES, *parts]).encode()).hexdigest()[:10]


def _folder_name(study: studies.Study, model: twin.Model, options: Mapping[str, Any]) -> str:
    files = [Path(options[name]) for name in study.files if name in options]
    hashes = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    key = _key(model.digest, model.steps, model.scenario_file.written, options, *hashes)
    return f"{study.name.replace(' ', '-')}-{key}"


def run_study(
    name: str, model: twin.Model, options: Mapping[str, Any], runs: Path, progress: StageProgress
) -> Path:
    """Runs a study into a folder under `runs`, prepares its pages, and returns the folder."""
    study = studies.find(name)
    out = runs / _folder_name(study, model, options)
    if study.kind == "run":
        options = {"daily_by": daily_split(model), **options}
    study.run(model, out=out, progress=partial(progress, "Simulating"), **options)
    digest = Digest(scenarios.Results.open(out), runs / CACHE)
    digest.prepare(partial(progress, "Summarising"))
    return out


def spells_file(manifest: scenarios.Manifest, scenario: str, replication: int, runs: Path) -> Path:
    """Where `replay` keeps the spells of that replication."""
    return runs / CACHE / f"spells-{_key(manifest, scenario, replication)}.parquet"


def replay(results: scenarios.Results, scenario: str, replication: int, runs: Path) -> Path:
    """Simulates one replication again, and returns a file of its machines' spells."""
    file = spells_file(results.manifest, scenario, replication, runs)
    spells = line_spells(results.replay(replication, scenario))
    with toolkit.replacing(file) as pending:
        spells.to_parquet(pending)
    return file
