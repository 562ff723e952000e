"""One table of the model in an editable grid, a page at a time, with its faults at their cells."""

import math
from collections.abc import Collection, Iterable
from functools import partial
from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, State, html, set_props

import twin
from dashboard import downloads, words
from dashboard.pages import parts, status
from dashboard.workspace import Workspace
from twin import toolkit

PAGE_ROWS = 200
MOST_FAULTS = 50
WIDEST_COLUMN = 340
_FIRST_ROW = 2
"""Rows are numbered as in a spreadsheet, whose first is the header."""
_GRID_OPTIONS = {
    "rowSelection": {"mode": "multiRow", "headerCheckbox": False},
    "selectionColumnDef": {"pinned": "left", "width": 44},
    "stopEditingWhenCellsLoseFocus": True,
    "animateRows": False,
    "tooltipShowDelay": 250,
    "rowHeight": 32,
    "headerHeight": 36,
    "localeText": {"noRowsToShow": "No rows"},
}
_TEXT_COLUMN = {"editable": True, "sortable": False, "cellDataType": False, "suppressMovable": True}

GridRow = dict[str, Any]
"""A row's cells by field, with its `id`, `table` and `row`, and its faults' `marks` and `tips`."""


def fault_list(draft: toolkit.Draft) -> list[Any]:
    """A box with the model's faults and warnings, if it has any."""
    found = [("fault", fault) for fault in draft.faults]
    found += [("warning", warning) for warning in draft.warnings]
    lines = [html.P(str(fault), className=kind) for kind, fault in found[:MOST_FAULTS]]
    if len(found) > MOST_FAULTS:
        lines.append(html.P(f"And {len(found) - MOST_FAULTS:,} more."))
    return [html.Div(lines, className="view faults")] if lines else []


def summary(workspace: Workspace) -> str:
    """How many faults the open model has, or else how large it is."""
    draft = workspace.editor.draft
    title = workspace.editor.title
    if draft.faults:
        return f"{title} has {words.count(len(draft.faults), 'fault')} to mend."
    sizes = draft.model.sizes()
    nouns = ("site", "product", "stock", "lane", "line")
    listed = ", ".join(words.count(sizes[f"{noun}s"], noun) for noun in nouns)
    return f"{draft.model.name or title} has no faults: {listed}."


def _field(column: str) -> str:
    """The column's name in hex, since the grid reads a dot in a field as a path."""
    return f"c{column.encode().hex()}"


def _matching(cells: pd.DataFrame, search: str) -> pd.DataFrame:
    if not search:
        return cells
    matches = pd.Series(False, cells.index)
    for name in cells:
        matches |= cells[name].astype("str").str.contains(search, case=False, regex=False)
    return cells[matches]


def _mark(rows: dict[int, GridRow], table: str, faults: Iterable[twin.Fault], kind: str) -> None:
    """Notes each fault at its cell, or at the row's number if it has none."""
    for fault in faults:
        if fault.file != table or fault.row not in rows:
            continue
        row = rows[fault.row]
        has_cell = fault.column and _field(fault.column) in row
        field = _field(str(fault.column)) if has_cell else "row"
        row["marks"][field] = kind
        row["tips"][field] = f"{fault.problem}. {fault.remedy}"


def _grid_rows(shown: pd.DataFrame, table: str, length: int) -> dict[int, GridRow]:
    """By their numbers. `length` is that of the whole table."""
    by_index = shown.rename(columns=_field).to_dict("index")
    rows = {}
    for index, fields in by_index.items():
        number = index + _FIRST_ROW
        rows[number] = {
            **fields,
            # The id changes with the length, or a tick would pass to the row that moves up.
            "id": f"{table} {length} {number}",
            "table": table,
            "row": number,
            "marks": {},
            "tips": {},
        }
    return rows


def _page(draft: toolkit.Draft, table: str, search: str, page: int) -> tuple[list[GridRow], int]:
    """The rows of one page, or of the last if there are fewer; and how many pages there are."""
    whole = draft.table(table)
    cells = _matching(whole, search)
    pages = math.ceil(len(cells) / PAGE_ROWS) or 1
    page = min(page, pages)
    end = page * PAGE_ROWS
    shown = cells[end - PAGE_ROWS : end]
    rows = _grid_rows(shown, table, len(whole))
    _mark(rows, table, draft.warnings, "warning")
    _mark(rows, table, draft.faults, "fault")
    return list(rows.values()), pages


def _column(field: str, heading: str, **more: Any) -> dict[str, Any]:
    rules = {kind: f"params.data.marks.{field} === '{kind}'" for kind in ("fault", "warning")}
    return {
        "field": field,
        "headerName": heading,
        "tooltipField": f"tips.{field}",
        "cellClassRules": rules,
        **more,
    }


def _width(heading: str, cells: pd.Series) -> int:
    letters = max([len(heading) + 2, *map(len, cells.head(PAGE_ROWS))])
    return int(min(36 + 7.4 * letters, WIDEST_COLUMN))


def _columns(cells: pd.DataFrame, table: str) -> list[dict[str, Any]]:
    declared = twin.TABLES[table].columns
    numbers = _column("row", "Row", width=70, pinned="left", editable=False, cellClass="row-number")
    columns = [numbers]
    for name in cells:
        heading = words.label(name)
        meaning = f"{name}: {declared[name].meaning}" if name in declared else name
        width = _width(heading, cells[name])
        columns.append(_column(_field(name), heading, headerTooltip=meaning, width=width))
    return columns


