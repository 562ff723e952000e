"""One table of the model in an editable grid, a page at a time, with its faults at their cells."""

from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
import pandas as pd
from dash import Dash, Input, State, html, set_props

import twin
from dashboard import downloads, words
from dashboard.pages import parts, status
from dashboard.workspace import Workspace

PAGE_ROWS = 200
MOST_FAULTS = 50
_FIRST_ROW = 2


def fault_list(draft: twin.Draft) -> list[Any]:
    found = [*(("fault", each) for each in draft.faults), *(("warning", each) for each in draft.warnings)]
    lines = [html.P(str(fault), className=kind) for kind, fault in found[:MOST_FAULTS]]
    lines += [html.P(f"And {len(found) - MOST_FAULTS:,} more.")] * (len(found) > MOST_FAULTS)
    return [html.Div(lines, className="view faults")] if lines else []


def summary(workspace: Workspace) -> str:
    draft = workspace.desk.draft
    if draft.faults:
        return f"{workspace.desk.title} has {words.count(len(draft.faults), 'fault')} to mend."
    sizes = draft.model.sizes()
    listed = ", ".join(words.count(sizes[f"{name}s"], name) for name in ("site", "product", "stock", "lane", "line"))
    return f"{draft.model.name or workspace.desk.title} has no faults: {listed}."


def _matching(cells: pd.DataFrame, search: str) -> pd.DataFrame:
    if not search:
        return cells
    return cells[
        pd.concat(
            [cells[name].astype("str").str.contains(search, case=False, regex=False) for name in cells], axis=1
        ).any(axis=1)
    ]


