"""Saves each sync as a model of its own, beside those before."""

import datetime as dt
import os
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from twin.faults import Fault, Findings, InputError, ModelError, OutsideRunError
from twin.files import write_folder
from twin.model import Draft, Model, Written, as_yaml, build, load_for_sync, read_scenarios
from twin.network import Input
from twin.options import option, reading_option
from twin.syncing.archive import (
    Archive,
    is_version,
    read_received,
    received_file,
    turn_of,
    version_folders,
)
from twin.syncing.changes import changes, check_nothing_is_lost, warn_of_closed_sites
from twin.syncing.merging import Merger
from twin.syncing.moments import Pinner
from twin.syncing.moving import REPLACED, moved, own_orders
from twin.syncing.origins import Base, edits_in
from twin.syncing.reading import SnapshotReading
from twin.syncing.rhythm import Rhythm
from twin.syncing.sales import SalesMerger
from twin.syncing.snapshot import Snapshot
from twin.tables import SCENARIO_FILES, Sheet, Source, as_days, read_date

_OF_THE_DAY = {"stock.csv", "pipeline.csv"}
"""Every sync replaces these whole."""


@dataclass(frozen=True)
class Synced:
    """What a sync made.

    Attributes:
        folder: The version, a whole model.
        is_new: False if the day's last version was the same already.
        model: The version, loaded.
        previous_start: The start of the version before, or for the first of the model itself.
        changes: The figures that differ from that one: `what`, `name`, `before` and `after`.
        warnings: On the snapshot, and on the new model.
    """

    folder: Path
    is_new: bool
    model: Model
    previous_start: dt.datetime
    changes: pd.DataFrame
    warnings: tuple[Fault, ...]


@dataclass(frozen=True)
class PendingSync:
    """A sync that is worked out, and of which nothing is written yet.

    Attributes:
        synced: What it will have made.
        files: The content of each file of the version.
        archive: The versions that it follows.
    """

    synced: Synced
    files: Mapping[str, bytes]
    archive: Archive

    def save(self) -> Synced:
        """Writes the version, if it is new. Raises InputError if another sync came between."""
        from filelock import FileLock, Timeout

        if not self.synced.is_new:
            return self.synced
        folder = self.synced.folder.parent
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(folder / ".lock", timeout=0):
                if Archive.open(self.archive.folders, self.archive.day) != self.archive:
                    raise InputError(f"The versions in {folder.name} have changed. Sync again.")
                write_folder(self.synced.folder, self.files)
        except Timeout:
            raise InputError(f"Another sync is writing to {folder}. Wait for it.") from None
        return self.synced


def sync(
    model: str | os.PathLike[str],
    snapshot: Source,
    date: object = None,
    out: str | os.PathLike[str] | None = None,
    day_first: bool | None = None,
    *,
    decimal: str | None = None,
    columns: Mapping[str, str] | None = None,
    sign: str | None = None,
    skip: Collection[str] = (),
    read_as: Mapping[str, str] | None = None,
    none_open: Collection[str] = (),
) -> Synced:
    """Writes the model as of a snapshot into a new folder. Nothing is ever written over.

    Args:
        model: A folder or a workbook. If it is a version, the new one joins it and has its edits.
        snapshot: A folder, a workbook, or DataFrames or files by name: `stock`, and perhaps
            `orders`, `pipeline`, `work_in_progress` and further rows of the model's histories.
        date: When the snapshot was taken; by default today.
        out: Where the versions go. By default they join the model's earlier ones, and the first
            goes beside the model, in a folder with `-versions` after its name.
        day_first: Whether a date such as 02/03/2027 has the day before the month.
        decimal: The decimal mark, a point or a comma, of a number such as 1.200.
        columns: The snapshot's title for a column, such as `{"stock.quantity": "Unrestricted"}`.
        sign: Whether demand is the `positive` or the `negative` rows of its export.
        skip: The titles of columns to pass over, in every table or as in `stock.Status`.
        read_as: What a status or a name in the state stands for, such as `{"Q3": "Blocked"}`.
        none_open: `orders`, `pipeline` or both, if the snapshot lacks them since none is open.

    Returns:
        The new version, and what has changed.

    Raises:
        InputError: If the snapshot has faults, or another sync is running. Nothing is saved.
    """
    path = Path(model).resolve()
    folders = [Path(out)] if out else version_folders(path)
    reading = SnapshotReading(
        day_first, decimal, columns or {}, sign, skip, read_as or {}, none_open
    )
    return prepare_sync(path, snapshot, folders, date, reading).save()


def prepare_sync(
    model: Path,
    snapshot: Source,
    folders: Sequence[Path],
    date: object = None,
    reading: SnapshotReading | None = None,
) -> PendingSync:
    """Does all that `sync` does but the writing.

    Args:
        model: As for `sync`.
        snapshot: Likewise.
        folders: The model's `version_folders`.
        date: As for `sync`.
        reading: Its other keywords.
    """
    loaded = load_for_sync(model)
    findings = Findings()
    with reading_option("date"):
        today = read_date(dt.date.today() if date is None else date)
    archive = Archive.open(folders, f"{today:%Y-%m-%d}")
    _check_day(model, archive.day)
    given = Snapshot(today, reading or SnapshotReading()).read(snapshot, loaded, findings)
    last = archive.versions[-1] if archive.versions else model
    previous = loaded if last == model else load_for_sync(last)

    synced, files, records = _version(Base.of(model, loaded, archive), given, archive, findings)
    check_nothing_is_lost(previous, synced, given.sheets, findings)
    warn_of_closed_sites(synced, findings)
    _warn_of_other_folders(folders, findings)
    if last != model:
        _warn_of_edits_left_behind(last, files, findings)
    is_new = not archive.has(files)
    made = Synced(
        folder=archive.next_version() if is_new else last,
        is_new=is_new,
        model=synced,
        previous_start=previous.network.settings.start,
        changes=changes(previous, synced),
        warnings=(*findings.warnings, *_outdated(synced)),
    )
    return PendingSync(made, files | records, archive)


