"""What a flow's file declares."""

import os
import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from typing import Any

import twin
from twin import toolkit

KINDS = ("twin", "join", "filter", "gather", "python")
MOST_STEPS = 1000
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
CODE_FILE = ""
"""The name, among a Python step's inputs, of the file that holds its function."""
_WHOLE_PLACEHOLDER = re.compile(r"(--[\w-]+=)?\{[^{}]*\}(:\w+)?")
_ENDLESS = ("dashboard", "demo", "flow")
_TABLE_FILES = (".csv", ".xlsx", ".parquet")


@dataclass(frozen=True)
class Step:
    """`action` is the value under its `kind`. Paths are absolute."""

    name: str
    kind: str
    action: Any
    inputs: Mapping[str, Path]
    outputs: Mapping[str, Path]

    @property
    def runs_code(self) -> bool:
        """Or sends the model away, which takes the same trust."""
        if self.kind == "twin":
            return any(word.startswith(("--process", "--cluster")) for word in self.action)
        return self.kind == "python"

    def reads(self, file: Path) -> bool:
        """Whether that `file` is among its inputs, or would be once it is saved."""
        return any(path == file.parent or file in files_read(path) for path in self.inputs.values())


def files_read(path: Path) -> list[Path]:
    """What a command reads when it is given that file or folder.

    Of a folder that is only the top, unless it holds results. With a workbook go its scenarios.
    """
    if (path / "manifest.json").exists():
        found = list(path.rglob("*"))
    elif path.is_dir():
        found = list(path.iterdir())
    else:
        found = [path]
        if path.suffix.lower().startswith((".xls", ".ods")):
            found += path.parent.glob("scenarios.y*ml")
    shown = [each for each in found if each == path or not each.name.startswith((".", "~$"))]
    return sorted(filter(Path.is_file, shown))


@dataclass(frozen=True)
class Flow:
    """A flow's file, read and checked.

    Attributes:
        file: Its absolute path.
        steps: In the order in which they run.
    """

    file: Path
    steps: tuple[Step, ...]

    @classmethod
    def read(cls, file: str | os.PathLike[str]) -> "Flow":
        """Reads a flow, and runs nothing.

        Args:
            file: Its YAML.

        Returns:
            The flow.

        Raises:
            InputError: With every fault in the file.
        """
        path = Path(file).resolve()
        if not path.is_file():
            raise twin.InputError(f"{file}: there is no such file.")
        findings = toolkit.Findings()
        root = toolkit.read_outline(path, findings)
        if not isinstance(root.content, list):
            root = root.entries(["steps"]).get("steps", root)
        nodes = root.items()
        findings.raise_faults()
        if not 0 < len(nodes) <= MOST_STEPS:
            raise twin.InputError(f"{path.name} must list 1 to {MOST_STEPS:,} steps.")
        steps: list[Step] = []
        for node in nodes:
            step = _read_step(node, path.parent)
            if step.name and any(each.name == step.name for each in steps):
                node.fault(f"two steps are called {step.name}", "Rename one")
            steps.append(step)
            _check_places(node, steps, path)
        findings.raise_faults()
        return cls(path, tuple(steps))

    def named(self, path: Path) -> str:
        """A path as messages and the ledger name it: from the flow's folder."""
        return toolkit.relative_name(path, self.file.parent)


def feeds(output: Path, read: Path) -> bool:
    """Whether reading that file or folder reads the output too."""
    is_file_in_it = read == output.parent and bool(output.suffix)
    return is_file_in_it or read.is_relative_to(output)


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _is_visible_in(folder: Path, path: Path) -> bool:
    if not path.is_relative_to(folder):
        return False
    return not any(part.startswith(".") for part in path.relative_to(folder).parts)


def _check_places(node: toolkit.Outline, steps: list[Step], file: Path) -> None:
    """Checks where the last of the `steps` puts its outputs."""
    made: list[Path] = []
    read = [file]
    for step in steps:
        made += step.outputs.values()
        read += step.inputs.values()
    for name, output in steps[-1].outputs.items():
        if not _is_visible_in(file.parent, output):
            node.fault(
                f"the output {name} is hidden, or outside the flow's folder", "Put it inside"
            )
        elif sum(_overlap(output, each) for each in made) > 1:
            node.fault(
                f"the output {name} is, holds or lies in another", "Give it a place of its own"
            )
        elif any(feeds(output, each) for each in read):
            node.fault(
                f"the output {name} is read by this step or an earlier one",
                "Put it elsewhere, or reorder the steps",
            )


