"""How a long analysis tells of its progress."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Is told the steps that are done, and those that are planned."""


def no_progress(done: int, planned: int) -> None:
    """Tells nobody."""
