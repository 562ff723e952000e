"""Reads a cell of `demand.forecasting`, such as `moving_average(4 w)`."""

import re
from dataclasses import dataclass

from twin import spelling
from twin.clock import MAX_DAYS
from twin.faults import CellError

METHODS = ("known", "moving_average", "smoothing")
SHORTEST_SPAN = 1 / 24
_CALL = re.compile(r"(?P<name>[^()]*)(\((?P<span>[^()]*)\))?")


@dataclass(frozen=True)
class ForecastMethod:
    """How a run forecasts a row of demand.

    Attributes:
        name: One of METHODS.
        span: The days that it looks back over; 0 for `known`.
    """

    name: str
    span: float = 0.0


def read_method(text: str, mark: str | None) -> ForecastMethod:
    """Reads a cell of a table with that decimal `mark`. Raises CellError."""
    call = _CALL.fullmatch(text)
    name = spelling.keyword(call["name"]) if call else ""
    if not call or name not in METHODS:
        raise CellError(f"{spelling.quote(text)} is unknown", spelling.suggest(name, METHODS))
    written = (call["span"] or "").strip()
    if name == "known":
        if written:
            raise CellError("known looks back over no time", "Write just known")
        return ForecastMethod(name)
    if not written:
        raise CellError(f"{name} needs the time to look back over", f"Write it like {name}(28)")
    span = spelling.duration(written, mark)
    if not SHORTEST_SPAN <= span <= MAX_DAYS:
        problem = f"{spelling.quote(written)} is not between an hour and {MAX_DAYS:,} days"
        raise CellError(problem, f"Write it like {name}(28)")
    return ForecastMethod(name, span)