def _read_step(node: toolkit.Outline, folder: Path) -> Step:
    parts = node.entries(("name", "inputs", "outputs", *KINDS))
    inputs = _read_paths(parts.get("inputs"), folder)
    outputs = _read_paths(parts.get("outputs"), folder)
    name = parts["name"].text() if "name" in parts else ""
    kinds = [each for each in KINDS if each in parts]
    is_whole = len(kinds) == 1 and name and inputs and outputs
    if not is_whole or inputs.keys() & outputs.keys():
        node.fault(
            "this is no whole step",
            f"Give a name, inputs and outputs of different names, and one of {', '.join(KINDS)}",
        )
        return Step(name, "", "", {}, {})

    (kind,) = kinds
    body = parts[kind]
    action: Any
    if kind == "twin":
        action = _read_command(body, [*inputs, *outputs])
    elif kind == "python":
        file, action = _read_function(body)
        inputs[CODE_FILE] = _path(folder, file)
    elif kind == "gather":
        action = _read_gather(body, inputs)
    elif kind == "join":
        action = _read_join(body)
    else:
        action = _read_lists(body.entries())
    step = Step(name, kind, action, inputs, outputs)
    _check_shape(node, step)
    return step


def _check_shape(node: toolkit.Outline, step: Step) -> None:
    """Checks that it has the inputs and outputs that its kind takes."""
    if not _is_complete(step):
        node.fault(
            f"this {step.kind} is incomplete",
            "A join takes two inputs and `on`; a filter, one input and conditions",
        )
    if step.kind not in ("twin", "python") and len(step.outputs) > 1:
        node.fault(f"a {step.kind} has one output", "Keep one")
    makes_tables = step.kind not in ("twin", "gather")
    suffixes = {each.suffix.lower() for each in step.outputs.values()}
    if makes_tables and not suffixes.issubset(_TABLE_FILES):
        node.fault("an output is no table", f"End its name in {', '.join(_TABLE_FILES)}")


def _is_complete(step: Step) -> bool:
    if step.kind == "join":
        return len(step.inputs) == 2 and "on" in step.action
    if step.kind == "filter":
        return len(step.inputs) == 1 and bool(step.action)
    return True


def _read_paths(node: toolkit.Outline | None, folder: Path) -> dict[str, Path]:
    if node is None:
        return {}
    return {name: _path(folder, each.text()) for name, each in node.entries().items()}


def _path(folder: Path, written: str) -> Path:
    if "\0" in written or len(written) > 1000:
        raise twin.InputError(f"{written[:60]!r} is no path.")
    return (folder / written).resolve()


def _read_command(node: toolkit.Outline, names: list[str]) -> list[str]:
    """It is run in an empty folder, so it can reach only what it declares."""
    try:
        words = shlex.split(node.text())
    except ValueError:
        words = []
    if not words or words[0] in _ENDLESS or words[0].startswith("-"):
        node.fault(
            "this is no command that a flow can run",
            "Write it as after `twin`, such as: run {model} --out {results}",
        )
    for word in words:
        _check_word(node, word, names)
    return words


def _check_word(node: toolkit.Outline, word: str, names: list[str]) -> None:
    placeholders = PLACEHOLDER.findall(word)
    if placeholders and not _WHOLE_PLACEHOLDER.fullmatch(word):
        node.fault(f"{word} is more than a name in braces", "Declare that very file or folder")
    for name in placeholders:
        if name not in names:
            advice = toolkit.advise(name, names).rstrip(".")
            node.fault(f"{{{name}}} is no input or output of this step", advice)
    value = word.rpartition("=")[2] if word.startswith("-") else word
    path = PureWindowsPath(value)  # which knows both kinds of slash
    if path.anchor or ".." in path.parts:
        node.fault(
            f"the path {word} isn't declared",
            "Name it among the inputs or outputs, and write {its name}",
        )


def _read_function(node: toolkit.Outline) -> tuple[str, str]:
    """Its file and its name."""
    file, _, function = node.text().rpartition(":")
    if not file.endswith(".py"):
        node.fault("this names no function", "Write it as FILE.py:NAME")
    return file, function


def _read_gather(node: toolkit.Outline, inputs: Mapping[str, Path]) -> list[str]:
    names = [each.text() for each in node.items()]
    if sorted(names) != sorted(inputs):
        node.fault(
            "this doesn't list the inputs",
            "List each once; a later one's files replace an earlier's",
        )
    return names


def _read_join(node: toolkit.Outline) -> dict[str, Any]:
    entries = node.entries(("on", "how", "set"))
    replaced = entries.pop("set").entries() if "set" in entries else {}
    action: dict[str, Any] = _read_lists(entries)
    if replaced:
        action["set"] = {name: each.text() for name, each in replaced.items()}
    return action


def _read_lists(entries: Mapping[str, toolkit.Outline]) -> dict[str, list[str]]:
    lists = {}
    for key, node in entries.items():
        texts = [item.text() for item in node.items()]
        lists[key] = texts or [""]
    return lists
