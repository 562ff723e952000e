"""From files, workbooks and DataFrames to typed tables."""

from twin.tables.rows import Array, Rows
from twin.tables.sheets import Sheet
from twin.tables.sources import Source, read_sheets
from twin.tables.typed import Settings, default_rows, type_tables

__all__ = ["Array", "Rows", "Settings", "Sheet", "Source", "default_rows", "read_sheets", "type_tables"]
