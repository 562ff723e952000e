"""Bars and sparklines, drawn in characters."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dashboard.views import Bar, Mark, Sparkline

BAR_WIDTH = 12
_SUMMARIES: dict[str, Callable[[Sequence[float]], float]] = {"min": min, "max": max, "mean": fmean}


def draw(mark: "Mark | None", has_unicode: bool) -> str:
    """The mark as text, in ASCII unless the terminal `has_unicode`."""
    from dashboard.views import Bar

    if mark is None:
        return ""
    if isinstance(mark, Bar):
        return _bar(mark, "█" if has_unicode else "#")
    return _sparkline(mark, "▁▂▃▄▅▆▇█" if has_unicode else "_.-=^")


def _bar(bar: "Bar", block: str) -> str:
    length = bar.most - bar.least
    if not length > 0 or math.isnan(bar.low + bar.high):
        return ""
    start = round(BAR_WIDTH * (bar.low - bar.least) / length)
    end = round(BAR_WIDTH * (bar.high - bar.least) / length)
    return (block * (end - start)).rjust(end, "·").ljust(BAR_WIDTH, "·")


def _sparkline(line: "Sparkline", heights: str) -> str:
    count = len(line.values)
    width = min(line.width, count)
    characters = []
    for place in range(width):
        first = place * count // width
        last = (place + 1) * count // width
        characters.append(_character(line, line.values[first:last], heights))
    return "".join(characters)


def _character(line: "Sparkline", values: Sequence[float], heights: str) -> str:
    known = [value for value in values if not math.isnan(value)]
    if not known:
        return " "
    level = _SUMMARIES[line.summary](known)
    share = (level - line.low) / (line.high - line.low or 1)
    share = min(max(share, 0), 1)
    return heights[round(share * (len(heights) - 1))]
