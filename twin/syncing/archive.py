"""The folder of a model's versions, each named for its day."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pandas as pd

from twin.faults import InputError
from twin.files import write_folder

_VERSION = re.compile(r"(\d{4}-\d\d-\d\d)(?:\.(\d+))?")
_OWN_ENDINGS = (".csv", ".yaml", ".received")


def versions_folder(model: Path) -> Path:
    """Where the versions of the `model`, a folder or a workbook, go by default."""
    name = model.name if model.is_dir() else model.stem
    return model.with_name(f"{name}-versions")


def received_file(history: str) -> str:
    """The hidden file in which a version keeps what its snapshot brought for that `history`."""
    return f".{history}.received"


def read_received(content: bytes, file: Path | None) -> pd.DataFrame:
    """The rows in the `content` of such a `file`. Raises InputError."""
    try:
        return pd.read_csv(
            io.BytesIO(content), dtype=object, na_filter=False, skip_blank_lines=False
        )
    except ValueError as error:
        remedy = "Restore it, or sync that day's snapshot again."
        raise InputError(f"{file} is damaged ({error}). {remedy}") from None


@dataclass(frozen=True)
class VersionFolder:
    """The `versions` in a `folder` up to a `day`, oldest first."""

    folder: Path
    day: str
    versions: list[Path]

    @classmethod
    def open(cls, folder: Path, day: str) -> "VersionFolder":
        """`day` is written as year-month-day."""
        found = {}
        for path in folder.iterdir():
            name = _VERSION.fullmatch(path.name)
            if name and name[1] <= day:
                found[name[1], int(name[2] or 1)] = path
        return cls(folder, day, [found[key] for key in sorted(found)])

    def received(self, history: str) -> dict[str, Path]:
        """For each day that brought rows for that `history`, the file of its last version."""
        files = (version / received_file(history) for version in self.versions)
        return {file.parent.name[: len(self.day)]: file for file in files if file.exists()}

    def has(self, files: Mapping[str, bytes]) -> bool:
        """Whether the day's last version is just these `files`."""
        if not (self.versions and self.versions[-1].name.startswith(self.day)):
            return False
        last = self.versions[-1]
        own = {file.name for file in last.glob("*.*") if file.suffix in _OWN_ENDINGS}
        return own == files.keys() and all(
            (last / name).read_bytes() == files[name] for name in own
        )

    def add(self, files: Mapping[str, bytes]) -> Path:
        """Writes the `files` as a further version of the day, and returns its folder."""
        version = self.folder / self.day
        numbers = count(2)
        while version.exists():
            version = self.folder / f"{self.day}.{next(numbers)}"
        write_folder(version, files)
        return version
