"""Commands that make and check models."""

from pathlib import Path
from typing import Annotated

import typer

from twin_cli.terminal import (
    AsJson,
    ModelPath,
    as_dicts,
    print_json,
    print_warnings,
    printable,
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

    sizes = {
        "products": products,
        "customers": customers,
        "warehouses": warehouses,
        "factories": factories,
    }
    with reporting_bad_input(as_json):
        twin.copy_example(folder, **sizes, suppliers=suppliers, seed=seed)
    if as_json:
        print_json({"ok": True, "folder": str(folder)})
    else:
        print(
            f"Copied the example to {printable(folder)}. Edit its tables, then: twin run {printable(folder)}"
        )


def check(path: ModelPath, as_json: AsJson = False) -> None:
    """Report every fault in a model and its scenarios.

    Example: twin check my-chain
    """
    import twin

    with reporting_bad_input(as_json):
        model = twin.load(path)
        warnings = model.check_scenarios()
    print_warnings(warnings, most=None)
    if as_json:
        print_json(
            {"ok": True, "sizes": model.sizes(), "faults": [], "warnings": as_dicts(warnings)}
        )
    else:
        sizes = ", ".join(f"{name}: {count:,}" for name, count in model.sizes().items() if count)
        print(f"{printable(model.name or path)} has no faults ({sizes}).")
