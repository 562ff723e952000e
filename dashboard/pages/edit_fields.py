"""The fields of one of a scenario's edits. Their options and hints come from the open model."""

from collections.abc import Iterable, Sequence
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html

import twin
from dashboard import words
from dashboard.frame import Tab, panel
from dashboard.frame.address import Value
from dashboard.pages import disruption_fields, forms
from dashboard.views import edits
from dashboard.workspace.scenario_file import WrittenEdit
from twin import toolkit

KIND = "edit-kind"
MOST_SUGGESTIONS = 200
_TABLE = "edit-table"
_WHERE = "edit-row-columns"
_IS = "edit-row-is-"
_COLUMNS = "edit-cell-columns"
_TO = "edit-cell-to-"
_BLANK = "(blank)"
_KINDS = {
    "disruption": "A disruption",
    "scale": "Multiply cells",
    "set": "Set cells",
    "add": "Add a row",
    "remove": "Remove rows",
}
_LABELS = {"scale": "Multiply {} by", "set": "Set {} to", "add": "{}"}


def _kind(tab: Tab) -> str:
    return tab.choice(KIND, _KINDS)


def _table(tab: Tab) -> str:
    return tab.choice(_TABLE, twin.TABLES, "inventory")


def _cells(model: twin.Model, table: str) -> pd.DataFrame:
    """An edit names settings as if they were columns."""
    if table not in model.sheets:
        return pd.DataFrame()
    cells = toolkit.plain_cells(table, model.sheets[table])
    if table == "settings":
        return pd.DataFrame([cells.value.tolist()], columns=cells.setting.map(toolkit.keyword))
    return cells


def _declared(table: str) -> toolkit.Table:
    return toolkit.SETTINGS if table == "settings" else twin.TABLES[table]


def _held(cells: pd.DataFrame, column: str) -> list[str]:
    """What the `column` holds, each text once."""
    texts = cells[column].unique() if column in cells else []
    return list(filter(None, texts[:MOST_SUGGESTIONS]))


def _filled(cells: pd.DataFrame) -> list[str]:
    return [name for name in cells if (cells[name] != "").any()]


def _changeable(kind: str, table: str, cells: pd.DataFrame) -> list[str]:
    """The columns in use come first. Only amounts among them can be multiplied."""
    declared = _declared(table).columns
    if kind == "scale":
        return [name for name in _filled(cells) if name in declared and declared[name].is_amount]
    return [*_filled(cells), *declared]


def _usual_columns(kind: str, table: str, cells: pd.DataFrame) -> list[str]:
    """A new row is asked for what it needs, and for what all the others have."""
    if kind != "add" or table == "settings":
        return []
    required = [column.name for column in twin.TABLES[table].declared if column.required]
    return list(dict.fromkeys([*required, *(name for name in cells if cells[name].all())]))


def _column_picker(
    tab: Tab, key: str, label: str, names: Iterable[str], usual: Sequence[str] = (), **more: Any
) -> Any:
    """An edit that is being changed may name columns that the table gets only from a scenario."""
    options = forms.labelled(filter(None, [*names, *(forms.given(tab, key) or [])]))
    return forms.multi_select(tab, key, label, options, usual, None, className="columns", **more)


def _hint(examples: Sequence[str]) -> str:
    return f"Such as {examples[0]}" if examples else ""


def _condition(tab: Tab, cells: pd.DataFrame, column: str) -> Any:
    held = _held(cells, column)
    if column not in cells or not cells[column].all():
        held.append(_BLANK)
    chosen = list(filter(None, forms.given(tab, _IS + column) or []))
    return dmc.TagsInput(
        label=f"{words.label(column)} is",
        data=held,
        placeholder=_hint(held),
        splitChars=[],
        **forms.field(tab, _IS + column, chosen),
    )


@panel
def _conditions(tab: Tab) -> list[Any]:
    cells = _cells(tab.model(), _table(tab))
    return [_condition(tab, cells, column) for column in tab.get_list(_WHERE)]


