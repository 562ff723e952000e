"""Saves each sync as a model of its own, beside those before."""

import datetime as dt
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from twin.distributions import Reference
from twin.faults import Fault, Findings, InputError
from twin.model import Draft, Model, as_yaml, build, load, write_folder
from twin.syncing.merging import merge
from twin.syncing.snapshot import moved, read_snapshot
from twin.tables import Source, read_date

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


def _references(model: Model) -> list[Reference]:
    """Those of its scenarios too, if they use a history that the baseline doesn't."""
    cells = [each.reference for each in model.network.inputs]
    if model.histories.sheets.keys() - {cell.table for cell in cells}:
        cells += [each.reference for name in model.scenarios for each in model.scenario(name).network.inputs]
    return cells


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
    for _, site, product, units in network.stocks.each("site", "product", "initial"):
        yield "stock", f"{network.products.product[product]} at {network.sites.site[site]}", units


def _changes(before: Model, after: Model) -> pd.DataFrame:
    old, new = (
        pd.Series({(what, name): value for what, name, value in _figures(each)}, dtype=float)
        for each in (before, after)
    )
    table = pd.concat({"after": new, "before": old}, axis=1, sort=False).rename_axis(["what", "name"]).reset_index()
    same = (table.after - table.before).abs() <= 1e-9 * table.before.abs()
    return table.loc[~same, ["what", "name", "before", "after"]].reset_index(drop=True)


def sync(
    model: str | os.PathLike[str], snapshot: Source, date: object = None, out: str | os.PathLike[str] | None = None
) -> Synced:
    """Writes the model as of a snapshot taken on `date`, by default today, into a folder of that name in `out`.

    `out` is by default beside the model, with `-versions` after its name. Nothing is ever written over.
    """
    from filelock import FileLock, Timeout

    path, today = Path(model).resolve(), read_date(dt.date.today() if date is None else date)
    base, findings = load(path), Findings()
    given = read_snapshot(snapshot, base, today, findings)
    folder = Path(out) if out else path.with_name(f"{path.name if path.is_dir() else path.stem}-versions")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            versions = _versions(folder, today)
            previous, sheets = load(versions[-1]) if versions else base, moved(base, given, today)
            for name, own in base.histories.sheets.items():
                earlier = previous.histories.sheets.get(name) if versions else None
                sheets[name] = merge(
                    own, earlier, given.get(name), [each for each in _references(base) if each.table == name]
                )
            findings.files |= {name: sheet.file for name, sheet in sheets.items()}
            synced = build(sheets, base.scenario_file, findings)
            files = Draft(synced.sheets, as_yaml(written) if (written := base.scenario_file.written) else "").files()
            is_new = not (
                versions and versions[-1].name.startswith(f"{today:%Y-%m-%d}") and _holds(versions[-1], files)
            )
            if is_new:
                names = (f"{today:%Y-%m-%d}" + f".{number}" * (number > 1) for number in range(1, 1_000_000))
                versions.append(next(folder / name for name in names if not (folder / name).exists()))
                write_folder(versions[-1], files)
    except Timeout:
        raise InputError(f"Another sync is writing to {folder}. Wait for it.") from None
    start = previous.network.settings.start
    return Synced(versions[-1], is_new, synced, start, _changes(previous, synced), synced.warnings)


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    own = {file.name for file in folder.glob("*.*") if file.suffix in (".csv", ".yaml")}
    return own == files.keys() and all((folder / name).read_bytes() == content for name, content in files.items())
