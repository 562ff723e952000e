"""Says which rows of a logbook are left out, and refuses to answer from a minority of them."""

from logbooks.columns import Logbook
from twin import toolkit


def left_out(book: Logbook) -> list[str]:
    """A note on the rows of `book` that are left out, if any are. Raises InputError if most can't be used."""
    book.sieve.refuse_most()
    return (
        [f"Left out: {toolkit.describe_left_out(book.sieve.left_out)}."]
        if book.sieve.left_out
        else []
    )
