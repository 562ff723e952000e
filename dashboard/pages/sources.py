"""What the pages that analyse a table share: a choice of results or a file, and a place for the answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

import analytics
import scenarios
import twin
from dashboard.figures.style import BLUE
from dashboard.pages import choice, parts
from dashboard.views import View, analysis
from dashboard.workspace import Workspace
from twin import toolkit

_RUN, _FILE = "run:", "file:"
_SHEET = ":"
"""No sheet's title may hold it."""


@dataclass(frozen=True)
class File:
    path: Path
    spelling: twin.Spelling


Source = tuple[scenarios.Results, str] | File


def _tables(workspace: Workspace, files: list[str]) -> list[tuple[str, str]]:
    """Each file, or each sheet of a workbook that isn't a model's table."""
    options = []
    for name in files:
        titles = (
            _sheets(path := workspace.root.path / name, path.lstat().st_mtime_ns)
            if name.endswith(".xlsx")
            else []
        )
        options += [(f"{_FILE}{name}{_SHEET}", name)] * (len(titles) < 2)
        own = twin.TABLES if "sites" in map(toolkit.keyword, titles) else {}
        others = (each for each in titles if len(titles) > 1 and toolkit.keyword(each) not in own)
        options += [(f"{_FILE}{name}{_SHEET}{each}", f"{name}, {each}") for each in others]
    return options


@lru_cache(200)
def _sheets(workbook: Path, changed: int) -> list[str]:
    try:
        return [] if workbook.is_symlink() else toolkit.sheet_titles(workbook)
    except twin.InputError:
        return []


def picker(workspace: Workspace, key: str, files_first: bool) -> Any:
    """A scenario of some results, or a file; None if the folder has neither."""
    options = [
        (
            f"{_RUN}{place}:{run.name}",
            f"{name} in {run.label}" if len(run.manifest["scenarios"]) > 1 else run.label,
        )
        for run in [each for each in workspace.archive.runs() if each.kind == "run"][
            : choice.MOST_RUNS
        ]
        for place, name in enumerate(run.manifest["scenarios"])
    ]
    files = _tables(workspace, workspace.root.data_files())
    options = files + options if files_first else options + files
    return parts.select(key, "Results or file", options, options[0][0], 340) if options else None


def opened_file(workspace: Workspace, chosen: str, titles: str, order: str, mark: str) -> File:
    """The file that is `chosen` in a picker, with the values of the fields on how to read it."""
    name, _, sheet = chosen.removeprefix(_FILE).rpartition(_SHEET)
    spelling = read_spelling(titles, order, mark) | {"sheet": sheet or None}
    is_folder = workspace.root.inside(name).is_dir()
    return File(workspace.root.inside(name, "**/*" if is_folder else ""), spelling)


def read_spelling(titles: str, order: str, mark: str) -> twin.Spelling:
    """From the values of the `reading_fields`."""
    return twin.Spelling(
        day_first={"day": True, "month": False}.get(order),
        decimal=mark if mark in (".", ",") else None,
        columns=toolkit.read_titles(each for each in titles.split(";") if each.strip()),
    )


def forget_answers(app: Dash, picker: str, key: str, *choices: str) -> None:
    """What was said about one file doesn't hold for the next in that `picker`. `choices` are further such fields."""
    titles, *others = [*reading_fields(key), *choices]

    @app.callback(Input(picker, "value"), prevent_initial_call=True)
    def forget(_: str) -> None:
        set_props(titles, {"value": ""})
        for field in others:
            set_props(field, {"value": "shown"})


def reading_fields(key: str) -> list[str]:
    """The ids of the fields that say how to read a file."""
    return [f"{key}-{each}" for each in ("titles", "order", "mark")]


def how_to_read(key: str, more: Sequence[Any] = (), is_hidden: bool = False) -> Any:
    """The `reading_fields`, and `more`. Their labels have the options that a question names."""
    titles, order, mark = reading_fields(key)
    as_shown = "shown", "As the file shows"
    fields = parts.controls(
        dmc.TextInput(
            id=titles,
            label="Columns (--column, --quantity, --date…)",
            value="",
            placeholder="quantity=Shipped; date=Posted",
            w=300,
        ),
        parts.select(
            order,
            "Dates (--day-first)",
            [as_shown, ("day", "Day first"), ("month", "Month first")],
            "shown",
            170,
        ),
        parts.select(
            mark,
            "Decimal mark (--decimal)",
            [as_shown, (".", "Point"), (",", "Comma")],
            "shown",
            170,
        ),
        *more,
    )
    return html.Details(
        [html.Summary("How to read the file"), fields],
        id=f"{key}-reading",
        className="reading",
        hidden=is_hidden,
    )


