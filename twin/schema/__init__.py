"""Every table and column of a model, declared once. Reading, checking and the reference page all come from here."""

from twin.schema.columns import Column, Kind, Table
from twin.schema.tables import SETTINGS, TABLES

__all__ = ["SETTINGS", "TABLES", "Column", "Kind", "Table"]
