"""What a study was asked: its results keep that, so that they can say what they answer."""

import hashlib
import inspect
import math
import os
import textwrap
from collections.abc import Callable, Collection, Mapping
from contextvars import ContextVar
from dataclasses import asdict, dataclass, replace
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
import pandas as pd

import twin
from scenarios.options import SHARED_OPTIONS
from scenarios.store import Manifest, RequestEntry
from twin import toolkit

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")

_UNRECORDED = ("model", "self", "options", "reuse")
"""The model has an entry of its own, the manifest tells which shared options matter, and `reuse`
changes no result.
"""
_FUNCTIONS = {
    "plan": "closed_loop",
    "uncertainty": "input_uncertainty",
    "validation": "validate",
    "warm-up": "warmup",
    "what-if": "confirm",
}
"""For the kinds of study that aren't named after their function."""
_OPTIONS = {"durations": "duration", "values": "values"} | {
    name: name
    for name in (
        *("start", "target", "design", "confirm", "samples", "replication", "kpi", "tail"),
        *("budget", "proposing", "bucket", "fill_rate", "safety_time", "time_limit", "gap"),
        "rounds",
    )
}
"""The argument that each key of a manifest's `study` came from, where it tells."""


@dataclass(frozen=True)
class ModelName:
    """What a model is called. As text it is its name, or failing that its source.

    Attributes:
        name: The `name` in its settings, or blank.
        source: The name of its folder or workbook, without the path; blank if it had none.
    """

    name: str
    source: str = ""

    def __str__(self) -> str:
        return self.name or self.source


@dataclass(frozen=True)
class GivenFile:
    """A file or folder that a study was given.

    Attributes:
        name: Its name, without the path.
        sha256: The hash of its content; for a folder, of its files' names and hashes.
    """

    name: str
    sha256: str

    @classmethod
    def at(cls, path: Path) -> "GivenFile":
        """The file or folder at `path`, as it is now."""
        return cls(path.name, _hash(path))


@dataclass(frozen=True)
class Request:
    """What was asked of a study. It holds no path, and nothing that only says where to work.

    Attributes:
        study: The name of the study's function, such as `reverse_stress`.
        model: The model's name, and that of its folder or workbook.
        scenario: The scenario that was studied; of several, the first.
        options: The other arguments as plain data, defaults included, and the `seed`. `trace`,
            `daily_by` and the names of `processes` are there if they were used. A file stands
            as its name, and a table in memory as its type, such as `<DataFrame>`.
        files: The files that were given, by the name of their argument.
    """

    study: str
    model: ModelName
    scenario: str
    options: dict[str, Any]
    files: dict[str, GivenFile]

    def as_data(self) -> RequestEntry:
        """The same as dicts, lists and scalars, ready for JSON."""
        return cast(RequestEntry, asdict(self))


@dataclass(frozen=True)
class _Call:
    """A call of a study that is under way."""

    study: str
    arguments: Mapping[str, object]
    file_arguments: Collection[str]


_CALL: ContextVar[_Call | None] = ContextVar("call", default=None)


