"""One table of the model in an editable grid, a page at a time, with its faults at their cells."""

from collections.abc import Collection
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
_FIRST_ROW = 2


def fault_list(draft: toolkit.Draft) -> list[Any]:
    found = [
        *(("fault", each) for each in draft.faults),
        *(("warning", each) for each in draft.warnings),
    ]
    lines = [html.P(str(fault), className=kind) for kind, fault in found[:MOST_FAULTS]]
    lines += [html.P(f"And {len(found) - MOST_FAULTS:,} more.")] * (len(found) > MOST_FAULTS)
    return [html.Div(lines, className="view faults")] if lines else []


def summary(workspace: Workspace) -> str:
    draft = workspace.desk.draft
    if draft.faults:
        return f"{workspace.desk.title} has {words.count(len(draft.faults), 'fault')} to mend."
    sizes = draft.model.sizes()
    listed = ", ".join(
        words.count(sizes[f"{name}s"], name)
        for name in ("site", "product", "stock", "lane", "line")
    )
    return f"{draft.model.name or workspace.desk.title} has no faults: {listed}."


def _matching(cells: pd.DataFrame, search: str) -> pd.DataFrame:
    if not search:
        return cells
    found = [
        cells[name].astype("str").str.contains(search, case=False, regex=False) for name in cells
    ]
    return cells[pd.concat(found, axis=1).any(axis=1)]


