"""From files, workbooks and DataFrames to typed tables."""

from twin.tables.cells import Habits, check_range, read_date, read_number
from twin.tables.cells import read as read_cell
from twin.tables.limits import refuse_above
from twin.tables.records import Reading, Records, Sieve, as_dates, as_days, describe_left_out
from twin.tables.rows import Array, Rows
from twin.tables.sheets import Sheet, as_text, match_columns
from twin.tables.sources import (
    SCENARIO_FILES,
    Source,
    TableSource,
    as_parquet,
    read_parquet,
    read_sheet,
    read_sheets,
    read_text,
    referred_to,
    sheet_titles,
)
from twin.tables.typed import Settings, default_rows, plain_cells, type_table, type_tables

__all__ = [
    "SCENARIO_FILES",
    "Array",
    "Habits",
    "Reading",
    "Records",
    "Rows",
    "Settings",
    "Sheet",
    "Sieve",
    "Source",
    "TableSource",
    "as_dates",
    "as_days",
    "as_parquet",
    "as_text",
    "check_range",
    "default_rows",
    "describe_left_out",
    "match_columns",
    "plain_cells",
    "read_cell",
    "read_date",
    "read_number",
    "read_parquet",
    "read_sheet",
    "read_sheets",
    "read_text",
    "referred_to",
    "refuse_above",
    "sheet_titles",
    "type_table",
    "type_tables",
]
