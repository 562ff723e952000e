"""From files, workbooks and DataFrames to typed tables."""

from twin.tables.cells import Habits, read_value
from twin.tables.cells import read as read_cell
from twin.tables.limits import refuse_above
from twin.tables.rows import Array, Rows
from twin.tables.sheets import Sheet, as_text, match_columns
from twin.tables.sources import SCENARIO_FILES, Source, as_parquet, read_sheets, read_text
from twin.tables.typed import Settings, default_rows, plain_cells, type_tables

__all__ = [
    "SCENARIO_FILES",
    "Array",
    "Habits",
    "Rows",
    "Settings",
    "Sheet",
    "Source",
    "as_parquet",
    "as_text",
    "default_rows",
    "match_columns",
    "plain_cells",
    "read_cell",
    "read_sheets",
    "read_text",
    "read_value",
    "refuse_above",
    "type_tables",
]
