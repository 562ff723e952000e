"""The ways to open a model, to update the open one from files, and to download it."""

from functools import partial
from typing import Any

import twin
from dashboard import downloads, words
from dashboard.frame import Tab, action, panel
from dashboard.pages import forms, parts
from dashboard.workspace import OpenModel, Proposal, read_upload
from twin import toolkit

_CHOSEN = "model-to-open"


def _open(tab: Tab, label: str, opened: OpenModel) -> None:
    """It asks first, if that would close another model."""
    with tab.workspace.lock:
        if tab.editor.is_open:
            tab.propose_opening(label, opened)
        else:
            tab.accept(Proposal(label, lambda _: opened, is_opening=True))


@action
def open_example(tab: Tab) -> None:
    """Opens the example chain."""
    _open(tab, "Open the example", OpenModel.example())


@action
def open_importer(tab: Tab) -> None:
    """Opens the example of distribution."""
    _open(tab, "Open the importer", OpenModel.importer())


@action
def open_named(tab: Tab, name: str) -> None:
    """Opens the folder or workbook of that `name` in the dashboard's folder."""
    opened = OpenModel.read(tab.root, name)
    _open(tab, f"Open {opened.title}", opened)


@action
def _open_chosen(tab: Tab) -> None:
    open_named(tab, tab.get(_CHOSEN))


def _uploaded(tab: Tab) -> dict[str, bytes]:
    return {name: path.read_bytes() for name, path in tab.uploads.items()}


@action
def open_upload(tab: Tab) -> None:
    """Opens the uploaded files. A workbook with the open model's name is its next version."""
    present = tab.editor.opened
    books = [path.stem for path in tab.uploads.values() if toolkit.is_workbook(path)]
    if present.is_open and books == [present.stem]:
        _update(tab)
    else:
        opened = OpenModel.from_files(_uploaded(tab))
        _open(tab, f"Open {opened.title}", opened)


def _updated(draft: toolkit.Draft, sent: toolkit.Draft, is_whole: bool) -> toolkit.Draft:
    """With what was `sent`. If that `is_whole`, the tables that it lacks go, but no history."""
    names = set(sent.differences(toolkit.Draft()))
    if is_whole:
        names |= draft.sheets.keys() & twin.TABLES.keys()
    return draft.with_parts_of(sent, names)


@action
def _update(tab: Tab) -> None:
    sent = read_upload(_uploaded(tab))
    has_workbook = any(map(toolkit.is_workbook, tab.uploads.values()))
    is_whole = has_workbook and "sites" in (*sent.sheets, *sent.misnamed.values())
    first, *others = tab.uploads
    files = words.count(len(tab.uploads), "file") if others else first
    label = f"Update {tab.editor.title} from {files}"
    tab.propose(label, partial(_updated, sent=sent, is_whole=is_whole))


def model_names(tab: Tab) -> dict[str, str]:
    """What to call each model in the dashboard's folder, by the name that opens it."""
    root = tab.root
    return {name: root.path.name if name == "." else name for name in root.models()}


def open_name(tab: Tab) -> str:
    """The name that opens the open model. Blank if it has no files yet."""
    source = tab.editor.source
    return tab.root.name(source) if source else ""


def _picker(tab: Tab) -> list[Any]:
    names = model_names(tab)
    if not names:
        return []
    present = open_name(tab)
    chosen = present if present in names else next(iter(names))
    return [
        forms.select(tab, _CHOSEN, "Folder or workbook", names.items(), chosen, 190),
        forms.button("Open", _open_chosen, variant="default"),
    ]


def exchange() -> list[Any]:
    """The buttons that take the open model to a spreadsheet, and bring it back."""
    workbook = downloads.link("model")
    return [
        forms.link_button("Download workbook", workbook, is_download=True, variant="default"),
        forms.upload("Update from files", _update, many=True),
    ]


@panel
def opener(tab: Tab) -> list[Any]:
    """A row with all the ways."""
    row = [
        *_picker(tab),
        forms.upload("Upload a model", open_upload, many=True),
        forms.button("Open the example", open_example, variant="default"),
    ]
    if tab.editor.is_open:
        row += [parts.gap(), *exchange()]
    return [parts.controls(*row)]
