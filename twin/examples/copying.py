"""The examples, as models or as folders to edit."""

import os
from pathlib import Path
from typing import Unpack

from twin import spelling
from twin.examples.flow import write_flow
from twin.examples.generator import ChainSizes, generate_chain
from twin.faults import InputError
from twin.files import write_folder
from twin.model import Model, load
from twin.options import option

FACTORIES = "factories"
DISTRIBUTION = "distribution"
_SCENARIOS = Path(__file__).with_name("scenarios.yaml")
_IMPORTER = Path(__file__).with_name(DISTRIBUTION)


def _is_importer(example: str, sizes: ChainSizes) -> bool:
    """Raises InputError if there is no such example, or not at those sizes."""
    known = (FACTORIES, DISTRIBUTION)
    name = spelling.keyword(example)
    if name not in known:
        raise InputError(f"There is no example {example!r}. {spelling.advise(example, known)}")
    if name == DISTRIBUTION and sizes:
        raise InputError(f"That example has one size. Leave out {option(next(iter(sizes)))}.")
    return name == DISTRIBUTION


def example(example: str = FACTORIES, **sizes: Unpack[ChainSizes]) -> Model:
    """Loads a synthetic example.

    Args:
        example: `factories`, a maker of consumer goods at any size; or `distribution`, an importer
            with freight rates, duties and warehouses that back each other up.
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
    if _is_importer(example, sizes):
        return load(_IMPORTER)
    return load(generate_chain(**sizes), _SCENARIOS)


def copy_example(
    folder: str | os.PathLike[str], example: str = FACTORIES, **sizes: Unpack[ChainSizes]
) -> Path:
    """Writes an example's tables and scenarios. `factories` has a flow too, in a folder of its own.

    Args:
        folder: A new or empty one.
        example: `factories` or `distribution`, as for `twin.example`.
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
    if _is_importer(example, sizes):
        write_folder(folder, {file.name: file.read_bytes() for file in _IMPORTER.glob("*.*")})
        return folder
    tables = generate_chain(**sizes)
    files = {f"{name}.csv": table.to_csv(index=False).encode() for name, table in tables.items()}
    files[_SCENARIOS.name] = _SCENARIOS.read_bytes()
    write_folder(folder, files)
    write_flow(load(tables), folder / "flow")
    return folder
