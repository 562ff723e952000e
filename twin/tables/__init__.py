"""From files, workbooks and DataFrames to typed tables."""

from twin.tables import totals
from twin.tables.cells import Habits, anchor_of, check_range, read_date, read_number
from twin.tables.cells import read as read_cell
from twin.tables.columns import match_columns
from twin.tables.delimited import as_delimited, read_text
from twin.tables.entering import FIRST_ROW, Entry, keeping_meanings, settled
from twin.tables.exports import (
    COUNT,
    OPEN_COUNT,
    as_export,
    own_columns,
    rows_that_count,
    titles_for,
)
from twin.tables.formats import (
    REMARKS,
    SCENARIO_FILES,
    TABLE_FILES,
    WORKBOOKS,
    Source,
    TableFile,
    TableSource,
    is_parquet,
    is_workbook,
    sheet_titles,
)
from twin.tables.gathering import (
    SET_ASIDE,
    first_rows,
    read_sheet,
    read_sheets,
    referred_to,
    table_meant,
)
from twin.tables.guessing import Guesser
from twin.tables.headers import as_written, read_titles, squeezed, usual_titles
from twin.tables.kinds import in_one_case, typed_column
from twin.tables.limits import refuse_above
from twin.tables.measures import is_unit_of_measure, mixed_units
from twin.tables.notation import Doubt, Notation, WrittenTable
from twin.tables.parquet import as_parquet, read_parquet
from twin.tables.periods import is_period
from twin.tables.records import Records, Spelling
from twin.tables.rows import Array, Rows
from twin.tables.sheets import Sheet, Texts, as_text
from twin.tables.sieve import TOTAL, LeftOut, Reading, Sieve, describe_left_out
from twin.tables.stamps import as_dates, as_days, in_one_zone
from twin.tables.statuses import HELD, USABLE, drop_cancelled, drop_marked, is_status
from twin.tables.typed import Settings, default_rows, plain_cells, type_table, type_tables

__all__ = [
    "COUNT",
    "FIRST_ROW",
    "HELD",
    "OPEN_COUNT",
    "REMARKS",
    "SCENARIO_FILES",
    "SET_ASIDE",
    "TABLE_FILES",
    "TOTAL",
    "USABLE",
    "WORKBOOKS",
    "Array",
    "Doubt",
    "Entry",
    "Guesser",
    "Habits",
    "LeftOut",
    "Notation",
    "Reading",
    "Records",
    "Rows",
    "Settings",
    "Sheet",
    "Sieve",
    "Source",
    "Spelling",
    "TableFile",
    "TableSource",
    "Texts",
    "WrittenTable",
    "anchor_of",
    "as_dates",
    "as_days",
    "as_delimited",
    "as_export",
    "as_parquet",
    "as_text",
    "as_written",
    "check_range",
    "default_rows",
    "describe_left_out",
    "drop_cancelled",
    "drop_marked",
    "first_rows",
    "in_one_case",
    "in_one_zone",
    "is_parquet",
    "is_period",
    "is_status",
    "is_unit_of_measure",
    "is_workbook",
    "keeping_meanings",
    "match_columns",
    "mixed_units",
    "own_columns",
    "plain_cells",
    "read_cell",
    "read_date",
    "read_number",
    "read_parquet",
    "read_sheet",
    "read_sheets",
    "read_text",
    "read_titles",
    "referred_to",
    "refuse_above",
    "rows_that_count",
    "settled",
    "sheet_titles",
    "squeezed",
    "table_meant",
    "titles_for",
    "totals",
    "type_table",
    "type_tables",
    "typed_column",
    "usual_titles",
]
