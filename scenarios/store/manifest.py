"""What results say about themselves, and whether a run may add to them."""

import hashlib
import inspect
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from types import UnionType
from typing import Any, Literal, NotRequired, Required, TypedDict

import twin
from twin import toolkit

FORMAT = 1
"""Rises only with a change that an earlier release would misread. It passes over keys it lacks."""
MANIFEST = "manifest.json"


class StudyEntry(TypedDict, total=False):
    """What decides which variants a study runs, once its arguments have been read.

    Every study has a `kind`. The other keys are declared here if anything reads them back. Days
    count from the model's start.
    """

    kind: Required[str]
    replications: int
    # Stress tests.
    start: float
    durations: list[float]
    target: dict[str, float]
    targets: Any
    """The names of what is shut; or for the optimiser, a value for each KPI."""
    # Studies of levers.
    levers: dict[str, Any]
    design: str
    points: int
    values: Any
    """A sweep's points, or a what-if's value for each lever."""
    surrogate: str
    """The digest of the surrogate that was asked."""
    # The others.
    actual: str
    confirm: int
    replication: int
    samples: int
    # The optimiser's.
    actions: dict[str, str]
    bucket: float
    budget: float | None
    fill_rate: Any
    gap: float
    kpi: str
    prices: dict[str, float]
    proposing: bool
    rounds: int
    safety_time: float
    tail: bool
    time_limit: float


class Timing(TypedDict):
    """When a run starts, in ISO form, and the days until its warm-up ends and until it does."""

    start: str
    warmup: float
    horizon: float


class ScenarioEntry(Timing):
    """The number of a scenario's `first` replication, and the `steps` that make its model.

    It has `replications` only if a study gave it more than every scenario has.
    """

    first: int
    replications: NotRequired[int]
    steps: list[twin.Step]


class RequestEntry(TypedDict):
    """A `Request`, as it is saved."""

    study: str
    model: dict[str, str]
    scenario: str
    options: dict[str, Any]
    files: dict[str, dict[str, str]]


class Manifest(TypedDict):
    """What results say about themselves. A folder of results keeps it in manifest.json.

    Attributes:
        format: The version of this layout.
        finished: False while a run is adding to the results.
        versions: Those of the software that decides the results, and of the engine's `rules`.
            Results of 0.1.0 have none for the rules.
        name: The model's name.
        currency: The model's currency, or blank.
        objective: The KPI that the model is judged by.
        model: The folder, among the results, that holds the model as it was run.
        model_files: The SHA-256 of each file in that folder. Results in memory have none, and
            nor have those of 0.1.0.
        inputs: The SHA-256 of the cells of each of the model's tables.
        digests: A fingerprint of each named scenario.
        processes: A fingerprint of each SimPy process, or None if it has no file to check.
        study: The `kind` of study, and what decides its variants.
        request: What was asked. Read it as `Results.request`, since 0.1.0 saved none.
        seed: The seed of the random numbers.
        daily_by: The columns that split the daily series.
        tables: The names of the simulation's tables that were kept.
        findings: The names of the study's own tables.
        replications: How many each scenario has, at least.
        warnings: Those of the scenarios and the study.
        scenarios: How each was made and timed, in the order in which they are stored.
    """

    format: int
    finished: bool
    versions: dict[str, str]
    name: str
    currency: str
    objective: str
    model: str
    model_files: NotRequired[dict[str, str]]
    inputs: dict[str, str]
    digests: dict[str, str]
    processes: dict[str, str | None]
    study: StudyEntry
    request: NotRequired[RequestEntry]
    seed: int
    daily_by: list[str]
    tables: list[str]
    findings: list[str]
    replications: int
    warnings: list[str]
    scenarios: dict[str, ScenarioEntry]


_IdentityKey = Literal[
    "inputs", "digests", "study", "seed", "tables", "daily_by", "processes", "versions"
]
_IDENTITY: dict[_IdentityKey, str] = {
    "inputs": "the model's tables",
    "digests": "the scenarios",
    "study": "the kind of study, or its options",
    "seed": "the seed",
    "tables": "the tables kept",
    "daily_by": "the split of the daily series",
    "processes": "the code of the SimPy processes",
    "versions": "the software's versions",
}
"""What two runs must share to be one. Not the request, since a run may be asked for more."""

_Shape = Mapping[str, type | UnionType]
_SHAPE: _Shape = {
    **dict.fromkeys(("inputs", "digests", "study", "processes", "versions", "scenarios"), dict),
    **dict.fromkeys(("tables", "daily_by", "findings", "warnings"), list),
    **dict.fromkeys(("name", "currency", "objective"), str),
    **dict.fromkeys(("seed", "replications", "finished"), int),
}
_SCENARIO_SHAPE: _Shape = {
    "first": int,
    "warmup": int | float,
    "horizon": int | float,
    "steps": list,
}
_REQUEST_SHAPE: _Shape = {
    "study": str,
    "model": dict,
    "scenario": str,
    "options": dict,
    "files": dict,
}