def opened(workspace: Workspace, chosen: str, *reading: str) -> Source:
    if chosen.startswith(_FILE):
        return opened_file(workspace, chosen, *reading)
    place, _, name = chosen.removeprefix(_RUN).partition(":")
    results = workspace.archive.digest(workspace.archive.find(name)).results
    return results, results.scenarios[int(place)]


def table(source: Source, *expected: str | None, is_loose: bool = False) -> Any:
    """Results become their weekly KPIs. `expected` titles help to find a file's header."""
    if isinstance(source, File):
        return analytics.as_frame(source.path, expected, is_loose, **source.spelling)
    return scenarios.weekly(*source)


def names(text: str | None) -> list[str]:
    return [each.strip() for each in (text or "").split(",") if each.strip()]


def page(
    workspace: Workspace, key: str, promise: str, *fields: Any, files_first: bool = False
) -> list[Any]:
    if (source := picker(workspace, f"{key}-source", files_first)) is None:
        return choice.no_results(workspace, promise)
    return [
        parts.controls(source, *fields),
        *answer_place(key, f"Choose results or a file to see {promise}."),
    ]


def file_picker(
    workspace: Workspace, key: str, label: str, files: list[str], by_sheet: bool = True
) -> Any:
    whole = [(f"{_FILE}{name}{_SHEET}", name) for name in files]
    options = (by_sheet and _tables(workspace, files)) or whole
    return parts.select(key, label, options, options[0][0], 220)


def answer_place(
    key: str,
    start: str | list[Any],
    *reading: Any,
    has_progress: bool = True,
    reads_tables: bool = True,
) -> list[Any]:
    """Under the fields on how to read a file, of which `reading` are the page's own. A page has one progress bar."""
    content = parts.headline(start) if isinstance(start, str) else start
    progress = [
        dcc.Interval(id="answer-ticker", interval=500, disabled=True),
        dmc.Progress(id="answer-progress", value=0, display="none", animated=True, mb=14),
    ]
    answer = dcc.Loading(html.Div(content, id=f"{key}-answer"), color=BLUE, delay_show=300)
    return [
        how_to_read(key, reading, not reads_tables),
        *(progress if has_progress else ()),
        answer,
    ]


def answer(workspace: Workspace, found: Any, shown: list[View]) -> list[Any]:
    return [
        *map(parts.banner, getattr(found, "notes", ())),
        parts.headline(found.headline),
        parts.views(workspace, shown),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    for key in ("explain", "monitor", "learn", "causal", "records"):
        forget_answers(app, f"{key}-source", key)

    @app.callback(
        Output("answer-progress", "value"),
        Input("answer-ticker", "n_intervals"),
        prevent_initial_call=True,
    )
    def follow(_: int) -> float:
        return 100 * workspace.answered


def answering(
    app: Dash, workspace: Workspace, key: str, button: str, *fields: str
) -> Callable[[Callable[..., Any]], None]:
    """Calls the function with the source and the fields' texts, and shows what it finds, or has laid out."""

    def register(find: Callable[..., Any]) -> None:
        def clicked(clicks: int | None, chosen: str, *texts: str) -> Any:
            if not clicks:
                return no_update
            workspace.answered = 0
            try:
                source = opened(workspace, chosen, *texts[len(fields) :])
                found = find(source, *(each.strip() or None for each in texts[: len(fields)]))
            except twin.InputError as error:
                # The last answer was about something else.
                set_props(f"{key}-answer", {"children": []})
                if " --" in str(error):
                    set_props(f"{key}-reading", {"open": True})
                raise
            return (
                found
                if isinstance(found, list)
                else answer(workspace, found, analysis.views(found))
            )

        own = [f"{key}-{each}" for each in ("source", *fields)]
        states = (State(each, "value") for each in (*own, *reading_fields(key)))
        output = Output(f"{key}-answer", "children", allow_duplicate=True)
        running = [
            (Output("answer-ticker", "disabled"), False, True),
            (Output("answer-progress", "display"), "flex", "none"),
        ]
        app.callback(
            output, Input(button, "n_clicks"), *states, running=running, prevent_initial_call=True
        )(clicked)

    return register
