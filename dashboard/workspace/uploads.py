"""Keeps uploaded exports in the dashboard's folder."""

import filecmp
import itertools
import shutil
from collections.abc import Iterator
from pathlib import Path

import twin
from dashboard.workspace.root import EXPORTS, UPLOADS, Root
from twin import toolkit


def keep_upload(root: Root, upload: Path) -> str:
    """Copies a file to `uploads`, where it never takes the place of a different one.

    Args:
        root: The dashboard's folder.
        upload: The file, under the name that its user knows it by.

    Returns:
        Its name from the root, such as `uploads/sales (2).csv`.

    Raises:
        InputError: If it isn't named as a table.
    """
    if upload.suffix.lower() not in EXPORTS:
        raise twin.InputError(
            f"{upload.name} isn't a table. Upload a CSV or Parquet file, or a workbook."
        )
    folder = root.inside(UPLOADS)
    folder.mkdir(exist_ok=True)
    paths = (folder / name for name in _names(upload))
    path = next(each for each in paths if _is_free(each) or _is_copy(each, upload))
    if _is_free(path):
        with toolkit.creating(path) as draft:
            shutil.copyfile(upload, draft)
    return root.name(path)


def _names(upload: Path) -> Iterator[str]:
    # With such a beginning it would be hidden.
    stem = upload.stem.lstrip(".~$") or "upload"
    yield f"{stem}{upload.suffix}"
    for number in itertools.count(2):
        yield f"{stem} ({number}){upload.suffix}"


def _is_free(path: Path) -> bool:
    return not (path.exists() or path.is_symlink())


def _is_copy(path: Path, upload: Path) -> bool:
    return not path.is_symlink() and filecmp.cmp(path, upload, shallow=False)
