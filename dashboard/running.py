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


def _simulated(study: studies.Study, model: twin.Model, options: Mapping[str, Any]) -> list[str]:
    """The scenarios that a run or a comparison is of, beside the one that the model is under."""
    if study.kind != "run":
        return []
    named = options.get("scenario") or (model.scenarios if study.name == "compare" else [])
    names = [named] if isinstance(named, str) else list(named)
    return [options.get("reference", twin.BASELINE), *names]


def _declared(study: studies.Study, model: twin.Model, options: Mapping[str, Any]) -> object:
    """As much of scenarios.yaml as the study simulates."""
    file = model.scenario_file
    applied = [step["name"] for step in model.steps if step.keys() == {"name"}]
    used = file.with_included([*applied, *_simulated(study, model, options)])
    scenarios_used = {name: file.section("scenarios").get(name) for name in used}
    return [scenarios_used, *map(file.section, study.reads)]


def _folder_name(study: studies.Study, model: twin.Model, options: Mapping[str, Any]) -> str:
    files = [Path(options[name]) for name in study.files if name in options]
    hashes = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    declared = _declared(study, model, options)
    tables = model.original.table_digests
    key = _key(tables, model.digest, model.steps, declared, sorted(options.items()), *hashes)
    return f"{study.name.replace(' ', '-')}-{key}"


def _earlier_runs(runs: Path) -> list[Path]:
    """The folders of runs and comparisons, but for any with a link, which might lead outside."""
    names = [study.name for study in studies.STUDIES.values() if study.kind == "run"]
    folders = [folder for name in names for folder in sorted(runs.glob(f"{name}-*"))]
    return [each for each in folders if not any(map(Path.is_symlink, [each, *each.rglob("*")]))]


def run_study(
    name: str, model: twin.Model, options: Mapping[str, Any], runs: Path, progress: StageProgress
) -> Path:
    """Runs a study into a folder under `runs`, prepares its pages, and returns the folder."""
    study = studies.find(name)
    out = runs / _folder_name(study, model, options)
    if study.kind == "run":
        options = {"daily_by": daily_split(model), "reuse": _earlier_runs(runs), **options}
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
