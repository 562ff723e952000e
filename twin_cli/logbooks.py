"""The commands of `twin records`, which turn raw records into a model's inputs."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from twin_cli.answers import Analysis, File, analysing, tables
from twin_cli.session import Session
from twin_cli.terminal import ModelPath, printable, progress_bar, records

if TYPE_CHECKING:
    import pandas as pd

    import twin

app = typer.Typer(
    help="Turn GPS pings or incident notes into a model's inputs.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Save the tables in this new folder.")
]


def _load_model(path: Path, out: Path | None) -> "twin.Model":
    """A folder that is in the way is refused before any work is done."""
    from twin import toolkit

    if out:
        toolkit.check_new_folder(out)
    return Session().load(path)


def _save(frames: Mapping[str, "pd.DataFrame"], out: Path, as_json: bool) -> None:
    import scenarios
    from twin import toolkit

    with toolkit.adding_files(out, [f"{name}.csv" for name in frames]) as draft:
        for name, table in frames.items():
            scenarios.export_frames({name: table}, draft / f"{name}.csv")
    if not as_json:
        print(f"Saved in {printable(out)}.")


@app.command()
@analysing
def tracks(
    job: Analysis,
    path: ModelPath,
    file: File,
    match: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Fuel-card or delivery records to match.")
    ] = None,
    radius: Annotated[
        float, typer.Option(metavar="KM", help="A stop so near a site is at it.")
    ] = 0.5,
    out: Out = None,
) -> None:
    """Find stops, trips and transit times in GPS pings.

    Example: twin records tracks my-chain pings.csv --out tracks
    """
    import logbooks
    from dashboard.views import logbooks as views

    model = _load_model(path, out)
    with progress_bar("Finding trips") as progress:
        found = logbooks.tracks(
            model, file, match, radius=radius, progress=progress, **job.spelling
        )
    document = {
        "trips": len(found.transits),
        **tables(found, "lanes", "hot_spots", "flags", "matches"),
    }
    job.answer(views.tracks(found), document)
    if out:
        _save(found.tables, out, job.as_json)


@app.command()
@analysing
def incidents(
    job: Analysis,
    path: ModelPath,
    file: File,
    gap: Annotated[
        float, typer.Option(metavar="DAYS", help="Notes so close may be one incident.")
    ] = 3,
    like: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Show the terms and incidents most like it.")
    ] = None,
    word_vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="As GloVe or word2vec text.")
    ] = None,
    sentence_model: Annotated[
        str | None, typer.Option(metavar="NAME", help="Needs the extra `text`.")
    ] = None,
    out: Out = None,
) -> None:
    """Merge and label incident notes, and propose disruptions from them.

    Example: twin records incidents my-chain notes.csv --out incidents
    """
    import logbooks
    from dashboard.views import logbooks as views

    model = _load_model(path, out)
    with progress_bar("Reading notes") as progress:
        found = logbooks.incidents(
            model,
            file,
            gap=gap,
            word_vectors=word_vectors,
            sentence_model=sentence_model,
            progress=progress,
            **job.spelling,
        )
    document = {"incidents": len(found.incidents), **tables(found, "proposals", "accuracy")}
    if like and job.as_json:
        document["terms"] = records(found.corpus.similar_words(like).reset_index())
        document["similar"] = records(found.similar(like))
    job.answer(views.incidents(found, like), document)
    if out:
        _save(found.tables, out, job.as_json)
