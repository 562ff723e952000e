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
        return self.kind == "python" or (
            self.kind == "twin"
            and any(word.startswith(("--process", "--cluster")) for word in self.action)
        )


def overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def feeds(output: Path, read: Path) -> bool:
    """Whether reading that file or folder reads the output too."""
    return read.is_relative_to(output) or (read == output.parent and bool(output.suffix))


def _path(folder: Path, written: str) -> Path:
    if "\0" in written or len(written) > 1000:
        raise twin.InputError(f"{written[:60]!r} is no path.")
    return (folder / written).resolve()


def _command(node: toolkit.Outline, names: list[str]) -> list[str]:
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
        if PLACEHOLDER.search(word) and not re.fullmatch(r"(--[\w-]+=)?\{[^{}]*\}(:\w+)?", word):
            node.fault(f"{word} is more than a name in braces", "Declare that very file or folder")
        for name in (each for each in PLACEHOLDER.findall(word) if each not in names):
            node.fault(
                f"{{{name}}} is no input or output of this step",
                toolkit.advise(name, names).rstrip("."),
            )
        if (
            path := PureWindowsPath(word.rpartition("=")[2] if word.startswith("-") else word)
        ).anchor or ".." in path.parts:
            node.fault(
                f"the path {word} isn't declared",
                "Name it among the inputs or outputs, and write {its name}",
            )
    return words


def _step(node: toolkit.Outline, folder: Path) -> Step:
    parts = node.entries(("name", "inputs", "outputs", *KINDS))
    inputs, outputs = (
        {name: _path(folder, each.text()) for name, each in parts[side].entries().items()}
        if side in parts
        else {}
        for side in ("inputs", "outputs")
    )
    kinds, name = (
        [each for each in KINDS if each in parts],
        parts["name"].text() if "name" in parts else "",
    )
    if len(kinds) != 1 or not (name and inputs and outputs) or inputs.keys() & outputs.keys():
        node.fault(
            "this is no whole step",
            f"Give a name, inputs and outputs of different names, and one of {', '.join(KINDS)}",
        )
        return Step(name, "", "", {}, {})
    kind, action = kinds[0], parts[kinds[0]].plain()
    if kind == "twin":
        action = _command(parts[kind], [*inputs, *outputs])
    elif kind == "python":
        file, _, action = parts[kind].text().rpartition(":")
        if not file.endswith(".py"):
            parts[kind].fault("this names no function", "Write it as FILE.py:NAME")
        inputs[""] = _path(folder, file)
    elif kind == "gather":
        action = [each.text() for each in parts[kind].items()]
        if sorted(action) != sorted(inputs):
            parts[kind].fault(
                "this doesn't list the inputs",
                "List each once; a later one's files replace an earlier's",
            )
    else:
        entries = parts[kind].entries(("on", "how", "set") if kind == "join" else ())
        replaced = entries.pop("set").entries() if kind == "join" and "set" in entries else {}
        action = {
            key: [item.text() for item in each.items()] or [""] for key, each in entries.items()
        }
        action |= (
            {"set": {name: each.text() for name, each in replaced.items()}} if replaced else {}
        )
        if (
            len(inputs) != 1 + (kind == "join")
            or not action
            or (kind == "join" and "on" not in action)
        ):
            node.fault(
                f"this {kind} is incomplete",
                "A join takes two inputs and `on`; a filter, one input and conditions",
            )
    if kind not in ("twin", "python") and len(outputs) > 1:
        node.fault(f"a {kind} has one output", "Keep one")
    if kind not in ("twin", "gather") and any(
        each.suffix.lower() not in _TABLE_FILES for each in outputs.values()
    ):
        node.fault("an output is no table", f"End its name in {', '.join(_TABLE_FILES)}")
    return Step(name, kind, action, inputs, outputs)


@dataclass(frozen=True)
class Flow:
    file: Path
    steps: tuple[Step, ...]

    @classmethod
    def read(cls, file: str | os.PathLike[str]) -> "Flow":
        """Raises InputError with every fault."""
        if not (path := Path(file).resolve()).is_file():
            raise twin.InputError(f"{file}: there is no such file.")
        root, steps = toolkit.read_outline(path, findings := toolkit.Findings()), list[Step]()
        nodes = (
            root if isinstance(root.content, list) else root.entries(["steps"]).get("steps", root)
        ).items()
        findings.raise_faults()
        if not 0 < len(nodes) <= MOST_STEPS:
            raise twin.InputError(f"{path.name} must list 1 to {MOST_STEPS:,} steps.")
        for node in nodes:
            steps.append(step := _step(node, path.parent))
            if step.name and step.name in (each.name for each in steps[:-1]):
                node.fault(f"two steps are called {step.name}", "Rename one")
            made = [each for other in steps for each in other.outputs.values()]
            read = [path, *(each for other in steps for each in other.inputs.values())]
            for name, output in step.outputs.items():
                if not output.is_relative_to(path.parent) or any(
                    part.startswith(".") for part in output.relative_to(path.parent).parts
                ):
                    node.fault(
                        f"the output {name} is hidden, or outside the flow's folder",
                        "Put it inside",
                    )
                elif sum(overlap(output, each) for each in made) > 1:
                    node.fault(
                        f"the output {name} is, holds or lies in another",
                        "Give it a place of its own",
                    )
                elif any(feeds(output, each) for each in read):
                    node.fault(
                        f"the output {name} is read by this step or an earlier one",
                        "Put it elsewhere, or reorder the steps",
                    )
        findings.raise_faults()
        return cls(path, tuple(steps))

    def named(self, path: Path) -> str:
        return toolkit.relative_name(path, self.file.parent)
