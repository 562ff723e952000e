"""Names an option in a message as its reader would type it: an argument, a flag or a field."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from twin.faults import InputError

Speller = Callable[[str, object], str]
"""Takes an argument's name in Python, and a value for it or None."""


def _as_argument(name: str, value: object) -> str:
    return f"`{name}`" if value is None else f"{name}={value!r}"


_SPELLER: ContextVar[Speller] = ContextVar("speller", default=_as_argument)


def option(name: str, value: object = None) -> str:
    """Spells an option for whoever is reading.

    Args:
        name: The argument's name in Python, such as `day_first`.
        value: What to set it to, if the message says.

    Returns:
        Such as `day_first=True`, `--day-first`, or the field of a page.
    """
    return _SPELLER.get()(name, value)


@contextmanager
def reading_option(name: str) -> Iterator[None]:
    """Puts the option of that `name` before the message of an InputError that is raised."""
    try:
        yield
    except InputError as error:
        raise InputError(f"For {option(name)}, {error}") from None


@contextmanager
def spelling_options(speller: Speller) -> Iterator[None]:
    """Has a front end's `speller` name the options in all messages made meanwhile."""
    token = _SPELLER.set(speller)
    try:
        yield
    finally:
        _SPELLER.reset(token)
