"""What chaintwin's other packages share with this one: reading, wording and saving. It may change in any release."""

from twin.faults import Findings
from twin.files import (
    PREVIOUS,
    check_new_file,
    check_new_folder,
    new_previous_folder,
    pending_path,
    publish,
    replace_files,
    replacing,
    write_folder,
)
from twin.kpis import HEADLINE_KPIS
from twin.model import Draft, Outline, Written, as_yaml, read_outline, read_plain, rewritten
from twin.spelling import advise, keyword
from twin.syncing import versions_folder
from twin.tables import (
    Records,
    Sieve,
    as_dates,
    as_text,
    describe_left_out,
    plain_cells,
    read_date,
    read_number,
    read_parquet,
    read_sheet,
    sheet_titles,
    type_table,
)

__all__ = [
    "HEADLINE_KPIS",
    "PREVIOUS",
    "Draft",
    "Findings",
    "Outline",
    "Records",
    "Sieve",
    "Written",
    "advise",
    "as_dates",
    "as_text",
    "as_yaml",
    "check_new_file",
    "check_new_folder",
    "describe_left_out",
    "keyword",
    "new_previous_folder",
    "pending_path",
    "plain_cells",
    "publish",
    "read_date",
    "read_number",
    "read_outline",
    "read_parquet",
    "read_plain",
    "read_sheet",
    "replace_files",
    "replacing",
    "rewritten",
    "sheet_titles",
    "type_table",
    "versions_folder",
    "write_folder",
]