def read_manifest(folder: Path) -> Manifest:
    """Raises InputError if it is missing, damaged or another program's."""
    file = folder / MANIFEST
    if not file.is_file():
        if (folder / "outcome.csv").exists():
            raise twin.InputError(
                f"{folder} holds a plan that hasn't been simulated. "
                f"Plan it with {toolkit.option('rounds', 1)}."
            )
        raise twin.InputError(f"{folder} holds no results: it has no {MANIFEST}.")
    try:
        manifest: Manifest = json.loads(file.read_text(encoding="utf-8"))
        is_newer = manifest["format"] > FORMAT
        is_sound = not is_newer and _is_sound(manifest)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        is_newer = is_sound = False
    if is_newer:
        raise twin.InputError(f"{folder} was saved by a newer chaintwin. Upgrade to open it.")
    if not is_sound:
        raise twin.InputError(
            f"{file} is damaged, or isn't ours. "
            "Restore it from a copy, or run the study in a new folder."
        )
    return manifest


def _has_shape(entries: Mapping[str, object], shape: _Shape) -> bool:
    return all(isinstance(entries.get(key), kind) for key, kind in shape.items())


def _is_sound(manifest: Manifest) -> bool:
    if not _has_shape(manifest, _SHAPE):
        return False
    if manifest["replications"] and not manifest["scenarios"]:
        return False
    if "request" in manifest and not _is_sound_request(manifest["request"]):
        return False
    scenarios = manifest["scenarios"].values()
    return (
        isinstance(manifest["study"]["kind"], str)
        and all(_has_shape(scenario, _SCENARIO_SHAPE) for scenario in scenarios)
        and all(isinstance(scenario.get("replications", 0), int) for scenario in scenarios)
        and _names_own_files(manifest)
    )


def _is_sound_request(request: RequestEntry) -> bool:
    files = request["files"].values()
    return (
        _has_shape(request, _REQUEST_SHAPE)
        and _has_shape(request["model"], {"name": str, "source": str})
        and all(_has_shape(file, {"name": str, "sha256": str}) for file in files)
    )


def _names_own_files(manifest: Manifest) -> bool:
    """Whether no name that becomes a file's could lead out of the folder."""
    tables = [*manifest["tables"], *manifest["findings"]]
    if not all(map(str.isidentifier, tables)):
        return False
    files = [*manifest["inputs"], *manifest.get("model_files", {}).keys()]
    return all(Path(name).name == name for name in files)


def replication_counts(manifest: Manifest) -> list[int]:
    """How many replications each scenario of a `manifest` has, in order."""
    usual = manifest["replications"]
    return [entry.get("replications", usual) for entry in manifest["scenarios"].values()]


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """Replaces the folder's manifest in one step."""
    with toolkit.replacing(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def has_other_rules(manifest: Manifest) -> bool:
    """Whether the engine that made the results would give others than this one does."""
    return manifest["versions"].get("rules") != str(toolkit.RULES)


def rules_warnings(manifest: Manifest) -> list[str]:
    """What a reader must be told of results that other rules of the engine made.

    Args:
        manifest: That of any results.

    Returns:
        A sentence, or none if the rules are today's.
    """
    if not has_other_rules(manifest):
        return []
    release = manifest["versions"].get("chaintwin")
    return [
        f"These results are from chaintwin {release}, and the engine's rules have changed since. "
        "A new run may give other figures."
    ]


def check_same_rules(manifest: Manifest, purpose: str) -> None:
    """Raises InputError if their replications can't be simulated again, as a `purpose` needs."""
    if has_other_rules(manifest):
        raise twin.InputError(
            f"{purpose} simulates these results again, but the engine's rules have changed since "
            "they were saved. Run the model again, into a new folder."
        )


def difference(old: Manifest, new: Manifest) -> str:
    """What makes them two runs, in words; blank if they are one."""
    if has_other_rules(old):
        return "the engine's rules, which have changed since that version"
    for key, words in _IDENTITY.items():
        if json.dumps(old[key]) == json.dumps(new[key]):
            continue
        if key == "inputs" or key == "processes" or key == "versions":
            names = changed_keys(old[key], new[key])
            return f"{words} ({', '.join(names)})"
        return words
    if None in new["processes"].values():
        return "the code of the SimPy processes, which has no file to check"
    return ""


def changed_keys(before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    """The keys that were added, removed or given another value."""
    return [key for key in {**before, **after} if before.get(key) != after.get(key)]


def fingerprint(function: Callable[..., object]) -> str | None:
    """A plain function's name, and the SHA-256 of its file; None if more than that decides it."""
    if not inspect.isfunction(function) or function.__closure__:
        return None
    try:
        source = Path(function.__code__.co_filename).read_bytes()
    except OSError:
        return None
    return f"{function.__qualname__} in {hashlib.sha256(source).hexdigest()}"