def _rows(
    draft: toolkit.Draft, table: str, search: str, page: int
) -> tuple[list[dict[str, Any]], int]:
    """Fields go by the column's name in hex, since the grid reads a dot in a field as a path."""
    cells = _matching(whole := draft.table(table), search)
    pages = max(-(-len(cells) // PAGE_ROWS), 1)
    shown = cells[(min(page, pages) - 1) * PAGE_ROWS :][:PAGE_ROWS].rename(columns=_field)
    rows = {}
    for number, row in zip(shown.index + _FIRST_ROW, shown.to_dict("records"), strict=True):
        # The id changes with the table's length, or a tick would pass to the row that moves up into its place.
        rows[number] = row | {
            "id": f"{table} {len(whole)} {number}",
            "table": table,
            "row": number,
            "marks": {},
            "tips": {},
        }
    for kind, faults in (("warning", draft.warnings), ("fault", draft.faults)):
        for fault in (each for each in faults if each.file == table and each.row in rows):
            field = _field(fault.column) if fault.column and fault.column in cells else "row"
            rows[fault.row]["marks"][field], rows[fault.row]["tips"][field] = (
                kind,
                f"{fault.problem}. {fault.remedy}",
            )
    return list(rows.values()), pages


def _field(column: str) -> str:
    return f"c{column.encode().hex()}"


def _columns(cells: pd.DataFrame, table: str) -> list[dict[str, Any]]:
    def column(field: str, heading: str, **more: Any) -> dict[str, Any]:
        rules = {kind: f"params.data.marks.{field} === '{kind}'" for kind in ("fault", "warning")}
        return {
            "field": field,
            "headerName": heading,
            "tooltipField": f"tips.{field}",
            "cellClassRules": rules,
            **more,
        }

    declared = twin.TABLES[table].columns
    found = [column("row", "Row", width=70, pinned="left", editable=False, cellClass="row-number")]
    for name in cells:
        longest = max(
            len(words.label(name)) + 2,
            cells[name].head(PAGE_ROWS).map(len).max() if len(cells) else 0,
        )
        meaning = f"{name}: {declared[name].meaning}" if name in declared else name
        found.append(
            column(
                _field(name),
                words.label(name),
                headerTooltip=meaning,
                width=int(min(36 + 7.4 * longest, 340)),
            )
        )
    return found


def layout(workspace: Workspace, table: str) -> list[Any]:
    draft = workspace.desk.draft
    first = min(
        (fault.row for fault in draft.faults if fault.file == table and fault.row),
        default=_FIRST_ROW,
    )
    page = (first - _FIRST_ROW) // PAGE_ROWS + 1
    (rows, pages), cells = _rows(draft, table, "", page), draft.table(table)
    options = {
        "rowSelection": {"mode": "multiRow", "headerCheckbox": False},
        "selectionColumnDef": {"pinned": "left", "width": 44},
        "stopEditingWhenCellsLoseFocus": True,
        "animateRows": False,
        "tooltipShowDelay": 250,
        "rowHeight": 32,
        "headerHeight": 36,
        "localeText": {"noRowsToShow": "No rows"},
    }
    plain = {"editable": True, "sortable": False, "cellDataType": False, "suppressMovable": True}
    link = downloads.link("cells", table=table)
    return [
        html.Div(
            [html.P(words.label(table), className="eyebrow"), parts.download("Download", link)],
            className="view-top",
        ),
        html.H3(twin.TABLES[table].meaning.replace("`", "")),
        parts.controls(
            dmc.TextInput(
                id="search",
                placeholder="Find rows",
                value="",
                debounce=300,
                w=180,
                **{"aria-label": "Find rows"},
            ),
            dmc.Button("Add row", id="add-row", variant="default"),
            dmc.Button("Delete ticked", id="delete-rows", variant="default"),
            parts.gap(),
            dmc.Pagination(
                id="grid-page", total=pages, value=page, size="sm", siblings=0, hideWithOnePage=True
            ),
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


def keep(workspace: Workspace, draft: toolkit.Draft) -> None:
    """Makes it the open model, and brings what the page says of it up to date."""
    workspace.desk.draft = draft
    set_props("faults", {"children": fault_list(draft)})
    set_props("model-summary", {"children": parts.headline(summary(workspace))})
    for name in draft.changed & draft.sheets.keys():
        set_props(f"rows-of-{name}", {"children": f"{len(draft.sheets[name].cells):,}"})
    status.update(workspace)


def _check_current(cells: pd.DataFrame, row: dict[str, Any], skipped: Collection[str] = ()) -> None:
    """Another browser tab, or an edit to the files, may have moved the rows."""
    number, names = row["row"] - _FIRST_ROW, [name for name in cells if _field(name) not in skipped]
    if number not in cells.index or any(
        row.get(_field(name), "") != cells.loc[number, name] for name in names
    ):
        parts.refresh()
        raise twin.InputError("The table has changed meanwhile. Here it is again; repeat the edit.")


def connect(app: Dash, workspace: Workspace) -> None:
    place, desk = (State("search", "value"), State("grid-page", "value")), workspace.desk

    def show(table: str, search: str, page: int) -> int:
        if table != desk.table or table not in twin.TABLES:
            return 0
        rows, pages = _rows(desk.draft, table, search, page)
        set_props("grid", {"rowData": rows})
        # Setting the page calls `turn`, so it is set only when it must change.
        set_props("grid-page", {"total": pages} | ({"value": pages} if page > pages else {}))
        return len(rows)

    @app.callback(
        Input("search", "value"),
        Input("grid-page", "value"),
        State("table", "value"),
        prevent_initial_call=True,
    )
    def turn(search: str, page: int, table: str) -> None:
        show(table, search, page)

    @app.callback(Input("grid", "cellValueChanged"), *place, prevent_initial_call=True)
    def edit(changes: list[dict[str, Any]] | None, search: str, page: int) -> None:
        if not changes:
            return
        with workspace.lock:
            cells = desk.draft.table(table := changes[0]["data"]["table"])
            names = {_field(name): name for name in cells}
            for change in changes:
                _check_current(cells, change["data"], {each["colId"] for each in changes})
                text = str(change.get("value") or "").strip()
                cells.loc[change["data"]["row"] - _FIRST_ROW, names[change["colId"]]] = text
            keep(workspace, desk.draft.with_table(table, cells))
            show(table, search, page)

    @parts.on_click(app, "add-row", "table")
    def add_row(table: str) -> None:
        with workspace.lock:
            cells = desk.draft.table(table)
            cells.loc[len(cells)] = ""
            keep(workspace, desk.draft.with_table(table, cells))
            set_props("search", {"value": ""})
            set_props("grid", {"scrollTo": {"rowIndex": show(table, "", len(cells) + 1) - 1}})

    @app.callback(
        Input("delete-rows", "n_clicks"),
        State("grid", "selectedRows"),
        *place,
        prevent_initial_call=True,
    )
    def delete_rows(
        clicks: int | None, rows: list[dict[str, Any]] | None, search: str, page: int
    ) -> None:
        if not (clicks and rows):
            return
        with workspace.lock:
            cells = desk.draft.table(table := rows[0]["table"])
            for row in rows:
                _check_current(cells, row)
            keep(
                workspace,
                desk.draft.with_table(table, cells.drop([row["row"] - _FIRST_ROW for row in rows])),
            )
            set_props("grid", {"selectedRows": []})
            show(table, search, page)
