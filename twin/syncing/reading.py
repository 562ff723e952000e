"""The user's answers to what a snapshot's exports leave open."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from twin import spelling
from twin.faults import InputError
from twin.fitting import check_sign
from twin.options import option
from twin.schema import Table
from twin.tables import Sheet, Source, TableFile, as_export, is_status, titles_for

MAY_HAVE_NONE_OPEN = ("orders", "pipeline")


def read_meanings(written: Iterable[str]) -> dict[str, str]:
    """For `read_as`, from pairs `written` as THEIRS=OURS. Raises InputError."""
    meanings = {}
    for pair in filter(str.strip, written):
        theirs, equals, ours = map(str.strip, pair.partition("="))
        if not (theirs and equals):
            raise InputError(
                f"For {option('read_as')}, {pair.strip()!r} is no pair. Write such as Q3=Blocked."
            )
        meanings[theirs] = ours
    return meanings


@dataclass(frozen=True)
class SnapshotReading:
    """The keywords of `sync` that say how to read a snapshot."""

    day_first: bool | None = None
    decimal: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    sign: str | None = None
    skip: Collection[str] = ()
    read_as: Mapping[str, str] = field(default_factory=dict)
    none_open: Collection[str] = ()

    def __post_init__(self) -> None:
        spelling.check_mark(self.decimal)
        check_sign(self.sign)
        for name in self.none_open:
            if name not in MAY_HAVE_NONE_OPEN:
                raise InputError(f"For {option('none_open')}, give orders or pipeline: not {name}.")

    def fitted(self, table: Table) -> Table:
        """The `table`, to be read with the titles that are named or passed over."""
        named = titles_for(table.name, self.columns)
        if not table.is_free:
            table = as_export(table, named, is_open=table.name != "stock")
            named = dict(table.named)
        return replace(table, named=named, skipped=_keywords(table.name, self.skip))

    def applied(
        self, sheets: Mapping[str, Sheet], source: Source, state: Mapping[str, Table]
    ) -> dict[str, Sheet]:
        """The `sheets` of that `source` as answered. `state` has the tables that aren't histories.

        Raises:
            InputError: An answer doesn't fit them.
        """
        self._check_titles(sheets)
        self._check_skipped(sheets)
        answered = {}
        for name, sheet in sheets.items():
            cells = sheet.cells.drop(columns=_among(sheet, _keywords(name, self.skip)))
            if name in state:
                cells = self._with_meanings(state[name], cells)
            answered[name] = self._told(replace(sheet, cells=cells), name, source)
        for name in self.none_open:
            if name in sheets and len(sheets[name].cells):
                raise InputError(
                    f"{sheets[name].file} has rows. Leave out that or {option('none_open', name)}."
                )
            titles = [each.name for each in state[name].declared if each.required]
            answered[name] = Sheet(name, pd.DataFrame(columns=titles, dtype=object))
        return answered

    def _told(self, sheet: Sheet, name: str, source: Source) -> Sheet:
        """What is said of one file goes before what is said of all."""
        own = source.get(name) if isinstance(source, Mapping) else None
        if not isinstance(own, TableFile):
            return sheet.told(self.day_first, self.decimal)
        day_first = self.day_first if own.day_first is None else own.day_first
        return sheet.told(day_first, own.decimal or self.decimal)

    def _with_meanings(self, table: Table, cells: pd.DataFrame) -> pd.DataFrame:
        if not self.read_as:
            return cells
        meanings = {spelling.folded(theirs): ours for theirs, ours in self.read_as.items()}
        naming = {column.name for column in table.declared if column.names}
        cells = cells.copy()
        for title in (title for title in cells if title in naming or is_status(title)):
            texts = cells[title].unique()
            meant = {text: meanings.get(spelling.folded(text), text) for text in texts}
            cells[title] = cells[title].map(meant).astype(object)
        return cells

    def _check_titles(self, sheets: Mapping[str, Sheet]) -> None:
        for name, title in self.columns.items():
            keyword = spelling.keyword(title)
            having = [table for table, sheet in sheets.items() if keyword in sheet.written]
            if not any(titles_for(table, {name: title}) for table in having):
                raise InputError(
                    f"The snapshot has no column {title!r} that could be {name}. Check the title."
                )

    def _check_skipped(self, sheets: Mapping[str, Sheet]) -> None:
        for title in self.skip:
            if not any(_among(sheet, _keywords(name, [title])) for name, sheet in sheets.items()):
                raise InputError(
                    f"For {option('skip')}, the snapshot has no spare column {title!r}."
                )


def _keywords(table: str, skip: Iterable[str]) -> frozenset[str]:
    """A title may itself hold a full stop, so only the table's own name counts as a prefix."""
    return frozenset(spelling.keyword(title.removeprefix(f"{table}.")) for title in skip)


def _among(sheet: Sheet, keywords: Collection[str]) -> list[str]:
    return [title for title in sheet.cells if spelling.keyword(title) in keywords]