def _toolbar(page: int, pages: int) -> Any:
    search = dmc.TextInput(
        id="search",
        placeholder="Find rows",
        value="",
        debounce=300,
        w=180,
        **{"aria-label": "Find rows"},
    )
    pager = dmc.Pagination(
        id="grid-page", total=pages, value=page, size="sm", siblings=0, hideWithOnePage=True
    )
    return parts.controls(
        search,
        dmc.Button("Add row", id="add-row", variant="default"),
        dmc.Button("Delete ticked", id="delete-rows", variant="default"),
        parts.gap(),
        pager,
    )


def layout(workspace: Workspace, table: str) -> list[Any]:
    """The grid, at the page of the table's first fault."""
    draft = workspace.editor.draft
    faulty = [fault.row for fault in draft.faults if fault.file == table and fault.row]
    page = (min(faulty, default=_FIRST_ROW) - _FIRST_ROW) // PAGE_ROWS + 1
    rows, pages = _page(draft, table, "", page)
    grid = dag.AgGrid(
        id="grid",
        rowData=rows,
        columnDefs=_columns(draft.table(table), table),
        defaultColDef=_TEXT_COLUMN,
        dashGridOptions=_GRID_OPTIONS,
        getRowId="params.data.id",
        style={"height": 560},
    )
    return [
        parts.view_top(words.label(table), downloads.link("cells", table=table)),
        html.H3(twin.TABLES[table].meaning.replace("`", "")),
        _toolbar(page, pages),
        grid,
    ]


def keep(workspace: Workspace, draft: toolkit.Draft) -> None:
    """Makes it the open model, and brings what the page says of it up to date."""
    workspace.editor.draft = draft
    set_props("faults", {"children": fault_list(draft)})
    set_props("model-summary", {"children": parts.headline(summary(workspace))})
    for name in draft.changed & draft.sheets.keys():
        set_props(f"rows-of-{name}", {"children": f"{len(draft.sheets[name].cells):,}"})
    status.update(workspace)


def _show(workspace: Workspace, table: str, search: str, page: int) -> int:
    """Fills the grid, unless it has moved on to another table. Returns how many rows it shows."""
    if table != workspace.editor.table or table not in twin.TABLES:
        return 0
    rows, pages = _page(workspace.editor.draft, table, search, page)
    set_props("grid", {"rowData": rows})
    pager = {"total": pages}
    # Setting the page fills the grid again, so it is set only when it must change.
    if page > pages:
        pager["value"] = pages
    set_props("grid-page", pager)
    return len(rows)


def _index_of(row: GridRow, cells: pd.DataFrame, edited: Collection[str] = ()) -> int:
    """Where the row is, unless another tab or an edit to the files has moved it."""
    index = int(row["row"]) - _FIRST_ROW
    unedited = [name for name in cells if _field(name) not in edited]
    is_current = index in cells.index and all(
        row.get(_field(name), "") == cells.loc[index, name] for name in unedited
    )
    if not is_current:
        parts.refresh()
        raise twin.InputError("The table has changed meanwhile. Here it is again; repeat the edit.")
    return index


def _edit(workspace: Workspace, changes: list[dict[str, Any]], search: str, page: int) -> None:
    table = changes[0]["data"]["table"]
    edited = {change["colId"] for change in changes}
    with workspace.lock:
        draft = workspace.editor.draft
        cells = draft.table(table)
        names = {_field(name): name for name in cells}
        for change in changes:
            index = _index_of(change["data"], cells, edited)
            column = names[change["colId"]]
            cells.loc[index, column] = str(change.get("value") or "").strip()
        keep(workspace, draft.with_table(table, cells))
        _show(workspace, table, search, page)


def _add_row(workspace: Workspace, table: str) -> None:
    with workspace.lock:
        draft = workspace.editor.draft
        cells = draft.table(table)
        cells.loc[len(cells)] = ""
        keep(workspace, draft.with_table(table, cells))
        set_props("search", {"value": ""})
        past_the_last_page = len(cells) + 1
        shown = _show(workspace, table, "", past_the_last_page)
        set_props("grid", {"scrollTo": {"rowIndex": shown - 1}})


def _delete(workspace: Workspace, rows: list[GridRow], search: str, page: int) -> None:
    table = rows[0]["table"]
    with workspace.lock:
        draft = workspace.editor.draft
        cells = draft.table(table)
        indices = [_index_of(row, cells) for row in rows]
        keep(workspace, draft.with_table(table, cells.drop(indices)))
        set_props("grid", {"selectedRows": []})
        _show(workspace, table, search, page)


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the grid's callbacks."""
    place = (State("search", "value"), State("grid-page", "value"))
    parts.on_click(app, "add-row", "table")(partial(_add_row, workspace))

    @app.callback(
        Input("search", "value"),
        Input("grid-page", "value"),
        State("table", "value"),
        prevent_initial_call=True,
    )
    def turn(search: str, page: int, table: str) -> None:
        _show(workspace, table, search, page)

    @app.callback(Input("grid", "cellValueChanged"), *place, prevent_initial_call=True)
    def edit(changes: list[dict[str, Any]] | None, search: str, page: int) -> None:
        if changes:
            _edit(workspace, changes, search, page)

    @app.callback(
        Input("delete-rows", "n_clicks"),
        State("grid", "selectedRows"),
        *place,
        prevent_initial_call=True,
    )
    def delete(clicks: int | None, rows: list[GridRow] | None, search: str, page: int) -> None:
        if clicks and rows:
            _delete(workspace, rows, search, page)
