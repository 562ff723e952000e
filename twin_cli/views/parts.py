"""Tables, figures and small pictures."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from twin_cli.terminal import printable

if TYPE_CHECKING:
    from rich.console import Console

    import scenarios
    import twin

_HEIGHTS = "▁▂▃▄▅▆▇█"


def _console() -> "Console":
    from rich.console import Console

    # A pipe or a file has no width to fold lines at.
    width = None if Console().is_terminal else 200
    return Console(markup=False, emoji=False, highlight=False, width=width)


def say(text: str = "", style: str = "") -> None:
    _console().print(printable(text), style=style)


def title(results: "scenarios.Results", subject: str) -> None:
    manifest, count = results.manifest, results.replications
    amount = f"{count:,} replication{'s' * (count > 1)}"
    if manifest["study"]["kind"] == "replay":
        amount = f"replication {manifest['study']['replication']}"
    money = f", money in {manifest['currency']}" * bool(manifest["currency"])
    say(
        f"{manifest['name'] or 'Model'}, {subject}: {amount}, seed {manifest['seed']}{money}",
        "bold",
    )


def table(
    headings: Sequence[str], rows: Iterable[Sequence[str]], left: Iterable[int] = (0,)
) -> None:
    """An empty row ends a section."""
    from rich import box
    from rich.table import Table

    grid, text_columns = (
        Table(
            box=box.SIMPLE_HEAD,
            show_header=any(headings),
            show_edge=False,
            pad_edge=False,
            collapse_padding=True,
        ),
        set(left),
    )
    for place, heading in enumerate(headings):
        grid.add_column(
            printable(heading),
            justify="left" if place in text_columns else "right",
            overflow="fold",
        )
    for row in rows:
        grid.add_row(*map(printable, row)) if row else grid.add_section()
    _console().print(grid)


def cut_short(count: int, most: int) -> None:
    if count > most:
        say(f"These are the first {most} of {count:,}; --json has them all.")


def figure(value: float) -> str:
    return "" if math.isnan(value) else f"{value:z,.0f}" if abs(value) >= 1000 else f"{value:z.4g}"


def with_margin(
    kpi: "twin.Kpi", row: Mapping[str, Any], name: str, size: float | None = None, sign: str = ""
) -> str:
    """The figure `name` of a row, ± half its interval. With a `sign`, it is a change."""
    value, margin = float(row[name]), float(row[f"{name}_high"] - row[f"{name}_low"]) / 2
    size = value if size is None else size
    text = kpi.spell(value, size, difference=bool(sign)).removesuffix(" points")
    return sign * (value > 0) + text + f" ± {kpi.spell(margin, size).rstrip('%')}" * (margin > 0)


def between(kpi: "twin.Kpi", low: float, high: float, size: float) -> str:
    if math.isnan(low) and math.isnan(high):
        return "too few runs"
    return f"{kpi.spell(low, size) or '?'} to {kpi.spell(high, size) or '?'}"


@cache
def has_unicode() -> bool:
    """Whether the terminal can show block characters."""
    return _console().encoding.startswith("utf")


def sparkline(
    values: Sequence[float], low: float, high: float, width: int = 24, pick: Any = min
) -> str:
    """Each mark is the `pick` of the values that it covers."""
    marks, width = _HEIGHTS if has_unicode() else "_.-=^", min(width, len(values))
    spans = (
        values[place * len(values) // width : (place + 1) * len(values) // width]
        for place in range(width)
    )
    levels = (
        pick((value for value in span if not math.isnan(value)), default=math.nan) for span in spans
    )
    scale = (len(marks) - 1) / (high - low or 1)
    return "".join(
        " " if math.isnan(level) else marks[round((level - low) * scale)] for level in levels
    )


def bar(low: float, high: float, least: float, most: float, width: int = 20) -> str:
    """From `low` to `high`, on an axis from `least` to `most`."""
    if not most > least or math.isnan(low + high):
        return ""
    start, end = (round(width * (each - least) / (most - least)) for each in (low, high))
    return "·" * start + ("█" if has_unicode() else "#") * (end - start) + "·" * (width - end)
