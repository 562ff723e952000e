"""Asks a form's question of a file, and keeps the answer with its request."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import twin
from dashboard import fields, words
from dashboard.frame import Tab
from dashboard.pages import parts
from dashboard.pages.reading import UNFOLDED, FileForm
from dashboard.pages.sources import ChosenFile, Source
from dashboard.views import Findings
from twin import toolkit

_ANSWER = "answer"
_GONE = "This answer is no longer kept. Ask for it again."


class Question:
    """What a `form` has in a `tab`. Whatever is read here becomes part of the request.

    Attributes:
        source: The file or the results.
        progress: Takes how much is done, and how much is planned.
    """

    def __init__(self, form: FileForm, tab: Tab) -> None:
        self._form = form
        self._tab = tab
        self._options: dict[str, str] = {}
        self.progress = tab.progress
        source = form.source(tab)
        if source is None:
            raise twin.InputError(f"Choose something under “{form.label}”, or upload a file.")
        self.source: Source = source

    @property
    def file(self) -> ChosenFile:
        """The source, where that must be a file."""
        return _as_file(self.source, self._form)

    def get(self, name: str) -> str | None:
        """The text of the field of that `name`, unless it is blank."""
        text = self._tab.get(self._form.key_of(name))
        self._note(name, text)
        return text or None

    def need(self, name: str) -> str:
        """As `get`, but a blank is an InputError."""
        text = self.get(name)
        if text is None:
            raise twin.InputError(f"Fill in {toolkit.option(name)}.")
        return text

    def number(self, name: str, default: float) -> float:
        """The number in the field of that `name`, or the `default` if that is blank."""
        text = self.get(name)
        with toolkit.reading_option(name):
            return default if text is None else toolkit.read_number(text)

    def get_list(self, name: str) -> list[str]:
        """The items of the field of that `name`."""
        items = self._tab.get_list(self._form.key_of(name))
        self._note(name, ", ".join(items))
        return items

    def other_file(self, form: FileForm) -> ChosenFile | None:
        """That of a second `form` on the page, if one is chosen."""
        source = form.source(self._tab)
        if source is None:
            return None
        self._options[form.label] = described(source)
        return _as_file(source, form)

    def model(self) -> twin.Model:
        """The open model. Raises InputError if there is none, or it has faults."""
        model = self._tab.model()
        self._options["Model"] = model.name or self._tab.editor.title
        return model

    def request(self, title: str) -> str:
        """Such as `Fit of receipts.csv (3fa9c1d2): column days; by Vendor.`, for the `title`."""
        subject = f"{title} of {self.source.label}"
        options = [f"{_in_sentence(label)} {text}" for label, text in self._options.items() if text]
        details = "; ".join([*options, *_how_to_read(self.source)])
        return f"{words.joined([subject, details], ': ')}."

    def _note(self, name: str, text: str) -> None:
        self._options[fields.label_of(name, self._form.labels)] = text


def _as_file(source: Source, form: FileForm) -> ChosenFile:
    if not isinstance(source, ChosenFile):
        raise twin.InputError(f"This needs a file under “{form.label}”, and not results.")
    return source


def _in_sentence(label: str) -> str:
    """With a small first letter, unless it starts as KPI does."""
    return label if label[:2].isupper() else label[0].lower() + label[1:]


def described(source: Source) -> str:
    """The label of the `source`, with what the user has said of how to read it."""
    return ", ".join([source.label, *_how_to_read(source)])


def _how_to_read(source: Source) -> list[str]:
    """What the user has said of that."""
    if not isinstance(source, ChosenFile):
        return []
    spelling = source.spelling
    order = fields.CHOICES.get(("day_first", spelling.get("day_first")), "")
    mark = fields.CHOICES.get(("decimal", spelling.get("decimal")), "")
    roles = [f"{role} from {title}" for role, title in (spelling.get("columns") or {}).items()]
    told = [order.lower(), mark and f"decimal {mark.lower()}", *roles]
    return list(filter(None, told))


@dataclass(frozen=True)
class Answer:
    """What was `found`, the `request` for it in a line, and what was `chosen` as the file."""

    found: Any
    request: str
    chosen: str = ""

    def laid_out(self, tab: Tab, findings: Findings | None = None) -> list[Any]:
        """The `findings` under the request. By default, they are what was found."""
        return parts.findings(tab, replace(findings or self.found, request=self.request))


def ask(tab: Tab, form: FileForm, title: str, find: Callable[[Question], object]) -> None:
    """In an action, puts a new answer in the place of the form's last. A failure leaves none.

    Args:
        tab: The one that asks.
        form: The one that is filled in.
        title: What the request calls the answer, such as `Fit`.
        find: Works it out, as Findings or anything else that the page can show and act on.
    """
    # The file goes in the address even if it was a default, which a later run would change.
    tab.go({form.key: tab.get(form.key) or None})
    show(tab, form, None)
    try:
        with toolkit.spelling_options(fields.on_form(form.labels)):
            question = Question(form, tab)
            found = find(question)
    except twin.InputError as error:
        if fields.names_a_field(str(error)):
            unfold(tab, form)
        raise
    show(tab, form, Answer(found, question.request(title)))


def show(tab: Tab, form: FileForm, answer: Answer | None) -> None:
    """In an action, gives the `tab` that `answer` for that `form`, or none."""
    key = None
    if answer:
        key = tab.workspace.answers.keep(replace(answer, chosen=tab.get(form.key)))
    tab.go({form.key_of(_ANSWER): key})


def unfold(tab: Tab, form: FileForm) -> None:
    """In an action, has the `tab` open the `form`'s fields on how to read its file."""
    tab.go({form.key_of(UNFOLDED): secrets.token_hex(2)})


def shown(tab: Tab, form: FileForm) -> Answer | None:
    """The answer that the `tab` has for that `form`, if any. A panel then follows it."""
    answer = _kept(tab, form)
    # Another file may have been chosen by a link, or while the answer was being worked out.
    return answer if answer and answer.chosen == tab.get(form.key) else None


def _kept(tab: Tab, form: FileForm) -> Answer | None:
    answer: Answer | None = tab.workspace.answers.get(tab.get(form.key_of(_ANSWER)))
    return answer


def needed(tab: Tab, form: FileForm) -> Answer:
    """As `shown`, for a button that acts on it. Raises InputError if there is none."""
    answer = shown(tab, form)
    if answer is None:
        raise twin.InputError(_GONE)
    return answer


def absent(tab: Tab, form: FileForm, promise: str = "", *advice: Any) -> list[Any]:
    """What stands in an answer's place: what it would let one see and how, or why it is gone."""
    if tab.get(form.key_of(_ANSWER)) and not _kept(tab, form):
        return [parts.banner(_GONE)]
    return [parts.empty(f"See {promise}.", *advice)] if promise else []