def _value(tab: Tab, cells: pd.DataFrame, column: str) -> Any:
    kind = _kind(tab)
    name = words.label(column)
    label = _LABELS[kind].format(name if kind == "add" else name.lower())
    if kind == "scale":
        return forms.text(tab, _TO + column, label, hint="Such as 1.2", width=None)
    declared = _declared(_table(tab)).columns.get(column)
    examples = [*_held(cells, column), *(declared.choices if declared else ())]
    return dmc.Autocomplete(
        label=label,
        data=list(dict.fromkeys(examples)),
        placeholder=_hint(examples),
        **forms.typed(tab, _TO + column),
    )


@panel
def _values(tab: Tab) -> list[Any]:
    table = _table(tab)
    cells = _cells(tab.model(), table)
    columns = tab.get_list(_COLUMNS, _usual_columns(_kind(tab), table, cells))
    return [_value(tab, cells, column) for column in columns]


def _row(*content: Any) -> Any:
    return html.Div(list(content), className="edit-fields")


def _table_rows(tab: Tab, kind: str, kind_picker: Any) -> list[Any]:
    table = _table(tab)
    cells = _cells(tab.model(), table)
    tables = forms.labelled(twin.TABLES)
    clears = ["edit-row-", "edit-cell-"]
    rows = [_row(kind_picker, forms.select(tab, _TABLE, "Table", tables, table, None, clears))]
    if kind != "add" and (table != "settings" or forms.given(tab, _WHERE)):
        picker = _column_picker(tab, _WHERE, "In rows where", _filled(cells), placeholder="Any")
        rows.append(_row(picker, _conditions(tab)))
    if kind != "remove":
        names = _changeable(kind, table, cells)
        picker = _column_picker(tab, _COLUMNS, "Columns", names, _usual_columns(kind, table, cells))
        rows.append(_row(picker, _values(tab)))
    return rows


@panel
def fields(tab: Tab) -> list[Any]:
    """The kind of edit, and what that kind asks for."""
    kind = _kind(tab)
    picker = forms.select(tab, KIND, "Change", _KINDS.items(), kind, None, clears=["edit-cell-"])
    if kind == "disruption":
        return [_row(picker, *disruption_fields.fields(tab))]
    return _table_rows(tab, kind, picker)


def showing(edit: toolkit.Edit) -> dict[str, Value]:
    """What the fields hold for that `edit`, by their keys."""
    if edits.is_disruption(edit):
        return {KIND: "disruption", **disruption_fields.showing(edit)}
    conditions = {
        _IS + column: [each or _BLANK for each in patterns]
        for column, patterns in edit.where.items()
    }
    return {
        KIND: edit.action,
        _TABLE: edit.table,
        **({_WHERE: list(edit.where), **conditions} if edit.where else {}),
        _COLUMNS: list(edit.cells),
        **{_TO + column: cell for column, cell in edit.cells.items()},
    }


def _read_patterns(tab: Tab, column: str) -> str | list[str]:
    patterns = ["" if each == _BLANK else each for each in tab.get_list(_IS + column)]
    if not patterns:
        raise twin.InputError(f"Fill in the field “{words.label(column)} is”.")
    return patterns if len(patterns) > 1 else patterns[0]


def read(tab: Tab, scenario: str, old: toolkit.Edit | None = None) -> WrittenEdit | None:
    """The edit that the fields hold for that `scenario`, in place of any `old` one; or None."""
    kind = _kind(tab)
    if kind == "disruption":
        return disruption_fields.read(tab, scenario, old)
    edit: WrittenEdit = {"table": _table(tab)}
    columns = [] if kind == "add" else tab.get_list(_WHERE)
    if columns:
        edit["where"] = {column: _read_patterns(tab, column) for column in columns}
    if kind == "remove":
        return edit | {"remove": "true"}
    cells = {column: forms.read_amount(tab, _TO + column) for column in tab.get_list(_COLUMNS)}
    if kind == "add":
        cells = {column: cell for column, cell in cells.items() if cell}
    if columns and not cells:
        raise twin.InputError("Choose what changes, in the field “Columns”.")
    return edit | {kind: cells} if cells else None
