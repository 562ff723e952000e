"""Results and other tables as CSV files, a workbook or Parquet."""

from scenarios.export.columns import Source
from scenarios.export.tables import export, export_frames, frame_source, save_tables

__all__ = ["Source", "export", "export_frames", "frame_source", "save_tables"]
