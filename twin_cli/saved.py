"""Commands on saved results."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twin_cli.runs import summary_json
from twin_cli.session import DailyBy, Processes, Session, compile_engine
from twin_cli.terminal import AsJson, ModelPath, print_outcome, print_warnings, reporting_bad_input

if TYPE_CHECKING:
    import optimizer

ResultsPath = Annotated[
    Path, typer.Argument(metavar="RESULTS", help="A folder that --out has made.")
]
NewReference = Annotated[
    str | None,
    typer.Option(
        "--reference", metavar="NAME", help="Hold a comparison against this.  [default: as it ran]"
    ),
]


def replay(
    path: ResultsPath,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save it, with its events.")],
    replication: Annotated[
        int | None, typer.Option(help="Its number.  [default: the worst]")
    ] = None,
    worst: Annotated[str, typer.Option(metavar="KPI", help="What it is worst in.")] = "fill_rate",
    scenario: Annotated[
        str | None, typer.Option(metavar="NAME", help="[default: the first]")
    ] = None,
    daily_by: DailyBy = "",
    processes: Processes = None,
    as_json: AsJson = False,
) -> None:
    """Simulate one saved replication again, with a full trace.

    Example: twin replay results --worst profit --out worst
    """
    import scenarios

    session = Session(out=out, daily_by=daily_by, processes=processes, as_json=as_json)
    with reporting_bad_input(as_json):
        results = scenarios.Results.open(path)
        number = results.worst(worst, scenario) if replication is None else replication
        compile_engine()
        again = results.replay(number, scenario, **session.replay_options())
        session.present(
            "replay", again, document=lambda: {"replication": number, **summary_json(again)}
        )


def export(
    path: ResultsPath,
    to: Annotated[
        Path,
        typer.Argument(metavar="TO", help="A new workbook (.xlsx), or a folder for CSV files."),
    ],
    tables: Annotated[
        list[str] | None,
        typer.Option(
            "--table",
            metavar="NAME",
            help="May be repeated.  [default: all; in a workbook, not the detail]",
        ),
    ] = None,
    reference: NewReference = None,
    as_json: AsJson = False,
) -> None:
    """Write saved results as CSV files or a workbook.

    Example: twin export results results.xlsx
    """
    import scenarios

    with reporting_bad_input(as_json):
        results = scenarios.Results.open(path)
        if reference:
            results = results.against(reference)
        files = results.export(to, tables or ())
    names = [str(file) for file in files]
    print_outcome(as_json, f"Wrote {', '.join(names)}.", files=names)


def apply(
    path: ResultsPath,
    model: ModelPath,
    as_scenario: Annotated[
        bool, typer.Option("--as-scenario", help="Add a scenario, and leave the tables.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Put a saved plan, recommendation or tuning in the model that it was made for.

    Example: twin apply tuned my-chain
    """
    import optimizer

    with reporting_bad_input(as_json):
        applied = optimizer.apply(path, model, as_scenario)
    print_warnings(applied.warnings)
    sentence = describe_applied(applied, model)
    previous = applied.previous and str(applied.previous)
    print_outcome(as_json, sentence, **(applied._asdict() | {"previous": previous}))


def describe_applied(applied: "optimizer.Applied", model: Path) -> str:
    """Says what was `applied` to the `model`."""
    import twin

    sentence = f"It is the scenario {applied.scenario} of {model}."
    if applied.scenario == twin.BASELINE:
        sentence = f"Changed {', '.join(applied.changed) or 'nothing'} in {model}."
    if applied.previous:
        sentence += f" The files from before are in {applied.previous}."
    return sentence


COMMANDS = (apply, replay, export)
