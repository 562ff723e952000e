"""What a version was made from, so that it can be synced in its turn.

A version's histories and orders mix the model's own rows with those of snapshots. It keeps the
own rows apart, and so a sync of it gives what a sync of the model would, but for its edits.
"""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from twin import spelling
from twin.faults import Findings, InputError, ModelError
from twin.model import Model, build
from twin.schema import TABLES, Table
from twin.syncing.archive import ORIGINS, Archive, is_version
from twin.tables import SCENARIO_FILES, Sheet, as_delimited, read_sheet


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _own_file(table: str) -> str:
    return f".{table}.own"


@dataclass(frozen=True)
class Origins:
    """A version's record. One of 0.1.0 has an empty one.

    Attributes:
        hashes: Of its files, as the sync wrote them.
        edited: The files that had been edited in the versions that it was made from.
        after: For each table whose own rows are kept apart, the last version whose snapshot those
            hold already; mostly none.
        days: For each such table, the days whose rows were added to them.
    """

    hashes: Mapping[str, str] = field(default_factory=dict)
    edited: list[str] = field(default_factory=list)
    after: Mapping[str, str] = field(default_factory=dict)
    days: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, version: Path) -> "Origins":
        """That of the `version`. Raises InputError."""
        file = version / ORIGINS
        if not file.exists():
            return cls()
        try:
            stored = json.loads(file.read_bytes())
            return cls(
                hashes=dict(stored["hashes"]),
                edited=list(stored["edited"]),
                after=dict(stored["after"]),
                days={table: list(stored["days"][table]) for table in stored["after"]},
            )
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{file} is damaged. Restore it, or remove it.") from error

    def edited_since(self, version: Path) -> set[str]:
        """The files of the `version` that aren't as the sync wrote them."""
        if not self.hashes:
            return set()
        names = {*self.hashes, SCENARIO_FILES[0], *(f"{table}.csv" for table in TABLES)}
        files = filter(Path.is_file, (version / name for name in names))
        now = {file.name: _hash(file.read_bytes()) for file in files}
        return {name for name in names if now.get(name) != self.hashes.get(name)}


def edits_in(version: Path) -> set[str]:
    """The files in which a `version` has edits that were made in no model but a version."""
    origins = Origins.read(version)
    return origins.edited_since(version).union(origins.edited)


@dataclass(frozen=True)
class Base:
    """What a sync starts from.

    Attributes:
        model: With only its own rows in each history and in `orders`, where those are known.
        after: For a history, the last version whose snapshot it holds already.
        edited: The files that were edited in a version.
    """

    model: Model
    after: Mapping[str, str] = field(default_factory=dict)
    edited: frozenset[str] = frozenset()

    @classmethod
    def of(cls, path: Path, model: Model, archive: Archive) -> "Base":
        """For the `model` that was loaded from `path`. Raises InputError."""
        if not is_version(path):
            return cls(model)
        as_it_is = cls(
            model, dict.fromkeys(model.histories.sheets, path.name), frozenset(edits_in(path))
        )
        # A row that was added to the version may need the rows that snapshots brought.
        with suppress(ModelError):
            return as_it_is._with_own_rows(path, archive)
        return as_it_is

    def _with_own_rows(self, version: Path, archive: Archive) -> "Base":
        origins = Origins.read(version)
        edited = origins.edited_since(version)
        sheets = dict(self.model.sheets)
        after = dict(self.after)
        for name, last_held in origins.after.items():
            can_be_merged_again = archive.received(name).keys() >= set(origins.days[name])
            if name in sheets and can_be_merged_again and f"{name}.csv" not in edited:
                sheets[name] = _read_own(version, name, sheets[name])
                after[name] = last_held
        findings = Findings(is_for_sync=True)
        model = build(sheets, self.model.scenario_file, findings)
        return replace(self, model=model, after=after)

    def records(
        self, files: Mapping[str, bytes], own: Mapping[str, Sheet], days: Mapping[str, list[str]]
    ) -> dict[str, bytes]:
        """The hidden files of a new version.

        Args:
            files: Its others.
            own: The own rows of each table to which snapshots have added.
            days: For each such history, the days of those snapshots.
        """
        origins = Origins(
            hashes={name: _hash(files[name]) for name in files if not name.startswith(".")},
            edited=sorted(self.edited),
            after={name: self.after.get(name, "") for name in own},
            days={name: days.get(name, []) for name in own},
        )
        records = {ORIGINS: json.dumps(asdict(origins), indent=1).encode()}
        for name, sheet in own.items():
            records[_own_file(name)] = as_delimited(TABLES.get(name), sheet, has_tabs=False)
        return records


def _read_own(version: Path, name: str, whole: Sheet) -> Sheet:
    table = TABLES.get(name) or Table.free(name, map(spelling.keyword, whole.cells))
    own = read_sheet(version / _own_file(name), table).as_texts()
    return replace(own, file=whole.file)
