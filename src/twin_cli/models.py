"""Commands that make and check models."""

from pathlib import Path
from typing import Annotated

import typer

from twin_cli.terminal import AsJson, ModelPath, as_dicts, print_json, print_warnings, printable, reporting_bad_input


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")], as_json: AsJson = False
) -> None:
    """Copy the example as a starting point.

    Example: twin new my-chain
    """
    import twin

    with reporting_bad_input(as_json):
        twin.copy_example(folder)
    if as_json:
        print_json({"ok": True, "folder": str(folder)})
    else:
        print(f"Copied the example to {printable(folder)}. Edit its tables, then: twin run {printable(folder)}")


def check(path: ModelPath, as_json: AsJson = False) -> None:
    """Report every fault in a model.

    Example: twin check my-chain
    """
    import twin

    with reporting_bad_input(as_json):
        model = twin.load(path)
    print_warnings(model.warnings, most=None)
    if as_json:
        print_json({"ok": True, "sizes": model.sizes(), "faults": [], "warnings": as_dicts(model.warnings)})
    else:
        sizes = ", ".join(f"{name}: {count:,}" for name, count in model.sizes().items() if count)
        print(f"{printable(model.name or path)} has no faults ({sizes}).")
