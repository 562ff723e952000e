"""What a folder of results says about itself, and whether a run may add to it."""

import hashlib
import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import twin
from twin import toolkit

FORMAT = 1
MANIFEST = "manifest.json"
Manifest = dict[str, Any]

_IDENTITY = {
    "inputs": "the model's tables",
    "digests": "the scenarios",
    "study": "the kind of study, or its options",
    "seed": "the seed",
    "tables": "the tables kept",
    "daily_by": "the split of the daily series",
    "processes": "the code of the SimPy processes",
    "versions": "the software's versions",
}
_SHAPE: dict[str, Any] = {
    **dict.fromkeys(("inputs", "digests", "study", "processes", "versions", "scenarios"), dict),
    **dict.fromkeys(("tables", "daily_by", "findings", "warnings"), list),
    **dict.fromkeys(("name", "currency", "objective"), str),
    **dict.fromkeys(("seed", "replications", "finished"), int),
}
_SCENARIO_SHAPE: dict[str, Any] = {
    "first": int,
    "warmup": int | float,
    "horizon": int | float,
    "steps": list,
}


def read_manifest(folder: Path) -> Manifest:
    """Raises InputError if it is missing, damaged or another program's."""
    file = folder / MANIFEST
    if not file.is_file():
        if (folder / "outcome.csv").exists():
            raise twin.InputError(
                f"{folder} holds a plan that hasn't been simulated. Plan it with --rounds 1."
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
            f"{file} is damaged, or isn't ours. Restore it from a copy, or run the study in a new folder."
        )
    return manifest


def _has_shape(entries: Manifest, shape: dict[str, Any]) -> bool:
    return all(isinstance(entries.get(key), kind) for key, kind in shape.items())


def _is_sound(manifest: Manifest) -> bool:
    return (
        _has_shape(manifest, _SHAPE)
        and isinstance(manifest["study"]["kind"], str)
        and bool(manifest["scenarios"] or not manifest["replications"])
        and all(_has_shape(each, _SCENARIO_SHAPE) for each in manifest["scenarios"].values())
        # These become the names of files.
        and all(map(str.isidentifier, [*manifest["tables"], *manifest["findings"]]))
        and all(
            Path(name).name == name
            for name in [*manifest["inputs"], *manifest.get("model_files", {}).keys()]
        )
    )


def write_manifest(folder: Path, manifest: Manifest) -> None:
    with toolkit.replacing(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def difference(old: Manifest, new: Manifest) -> str:
    """What makes them two runs, in words; blank if they are one."""
    for key, words in _IDENTITY.items():
        before, after = old[key], json.loads(json.dumps(new[key]))
        if json.dumps(before) != json.dumps(after):
            if key in ("inputs", "processes", "versions"):
                words += f" ({', '.join(name for name in before | after if before.get(name) != after.get(name))})"
            return words
    return "the code of the SimPy processes, which has no file to check" * (
        None in new["processes"].values()
    )


def fingerprint(function: Callable[..., Any]) -> str | None:
    """The SHA-256 of the file that defines a plain function, and its name; None if more than that decides it."""
    if inspect.isfunction(function) and not function.__closure__:
        with suppress(OSError):
            source = Path(function.__code__.co_filename).read_bytes()
            return f"{function.__qualname__} in {hashlib.sha256(source).hexdigest()}"
    return None
