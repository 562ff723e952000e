"""Keeps a page's answer about the open model, which takes no task and leaves no results."""

from typing import Any, NamedTuple

import twin
from dashboard.frame import Tab
from dashboard.pages import parts

_KEY = "answer"
_GONE = "This answer is no longer kept. Ask for it again."
OUTDATED = "This was worked out before the model's last change. Ask again to bring it up to date."


class ModelAnswer(NamedTuple):
    """What was `found`, and the `digest` of the open model at the time."""

    found: Any
    digest: str


def keep(tab: Tab, found: object, model: twin.Model) -> None:
    """In an action, has the `tab` show what was `found` of the open `model`."""
    tab.go({_KEY: tab.workspace.answers.keep(ModelAnswer(found, model.digest))})


def shown(tab: Tab, kind: type) -> ModelAnswer | None:
    """The answer of that `kind` that the `tab` has, if any. A panel then follows it."""
    answer = tab.workspace.answers.get(tab.get(_KEY))
    return answer if isinstance(answer, ModelAnswer) and isinstance(answer.found, kind) else None


def is_outdated(tab: Tab, answer: ModelAnswer) -> bool:
    """Whether the open model differs from the one that the `answer` is for."""
    return tab.model().digest != answer.digest


def current(tab: Tab, kind: type) -> Any:
    """What was found, for a button that acts on it. Raises InputError if it is gone or outdated."""
    answer = shown(tab, kind)
    if answer is None or is_outdated(tab, answer):
        raise twin.InputError(OUTDATED if answer else _GONE)
    return answer.found


def absent(tab: Tab) -> list[Any]:
    """What stands in the place of an answer that is gone."""
    return [parts.banner(_GONE)] if tab.get(_KEY) else []
