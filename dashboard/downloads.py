"""The files that the pages link to."""

import io
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlencode

import flask
import pandas as pd
from werkzeug.utils import secure_filename
from werkzeug.wrappers import Response

import scenarios
import twin
from dashboard.reports import render
from dashboard.workspace import Workspace

MOST_NAME_LETTERS = 100


def link(what: str, **query: str | list[str]) -> str:
    return f"/download/{what}?{urlencode(query, doseq=True)}"


def _send(name: str, write: Callable[[Path], object]) -> Response:
    """`write` makes the file at the path that it is given."""
    scratch = Path(tempfile.mkdtemp(prefix="chaintwin-"))
    try:
        write(
            path := scratch
            / f"{secure_filename(Path(name).stem)[:MOST_NAME_LETTERS] or 'table'}{Path(name).suffix}"
        )
        file = _Passing(path)
    except BaseException:
        shutil.rmtree(scratch)
        raise
    return flask.send_file(file, as_attachment=True, download_name=path.name, max_age=0)


class _Passing(io.FileIO):
    """Takes its folder with it when it has been sent."""

    def close(self) -> None:
        super().close()
        shutil.rmtree(Path(self.name).parent, ignore_errors=True)


def _typed(name: str, cells: pd.DataFrame) -> pd.DataFrame:
    """A column of amounts that are all plain numbers becomes numbers, for the sake of a spreadsheet's sums."""
    declared = twin.TABLES[name].declared if name in twin.TABLES else ()
    amounts = [column.name for column in declared if column.is_amount and column.name in cells]
    plain = [
        each for each in amounts if cells[each].str.fullmatch(r"-?\d{0,15}(\.\d{1,15})?").all()
    ]
    return cells.astype("str").assign(
        **{
            each: pd.to_numeric(cells[each], errors="coerce")
            for each in plain
            if not (cells[each] == "-").any()
        }
    )


def add_downloads(server: flask.Flask, workspace: Workspace) -> None:
    @server.get("/download/table")
    def table() -> Response:
        frame = workspace.offered(flask.request.args["key"])
        return _send(
            f"{flask.request.args['name']}.csv",
            lambda path: scenarios.export_frames({"table": frame}, path),
        )

    @server.get("/download/cells")
    def cells() -> Response:
        if (name := flask.request.args["table"]) not in twin.TABLES:
            raise twin.InputError(f"There is no table {name!r}.")
        frame = workspace.desk.draft.plain_tables().get(name, workspace.desk.draft.table(name))
        return _send(
            f"{name}.csv", lambda path: scenarios.export_frames({name: _typed(name, frame)}, path)
        )

    @server.get("/download/model")
    def model() -> Response:
        tables = {
            name: _typed(name, cells) for name, cells in workspace.desk.draft.plain_tables().items()
        }
        return _send(
            f"{Path(workspace.desk.title).stem}.xlsx",
            lambda path: scenarios.export_frames(tables, path),
        )

    @server.get("/download/scenarios")
    def scenario_file() -> Response:
        return _send(
            "scenarios.yaml", lambda path: path.write_bytes(workspace.desk.draft.scenarios.encode())
        )

    @server.get("/download/results")
    def results() -> Response:
        found = workspace.archive.digest(workspace.archive.find(flask.request.args["run"])).results
        if name := flask.request.args.get("table"):
            return _send(f"{name}.csv", lambda path: found.export(path.parent, [name]))
        return _send("results.xlsx", found.export)

    @server.get("/download/report")
    def report() -> Response:
        runs = list(map(workspace.archive.find, flask.request.args.getlist("run") or [""]))
        text = render(list(map(workspace.archive.digest, runs)))
        name = f"{runs[0].kind} report.html" if len(runs) == 1 else "report.html"
        return _send(name, lambda path: path.write_text(text, encoding="utf-8"))

    @server.errorhandler(twin.InputError)
    def refuse(error: twin.InputError) -> Response:
        return Response(str(error), 400, mimetype="text/plain")
