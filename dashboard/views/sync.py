"""What a snapshot changed in a model."""

import numpy as np
import pandas as pd

import twin
from dashboard import words
from dashboard.views import Columns, Findings, Listing, View

MOST_CHANGES = 20
MOST_OF_A_KIND = 8
"""Where there are more changes than can be listed."""
MOST_WARNINGS = 20

_COLUMNS: Columns = {
    "What": lambda row: words.label(row.what),
    "Of": lambda row: row.name,
    "Before": lambda row: words.number(row.before),
    "After": lambda row: words.number(row.after),
}


def findings(synced: twin.Synced, folder: str | None = None, is_saved: bool = True) -> Findings:
    """The version that was `synced`, and its largest changes.

    `folder` is what the reader calls its folder, where it `is_saved` or else would be.
    """
    folder = folder or str(synced.folder)
    warnings = [str(each) for each in synced.warnings[:MOST_WARNINGS]]
    if len(synced.warnings) > MOST_WARNINGS:
        warnings.append(f"There are {len(synced.warnings) - MOST_WARNINGS:,} more warnings.")
    if not synced.is_new:
        return Findings("Sync", f"Nothing has changed since {folder}.", warnings=warnings)
    start = synced.model.network.settings.start
    changes, listed = _in_order(synced.changes)
    view = View(
        "Changes",
        f"The start moves from {synced.previous_start:%Y-%m-%d} to {start:%Y-%m-%d}.",
        listing=Listing.of(changes, _COLUMNS, left=2, most=listed),
        data=changes,
        note="Against the version before, with the largest of each kind first.",
        wide=True,
    )
    headline = f"Saved as {folder}." if is_saved else f"This would be saved as {folder}."
    return Findings("Sync", headline, [view], warnings)


def _in_order(changes: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """The largest of each kind and then the rest, with the number of the former."""
    size = (changes.after.fillna(0) - changes.before.fillna(0)).abs()
    largest_first = changes.iloc[(-size).argsort(kind="stable")]
    kinds = largest_first.groupby("what", sort=False)
    most = MOST_OF_A_KIND if len(changes) > MOST_CHANGES else MOST_CHANGES
    is_listed = kinds.cumcount() < most
    order = np.lexsort([kinds.ngroup(), ~is_listed])
    return largest_first.iloc[order].reset_index(drop=True), int(is_listed.sum())
