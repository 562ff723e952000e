"""The command that runs a flow."""

from pathlib import Path
from typing import Annotated

import typer

from twin_cli.terminal import (
    AsJson,
    print_json,
    print_warnings,
    progress_bar,
    records,
    reporting_bad_input,
)
from twin_cli.views.parts import table


def flow(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A YAML list of steps.")],
    status: Annotated[
        bool, typer.Option("--status", help="Only say what is stale, and why.")
    ] = False,
    allow_python: Annotated[
        bool, typer.Option("--allow-python", help="Let its steps run code that it names.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Run the steps of a study whose inputs have changed.

    Example: twin flow my-chain/flow/flow.yaml
    """
    import flows

    with reporting_bad_input(as_json), progress_bar("Steps") as progress:
        if status:
            steps = flows.lineage(file)[["step", "made", "stale", "reason"]]
            rows = [
                [row.step, "stale" if row.stale else "up to date", row.reason]
                for row in steps.itertuples()
            ]
        else:
            steps = flows.run(file, allow_python=allow_python, progress=progress)
            rows = [
                [row.step, f"ran in {row.seconds:.1f} s" if row.ran else "up to date", row.reason]
                for row in steps.itertuples()
            ]
            print_warnings(
                f"{row.step}: {each}" for row in steps.itertuples() for each in row.warnings
            )
    print_json({"ok": True, "steps": records(steps)}) if as_json else table(
        ["step", "", "because"], rows, (0, 1, 2)
    )
