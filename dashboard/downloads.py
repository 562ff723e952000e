"""The files that the pages link to."""

import io
import shutil
import tempfile
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import flask
import pandas as pd
from werkzeug.utils import secure_filename
from werkzeug.wrappers import Response

import scenarios
import twin
from dashboard import studies
from dashboard.reports import render
from dashboard.views import Focus, request
from dashboard.workspace import Workspace
from twin import toolkit

MOST_NAME_LETTERS = 100
_PLAIN_NUMBER = r"-?\d{0,15}(\.\d{1,15})?"


def link(what: str, **query: str | list[str]) -> str:
    """The address of one of the `_DOWNLOADS`."""
    return f"/download/{what}?{urlencode(query, doseq=True)}"


def offer(workspace: Workspace, table: pd.DataFrame, title: str, asked: str) -> str:
    """The address of a `table` as CSV, named by its `title`, with a column of what was `asked`."""
    return link("table", key=workspace.tables.keep((table, title, asked)))


class _TemporaryFile(io.FileIO):
    """Takes its folder with it when it has been sent."""

    def close(self) -> None:
        super().close()
        shutil.rmtree(Path(self.name).parent, ignore_errors=True)


def _safe_name(name: str) -> str:
    stem, _, ending = name.rpartition(".")
    return f"{secure_filename(stem)[:MOST_NAME_LETTERS] or 'table'}.{ending}"


def _send(name: str, write: Callable[[Path], object], keeps_name: bool = False) -> Response:
    """`write` makes the file at the path that it is given."""
    scratch = Path(tempfile.mkdtemp(prefix="chaintwin-"))
    path = scratch / _safe_name(name)
    try:
        write(path)
        file = _TemporaryFile(path)
    except BaseException:
        shutil.rmtree(scratch)
        raise
    called = name if keeps_name else path.name
    return flask.send_file(file, as_attachment=True, download_name=called, max_age=0)


def _send_frames(name: str, frames: Mapping[str, pd.DataFrame]) -> Response:
    return _send(name, partial(scenarios.export_frames, frames))


def _are_plain_numbers(cells: pd.Series) -> bool:
    return bool(cells.str.fullmatch(_PLAIN_NUMBER).all() and not (cells == "-").any())


def _typed(name: str, cells: pd.DataFrame) -> pd.DataFrame:
    """Turns a column of amounts into numbers where all are plain, for a spreadsheet's sums."""
    typed = cells.astype("str")
    declared = twin.TABLES[name].declared if name in twin.TABLES else ()
    for column in declared:
        if column.is_amount and column.name in cells and _are_plain_numbers(cells[column.name]):
            typed[column.name] = pd.to_numeric(cells[column.name], errors="coerce")
    return typed


def _table(workspace: Workspace) -> Response:
    """The data behind a view."""
    offered = workspace.tables.get(flask.request.args["key"])
    if offered is None:
        raise twin.InputError("This link is too old. Reload the page.")
    table, title, asked = offered
    write = partial(scenarios.export_frames, {"table": table}, asked=asked)
    return _send(f"{title} {request.subject(asked)}.csv", write)


def _cells(workspace: Workspace) -> Response:
    """The rows of a table or history of the open model that a search finds."""
    name = flask.request.args["table"]
    search = flask.request.args.get("find", "")
    draft = workspace.editor.draft
    if name not in twin.TABLES and name not in draft.sheets:
        raise twin.InputError(f"There is no table {name!r}.")
    table = toolkit.DraftTable(draft, name)
    cells = draft.plain_table(name) if name in draft.sheets else table.cells
    found = _typed(name, cells.loc[table.rows_with(search)])
    # Under the table's own name, a part could be uploaded for the whole.
    return _send_frames(f"{name} with {search}.csv" if search else f"{name}.csv", {"table": found})


def _model(workspace: Workspace) -> Response:
    """The open model, as a workbook of its very name, by which an upload of it is known."""
    tables = workspace.editor.draft.plain_tables()
    typed = {name: _typed(name, cells) for name, cells in tables.items()}
    name = f"{workspace.editor.opened.stem}.xlsx"
    return _send(name, partial(scenarios.export_frames, typed), keeps_name=True)


def _scenarios(workspace: Workspace) -> Response:
    content = workspace.editor.draft.scenarios.encode()
    return _send("scenarios.yaml", lambda path: path.write_bytes(content))


def _results(workspace: Workspace) -> Response:
    """One table of some results, or else a workbook of them."""
    query = flask.request.args
    run = workspace.archive.find(query["run"])
    results = workspace.archive.digest(run).results
    asked = studies.describe(run.manifest)
    subject = request.subject(asked)
    table = query.get("table")
    if not table:
        return _send(f"{subject}.xlsx", partial(results.export, asked=asked))

    def write(path: Path) -> None:
        (file,) = results.export(path.parent, [table], asked=asked)
        file.rename(path)

    return _send(f"{table} {subject}.csv", write)


def _report(workspace: Workspace) -> Response:
    """Of some results, with what a page has chosen of them."""
    query = flask.request.args
    runs = [workspace.archive.find(name) for name in query.getlist("run") or [""]]
    digests = [workspace.archive.digest(run).against(query.get("against", "")) for run in runs]
    outdated = [each for run, each in zip(runs, digests, strict=True) if workspace.is_stale(run)]
    focus = Focus(
        query.get("scenario", ""), list(filter(None, query.getlist("kpi"))), by=query.get("by", "")
    )
    text = render(digests, focus, outdated)
    subject = request.subject(studies.describe(runs[0].manifest)) if len(runs) == 1 else ""
    return _send(f"report {subject}.html", lambda path: path.write_text(text, encoding="utf-8"))


def _refuse(error: twin.InputError) -> Response:
    return Response(str(error), 400, mimetype="text/plain")


_DOWNLOADS = {
    "table": _table,
    "cells": _cells,
    "model": _model,
    "scenarios": _scenarios,
    "results": _results,
    "report": _report,
}


def add_downloads(server: flask.Flask, workspace: Workspace) -> None:
    """Serves each kind of download at its `link`."""
    for what, send in _DOWNLOADS.items():
        server.add_url_rule(f"/download/{what}", what, partial(send, workspace))
    server.register_error_handler(twin.InputError, _refuse)
