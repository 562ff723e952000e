"""What buttons do. The browser posts each click in turn, with the page's fields and any files."""

import json
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path, PureWindowsPath
from typing import Any, overload

import flask

from dashboard.frame.address import Address
from dashboard.frame.messages import explain
from dashboard.frame.status import status
from dashboard.frame.tab import Tab
from dashboard.workspace import FILES, Workspace

_ACTIONS: dict[str, "Action"] = {}


class Action:
    """A function of a tab and any plain arguments. An InputError from it becomes the notice.

    Attributes:
        name: What the browser knows it by.
        is_slow: Whether it shows its progress, and lets later clicks go ahead of it.
    """

    def __init__(self, act: Callable[..., None], is_slow: bool = False) -> None:
        self.name = f"{act.__module__}.{act.__qualname__}"
        self.is_slow = is_slow
        self._act = act
        _ACTIONS[self.name] = self

    def __call__(self, tab: Tab, *arguments: object) -> None:
        """Does it in that `tab`."""
        self._act(tab, *arguments)

    def attributes(self, *arguments: object, **manner: object) -> dict[str, str]:
        """What makes an element do it, with those `arguments`, when it is clicked.

        The `manner` may say that it `repeats` on a double click, or that it `uploads` "one" file
        or "many".
        """
        call = {"name": self.name, "arguments": arguments, "slow": self.is_slow, **manner}
        return {"data-action": json.dumps(call)}


@overload
def action(act: Callable[..., None], /) -> Action: ...
@overload
def action(*, is_slow: bool) -> Callable[[Callable[..., None]], Action]: ...
def action(act: Callable[..., None] | None = None, /, *, is_slow: bool = False) -> Any:
    """Makes an action of the function `act`, as `@action` or `@action(is_slow=True)`."""
    if act is None:
        return lambda later: Action(later, is_slow)
    return Action(act)


@contextmanager
def _received_files(workspace: Workspace) -> Iterator[dict[str, Path]]:
    """The uploads of this request, each under its own name in a temporary folder."""
    sent = flask.request.files.getlist("file")
    if not sent:
        yield {}
        return
    with tempfile.TemporaryDirectory(prefix="chaintwin-") as scratch:
        paths = {}
        for file in sent:
            name = PureWindowsPath(file.filename or "").name
            paths[name] = Path(scratch, name)
            file.save(paths[name])
        try:
            yield paths
        finally:
            workspace.changed(FILES)


def _perform(workspace: Workspace) -> dict[str, Any]:
    call = json.load(flask.request.files["call"].stream)
    address = Address.parse(call["href"])
    as_shown = Address(address.path, {**address.choices, **call["fields"]})

    def report(done: int, planned: int) -> None:
        workspace.shares_done[call["ticket"]] = done / (planned or 1)

    tab = Tab(workspace, as_shown, progress=report)
    try:
        with _received_files(workspace) as tab.uploads:
            _ACTIONS[call["name"]](tab, *call["arguments"])
    except Exception as error:
        tab.say(explain(error), is_fault=True)
    workspace.shares_done.pop(call["ticket"], None)
    return {**asdict(tab.reply), "status": status(workspace)}


def add_actions(server: flask.Flask, workspace: Workspace) -> None:
    """Has the `server` take actions on the `workspace`, and say how that stands."""
    server.add_url_rule("/action", "action", lambda: _perform(workspace), methods=["POST"])
    server.add_url_rule("/status", "status", lambda: status(workspace), methods=["POST"])
