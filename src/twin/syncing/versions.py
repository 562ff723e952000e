"""Saves each sync as a model of its own, beside those before."""

import datetime as dt
import io
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd

from twin.faults import Fault, Findings, InputError
from twin.files import write_folder
from twin.model import Draft, Model, as_yaml, build, load
from twin.network import Input
from twin.syncing.merging import Merger
from twin.syncing.snapshot import IN_PROGRESS, moved, read_snapshot
from twin.tables import Sheet, Source, read_date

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
            (at[1], int(at[2] or 1), path) for at, path in found if at and at[1] <= f"{today:%Y-%m-%d}"
        )
    ]


def _inputs(model: Model) -> list[Input]:
    """Those of its scenarios too, if they use a history that the baseline doesn't."""
    inputs = list(model.network.inputs)
    if model.histories.sheets.keys() - {each.reference.table for each in inputs}:
        inputs += [each for name in model.scenarios for each in model.scenario(name).network.inputs]
    return inputs


def _histories(
    base: Model, given: Mapping[str, Sheet], versions: list[Path], day: str
) -> tuple[dict[str, Sheet], dict[str, bytes]]:
    """Each version keeps the rows that its snapshot brought, so that the model's own can still be corrected."""
    sheets, files, inputs = {}, dict[str, bytes](), _inputs(base)
    for name, own in base.histories.sheets.items():
        merger, file = Merger(own, [each for each in inputs if each.reference.table == name]), f".{name}.received"
        kept = {path.name[:10]: (path / file).read_bytes() for path in versions if (path / file).exists()}
        if name in given and len(given[name].cells):
            kept[day] = merger.plain(given[name]).to_csv(index=False).encode()
        files |= {file: kept[day]} if day in kept else {}
        sheets[name] = merger.merged(
            [pd.read_csv(io.BytesIO(each), dtype=object, na_filter=False) for each in kept.values()]
        )
    return sheets, files


def _check_pipeline(previous: Model, given: Mapping[str, Sheet], today: dt.datetime) -> None:
    pipeline, days = previous.network.pipeline, (today - previous.network.settings.start) / dt.timedelta(days=1)
    if not given.keys() & {"pipeline", IN_PROGRESS.name} and (
        units := pipeline.quantity[pipeline.arrives > days].sum()
    ):
        raise InputError(
            f"The snapshot has no pipeline, yet {units:,.0f} units were still to arrive. Add it, if only as a header."
        )


def _figures(model: Model) -> Iterator[tuple[str, str, float]]:
    network = model.network
    yield "total", "stock", network.stocks.initial.sum()
    yield "total", "under way", network.pipeline.quantity.sum()
    yield "total", "backlog", network.orders.quantity[network.orders.date < 0].sum()
    yield "total", "orders to come", network.orders.quantity[network.orders.date >= 0].sum()
    for name, sheet in model.histories.sheets.items():
        yield "history rows", name, len(sheet.cells)
    for row in model.inputs().itertuples():
        yield from ((what, f"{row.input}: {row.group}", getattr(row, what)) for what in ("mean", "sd"))
    for stock, units in enumerate(network.stocks.initial.tolist()):
        yield "stock", network.stock_name(stock), units


def _changes(before: Model, after: Model) -> pd.DataFrame:
    old, new = (
        pd.Series({(what, name): value for what, name, value in _figures(each)}, dtype=float)
        for each in (before, after)
    )
    table = pd.concat({"after": new, "before": old}, axis=1, sort=False).rename_axis(["what", "name"]).reset_index()
    same = (table.after - table.before).abs() <= 1e-9 * table.before.abs()
    return table.loc[~same, ["what", "name", "before", "after"]].reset_index(drop=True)


def versions_folder(model: Path) -> Path:
    return model.with_name(f"{model.name if model.is_dir() else model.stem}-versions")


def sync(
    model: str | os.PathLike[str],
    snapshot: Source,
    date: object = None,
    out: str | os.PathLike[str] | None = None,
    day_first: bool | None = None,
) -> Synced:
    """Writes the model as of a snapshot taken on `date`, by default today, into a folder of that name in `out`.

    `out` is by default beside the model, with `-versions` after its name. Nothing is ever written over.
    """
    from filelock import FileLock, Timeout

    path, today = Path(model).resolve(), read_date(dt.date.today() if date is None else date)
    base, findings = load(path), Findings()
    given = read_snapshot(snapshot, base, today, day_first, findings)
    folder = Path(out) if out else versions_folder(path)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            return _save(base, given, today, folder, findings)
    except Timeout:
        raise InputError(f"Another sync is writing to {folder}. Wait for it.") from None


def _save(base: Model, given: Mapping[str, Sheet], today: dt.datetime, folder: Path, findings: Findings) -> Synced:
    versions, day, written = _versions(folder, today), f"{today:%Y-%m-%d}", base.scenario_file.written
    previous = load(versions[-1]) if versions else base
    _check_pipeline(previous, given, today)
    histories, received = _histories(base, given, versions, day)
    sheets = moved(base, given, today) | histories
    findings.files |= {name: sheet.file for name, sheet in sheets.items()}
    synced = build(sheets, base.scenario_file, findings)
    files = Draft(synced.sheets, as_yaml(written) if written else "").files() | received
    if is_new := not (versions and versions[-1].name.startswith(day) and _holds(versions[-1], files)):
        names = (day + f".{number}" * (number > 1) for number in count(1))
        versions.append(next(folder / name for name in names if not (folder / name).exists()))
        write_folder(versions[-1], files)
    start = previous.network.settings.start
    return Synced(versions[-1], is_new, synced, start, _changes(previous, synced), synced.warnings)


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    own = {file.name for file in folder.glob("*.*") if file.suffix in (".csv", ".yaml", ".received")}
    return own == files.keys() and all((folder / name).read_bytes() == content for name, content in files.items())
