"""Says which rows an analysis leaves out, and refuses to answer from a minority of them."""

from collections.abc import Sequence

import pandas as pd

import twin
from twin import toolkit


def reading_notes(frame: pd.DataFrame) -> list[str]:
    """What was noted when the table was read."""
    return list(frame.attrs.get("notes", ()))


def passed_over(count: int, total: int, reason: str) -> list[str]:
    """A note that `count` of `total` rows are left out, if any are. `reason` ends its sentence.

    For rows that are each judged by themselves, so that the rest stand for nothing more.
    Otherwise, see `left_out`.
    """
    if not count:
        return []
    share = toolkit.share(count / total)
    return [f"{count:,} of {total:,} rows ({share}) are left out {reason}."]


def left_out(count: int, total: int, reason: str) -> list[str]:
    """As `passed_over`, but raises InputError if they are most of the rows."""
    notes = passed_over(count, total, reason)
    if 2 * count > total:
        raise twin.InputError(
            f"{notes[0]} The rest can't stand for the table: fill them in, or remove them."
        )
    return notes


def listed(items: Sequence[object], most: int = 10) -> str:
    """The first so many `items`, and how many more there are."""
    shown = ", ".join(map(str, items[:most]))
    if len(items) <= most:
        return shown
    return f"{shown} and {len(items) - most:,} more"
