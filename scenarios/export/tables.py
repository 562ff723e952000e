"""Chooses the tables and the kind of file, and sees that nothing is written over."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
import pyarrow as pa

import twin
from scenarios.export.columns import Source, from_frame
from scenarios.export.text import write_csv
from scenarios.export.workbooks import write_workbook
from scenarios.results import Results
from twin import toolkit


def export(results: Results, to: Path, names: Sequence[str]) -> list[Path]:
    """Without `names`, a workbook leaves out the tables with many rows for each replication."""
    is_workbook = to.suffix.lower() == ".xlsx"
    if to.suffix.lower() in (".csv", ".xls", ".xlsm", ".ods", ".parquet"):
        raise twin.InputError(
            f"{to}: name a workbook that ends in .xlsx, or a folder for the CSV files."
        )
    brief, detail = _sources(results)
    sources = brief | detail
    for name in names:
        if name not in sources:
            raise twin.InputError(
                f"These results have no table {name!r}. {toolkit.advise(name, sources)}"
            )
    chosen = {name: sources[name] for name in names or (brief if is_workbook else sources)}
    if is_workbook:
        with toolkit.creating(to) as draft:
            write_workbook(draft, chosen)
        return [to]
    with toolkit.adding_files(to, [f"{name}.csv" for name in chosen]) as drafts:
        for name, source in chosen.items():
            write_csv(drafts / f"{name}.csv", source)
    return [to / f"{name}.csv" for name in chosen]


def _sources(results: Results) -> tuple[dict[str, Source], dict[str, Source]]:
    tables, is_run = (
        results.manifest["tables"],
        results.manifest["study"]["kind"] in ("run", "replay"),
    )
    frames: dict[str, Callable[[], pd.DataFrame]] = {
        name: partial(getattr, results, name)
        for name in results.manifest["findings"]
        if name != "nets"
    }
    if is_run:
        frames |= {"summary": results.summary, "risk": results.risk}
        if len(results.scenarios) > 1:
            frames["ranking"] = lambda: results.ranking().assign(kpi=results.objective().name)
            frames["differences"] = results.differences
        frames |= {"causes": results.causes} if "shortages" in tables else {}
        frames |= {"shortage_forecast": results.shortage_forecast} if "misses" in tables else {}

    def scanned(table: str) -> Iterator[pa.Table]:
        for scenario in results.scenarios:
            yield from results.scan(table, scenario)

    brief: dict[str, Source] = {name: partial(_whole, make) for name, make in frames.items()}
    return brief | {"kpis": partial(scanned, "kpis")}, {
        name: partial(scanned, name) for name in tables[1:]
    }


def _whole(make: Callable[[], pd.DataFrame]) -> Iterator[pa.Table]:
    yield from_frame(make())


def export_frames(frames: Mapping[str, pd.DataFrame], file: str | os.PathLike[str]) -> None:
    """Writes DataFrames to a new file, with their text kept as text. Raises InputError if the file exists.

    Args:
        frames: Each by its name. A workbook takes several, and CSV or Parquet one.
        file: Its name ends in .xlsx or .parquet; any other gives CSV.
    """
    to = Path(file)
    kind = to.suffix.lower()
    if kind != ".xlsx" and len(frames) != 1:
        raise twin.InputError(
            f"{to} can hold one table, not {len(frames)}. Name a workbook that ends in .xlsx."
        )
    sources: dict[str, Source] = {
        name: partial(_whole, frame.copy) for name, frame in frames.items()
    }
    with toolkit.creating(to) as draft:
        if kind == ".xlsx":
            write_workbook(draft, sources)
        elif kind == ".parquet":
            next(iter(frames.values())).to_parquet(draft, index=False)
        else:
            write_csv(draft, next(iter(sources.values())))
