"""Saves each sync as a model of its own, beside those before."""

import datetime as dt
import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from twin.faults import Fault, Findings, InputError, ModelError, OutsideRunError
from twin.model import Draft, Model, Written, as_yaml, build, load_for_sync, read_scenarios
from twin.network import Input
from twin.options import reading_option
from twin.syncing.archive import VersionFolder, read_received, received_file, versions_folder
from twin.syncing.changes import changes, check_nothing_is_lost
from twin.syncing.merging import Merger
from twin.syncing.moments import Pinner
from twin.syncing.moving import REPLACED, moved
from twin.syncing.rhythm import Rhythm
from twin.syncing.sales import SalesMerger
from twin.syncing.snapshot import Snapshot
from twin.tables import SCENARIO_FILES, Sheet, Source, as_days, read_date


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
) -> Synced:
    """Writes the model as of a snapshot into a new folder. Nothing is ever written over.

    Args:
        model: A folder or a workbook.
        snapshot: A folder, a workbook, or DataFrames by name: `stock`, and perhaps `orders`,
            `pipeline`, `work_in_progress` and further rows of the model's histories.
        date: When the snapshot was taken; by default today.
        out: Where the versions go; by default beside the model, with `-versions` after its name.
        day_first: Whether a date such as 02/03/2027 has the day before the month.
        decimal: The decimal mark, a point or a comma, of a number such as 1.200.
        columns: The snapshot's title for a column, such as `{"stock.quantity": "Unrestricted"}`.
        sign: Whether demand is the `positive` or the `negative` rows of its export.

    Returns:
        The new version, and what has changed.

    Raises:
        InputError: If the snapshot has faults, or another sync is running. Nothing is saved.
    """
    from filelock import FileLock, Timeout

    path = Path(model).resolve()
    base = load_for_sync(path)
    findings = Findings()
    with reading_option("date"):
        today = read_date(dt.date.today() if date is None else date)
    given = Snapshot(today, day_first, decimal, sign).read(snapshot, base, columns or {}, findings)
    folder = Path(out) if out else versions_folder(path)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            return _save(base, given, VersionFolder.open(folder, f"{today:%Y-%m-%d}"), findings)
    except Timeout:
        raise InputError(f"Another sync is writing to {folder}. Wait for it.") from None


def _save(base: Model, snapshot: Snapshot, archive: VersionFolder, findings: Findings) -> Synced:
    previous = load_for_sync(archive.versions[-1]) if archive.versions else base
    sheets = moved(base, snapshot.sheets, snapshot.today)
    received: dict[str, bytes] = {}
    for merger in _mergers(base, snapshot, findings):
        sheets[merger.name], own_files = _history(merger, snapshot, archive)
        received |= own_files
    findings.files |= {name: sheet.file for name, sheet in sheets.items()}
    scenarios = _pinned_scenarios(base, snapshot.today)
    scenario_file = read_scenarios(Written(SCENARIO_FILES[0], scenarios), findings)
    synced = build(sheets, scenario_file, findings)
    check_nothing_is_lost(previous, synced, snapshot.sheets, findings)

    files = Draft(synced.sheets, scenarios).files() | received
    is_new = not archive.has(files)
    return Synced(
        folder=archive.add(files) if is_new else archive.versions[-1],
        is_new=is_new,
        model=synced,
        previous_start=previous.network.settings.start,
        changes=changes(previous, synced),
        warnings=(*findings.warnings, *_outdated(synced)),
    )


def _mergers(base: Model, snapshot: Snapshot, findings: Findings) -> list[Merger]:
    inputs = _inputs(base)
    today = as_days(snapshot.today)
    mergers: list[Merger] = []
    for name, own in base.histories.sheets.items():
        using = [each for each in inputs if each.reference.table == name]
        rhythms = [Rhythm(each.resampler.history) for each in using if each.resampler]
        if rhythms:
            mergers.append(
                SalesMerger(name, own, using, findings, rhythms[0], snapshot.sign, today)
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
    merger: Merger, snapshot: Snapshot, archive: VersionFolder
) -> tuple[Sheet, dict[str, bytes]]:
    """The merged history, and the new version's file of what it received, if anything.

    It is merged afresh each time, so that the model's own rows can still be corrected.
    """
    kept = archive.received(merger.name)
    todays = kept.pop(archive.day, None)
    earlier = [read_received(file.read_bytes(), file) for file in kept.values()]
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
