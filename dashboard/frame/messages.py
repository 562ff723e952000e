"""What a user is told of an error."""

import logging
import re

import twin

MOST_LINES = 6


def explain(error: Exception) -> str:
    """The first lines of a fault of the input. Any other `error` is logged, as one of ours."""
    if isinstance(error, twin.InputError | OSError):
        lines = "\n".join(str(error).splitlines()[:MOST_LINES])
        # A message that starts with an option's name has that in small letters.
        return re.sub(r"^the fields? ", lambda start: start[0].capitalize(), lines)
    logging.getLogger("twin").exception("A page failed", exc_info=error)
    return "Something went wrong in chaintwin. The terminal that started it has the details."
