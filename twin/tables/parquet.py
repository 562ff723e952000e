"""Reads and writes Parquet: a file, or the folder of parts that Spark and others write."""

import io
from pathlib import Path

import pandas as pd

from twin.faults import CellError, InputError
from twin.tables.limits import MAX_CELLS, refuse_above


def load_parquet(path: Path) -> pd.DataFrame:
    """The table at `path`, with its own types. Raises CellError."""
    import pyarrow as pa
    import pyarrow.dataset as ds

    try:
        found = ds.dataset(path, format="parquet", partitioning="hive")
        if path.is_dir():
            if not found.files:
                raise CellError("the folder has no parts", "Export it again, or delete it")
            # What a folder such as sku=007 adds is a name, which the library would take for 7.
            stored = next(found.get_fragments()).physical_schema.names
            added = pa.schema(
                [(name, pa.string()) for name in found.schema.names if name not in stored]
            )
            found = ds.dataset(
                path, format="parquet", partitioning=ds.partitioning(added, flavor="hive")
            )
            schemas = [found.schema, *(part.physical_schema for part in found.get_fragments())]
            found = found.replace_schema(pa.unify_schemas(schemas, promote_options="permissive"))
        refuse_above(MAX_CELLS, found.count_rows() * len(found.schema), "cells")
        return found.to_table().to_pandas(integer_object_nulls=True)
    except (OSError, pa.ArrowException) as error:
        raise CellError(f"it can't be read ({error})", "Save it again as Parquet") from error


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
