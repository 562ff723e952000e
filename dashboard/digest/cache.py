"""Tables kept in a folder, with the hashes that tell whether they are whole."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow as pa

from twin import toolkit

Tables = dict[str, pd.DataFrame]
_INDEX = "tables.json"


def recall(folder: Path) -> Tables | None:
    """The tables that were kept there, or None if any is missing or damaged."""
    try:
        contents = {file.stem: file.read_bytes() for file in folder.glob("*.parquet")}
        if json.loads((folder / _INDEX).read_bytes()) != _hashes(contents):
            return None
        return {name: pd.read_parquet(pa.BufferReader(each)) for name, each in contents.items()}
    except (OSError, ValueError, pa.ArrowException):
        return None


def keep(folder: Path, tables: Tables) -> None:
    """Writes the tables if it can. A cache that can't be written only costs time."""
    contents = {name: frame.to_parquet() for name, frame in tables.items()}
    with suppress(OSError), toolkit.scratch_folder(folder) as scratch:
        for name, content in contents.items():
            (scratch / f"{name}.parquet").write_bytes(content)
        (scratch / _INDEX).write_text(json.dumps(_hashes(contents)), encoding="utf-8")
        shutil.rmtree(folder, ignore_errors=True)
        scratch.rename(folder)


def _hashes(contents: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