def _check_day(model: Path, day: str) -> None:
    """A version has lost the orders and plans from before its day."""
    if is_version(model) and day < turn_of(model.name)[0]:
        raise InputError(
            f"The snapshot is of {day}, before the version {model.name}. "
            f"Check {option('date')}, or sync the model that the version was made from."
        )


def _version(
    base: Base, snapshot: Snapshot, archive: Archive, findings: Findings
) -> tuple[Model, dict[str, bytes], dict[str, bytes]]:
    """The new model, its files, and the records of its origins."""
    model = base.model
    sheets = moved(model, snapshot.sheets, snapshot.today)
    received: dict[str, bytes] = {}
    days = {}
    for merger in _mergers(model, snapshot, findings):
        kept = archive.received(merger.name, base.after.get(merger.name, ""))
        sheets[merger.name], own_files = _history(merger, snapshot, kept, archive.day)
        received |= own_files
        if kept or own_files:
            days[merger.name] = sorted({*kept, archive.day} if own_files else kept)
    findings.files |= {name: sheet.file for name, sheet in sheets.items()}
    scenarios = _pinned_scenarios(model, snapshot.today)
    scenario_file = read_scenarios(Written(SCENARIO_FILES[0], scenarios), findings)
    synced = build(sheets, scenario_file, findings)

    files = Draft(synced.sheets, scenarios).files() | received
    own = {name: model.sheets[name] for name in days}
    own["orders"] = own_orders(model, snapshot.today)
    return synced, files, base.records(files, own, days)


def _warn_of_other_folders(folders: Sequence[Path], findings: Findings) -> None:
    for other in folders[1:]:
        problem = f"there are versions here as well as in {folders[0].name}"
        remedy = "Both count here, but a dashboard that sees only one folder misses the other's"
        findings.warn(other.name, None, None, problem, f"{remedy}. Move them into one")


def _warn_of_edits_left_behind(last: Path, files: Mapping[str, bytes], findings: Findings) -> None:
    """The `last` version has edits, and the new `files` are made from another model."""
    edited = [last / name for name in sorted(edits_in(last) - _OF_THE_DAY)]
    lost = [file.name for file in edited if files.get(file.name) != _content(file)]
    if lost:
        problem = f"its edits to {', '.join(lost)} aren't in the new version"
        remedy = "To keep them, sync that version instead"
        findings.warn(f"the version {last.name}", None, None, problem, remedy)


def _content(file: Path) -> bytes | None:
    return file.read_bytes() if file.exists() else None


def _mergers(base: Model, snapshot: Snapshot, findings: Findings) -> list[Merger]:
    inputs = _inputs(base)
    today = as_days(snapshot.today)
    mergers: list[Merger] = []
    for name, own in base.histories.sheets.items():
        using = [each for each in inputs if each.reference.table == name]
        rhythms = [Rhythm(each.resampler.history) for each in using if each.resampler]
        if rhythms:
            mergers.append(
                SalesMerger(name, own, using, findings, rhythms[0], snapshot.reading.sign, today)
            )
        else:
            mergers.append(Merger(name, own, using, findings))
    return mergers


def _inputs(model: Model) -> list[Input]:
    """Those of its scenarios too, if they use a history that the baseline doesn't."""
    inputs = list(model.network.inputs)
    used = {each.reference.table for each in inputs}
    if model.histories.sheets.keys() - used:
        for name in model.scenarios:
            with suppress(OutsideRunError):
                inputs += model.scenario(name).network.inputs
    return inputs


def _history(
    merger: Merger, snapshot: Snapshot, kept: Mapping[str, Path], day: str
) -> tuple[Sheet, dict[str, bytes]]:
    """The merged history, and the new version's file of what it received, if anything.

    It is merged afresh each time, from the files that are `kept` by day, so that the model's own
    rows can still be corrected.
    """
    todays = kept.get(day)
    earlier = [read_received(file.read_bytes(), file) for file in kept.values() if file != todays]
    if export := snapshot.export(merger.name):
        content = merger.received(export).to_csv(index=False).encode()
    elif todays:
        content = todays.read_bytes()
    else:
        return merger.merged(earlier, None), {}
    history = merger.merged(earlier, read_received(content, todays))
    return history, {received_file(merger.name): content}


def _pinned_scenarios(base: Model, today: dt.datetime) -> str:
    events = {each.name for each in base.disruptions}
    pinner = Pinner(base.network.settings.start)
    written = pinner.scenarios(base.scenario_file.written, events, today)
    return as_yaml(written) if written else ""


def _outdated(synced: Model) -> list[Fault]:
    """The faults of the scenarios that edit rows which may have happened by now."""
    faults: list[Fault] = []
    for name, scenario in synced.scenario_file.scenarios.items():
        edits = [edit for edit in scenario.edits if edit.action != "add"]
        if any(edit.table in REPLACED or "initial" in edit.cells for edit in edits):
            try:
                synced.scenario(name)
            except ModelError as error:
                faults += error.faults
    return faults
