"""Commands that make and check models."""

from pathlib import Path
from typing import Annotated

import typer

from twin_cli.terminal import (
    AsJson,
    ModelPath,
    as_dicts,
    print_outcome,
    print_warnings,
    reporting_bad_input,
)


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    products: int = 30,
    customers: int = 40,
    warehouses: int = 4,
    factories: int = 2,
    suppliers: int = 6,
    seed: Annotated[int, typer.Option(help="Another seed makes up another chain.")] = 1,
    as_json: AsJson = False,
) -> None:
    """Copy the example as a starting point, or make up a chain like it at another size.

    Example: twin new my-chain
    """
    import twin

    with reporting_bad_input(as_json):
        twin.copy_example(
            folder,
            products=products,
            customers=customers,
            warehouses=warehouses,
            factories=factories,
            suppliers=suppliers,
            seed=seed,
        )
    sentence = f"Copied the example to {folder}. Edit its tables, then: twin run {folder}"
    print_outcome(as_json, sentence, folder=str(folder))


def check(path: ModelPath, as_json: AsJson = False) -> None:
    """Report every fault in a model and its scenarios.

    Example: twin check my-chain
    """
    import twin

    with reporting_bad_input(as_json):
        model = twin.load(path)
        warnings = model.check_scenarios()
    print_warnings(warnings, most=None)
    sizes = model.sizes()
    listed = ", ".join(f"{name}: {count:,}" for name, count in sizes.items() if count)
    sentence = f"{model.name or path} has no faults ({listed})."
    print_outcome(as_json, sentence, sizes=sizes, faults=[], warnings=as_dicts(warnings))
