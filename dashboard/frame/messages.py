"""What a user is told of an error."""

import logging

import twin

MOST_LINES = 6


def explain(error: Exception) -> str:
    """The first lines of a fault of the input. Any other `error` is logged, as one of ours."""
    if isinstance(error, twin.InputError | OSError):
        return "\n".join(str(error).splitlines()[:MOST_LINES])
    logging.getLogger("twin").exception("A page failed", exc_info=error)
    return "Something went wrong in chaintwin. The terminal that started it has the details."
