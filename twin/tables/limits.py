"""The largest input that is read."""

from twin.faults import CellError

MAX_BYTES = 500_000_000
MAX_CELLS = 100_000_000


def refuse_above(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise CellError(
            f"it holds {size:,} {what}, and the limit is {limit:,}",
            "Leave out what the model doesn't use",
        )
