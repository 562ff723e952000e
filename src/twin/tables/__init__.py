"""From files, workbooks and DataFrames to typed tables."""

from twin.tables.cells import Habits, check_range, read_date, read_value
from twin.tables.cells import read as read_cell
from twin.tables.limits import refuse_above
from twin.tables.records import Reading, Records, Sieve, account, as_dates, as_days
from twin.tables.rows import Array, Rows
from twin.tables.sheets import Sheet, as_text, match_columns
from twin.tables.sources import (
    SCENARIO_FILES,
    Single,
    Source,
    as_parquet,
    read_parquet,
    read_sheet,
    read_sheets,
    read_text,
    referred_to,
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
    "Single",
    "Source",
    "account",
    "as_dates",
    "as_days",
    "as_parquet",
    "as_text",
    "check_range",
    "default_rows",
    "match_columns",
    "plain_cells",
    "read_cell",
    "read_date",
    "read_parquet",
    "read_sheet",
    "read_sheets",
    "read_text",
    "read_value",
    "referred_to",
    "refuse_above",
    "type_table",
    "type_tables",
]
