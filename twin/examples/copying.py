"""The example as a model, or as a folder to edit."""

import os
from pathlib import Path
from typing import Unpack

from twin.examples.flow import write_flow
from twin.examples.generator import ChainSizes, generate_chain
from twin.files import write_folder
from twin.model import Model, load

_SCENARIOS = Path(__file__).with_name("scenarios.yaml")


def example(**sizes: Unpack[ChainSizes]) -> Model:
    """Loads the example, a synthetic consumer-goods chain.

    Args:
        products: How many finished goods; 30 by default.
        customers: How many customers; 40 by default.
        warehouses: How many warehouses; 4 by default.
        factories: How many plants; 2 by default.
        suppliers: How many suppliers; 6 by default.
        seed: Picks the places, prices, lead times and shares of demand; 1 by default.

    Returns:
        The model, with its scenarios and levers.

    Raises:
        InputError: A size is out of range. See `twin.generate_chain`.
    """
    return load(generate_chain(**sizes), _SCENARIOS)


def copy_example(folder: str | os.PathLike[str], **sizes: Unpack[ChainSizes]) -> Path:
    """Writes the example's tables and scenarios, and a flow in a folder of its own.

    Args:
        folder: A new or empty one.
        products: How many finished goods; 30 by default.
        customers: How many customers; 40 by default.
        warehouses: How many warehouses; 4 by default.
        factories: How many plants; 2 by default.
        suppliers: How many suppliers; 6 by default.
        seed: Picks the places, prices, lead times and shares of demand; 1 by default.

    Returns:
        The folder, for `twin.load`.

    Raises:
        InputError: The folder holds something, or a size is out of range.
    """
    folder = Path(folder)
    tables = generate_chain(**sizes)
    files = {f"{name}.csv": table.to_csv(index=False).encode() for name, table in tables.items()}
    files[_SCENARIOS.name] = _SCENARIOS.read_bytes()
    write_folder(folder, files)
    write_flow(load(tables), folder / "flow")
    return folder
