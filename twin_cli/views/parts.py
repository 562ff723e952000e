"""Lines and tables, printed with rich."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from twin_cli.terminal import printable

if TYPE_CHECKING:
    from rich.console import Console

PIPE_WIDTH = 200
"""A pipe or a file has no width of its own to fold lines at."""


def _console() -> "Console":
    from rich.console import Console

    width = None if Console().is_terminal else PIPE_WIDTH
    return Console(markup=False, emoji=False, highlight=False, width=width)


@cache
def has_unicode() -> bool:
    """Whether the terminal can show block characters."""
    return _console().encoding.startswith("utf")


def say(text: str = "", style: str = "") -> None:
    """Prints a line in one of rich's styles."""
    _console().print(printable(text), style=style)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: Collection[int]) -> None:
    """Prints a table whose columns are set to the right, but for those numbered in `left`."""
    from rich import box
    from rich.table import Table

    grid = Table(
        box=box.SIMPLE_HEAD,
        show_header=any(headings),
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
    )
    for place, heading in enumerate(headings):
        grid.add_column(
            printable(heading), justify="left" if place in left else "right", overflow="fold"
        )
    for row in rows:
        grid.add_row(*map(printable, row))
    _console().print(grid)
