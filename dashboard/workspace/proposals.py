"""A change of the model that waits for Apply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from dashboard.workspace.open_model import OpenModel


@dataclass(eq=False)
class Proposal:
    """A step that hasn't been taken.

    Attributes:
        label: What it is called.
        make: Takes the open model, and returns the one that would follow it.
        notes: What else the user should know before applying it.
        then: Is called with the tab that has applied it.
        commit: Is called on Apply, to write what must be written. It returns the model to open.
        is_opening: Whether it opens another model, rather than editing this one.
    """

    label: str
    make: Callable[[OpenModel], OpenModel]
    notes: Sequence[str] = ()
    then: Callable[..., None] | None = None
    commit: Callable[[OpenModel], OpenModel] | None = None
    is_opening: bool = False
    _made: tuple[OpenModel, OpenModel] | None = field(default=None, init=False)

    def outcome(self, before: OpenModel) -> OpenModel:
        """What it makes of the model `before`."""
        made = self._made
        if made is None or made[0] is not before:
            made = self._made = before, self.make(before)
        return made[1]
