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
from twin_cli.views import show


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
    from dashboard.views import lineage
    from twin import toolkit

    with reporting_bad_input(as_json), progress_bar("Steps") as progress:
        if status:
            steps = flows.lineage(file)
            folder = file.resolve().parent
            findings = lineage.status(steps, lambda path: toolkit.relative_name(path, folder))
            steps = steps[["step", "made", "stale", "reason", "failure"]]
        else:
            steps = flows.run(file, allow_python=allow_python, progress=progress)
            findings = lineage.run(steps)
    if as_json:
        print_warnings(findings.warnings, most=None)
        print_json({"ok": True, "steps": records(steps)})
    else:
        show(findings)
