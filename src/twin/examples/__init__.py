"""The example: a synthetic consumer-goods chain, at any size."""

import os
from pathlib import Path
from typing import Any

from twin.examples.generator import generate_chain
from twin.faults import InputError
from twin.model import Model, load

_SCENARIOS = Path(__file__).with_name("scenarios.yaml")


def example(**sizes: Any) -> Model:
    """The example with its scenarios. `sizes` are those of `generate_chain`."""
    return load(generate_chain(**sizes), _SCENARIOS)


def copy_example(folder: str | os.PathLike[str], **sizes: Any) -> Path:
    """Writes the example's tables and scenarios into a new or empty folder."""
    target, tables = Path(folder), generate_chain(**sizes)
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} already holds something. Name a new or empty folder.")
    target.mkdir(parents=True, exist_ok=True)
    for name, frame in tables.items():
        frame.to_csv(target / f"{name}.csv", index=False)
    (target / _SCENARIOS.name).write_bytes(_SCENARIOS.read_bytes())
    return target


__all__ = ["copy_example", "example", "generate_chain"]
