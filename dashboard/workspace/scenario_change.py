"""A change of one scenario, which is checked before the model takes it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import twin
from dashboard import words
from dashboard.views import edits
from twin import toolkit

MOST_FAULTS = 5


@dataclass
class ScenarioChange:
    """An edit of a draft, for a proposal.

    Attributes:
        name: That of the scenario, once it is changed.
        rewrite: Gives the new text of scenarios.yaml for a draft.
        may_break: Whether it may leave the scenario with faults, as a new site does until a further
            edit gives it lanes.
    """

    name: str
    rewrite: Callable[[toolkit.Draft], str]
    may_break: bool = False
    _made: dict[toolkit.Draft, toolkit.Draft] = field(default_factory=dict)

    def __call__(self, draft: toolkit.Draft) -> toolkit.Draft:
        """The `draft` with the change. Raises InputError if that brings faults which it may not."""
        # The preview and Apply ask again, and each check builds a model.
        if draft not in self._made:
            changed = draft.with_scenarios(self.rewrite(draft))
            if changed.faults:
                raise twin.InputError("\n".join(_worded(changed.faults)))
            if not self.may_break and (faults := self._new_faults(draft, changed)):
                raise twin.InputError("\n".join(faults))
            self._made = {draft: changed}
        return self._made[draft]

    def notes(self, draft: toolkit.Draft, number: int | None = None) -> list[str]:
        """For its preview on a `draft`: its faults, or else what the edit of that `number` does."""
        model = self(draft).model
        if self.may_break and (faults := faults_of(model, self.name)):
            return [f"Until a further edit mends this, {self.name} can't be run.", *faults]
        if number is None:
            return []
        edit = model.scenario_file.scenarios[self.name].edits[number]
        return [words.joined([edits.describe(edit), edits.rows_touched(model, self.name, number)])]

    def _new_faults(self, before: toolkit.Draft, after: toolkit.Draft) -> list[str]:
        faults = faults_of(after.model, self.name)
        known = faults_of(before.model, self.name) if faults else []
        return [fault for fault in faults if fault not in known]


def faults_of(model: twin.Model, name: str) -> list[str]:
    """Why the `model` can't be run in the scenario of that `name`, if it has that and can't."""
    if name not in model.scenarios:
        return []
    try:
        model.scenario(name)
    except twin.ModelError as error:
        return _worded(error.faults)
    return []


def _worded(faults: tuple[twin.Fault, ...]) -> list[str]:
    """Without their lines of scenarios.yaml, which the user of a form never sees."""
    sentences = [[words.capitalised(each.problem), each.remedy] for each in faults[:MOST_FAULTS]]
    return [" ".join(map(_ended, filter(None, each))) for each in sentences]


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith((".", "?")) else f"{sentence}."
