"""The example: a synthetic consumer-goods chain, at any size."""

import os
from pathlib import Path
from typing import Any

from twin.examples.flow import write_flow
from twin.examples.generator import generate_chain
from twin.examples.starter import starter_tables, write_starter
from twin.files import write_folder
from twin.model import Model, load

_SCENARIOS = Path(__file__).with_name("scenarios.yaml")


def example(**sizes: Any) -> Model:
    """The example with its scenarios. `sizes` are those of `generate_chain`."""
    return load(generate_chain(**sizes), _SCENARIOS)


def copy_example(folder: str | os.PathLike[str], **sizes: Any) -> Path:
    """Writes the example's tables and scenarios into a new or empty folder, with a flow in a folder of its own."""
    tables = generate_chain(**sizes)
    files = {f"{name}.csv": frame.to_csv(index=False).encode() for name, frame in tables.items()}
    write_folder(Path(folder), files | {_SCENARIOS.name: _SCENARIOS.read_bytes()})
    write_flow(load(tables), Path(folder, "flow"))
    return Path(folder)


__all__ = ["copy_example", "example", "generate_chain", "starter_tables", "write_starter"]
