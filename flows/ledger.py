"""What each step read and wrote when it last ran, by the SHA-256 of each file."""

import datetime as dt
import hashlib
import json
from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any, TypedDict

import twin
from flows.steps import Flow, Step, files_read
from twin import toolkit

FORMAT = 1
FOLDER = ".flow"
Hashes = dict[str, str]
"""By each file's name in the flow."""


class Entry(TypedDict):
    """A step's last run."""

    action: list[Any]
    version: str
    time: str
    inputs: Hashes
    outputs: Hashes


class _Failure(TypedDict):
    """What a step was and read when it failed, and why it did."""

    action: list[Any]
    inputs: Hashes
    message: str


@lru_cache(100_000)
def _cached_hash(file: Path, stamp: tuple[int, ...]) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _hash(file: Path) -> str:
    """The file is read again only if it was touched."""
    status = file.stat()
    stamp = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return _cached_hash(file, stamp)


def _files_written(path: Path) -> list[Path]:
    found = path.rglob("*") if path.is_dir() else [path]
    return sorted(filter(Path.is_file, found))


class Ledger:
    """A flow's record of its steps, kept in a hidden folder beside it.

    Attributes:
        file: Where it is kept.
        entries: The last run of each step, by name.
    """

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self.file = flow.file.parent / FOLDER / f"{flow.file.name}.json"
        self.entries: dict[str, Entry] = {}
        self._made: dict[str, Hashes] = {}
        """Every output that the flow has made, also by steps that are now gone."""
        self._failures: dict[str, _Failure] = {}
        if self.file.exists():
            self._load()

    def _load(self) -> None:
        try:
            stored = json.loads(self.file.read_bytes())
            is_newer = stored["format"] > FORMAT
            made = dict(stored.get("made", {}))
            self._made = {name: _checked(hashes) for name, hashes in made.items()}
            self.entries = {name: _as_entry(each) for name, each in stored["steps"].items()}
            failed = stored.get("failed", {})
            self._failures = {name: _as_failure(each) for name, each in failed.items()}
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise twin.InputError(
                f"{self.file} is damaged. Remove it and the flow's outputs, to run afresh."
            ) from error
        if is_newer:
            raise twin.InputError(
                f"{self.file} was saved by a newer chaintwin. Upgrade to open it."
            )

    def _hashes(self, files: Iterable[Path]) -> Hashes:
        return {self._flow.named(file): _hash(file) for file in files if file != self._flow.file}

    def input_hashes(self, step: Step) -> Hashes:
        """Of all that the step would read now."""
        return self._hashes(chain(*map(files_read, step.inputs.values())))

    def _output_hashes(self, *paths: Path) -> Hashes:
        return self._hashes(chain(*map(_files_written, paths)))

    def _action(self, step: Step) -> list[Any]:
        """All that the flow's file says of a step, as JSON holds it."""
        inputs = [[name, self._flow.named(path)] for name, path in step.inputs.items()]
        outputs = [[name, self._flow.named(path)] for name, path in step.outputs.items()]
        return [step.kind, step.action, inputs, outputs]

    def reason(self, step: Step) -> str:
        """Why it must run; blank if it needn't."""
        entry = self.entries.get(step.name)
        if entry is None:
            return "it has never run"
        if entry["action"] != self._action(step):
            return "the step was edited"
        then = entry["inputs"]
        now = self.input_hashes(step)
        if changed := [name for name in then | now if then.get(name) != now.get(name)]:
            return f"{_first_few(changed)} changed"
        # A file that was merely added to an output, such as a report, takes nothing from it.
        then = entry["outputs"]
        now = self._output_hashes(*step.outputs.values())
        if changed := [name for name in then if then[name] != now.get(name)]:
            return f"its output {_first_few(changed)} changed"
        if entry["version"] != _version():
            return "chaintwin's version changed"
        return ""

    def failure(self, step: Step) -> str:
        """Why its last run failed, unless the step or its inputs have changed since."""
        failed = self._failures.get(step.name)
        if failed and failed == self._as_failed(step, failed["message"]):
            return failed["message"]
        return ""

    def note_failure(self, step: Step, message: str) -> None:
        """Records a run that failed. Its last good run stays on record, as its outputs do."""
        self._failures[step.name] = self._as_failed(step, message)
        self._write(self._as_json())

    def _as_failed(self, step: Step, message: str) -> _Failure:
        return _Failure(action=self._action(step), inputs=self.input_hashes(step), message=message)

    def has_made(self, output: Path) -> bool:
        """Whether this flow ever made that file or folder."""
        return self._flow.named(output) in self._made

    def is_as_made(self, output: Path) -> bool:
        """Whether nobody has changed it since."""
        return self._made.get(self._flow.named(output)) == self._output_hashes(output)

    def note(self, step: Step, inputs: Hashes, drafts: dict[str, Path]) -> Callable[[], None]:
        """Records a run. Returns a function that takes the record back from the file.

        Call it before the drafts are moved into place, so that a crash leaves nothing that isn't
        accounted for.
        """
        take_back = partial(self._write, self._as_json())
        outputs: Hashes = {}
        for name, output in step.outputs.items():
            hashes = self._hashes_once_moved(drafts[name], output)
            self._made[self._flow.named(output)] = hashes
            outputs |= hashes
        self.entries[step.name] = Entry(
            action=self._action(step),
            version=_version(),
            time=f"{dt.datetime.now():%Y-%m-%d %H:%M:%S}",
            inputs=inputs,
            outputs=outputs,
        )
        self._failures.pop(step.name, None)
        self._write(self._as_json())
        return take_back

    def _hashes_once_moved(self, draft: Path, output: Path) -> Hashes:
        old = self._flow.named(draft)
        new = self._flow.named(output)
        hashes = self._output_hashes(draft)
        return {new + file.removeprefix(old): each for file, each in hashes.items()}

    def _as_json(self) -> str:
        stored = {"steps": self.entries, "made": self._made, "failed": self._failures}
        return json.dumps({"format": FORMAT, **stored}, indent=1)

    def _write(self, text: str) -> None:
        with toolkit.replacing(self.file) as draft:
            draft.write_text(text, encoding="utf-8")


def _as_entry(stored: Any) -> Entry:
    return Entry(
        action=stored["action"],
        version=stored["version"],
        time=stored["time"],
        inputs=_checked(stored["inputs"]),
        outputs=_checked(stored["outputs"]),
    )


def _as_failure(stored: Any) -> _Failure:
    return _Failure(
        action=stored["action"], inputs=_checked(stored["inputs"]), message=str(stored["message"])
    )


def _checked(hashes: object) -> Hashes:
    if not isinstance(hashes, dict):
        raise TypeError
    return hashes


def _first_few(names: list[str]) -> str:
    listed = ", ".join(names[:3])
    return f"{listed} and {len(names) - 3} more" if len(names) > 3 else listed


def _version() -> str:
    return f"{version('chaintwin')}, rules {toolkit.RULES}"
