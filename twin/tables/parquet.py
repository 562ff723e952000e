"""Reads and writes Parquet: a file, or the folder of parts that Spark and others write."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from twin.faults import CellError, InputError
from twin.tables.limits import MAX_CELLS, refuse_above


def load_parquet(path: Path, rows: int | None = None) -> pd.DataFrame:
    """The table at `path` or its first `rows`, with its own types. Raises CellError."""
    import pyarrow as pa
    import pyarrow.dataset as ds

    try:
        dataset = _folder_of_parts(path) if path.is_dir() else ds.dataset(path, format="parquet")
        refuse_above(MAX_CELLS, dataset.count_rows() * len(dataset.schema), "cells")
        table = dataset.head(rows) if rows else dataset.to_table()
        return table.to_pandas(integer_object_nulls=True)
    except (OSError, pa.ArrowException) as error:
        raise CellError(f"it can't be read ({error})", "Save it again as Parquet") from error


def _folder_of_parts(folder: Path) -> Any:
    import pyarrow as pa
    import pyarrow.dataset as ds

    guessed = ds.dataset(folder, format="parquet", partitioning="hive")
    schemas = [part.physical_schema for part in guessed.get_fragments()]
    if not schemas:
        raise CellError("the folder has no parts", "Export it again, or delete it")
    # What a folder such as sku=007 adds is a name, which the library would take for 7.
    added = [name for name in guessed.schema.names if name not in schemas[0].names]
    as_names = pa.schema(dict.fromkeys(added, pa.string()))
    partitioning = ds.partitioning(as_names, flavor="hive")
    schema = pa.unify_schemas([*schemas, as_names], promote_options="permissive")
    return ds.dataset(folder, schema, format="parquet", partitioning=partitioning)


def read_parquet(path: Path) -> pd.DataFrame:
    """The table at `path`, with its own types. Raises InputError."""
    try:
        return load_parquet(path)
    except CellError as error:
        raise InputError(f"{path.name}: {error}") from None


def as_parquet(cells: pd.DataFrame) -> bytes:
    """A file that reads back as the same `cells` of text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = io.BytesIO()
    pq.write_table(
        pa.table({name: pa.array(cells[name].to_numpy(), pa.string()) for name in cells}), file
    )
    return file.getvalue()
