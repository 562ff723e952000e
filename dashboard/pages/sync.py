"""Starts the model from today's stock, orders and purchases."""

import datetime as dt
from collections.abc import Iterable, Mapping
from typing import Any

import twin
from dashboard import fields, words
from dashboard.frame import Tab, action, panel
from dashboard.pages import answers, choice, forms, opening, parts, snapshot
from dashboard.pages.reading import AS_SHOWN, FileForm
from dashboard.pages.sources import ChosenFile
from dashboard.views import sync as views
from dashboard.workspace import FILES, syncs
from twin import toolkit

TITLE = "Sync"
_LABELS = {"date": "Taken on"}
_FORM = FileForm("sync", _LABELS)
"""Its keys are those of the whole snapshot. Each table has a form of its own."""
_VERSION = "version"


def layout(tab: Tab) -> list[Any]:
    """The exports, the sync that they give, and the versions so far."""
    if obstacle := choice.needs_model(tab):
        return obstacle
    exports = [snapshot.export(tab, table) for table in snapshot.file_forms(tab.model())]
    form = parts.box(
        "Snapshot",
        "Start the model from today's exports. Only the stock is required.",
        snapshot.all_at_once(tab),
        *exports,
        _options(tab),
    )
    return [form, _answer(tab), _versions(tab)]


@panel
def _options(tab: Tab) -> list[Any]:
    def named(name: str) -> tuple[Tab, str, str]:
        return tab, _FORM.key_of(name), fields.label_of(name, _LABELS)

    row = [
        forms.text(*named("date"), dt.date.today().isoformat(), width=120),
        forms.multi_select(*named("none_open"), toolkit.MAY_HAVE_NONE_OPEN, width=200),
        forms.text(*named("read_as"), hint="Q3=Blocked; Acme=Supplier-1", width=250),
    ]
    if tab.model().histories.sheets:
        signs = [(sign, fields.CHOICES["sign", sign]) for sign in ("positive", "negative")]
        row.append(forms.select(*named("sign"), signs, None, placeholder=AS_SHOWN, clearable=True))
    saves = tab.editor.is_unsaved
    row.append(forms.button("Save the model, and sync" if saves else "Sync", _sync, saves))
    return [parts.controls(*row)]


@action(is_slow=True)
def _sync(tab: Tab, saves: bool) -> None:
    answers.show(tab, _FORM, None)
    known = snapshot.file_forms(tab.model())
    files = _chosen_files(tab, known)
    if saves:
        with tab.workspace.lock:
            tab.say(tab.editor.save())
        tab.workspace.changed(FILES)
    try:
        with toolkit.spelling_options(fields.on_form(_LABELS)):
            reading = _reading(tab, known, files)
            tables = {table: _as_table(file) for table, file in files.items()}
            date = tab.get(_FORM.key_of("date"))
            sync = syncs.Sync.prepare(tab.root, tab.editor.opened, tables, date, reading)
    except twin.InputError as error:
        _unfold(tab, known, files, str(error))
        raise
    answers.show(tab, _FORM, answers.Answer(sync, _request(tab, files, reading)))
    if sync.is_pending:
        tab.say("Check the changes below, and then apply the sync.")


def _chosen_files(tab: Tab, known: Mapping[str, FileForm]) -> dict[str, ChosenFile]:
    sources = {table: form.source(tab) for table, form in known.items()}
    files = {table: each for table, each in sources.items() if isinstance(each, ChosenFile)}
    if snapshot.STOCK not in files:
        raise twin.InputError("Choose or upload a file under “Stock”.")
    return files


def _as_table(file: ChosenFile) -> toolkit.TableFile:
    spelling = file.spelling
    return toolkit.TableFile(
        file.path, file.sheet, spelling.get("day_first"), spelling.get("decimal")
    )


