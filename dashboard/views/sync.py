"""What a snapshot changed in a model."""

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
    view = View(
        "Changes",
        f"The start moves from {synced.previous_start:%Y-%m-%d} to {start:%Y-%m-%d}.",
        listing=_listing(synced.changes),
        data=synced.changes,
        note="Against the version before, with the largest of each kind first.",
        wide=True,
    )
    headline = f"Saved as {folder}." if is_saved else f"This would be saved as {folder}."
    return Findings("Sync", headline, [view], warnings)


def _listing(changes: pd.DataFrame) -> Listing:
    size = (changes.after.fillna(0) - changes.before.fillna(0)).abs()
    largest_first = changes.iloc[(-size).argsort(kind="stable")]
    most = MOST_OF_A_KIND if len(changes) > MOST_CHANGES else MOST_CHANGES
    rows = []
    for _, of_a_kind in largest_first.groupby("what", sort=False):
        rows += Listing.of(of_a_kind, _COLUMNS, most=most).rows
    return Listing(list(_COLUMNS), rows, left=2, total=len(changes))
