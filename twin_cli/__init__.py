"""The `twin` command. Heavy libraries are imported inside each command, so that help is quick."""

import gc
import io
import os
import sys

import typer

from twin_cli import (
    analysis,
    data,
    decisions,
    flows,
    logbooks,
    models,
    pictures,
    runs,
    saved,
    studies,
    surrogates,
    today,
)

app = typer.Typer(
    help="Simulate a supply chain from tables, and see the risk in its service and cost.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    callback=lambda: None,
)
for command in (
    pictures.demo,
    models.new,
    models.check,
    *runs.COMMANDS,
    *studies.COMMANDS,
    *surrogates.COMMANDS,
    *today.COMMANDS,
    *decisions.COMMANDS,
    data.fit,
    data.demand,
    data.inputs,
    data.sync,
    data.validate,
    data.uncertainty,
    flows.flow,
    *saved.COMMANDS,
    pictures.report,
    pictures.dashboard,
):
    app.command()(command)
app.add_typer(analysis.app, name="analyze")
app.add_typer(logbooks.app, name="records")


def _let_streams_carry_any_text() -> None:
    """Windows gives a pipe or a file the local code page, which lacks even the minus sign."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Worker processes write to the same place whatever a SimPy process prints.
        os.environ["PYTHONIOENCODING"] = f"{sys.stdout.encoding}:backslashreplace"


def _keep_only_command(word: str) -> None:
    """Drops the other commands if `word` names one, since Typer would work out their options."""
    name = word.replace("-", "_")
    for command in app.registered_commands:
        if command.callback and command.callback.__name__ == name:
            app.registered_commands = [command]
            app.registered_groups = []


def main() -> None:
    """Runs the command that the process was started with."""
    _let_streams_carry_any_text()
    # The libraries make a million objects that live to the end. Searching them for cycles, as they
    # load and again at exit, would take a third of a small run's time.
    gc.set_threshold(100_000)
    if len(sys.argv) > 1:
        _keep_only_command(sys.argv[1])
    try:
        app()
    finally:
        gc.freeze()
