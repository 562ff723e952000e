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


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest: Manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        if manifest["format"] > FORMAT:
            raise twin.InputError(f"{folder} was saved by a newer chaintwin. Upgrade to open it.")
        if not manifest.keys() >= {*_IDENTITY, "finished", "findings", "replications", "scenarios"}:
            raise KeyError
        # These become the names of files.
        if not all(map(str.isidentifier, [*manifest["tables"], *manifest["findings"]])):
            raise ValueError
    except twin.InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        if (folder / "outcome.csv").exists():
            raise twin.InputError(
                f"{folder} holds a plan that hasn't been simulated. Plan it with --rounds 1."
            ) from error
        raise twin.InputError(f"{folder} holds no results: its {MANIFEST} is missing or isn't ours.") from error
    return manifest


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
    return "the code of the SimPy processes, which has no file to check" * (None in new["processes"].values())


def fingerprint(function: Callable[..., Any]) -> str | None:
    """The SHA-256 of the file that defines a plain function, and its name; None if more than that decides it."""
    if inspect.isfunction(function) and not function.__closure__:
        with suppress(OSError):
            source = Path(function.__code__.co_filename).read_bytes()
            return f"{function.__qualname__} in {hashlib.sha256(source).hexdigest()}"
    return None
