"""The fields that give a sync an export for each table of a snapshot."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import twin
from dashboard import fields, words
from dashboard.frame import Tab, action, panel
from dashboard.pages import forms, parts
from dashboard.pages.reading import Fields, FileForm
from dashboard.pages.sources import sheets_of
from dashboard.workspace import keep_upload
from twin import toolkit

STOCK = "stock"
_KNOWN = "snapshot"
_LABELS = {"orders": "Open orders", "pipeline": "Open purchases and transfers"}


def file_forms(model: twin.Model) -> dict[str, FileForm]:
    """A form for each table that a snapshot of the `model` may have, by its name."""
    return {
        name: FileForm(
            f"sync-{name}",
            roles=[f"{name}.{column}" for column in table.columns],
            label=_label(name, is_history=table.is_free),
            when_blank="" if name == STOCK else "No file",
        )
        for name, table in toolkit.snapshot_tables(model).items()
    }


def _label(table: str, is_history: bool) -> str:
    return f"New rows of {table}" if is_history else _LABELS.get(table, fields.label_of(table, {}))


@panel
def export(tab: Tab, table: str) -> list[Any]:
    """The file for that `table`, and how to read it."""
    form = file_forms(tab.model()).get(table)
    if form is None:
        return []
    own = Fields(form, tab)
    return [parts.controls(*own.file()), own.reading(own.columns("skip", hint="No column"))]


@panel
def all_at_once(tab: Tab) -> list[Any]:
    """The ways to fill the fields of all tables in one go."""
    row = [forms.upload("Upload several exports", _upload, many=True)]
    source = tab.editor.source
    if known := tab.root.snapshots(source) if source else []:
        row.append(forms.select(tab, _KNOWN, "Or a folder or workbook", known, known[0], 240))
        row.append(forms.button("Use it", _use, variant="default"))
    return [parts.controls(*row)]


@action
def _upload(tab: Tab) -> None:
    kept = {name: keep_upload(tab.root, upload) for name, upload in tab.uploads.items()}
    _fill(tab, kept)


@action
def _use(tab: Tab) -> None:
    name = tab.get(_KNOWN)
    files = [each for each in tab.root.data_files() if name in (each, Path(each).parent.as_posix())]
    # Files of an earlier snapshot mustn't stay among those of this one.
    for form in file_forms(tab.model()).values():
        _choose(tab, form, None)
    _fill(tab, {Path(each).name: each for each in files})


def _fill(tab: Tab, files: Mapping[str, str]) -> None:
    """Gives each table the file or sheet that is named after it, if just one is.

    `files` has the name from the root of each, by the name that its user knows.
    """
    known = file_forms(tab.model())
    offers: dict[str, list[tuple[str, str | None]]] = {}
    left = {}
    for title, name, sheet in _titled(tab, files):
        offers.setdefault(_table_named_by(title, known), []).append((name, sheet))
        left[name, sheet] = title
    filled = [table for table in known if len(offers.get(table, [])) == 1]
    for table in filled:
        (offer,) = offers[table]
        _choose(tab, known[table], *offer)
        del left[offer]
    said = f"Found {toolkit.listed(filled)}." if filled else ""
    rest = f"Choose below what is in {toolkit.listed([*left.values()])}." if left else ""
    tab.say(words.joined([said, rest], " "))


def _titled(tab: Tab, files: Mapping[str, str]) -> Iterator[tuple[str, str, str | None]]:
    """What each table among the `files` is called, its file, and its sheet."""
    for own_name, name in files.items():
        sheets = sheets_of(tab.root.inside(name))
        if len(sheets) > 1:
            yield from ((sheet, name, sheet) for sheet in sheets)
        else:
            yield own_name, name, None


def _table_named_by(title: str, tables: Iterable[str]) -> str:
    """As `Open orders 2027-03.csv` names `orders`. Blank if it names none, or several."""
    spaced = " ".join(re.findall(r"[^\W_]+", title.casefold()))
    named = [table for table in tables if f" {table.replace('_', ' ')} " in f" {spaced} "]
    if named == ["orders"] and re.search(r"\b(purchase|transfer|work|production)", spaced):
        return ""
    return named[0] if len(named) == 1 else ""


def _choose(tab: Tab, form: FileForm, name: str | None, sheet: str | None = None) -> None:
    tab.go({key: None for key in tab.address.choices if key.startswith(form.key_of(""))})
    tab.go({form.key: name, form.key_of("sheet"): sheet})
