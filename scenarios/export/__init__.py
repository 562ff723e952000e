"""Results and other tables as CSV files, a workbook or Parquet."""

from scenarios.export.tables import export, export_frames

__all__ = ["export", "export_frames"]
