"""The folder of a model's versions, each named for its day."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from twin.faults import InputError
from twin.files import VERSIONS_BESIDE, VERSIONS_INSIDE

_VERSION = re.compile(r"(\d{4}-\d\d-\d\d)(?:\.(\d+))?")
_OWN_ENDINGS = (".csv", ".yaml", ".received")
ORIGINS = ".origins.json"
"""The hidden file in which a version says what it was made from."""


def is_version(model: Path) -> bool:
    """Whether a sync made this `model`. Those of 0.1.0 are known only by their place."""
    if not _VERSION.fullmatch(model.name):
        return False
    return model.parent.name.endswith("versions") or (model / ORIGINS).exists()


def turn_of(version: str) -> tuple[str, int]:
    """The day and number in the name of a `version`, by which it sorts. A blank comes first."""
    day, _, number = version.partition(".")
    return day, int(number or 1)


def version_folders(model: Path, may_use: Callable[[Path], bool] = lambda path: True) -> list[Path]:
    """Finds where a model's versions are.

    Args:
        model: A folder or a workbook, perhaps itself a version.
        may_use: Whether a folder may be read and written. No other is looked at.

    Returns:
        The folders that hold some; or else the one where they will go. The first takes the next.
    """
    places = list(filter(may_use, dict.fromkeys(_places(model))))
    return list(filter(_versions_in, places)) or places[:1]


def _places(model: Path) -> list[Path]:
    if model.is_file():
        return [model.with_name(model.stem + VERSIONS_BESIDE)]
    if not is_version(model):
        return _around(model)
    folder = model.parent
    if folder.name == VERSIONS_INSIDE:
        return [folder, *_around(folder.parent), *_around(model)]
    original = folder.parent / folder.name.removesuffix(VERSIONS_BESIDE)
    return [folder, original / VERSIONS_INSIDE, *_around(model)]


def _around(folder: Path) -> list[Path]:
    return [folder.parent / (folder.name + VERSIONS_BESIDE), folder / VERSIONS_INSIDE]


def _versions_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    return [path for path in folder.iterdir() if _VERSION.fullmatch(path.name)]


def versions_in(folders: Sequence[Path]) -> list[Path]:
    """All that the `folders` hold, oldest first. Of two with one name, the first's is later."""
    found = [version for folder in reversed(folders) for version in _versions_in(folder)]
    return sorted(found, key=lambda version: turn_of(version.name))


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
class Archive:
    """The `versions` in some `folders` up to a `day`, oldest first."""

    folders: Sequence[Path]
    day: str
    versions: list[Path]

    @classmethod
    def open(cls, folders: Sequence[Path], day: str) -> "Archive":
        """`day` is written as year-month-day."""
        versions = [each for each in versions_in(folders) if turn_of(each.name)[0] <= day]
        return cls(folders, day, versions)

    def received(self, history: str, after: str = "") -> dict[str, Path]:
        """For each day that brought rows for that `history`, the file of its last version.

        Only the versions `after` the one of that name count.
        """
        later = [each for each in self.versions if turn_of(each.name) > turn_of(after)]
        files = (version / received_file(history) for version in later)
        return {turn_of(file.parent.name)[0]: file for file in files if file.exists()}

    def has(self, files: Mapping[str, bytes]) -> bool:
        """Whether the day's last version is just these `files`."""
        if not (self.versions and self.versions[-1].name.startswith(self.day)):
            return False
        last = self.versions[-1]
        own = {file.name for file in last.glob("*.*") if file.suffix in _OWN_ENDINGS}
        return own == files.keys() and all(
            (last / name).read_bytes() == files[name] for name in own
        )

    def next_version(self) -> Path:
        """The folder for a further version of the day, which sorts after all that it has."""
        if not (self.versions and self.versions[-1].name.startswith(self.day)):
            return self.folders[0] / self.day
        _, number = turn_of(self.versions[-1].name)
        return self.folders[0] / f"{self.day}.{number + 1}"
