"""Saves each sync as a model of its own, beside those before."""

import datetime as dt
import io
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

import pandas as pd

from twin.faults import Fault, Findings, InputError, ModelError
from twin.files import write_folder
from twin.fitting import SIGNS
from twin.model import Draft, Model, Written, as_yaml, build, load, read_scenarios
from twin.network import Input
from twin.syncing.changes import changes, check_nothing_is_lost
from twin.syncing.merging import Merger
from twin.syncing.moments import Pinner
from twin.syncing.moving import moved
from twin.syncing.sales import SalesMerger
from twin.syncing.snapshot import read_snapshot
from twin.tables import SCENARIO_FILES, Records, Sheet, Source, as_days, read_date

_VERSION = re.compile(r"(\d{4}-\d\d-\d\d)(?:\.(\d+))?")


@dataclass(frozen=True)
class Synced:
    """`changes` holds what differs from the version before, or for the first from the model itself."""

    folder: Path
    is_new: bool
    model: Model
    previous_start: dt.datetime
    changes: pd.DataFrame
    warnings: tuple[Fault, ...]


def _versions(folder: Path, today: dt.datetime) -> list[Path]:
    """Up to today's, oldest first."""
    found = ((_VERSION.fullmatch(path.name), path) for path in folder.iterdir())
    return [
        path
        for *_, path in sorted(
            (at[1], int(at[2] or 1), path)
            for at, path in found
            if at and at[1] <= f"{today:%Y-%m-%d}"
        )
    ]


def _inputs(model: Model) -> list[Input]:
    """Those of its scenarios too, if they use a history that the baseline doesn't."""
    inputs = list(model.network.inputs)
    if model.histories.sheets.keys() - {each.reference.table for each in inputs}:
        inputs += [each for name in model.scenarios for each in model.scenario(name).network.inputs]
    return inputs


def _merger(
    name: str, own: Sheet, inputs: list[Input], findings: Findings, sign: str | None, today: float
) -> Merger:
    using = [each for each in inputs if each.reference.table == name]
    if resampler := next((each.resampler for each in using if each.resampler), None):
        return SalesMerger(name, own, using, findings, resampler.history, sign, today)
    return Merger(name, own, using, findings)


def _read_received(content: bytes, file: object) -> pd.DataFrame:
    try:
        return pd.read_csv(
            io.BytesIO(content), dtype=object, na_filter=False, skip_blank_lines=False
        )
    except ValueError as error:
        raise InputError(
            f"{file} is damaged ({error}). Restore it, or sync that day's snapshot again."
        ) from None


def _history(
    merger: Merger, given: Records | None, versions: list[Path], day: str
) -> tuple[Sheet, dict[str, bytes]]:
    """Each version keeps the rows that its snapshot brought, so that the model's own can still be corrected."""
    file = f".{merger.name}.received"
    kept = {path.name[:10]: path / file for path in versions if (path / file).exists()}
    todays = kept.pop(day, None)
    content = todays.read_bytes() if todays else None
    if given:
        content = merger.received(given).to_csv(index=False).encode()
    earlier = [_read_received(path.read_bytes(), path) for path in kept.values()]
    if content is None:
        return merger.merged(earlier, None), {}
    return merger.merged(earlier, _read_received(content, todays)), {file: content}


def versions_folder(model: Path) -> Path:
    return model.with_name(f"{model.name if model.is_dir() else model.stem}-versions")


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
    """Writes the model as of a snapshot into a new folder, named for its date. Nothing is ever written over.

    Args:
        model: A folder or a workbook.
        snapshot: A folder, a workbook, or a dict of DataFrames.
        date: When the snapshot was taken; by default today.
        out: Where the versions go; by default beside the model, with `-versions` after its name.
        day_first, decimal: Settle dates and numbers that could be read two ways.
        columns: The snapshot's title for a column, such as `{"stock.quantity": "Unrestricted"}`.
        sign: Whether demand is the `positive` or the `negative` rows of its export.
    """
    from filelock import FileLock, Timeout

    if decimal not in (None, ".", ",") or sign not in (None, *SIGNS):
        raise InputError(
            "The decimal mark is . or a comma, and the sign of demand positive or negative."
        )
    path = Path(model).resolve()
    today = read_date(dt.date.today() if date is None else date)
    base = load(path)
    findings = Findings()
    given = read_snapshot(snapshot, base, today, findings, day_first, decimal, columns or {})
    inputs = _inputs(base)
    exports = [
        (
            _merger(name, own, inputs, findings, sign, as_days(today)),
            Records(given[name], day_first, decimal, True) if name in given else None,
        )
        for name, own in base.histories.sheets.items()
    ]
    folder = Path(out) if out else versions_folder(path)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            return _save(base, given, exports, today, folder, findings)
    except Timeout:
        raise InputError(f"Another sync is writing to {folder}. Wait for it.") from None


def _save(
    base: Model,
    given: Mapping[str, Sheet],
    exports: list[tuple[Merger, Records | None]],
    today: dt.datetime,
    folder: Path,
    findings: Findings,
) -> Synced:
    versions = _versions(folder, today)
    day = f"{today:%Y-%m-%d}"
    previous = load(versions[-1]) if versions else base
    sheets = moved(base, given, today)
    received: dict[str, bytes] = {}
    for merger, records in exports:
        sheets[merger.name], own_files = _history(merger, records, versions, day)
        received |= own_files
    findings.files |= {name: sheet.file for name, sheet in sheets.items()}
    events = {each.name for each in base.disruptions}
    written = Pinner(base.network.settings.start).scenarios(
        base.scenario_file.written, events, today
    )
    scenarios = as_yaml(written) if written else ""
    synced = build(
        sheets, read_scenarios(Written(SCENARIO_FILES[0], scenarios), findings), findings
    )
    check_nothing_is_lost(previous, synced, given, findings)
    files = Draft(synced.sheets, scenarios).files() | received
    if is_new := not (
        versions and versions[-1].name.startswith(day) and _holds(versions[-1], files)
    ):
        names = chain([day], (f"{day}.{number}" for number in count(2)))
        versions.append(next(folder / name for name in names if not (folder / name).exists()))
        write_folder(versions[-1], files)
    warnings = (*findings.warnings, *_outdated(synced))
    return Synced(
        versions[-1],
        is_new,
        synced,
        previous.network.settings.start,
        changes(previous, synced),
        warnings,
    )


def _outdated(synced: Model) -> tuple[Fault, ...]:
    """The faults of scenarios that edit rows which have now happened."""
    try:
        synced.check_scenarios()
    except ModelError as error:
        return error.faults
    return ()


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    own = {
        file.name for file in folder.glob("*.*") if file.suffix in (".csv", ".yaml", ".received")
    }
    return own == files.keys() and all(
        (folder / name).read_bytes() == content for name, content in files.items()
    )
