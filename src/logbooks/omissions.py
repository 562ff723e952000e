"""Says which rows of a logbook are left out, and refuses to answer from a minority of them."""

import twin
from logbooks.columns import Logbook
from twin import toolkit


def left_out(book: Logbook) -> list[str]:
    """A note on the rows of `book` that are left out, if any are.

    Raises InputError if most can't be used. Repeats lose nothing, so they don't count towards that.
    """
    total = len(book.cells)
    count = sum(book.sieve.left_out.values())
    if not count:
        return []
    share = f"{count / total:.1%}" if count >= 0.001 * total else "under 0.1%"
    note = f"{count:,} of {total:,} rows ({share}) are left out: {toolkit.describe_left_out(book.sieve.left_out)}."
    if 2 * book.sieve.kept.sum() < total:
        raise twin.InputError(f"{book.file}: {note} The rest can't stand for it: correct them, or remove them.")
    return [note]
