"""A change of the model that waits for Apply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from dashboard.workspace.open_model import OpenModel


class Writing(Protocol):
    """The files that a step writes when it is taken. Each method may raise InputError."""

    def write(self, present: OpenModel) -> OpenModel:
        """Writes them, and returns the model to open in place of the `present` one."""

    def undo(self) -> None:
        """Sets them aside."""

    def redo(self) -> None:
        """Puts them back."""


@dataclass(eq=False)
class Proposal:
    """A step that hasn't been taken.

    Attributes:
        label: What it is called.
        make: Takes the open model, and returns the one that would follow it.
        notes: What else the user should know before applying it.
        then: Is called with the tab that has applied it.
        writing: The files that it writes on Apply. The label must then name them.
        is_opening: Whether it opens another model, rather than editing this one.
    """

    label: str
    make: Callable[[OpenModel], OpenModel]
    notes: Sequence[str] = ()
    then: Callable[..., None] | None = None
    writing: Writing | None = None
    is_opening: bool = False
    _made: tuple[OpenModel, OpenModel] | None = field(default=None, init=False)

    def outcome(self, before: OpenModel) -> OpenModel:
        """What it makes of the model `before`."""
        made = self._made
        if made is None or made[0] is not before:
            made = self._made = before, self.make(before)
        return made[1]