def _reading(
    tab: Tab, known: Mapping[str, FileForm], files: Mapping[str, ChosenFile]
) -> toolkit.SnapshotReading:
    columns: dict[str, str] = {}
    skip = []
    for table, file in files.items():
        columns |= file.spelling.get("columns") or {}
        skip += [f"{table}.{title}" for title in tab.get_list(known[table].key_of("skip"))]
    return toolkit.SnapshotReading(
        columns=columns,
        sign=tab.get(_FORM.key_of("sign")) or None,
        skip=skip,
        read_as=toolkit.read_meanings(tab.get(_FORM.key_of("read_as")).split(";")),
        none_open=tab.get_list(_FORM.key_of("none_open")),
    )


def _unfold(
    tab: Tab, known: Mapping[str, FileForm], files: Mapping[str, ChosenFile], message: str
) -> None:
    """Opens the fields of each file that the `message` asks about."""
    for table, file in files.items():
        if fields.names_a_field(message) and file.path.name in message:
            answers.unfold(tab, known[table])


def _request(tab: Tab, files: Mapping[str, ChosenFile], reading: toolkit.SnapshotReading) -> str:
    def told(name: str, items: Iterable[str]) -> str:
        text = ", ".join(items)
        return text and f"{fields.label_of(name, _LABELS).lower()} {text}"

    details = [
        *(told(table, [answers.described(file)]) for table, file in files.items()),
        told("date", [tab.get(_FORM.key_of("date"))]),
        told("none_open", reading.none_open),
        told("skip", reading.skip),
        told("read_as", map("=".join, reading.read_as.items())),
        told("sign", [reading.sign or ""]),
    ]
    return f"Sync of {tab.editor.title}: {words.joined(details, '; ')}."


@panel
def _answer(tab: Tab) -> list[Any]:
    answer = answers.shown(tab, _FORM)
    if answer is None:
        return answers.absent(tab, _FORM)
    sync: syncs.Sync = answer.found
    synced = sync.pending.synced
    if tab.editor.source == synced.folder:
        button = forms.link_button("Go on to run it", "/")
    elif sync.is_pending:
        button = forms.button("Apply the sync", _propose)
    else:
        button = forms.button("Open it", opening.open_named, sync.name)
    findings = views.findings(synced, sync.name, is_saved=not sync.is_pending)
    headline, request, *rest = answer.laid_out(tab, findings)
    return [headline, request, parts.controls(button), *rest]


@action
def _propose(tab: Tab) -> None:
    answer = answers.needed(tab, _FORM)
    sync: syncs.Sync = answer.found
    sync.check(tab.editor.opened)
    known = snapshot.file_forms(tab.model())
    files = _chosen_files(tab, known)
    if _request(tab, files, _reading(tab, known, files)) != answer.request:
        raise twin.InputError("A file or field has changed since this was worked out. Sync again.")
    # Opening a model clears all choices, but the next sync will want these again.
    own = {key: each for key, each in tab.address.choices.items() if key.startswith(_FORM.key)}
    kept = {key: each for key, each in own.items() if any(each)}
    notes = [f"It is saved as {sync.name}. {tab.editor.title} itself stays as it is."]
    label = f"Sync as {sync.name}"
    tab.propose_opening(label, sync.preview(), notes, lambda then: then.go(kept), writing=sync)


@panel
def _versions(tab: Tab) -> list[Any]:
    source = tab.editor.source
    found = syncs.versions(tab.root, source) if source else []
    if not found:
        return []
    names = {tab.root.name(version): version.name for version in reversed(found)}
    state = "which is open" if found[-1] == source else "which isn't the one that is open"
    return [
        parts.form(
            "Versions",
            f"The latest is {found[-1].name}, {state}.",
            forms.select(tab, _VERSION, "Version", names.items(), next(iter(names)), 160),
            forms.button("Open", _open, variant="default"),
        )
    ]


@action
def _open(tab: Tab) -> None:
    opening.open_named(tab, tab.get(_VERSION))
