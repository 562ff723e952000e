"""One browser tab's view of the workspace, for the length of one request."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import twin
from dashboard.digest import Digest
from dashboard.frame.address import Address, Texts, Value, as_texts, results_key
from dashboard.frame.drawing import Drawing
from dashboard.workspace import (
    FILES,
    MODEL,
    Edit,
    ModelEditor,
    OpenModel,
    Proposal,
    Root,
    SavedRun,
    Task,
    Workspace,
    Writing,
    results_topic,
)
from twin import toolkit

SCENARIO = "scenario"
"""The key of the scenario on show. It goes along from page to page."""
PREVIEW = "preview"
"""The key of the change that waits for Apply."""


@dataclass
class Reply:
    """What an action has the browser do.

    Attributes:
        notice: What to tell the user.
        is_fault: Whether that is why the action failed.
        starts_afresh: Whether to forget what was chosen on all pages, before going on.
        path: The page to go to, if another.
        choices: What to put in the address. None takes a key out.
        awaited: The number of a task whose results this tab shows when it ends.
    """

    notice: str = ""
    is_fault: bool = False
    starts_afresh: bool = False
    path: str = ""
    choices: dict[str, Texts | None] = field(default_factory=dict)
    awaited: int = 0


class Tab:
    """What panels read and actions act through. A panel follows whatever it reads here.

    Args:
        workspace: What the server holds for all tabs.
        address: This tab's. For an action it has the value of every field on the page.
        uploads: The files that came with an action, by name. They last until it returns.
        progress: Takes how much of a slow action is done, and how much is planned.

    Attributes:
        drawing: That of the panel being drawn.
        reply: What the action has asked of the browser so far.
    """

    def __init__(
        self,
        workspace: Workspace,
        address: Address | None = None,
        uploads: Mapping[str, Path] | None = None,
        progress: Callable[[int, int], None] = lambda done, planned: None,
    ) -> None:
        self.workspace = workspace
        self.address = address or Address()
        self.uploads = uploads or {}
        self.progress = progress
        self.drawing = Drawing()
        self.reply = Reply()

    @property
    def path(self) -> str:
        """That of the page on show."""
        self.drawing.path = self.address.path
        return self.address.path

    def _texts(self, key: str) -> Texts | None:
        texts = self.address.choices.get(key)
        self.drawing.choices[key] = texts
        return texts

    def get(self, key: str, default: str = "") -> str:
        """The text under that `key`, trimmed, or else the `default`."""
        texts = self._texts(key)
        return texts[0].strip() if texts else default

    def get_list(self, key: str, default: Sequence[str] = ()) -> list[str]:
        """The items under that `key`, or else the `default`."""
        texts = self._texts(key)
        return list(filter(None, texts) if texts else default)

    def choice(self, key: str, options: Iterable[str], default: str | None = None) -> str:
        """Which of the `options` that `key` names; else the `default`, or else the first."""
        names = list(options)
        texts = self._texts(key)
        if texts and texts[0] in names:
            return texts[0]
        return next(iter(names), "") if default is None else default

    def follow(self, topic: str) -> None:
        """Has the panel drawn again when that `topic` of the workspace changes."""
        if topic not in self.drawing.revisions:
            self.drawing.revisions[topic] = self.workspace.revision(topic)

    @property
    def root(self) -> Root:
        """The dashboard's folder."""
        self.follow(FILES)
        return self.workspace.root

    @property
    def editor(self) -> ModelEditor:
        """The open model, and its steps."""
        self.follow(MODEL)
        return self.workspace.editor

    @property
    def draft(self) -> toolkit.Draft:
        """The open model's tables and scenarios, faults and all."""
        return self.editor.draft

    def model(self) -> twin.Model:
        """The open model. Raises InputError if there is none, or it has faults."""
        self.follow(MODEL)
        return self.workspace.model()

    def runs(self, kind: str | None = None) -> list[SavedRun]:
        """The finished results of that `kind`, or of any, newest first."""
        self.follow(results_topic(kind))
        return self.workspace.archive.runs(kind)

    def showing(self, kind: str = "run") -> SavedRun | None:
        """The results of that `kind` that the address names, or else the open model's newest."""
        self.follow(results_topic(kind))
        self.follow(MODEL)
        return self.workspace.showing(kind, self.get(results_key(kind)))

    def scenario_of(self, run: SavedRun) -> str:
        """The scenario that the address names, if the `run` has it, and else its first."""
        return self.choice(SCENARIO, run.manifest["scenarios"])

    def digest(self, run: SavedRun) -> Digest:
        """The results of the `run`, opened."""
        return self.workspace.archive.digest(run)

    def is_stale(self, run: SavedRun) -> bool:
        """Whether the open model differs from the one that gave this `run`."""
        self.follow(MODEL)
        return self.workspace.is_stale(run)

    def say(self, text: str, is_fault: bool = False) -> None:
        """Shows the `text` at the foot of the window. One that `is_fault` stays there."""
        self.reply.notice = text
        self.reply.is_fault = is_fault

    def go(self, choices: Mapping[str, Value | None] | None = None, path: str = "") -> None:
        """Makes the `choices`, on the page at `path` if one is given. None clears a field."""
        self.reply.path = path or self.reply.path
        for key, value in (choices or {}).items():
            self.reply.choices[key] = None if value is None else as_texts(value)

    def start(self, task: Task) -> None:
        """Starts the `task`, whose results this tab shows when it ends."""
        self.workspace.start(task)
        self.reply.awaited = self.workspace.tasks_started

    def apply(self, label: str, edit: Edit) -> None:
        """Makes an `edit` of the open model at once, as a step called `label`, for Undo."""
        with self.workspace.lock:
            editor = self.workspace.editor
            editor.apply(label, editor.opened.edited(edit))

    def propose(
        self,
        label: str,
        edit: Edit,
        notes: Sequence[str] = (),
        then: Callable[["Tab"], None] | None = None,
    ) -> None:
        """Shows what an edit of the open model would change, with a button that applies it.

        Args:
            label: What the step is called, such as "Add the scenario strike".
            edit: Makes it. It is called again if the model changes meanwhile.
            notes: What else the user should know before applying it.
            then: What to do once it is applied, such as clearing a form.
        """
        self._preview(Proposal(label, lambda opened: opened.edited(edit), notes, then))

    def propose_opening(
        self,
        label: str,
        opened: OpenModel,
        notes: Sequence[str] = (),
        then: Callable[["Tab"], None] | None = None,
        writing: Writing | None = None,
    ) -> None:
        """As `propose`, for putting the model `opened` in the place of the open one.

        Its `writing` is done on Apply, and taken back by Undo.
        """
        self._preview(Proposal(label, lambda _: opened, notes, then, writing, is_opening=True))

    def _preview(self, proposal: Proposal) -> None:
        # So that one that can't be made is refused now.
        proposal.outcome(self.workspace.editor.opened)
        self.go({PREVIEW: self.workspace.proposals.keep(proposal)})

    def accept(self, proposal: Proposal) -> None:
        """Applies the `proposal`, as a step that can be undone."""
        with self.workspace.lock:
            editor = self.workspace.editor
            opened = proposal.outcome(editor.opened)
            if proposal.writing:
                opened = proposal.writing.write(editor.opened)
                self.workspace.writings[proposal.label] = proposal.writing
                self.workspace.changed(FILES)
            editor.apply(proposal.label, opened)
        self.reply.starts_afresh = proposal.is_opening
        self.go({PREVIEW: None})
        self.say(f"Done: {proposal.label}.")
        if proposal.then:
            proposal.then(self)
