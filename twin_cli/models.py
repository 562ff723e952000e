"""Commands that make and check models."""

from pathlib import Path
from typing import Annotated, Any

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
    example: Annotated[
        str, typer.Option(help="factories, or distribution: an importer, at one size.")
    ] = "factories",
    products: Annotated[int | None, typer.Option(show_default="30")] = None,
    customers: Annotated[int | None, typer.Option(show_default="40")] = None,
    warehouses: Annotated[int | None, typer.Option(show_default="4")] = None,
    factories: Annotated[int | None, typer.Option(show_default="2")] = None,
    suppliers: Annotated[int | None, typer.Option(show_default="6")] = None,
    seed: Annotated[
        int | None, typer.Option(help="Another seed makes up another chain.", show_default="1")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Copy an example as a starting point, or make up a chain like it at another size.

    Example: twin new my-chain
    """
    import twin

    sizes = {
        "products": products,
        "customers": customers,
        "warehouses": warehouses,
        "factories": factories,
        "suppliers": suppliers,
        "seed": seed,
    }
    given: dict[str, Any] = {name: size for name, size in sizes.items() if size is not None}
    with reporting_bad_input(as_json):
        twin.copy_example(folder, example, **given)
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
