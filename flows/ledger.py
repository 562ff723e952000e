"""What each step read and wrote when it last ran, by the SHA-256 of each file."""

import datetime as dt
import hashlib
import json
from collections.abc import Callable
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import twin
from flows.steps import Flow, Step
from twin import toolkit

FORMAT = 1
FOLDER = ".flow"
Hashes = dict[str, str]


@lru_cache(100_000)
def _hash(file: Path, *stamp: int) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def files_of(path: Path, is_deep: bool = False) -> list[Path]:
    """Of a folder, commands read only the top, unless it holds results. With a workbook go its scenarios."""
    if path.is_dir():
        found = list(
            path.rglob("*") if is_deep or (path / "manifest.json").exists() else path.iterdir()
        )
    else:
        is_workbook = path.suffix.lower().startswith((".xls", ".ods")) and not is_deep
        found = [path, *(path.parent.glob("scenarios.y*ml") if is_workbook else ())]
    return sorted(
        each
        for each in found
        if each.is_file() and (each == path or is_deep or not each.name.startswith((".", "~$")))
    )


class Ledger:
    def __init__(self, flow: Flow) -> None:
        self._flow, self.file = flow, flow.file.parent / FOLDER / f"{flow.file.name}.json"
        try:
            stored: Any = (
                json.loads(self.file.read_bytes())
                if self.file.exists()
                else {"format": FORMAT, "steps": {}}
            )
            is_newer, self._made = stored["format"] > FORMAT, dict(stored.get("made", {}))
            self.entries: dict[str, Any] = {
                name: {key: each[key] for key in ("action", "version", "time", "inputs", "outputs")}
                for name, each in stored["steps"].items()
            }
            hashes = [
                entry[side] for entry in self.entries.values() for side in ("inputs", "outputs")
            ]
            if not all(isinstance(each, dict) for each in [*hashes, *self._made.values()]):
                raise TypeError
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise twin.InputError(
                f"{self.file} is damaged. Remove it and the flow's outputs, to run afresh."
            ) from error
        if is_newer:
            raise twin.InputError(
                f"{self.file} was saved by a newer chaintwin. Upgrade to open it."
            )

    def hashes(self, *paths: Path, is_deep: bool = False) -> Hashes:
        files = (
            (file, file.stat())
            for path in paths
            for file in files_of(path, is_deep)
            if file != self._flow.file
        )
        return {
            self._flow.named(file): _hash(
                file, now.st_ino, now.st_size, now.st_mtime_ns, now.st_ctime_ns
            )
            for file, now in files
        }

    def _action(self, step: Step) -> Any:
        sides = (
            [[name, self._flow.named(path)] for name, path in each.items()]
            for each in (step.inputs, step.outputs)
        )
        return [step.kind, step.action, *sides]

    def reason(self, step: Step) -> str:
        """Why it must run; blank if it needn't."""
        if (entry := self.entries.get(step.name)) is None:
            return "it has never run"
        if entry["action"] != self._action(step):
            return "the step was edited"
        for side, is_deep in (("inputs", False), ("outputs", True)):
            then, now = entry[side], self.hashes(*getattr(step, side).values(), is_deep=is_deep)
            # A file that was merely added to an output, such as a report, takes nothing from it.
            if changed := [
                name
                for name in (then if is_deep else then | now)
                if then.get(name) != now.get(name)
            ]:
                more = f" and {len(changed) - 3} more" * (len(changed) > 3)
                return f"{'its output ' * is_deep}{', '.join(changed[:3])}{more} changed"
        return "chaintwin was upgraded" if entry["version"] != version("chaintwin") else ""

    def has_made(self, output: Path) -> bool:
        return self._flow.named(output) in self._made

    def is_as_made(self, output: Path) -> bool:
        return bool(self._made.get(self._flow.named(output)) == self.hashes(output, is_deep=True))

    def note(self, step: Step, inputs: Hashes, drafts: dict[str, Path]) -> Callable[[], None]:
        """Before the drafts are moved into place, so that a crash leaves nothing that isn't accounted for.

        Returns a function that takes the note back from the file.
        """
        take_back = partial(self._write, self._as_json())
        outputs: Hashes = {}
        for name, output in step.outputs.items():
            draft, final = self._flow.named(drafts[name]), self._flow.named(output)
            self._made[final] = {
                final + file.removeprefix(draft): each
                for file, each in self.hashes(drafts[name], is_deep=True).items()
            }
            outputs |= self._made[final]
        about = {
            "action": self._action(step),
            "version": version("chaintwin"),
            "time": f"{dt.datetime.now():%Y-%m-%d %H:%M:%S}",
        }
        self.entries[step.name] = about | {"inputs": inputs, "outputs": outputs}
        self._write(self._as_json())
        return take_back

    def _as_json(self) -> str:
        return json.dumps({"format": FORMAT, "steps": self.entries, "made": self._made}, indent=1)

    def _write(self, text: str) -> None:
        with toolkit.replacing(self.file) as draft:
            draft.write_text(text, encoding="utf-8")
