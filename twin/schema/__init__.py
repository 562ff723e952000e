"""Every table, column and policy of a model, declared once.

Reading, checking and the reference page all come from here.
"""

from twin.schema.columns import Column, Kind, Table
from twin.schema.policies import (
    COVERING_POLICIES,
    LEVELLED_POLICIES,
    POLICIES,
    REVIEW_COLUMNS,
    InventoryPolicy,
)
from twin.schema.tables import CIRCUITY, NEW_TABLES, RULES_BY_STOCK, SETTINGS, TABLES

__all__ = [
    "CIRCUITY",
    "COVERING_POLICIES",
    "LEVELLED_POLICIES",
    "NEW_TABLES",
    "POLICIES",
    "REVIEW_COLUMNS",
    "RULES_BY_STOCK",
    "SETTINGS",
    "TABLES",
    "Column",
    "InventoryPolicy",
    "Kind",
    "Table",
]