def _rows(draft: twin.Draft, table: str, search: str, page: int) -> tuple[list[dict[str, Any]], int]:
    """Fields go by the column's name in hex, since the grid reads a dot in a field as a path."""
    cells = _matching(draft.table(table), search)
    pages = max(-(-len(cells) // PAGE_ROWS), 1)
    shown = cells[(min(page, pages) - 1) * PAGE_ROWS :][:PAGE_ROWS].rename(columns=_field)
    rows = {
        number + _FIRST_ROW: row | {"id": str(number + _FIRST_ROW), "row": number + _FIRST_ROW, "marks": {}, "tips": {}}
        for number, row in shown.to_dict("index").items()
    }
    for kind, faults in (("warning", draft.warnings), ("fault", draft.faults)):
        for fault in (each for each in faults if each.file == table and each.row in rows):
            field = _field(fault.column) if fault.column and fault.column in cells else "row"
            rows[fault.row]["marks"][field], rows[fault.row]["tips"][field] = kind, f"{fault.problem}. {fault.remedy}"
    return list(rows.values()), pages


def _field(column: str) -> str:
    return f"c{column.encode().hex()}"


def _columns(cells: pd.DataFrame, table: str) -> list[dict[str, Any]]:
    def column(field: str, heading: str, **more: Any) -> dict[str, Any]:
        rules = {kind: f"params.data.marks.{field} === '{kind}'" for kind in ("fault", "warning")}
        return {"field": field, "headerName": heading, "tooltipField": f"tips.{field}", "cellClassRules": rules, **more}

    declared, found = (
        twin.TABLES[table].columns,
        [column("row", "Row", width=70, pinned="left", editable=False, cellClass="row-number")],
    )
    for name in cells:
        longest = max(len(words.label(name)) + 2, cells[name].head(PAGE_ROWS).map(len).max() if len(cells) else 0)
        meaning = f"{name}: {declared[name].meaning}" if name in declared else name
        found.append(
            column(_field(name), words.label(name), headerTooltip=meaning, width=int(min(36 + 7.4 * longest, 340)))
        )
    return found


def layout(workspace: Workspace, table: str) -> list[Any]:
    draft = workspace.desk.draft
    first = min((fault.row for fault in draft.faults if fault.file == table and fault.row), default=_FIRST_ROW)
    page = (first - _FIRST_ROW) // PAGE_ROWS + 1
    (rows, pages), cells = _rows(draft, table, "", page), draft.table(table)
    options = {
        "rowSelection": {"mode": "multiRow", "headerCheckbox": False},
        "selectionColumnDef": {"pinned": "left", "width": 44},
        "stopEditingWhenCellsLoseFocus": True,
        "tooltipShowDelay": 250,
        "rowHeight": 32,
        "headerHeight": 36,
        "localeText": {"noRowsToShow": "No rows"},
    }
    plain = {"editable": True, "sortable": False, "cellDataType": False, "suppressMovable": True}
    link = downloads.link("cells", table=table)
    return [
        html.Div(
            [html.P(words.label(table), className="eyebrow"), parts.download("Download", link)], className="view-top"
        ),
        html.H3(twin.TABLES[table].meaning.replace("`", "")),
        parts.controls(
            dmc.TextInput(
                id="search", placeholder="Find rows", value="", debounce=300, w=180, **{"aria-label": "Find rows"}
            ),
            dmc.Button("Add row", id="add-row", variant="default"),
            dmc.Button("Delete ticked", id="delete-rows", variant="default"),
            parts.gap(),
            dmc.Pagination(id="grid-page", total=pages, value=page, size="sm", siblings=0, hideWithOnePage=True),
        ),
        dag.AgGrid(
            id="grid",
            rowData=rows,
            columnDefs=_columns(cells, table),
            defaultColDef=plain,
            dashGridOptions=options,
            getRowId="params.data.id",
            style={"height": 560},
        ),
    ]


def connect(app: Dash, workspace: Workspace) -> None:
    place = State("table", "value"), State("search", "value"), State("grid-page", "value")

    def show(table: str, search: str, page: int) -> int:
        rows, pages = _rows(workspace.desk.draft, table, search, page)
        set_props("grid", {"rowData": rows})
        set_props("grid-page", {"total": pages, "value": min(page, pages)})
        return len(rows)

    def keep(table: str, cells: pd.DataFrame, search: str, page: int) -> int:
        workspace.desk.draft = workspace.desk.draft.with_table(table, cells)
        set_props("faults", {"children": fault_list(workspace.desk.draft)})
        set_props("model-summary", {"children": parts.headline(summary(workspace))})
        status.update(workspace)
        return show(table, search, page)

    def check_current(cells: pd.DataFrame, row: dict[str, Any], skipped: set[str]) -> None:
        """Another tab, or an edit to the files, may have moved the rows."""
        number = row["row"] - _FIRST_ROW
        if number not in cells.index or any(
            row.get(_field(name), "") != cells.loc[number, name] for name in cells if _field(name) not in skipped
        ):
            parts.refresh()
            raise twin.InputError("The table has changed meanwhile. Here it is again; repeat the edit.")

    @app.callback(Input("search", "value"), Input("grid-page", "value"), place[0], prevent_initial_call=True)
    def turn(search: str, page: int, table: str) -> None:
        show(table, search, page)

    @app.callback(Input("grid", "cellValueChanged"), *place, prevent_initial_call=True)
    def edit(changes: list[dict[str, Any]] | None, table: str, search: str, page: int) -> None:
        with workspace.lock:
            cells = workspace.desk.draft.table(table)
            names = {_field(name): name for name in cells}
            for change in changes or ():
                check_current(cells, change["data"], {each["colId"] for each in changes or ()})
                cells.loc[change["data"]["row"] - _FIRST_ROW, names[change["colId"]]] = str(
                    change.get("value") or ""
                ).strip()
            if changes:
                keep(table, cells, search, page)

    @parts.on_click(app, "add-row", "table")
    def add_row(table: str) -> None:
        with workspace.lock:
            cells = workspace.desk.draft.table(table)
            cells.loc[len(cells)] = ""
            set_props("search", {"value": ""})
            set_props("grid", {"scrollTo": {"rowIndex": keep(table, cells, "", len(cells)) - 1}})

    @app.callback(Input("delete-rows", "n_clicks"), State("grid", "selectedRows"), *place, prevent_initial_call=True)
    def delete_rows(clicks: int | None, rows: list[dict[str, Any]] | None, table: str, search: str, page: int) -> None:
        if clicks and rows:
            with workspace.lock:
                cells = workspace.desk.draft.table(table)
                for row in rows:
                    check_current(cells, row, set())
                set_props("grid", {"deselectAll": True})
                keep(table, cells.drop([row["row"] - _FIRST_ROW for row in rows]), search, page)
