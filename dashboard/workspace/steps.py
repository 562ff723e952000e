"""The steps that can be undone and redone."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from dashboard.workspace.open_model import OpenModel

MOST_STEPS = 200
MOST_CELLS = 20_000_000
"""In the tables of all steps. A step shares those that it left alone."""


class Step(NamedTuple):
    """What a change is called, its `label`, and the model on its far side, `opened`."""

    label: str
    opened: OpenModel

    @classmethod
    def keeping(cls, label: str, opened: OpenModel) -> "Step":
        """A copy of a draft lacks the checked model, which is far larger than its tables."""
        return cls(label, replace(opened, draft=replace(opened.draft)))


class Steps:
    """Those `done`, and those `undone` since. The nearest of each is last."""

    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []

    def add(self, label: str, before: OpenModel) -> None:
        """Notes a step with that `label`, from the model `before`. The oldest make room for it."""
        self.done.append(Step.keeping(label, before))
        self.undone.clear()
        del self.done[: -self._count_that_fit()]

    def _count_that_fit(self) -> int:
        """The last step is kept, however large."""
        sizes: dict[int, int] = {}
        for count, step in enumerate(reversed(self.done)):
            for draft in (step.opened.draft, step.opened.files.draft):
                sizes |= {id(sheet): sheet.cells.size for sheet in draft.sheets.values()}
            if count == MOST_STEPS or (count and sum(sizes.values()) > MOST_CELLS):
                return count
        return len(self.done)

    def undo(self, present: OpenModel) -> Step:
        """The last step done, which can then be redone to give the `present` model."""
        step = self.done.pop()
        self.undone.append(Step.keeping(step.label, present))
        return step

    def redo(self, present: OpenModel) -> Step:
        """The last step undone, which can then be undone to give the `present` model."""
        step = self.undone.pop()
        self.done.append(Step.keeping(step.label, present))
        return step

    def revise(self, model: OpenModel, revised: Callable[[OpenModel], OpenModel]) -> None:
        """Replaces each version of that `model` by what `revised` makes of it."""
        for steps in (self.done, self.undone):
            for place, (label, opened) in enumerate(steps):
                if opened.is_version_of(model):
                    steps[place] = Step(label, revised(opened))