def recorded(
    *files: str,
) -> Callable[[Callable[_Arguments, _Answer]], Callable[_Arguments, _Answer]]:
    """Decorates a study, so that the `Batch` that it opens records the call as its request.

    In the study's docstring, the line `options: Those of every study.` becomes a list of them.

    Args:
        files: The names of the arguments that may be files or folders.

    Returns:
        The decorator. Write `@recorded()`, or such as `@recorded("actual", "orders")`.
    """

    def decorate(study: Callable[_Arguments, _Answer]) -> Callable[_Arguments, _Answer]:
        @wraps(study)
        def recording(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Answer:
            arguments = _by_name(study, args, kwargs)
            token = _CALL.set(_Call(study.__name__, arguments, files))
            try:
                return study(*args, **kwargs)
            finally:
                _CALL.reset(token)

        recording.__doc__ = _with_shared_options(study.__doc__)
        return recording

    return decorate


def _with_shared_options(docstring: str | None) -> str | None:
    if docstring is None:
        return None
    return inspect.cleandoc(docstring).replace(
        "    options: Those of every study.", textwrap.indent(SHARED_OPTIONS, "    ")
    )


def _by_name(
    study: Callable[..., object], args: tuple[object, ...], kwargs: Mapping[str, object]
) -> dict[str, object]:
    """The study's own arguments, with their defaults."""
    try:
        bound = inspect.signature(study).bind(*args, **kwargs)
    except TypeError:
        # The call itself is about to say what is wrong, and in which function.
        return {}
    bound.apply_defaults()
    return {name: value for name, value in bound.arguments.items() if name not in _UNRECORDED}


def record_request(manifest: Manifest, model: twin.Model) -> None:
    """Adds the call that is under way, if there is one, to the new manifest of a `model`."""
    call = _CALL.get()
    if call is None:
        return
    options = {}
    files = {}
    for name, value in call.arguments.items():
        if name not in call.file_arguments or value is None:
            options[name] = _plain(value)
        elif path := _path_of(value):
            options[name] = path.name
            if path.is_file() or path.is_dir():
                files[name] = GivenFile.at(path)
        else:
            options[name] = _type_name(value)
    request = Request(
        study=call.study,
        model=ModelName(model.name, model.original.source_name),
        scenario=next(iter(manifest["digests"])) if is_run(manifest) else model.applied.name,
        options=options | _shared_options(manifest),
        files=files,
    )
    manifest["request"] = request.as_data()


def amend_request(manifest: Manifest, asked: Mapping[str, object]) -> bool:
    """Sets further options in a `manifest`'s request. Returns whether that changed it.

    What is `asked` as None is taken out, and a path stands as a file.
    """
    before = read_request(manifest)
    options = dict(before.options)
    files = dict(before.files)
    for name, value in asked.items():
        options.pop(name, None)
        files.pop(name, None)
        if isinstance(value, Path):
            options[name] = value.resolve().name
            files[name] = GivenFile(options[name], _hash(value))
        elif value is not None:
            options[name] = _plain(value)
    after = replace(before, options=options, files=files)
    if after != before:
        manifest["request"] = after.as_data()
    return after != before


def is_run(manifest: Manifest) -> bool:
    """Whether the results are of the model's own scenarios, and not of a study's variants."""
    return manifest["study"]["kind"] in ("run", "replay")


def _shared_options(manifest: Manifest) -> dict[str, Any]:
    """Those that every study takes, as far as they shape the results."""
    optional = {
        "trace": "events" in manifest["tables"],
        "daily_by": list(manifest["daily_by"]),
        "processes": list(manifest["processes"]),
    }
    used = {name: value for name, value in optional.items() if value}
    return {"seed": manifest["seed"], **used}


def _plain(value: object) -> object:
    """An argument as JSON can hold it."""
    match value:
        case None | bool():
            return value
        case str():
            return str(value)
        case np.bool_():
            return bool(value)
        case np.timedelta64():
            return str(value)
        case int() | np.integer():
            return int(value)
        case float() | np.floating():
            return float(value) if math.isfinite(value) else str(value)
        case os.PathLike():
            return Path(value).name
        case Mapping():
            return {str(key): _plain(each) for key, each in value.items()}
        case np.ndarray():
            return _plain(value.tolist())
        case set() | frozenset():
            return sorted(map(_plain, value), key=str)
        case Collection() if not isinstance(value, pd.DataFrame):
            return list(map(_plain, value))
    return toolkit.as_text(value) if pd.api.types.is_scalar(value) else _type_name(value)


def _type_name(value: object) -> str:
    return f"<{type(value).__name__}>"


def _path_of(value: object) -> Path | None:
    """Where an argument lies on disk. Saved results, and a surrogate, tell their `folder`."""
    place = getattr(value, "folder", value)
    if not isinstance(place, str | os.PathLike):
        return None
    path = Path(place)
    return path.resolve() if path.name in ("", "..") else path


def _hash(path: Path) -> str:
    if path.is_file():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    digest = hashlib.sha256()
    for entry in sorted(path.iterdir(), key=lambda entry: entry.name):
        is_content = entry.is_file() or (entry.is_dir() and not entry.is_symlink())
        if is_content and not entry.name.startswith("."):
            digest.update(os.fsencode(f"{entry.name}\0{_hash(entry)}\0"))
    return digest.hexdigest()


def read_request(manifest: Manifest) -> Request:
    """What a manifest's results were asked.

    Args:
        manifest: That of any results.

    Returns:
        The request that it records. If it has none, as with results of 0.1.0, as much as the
        rest of it tells: no source, no files, and only some of the options.
    """
    if "request" not in manifest:
        return _inferred(manifest)
    entry = manifest["request"]
    files = entry["files"].items()
    return Request(
        study=entry["study"],
        model=ModelName(entry["model"]["name"], entry["model"]["source"]),
        scenario=entry["scenario"],
        options=dict(entry["options"]),
        files={argument: GivenFile(file["name"], file["sha256"]) for argument, file in files},
    )


def _inferred(manifest: Manifest) -> Request:
    kind = manifest["study"]["kind"]
    function = _FUNCTIONS.get(kind, kind.replace(" ", "_"))
    if kind == "run" and len(manifest["digests"]) > 1:
        function = "compare"
    return Request(
        study=function,
        model=ModelName(manifest["name"]),
        scenario=_inferred_scenario(manifest),
        options=_inferred_options(manifest) | _shared_options(manifest),
        files={},
    )


def _inferred_scenario(manifest: Manifest) -> str:
    if manifest["study"]["kind"] != "what-if":
        return next(iter(manifest["digests"]), twin.BASELINE)
    # Its one variant is the scenario and a last step, which sets the levers.
    name = twin.BASELINE
    for variant in manifest["scenarios"].values():
        for step in variant["steps"][:-1]:
            name = step.get("name", name)
    return name


def _inferred_options(manifest: Manifest) -> dict[str, Any]:
    study = manifest["study"]
    kind = study["kind"]
    options = {_OPTIONS[key]: value for key, value in study.items() if key in _OPTIONS}
    if kind != "replay":
        options["replications"] = manifest["replications"]
    if kind == "run":
        options["scenario"] = list(manifest["digests"])
    if kind == "sweep":
        # These are its points, and no argument.
        options.pop("values", None)
    if "targets" in study:
        options["shut" if kind.endswith("stress") else "targets"] = study["targets"]
    if "levers" in study:
        options["levers"] = list(study["levers"])
    return options
