"""How a table writes its numbers and dates, and which of its cells depend on that."""

import datetime as dt
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from twin import spelling
from twin.schema import SETTINGS, TABLES, Column, Kind
from twin.tables import amounts, cells, dates
from twin.tables.cells import Habits
from twin.tables.guessing import SHORT_FORMS
from twin.tables.respelling import is_unsettled, numbers_in, with_mark, with_order
from twin.tables.sheets import Sheet
from twin.tables.typed import DATED, NUMERIC, habits_of

YEAR_FIRST = "%Y-%m-%d"
_SAMPLE = 50
_NUMERIC_DAY = r"^(?P<day>\d\d?(?P<sign>[./-]) ?\d\d?[./-] ?\d{2,4})"
_MAY_TURN_ON_MARK = r"[.,]\d{3}(?:\D|$)|\([^,]*\d,\d"
_WORDED_SETTINGS = [each.name for each in SETTINGS.declared if each.kind is Kind.TEXT]
_OF_NAMES = {
    column.name
    for table in TABLES.values()
    for column in table.declared
    if column.kind is Kind.NAME or column.name == "order"
}


class Notation(NamedTuple):
    """How numbers and dates are written; None where that isn't known.

    Attributes:
        decimal: The decimal mark.
        day_first: Whether 02/03/2027 has the day before the month.
    """

    decimal: str | None = None
    day_first: bool | None = None


class Doubt(NamedTuple):
    """A `text` in a `column` that nothing settles. It `is_date`, or else a number."""

    column: str
    text: str
    is_date: bool


@dataclass(frozen=True, eq=False)
class WrittenTable:
    """The `sheet` of the table or history of that `name`, as far as its notation goes."""

    name: str
    sheet: Sheet
    _habits: dict[str, Habits] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Those that it has of numbers or dates. A history's are judged by their cells."""
        if self.name == "settings":
            known = {"value": Column("value", Kind.MOMENT, "")}
        elif self.name in TABLES:
            known = dict(TABLES[self.name].columns)
        else:
            known = {title: _judged(title, self.texts(title)) for title in self.sheet.cells}
        return {
            title: known[title]
            for title in self.sheet.cells
            if title in known and known[title].kind in (*NUMERIC, *DATED)
        }

    @property
    def dated(self) -> list[str]:
        """The titles of the columns that may hold dates."""
        return [title for title, column in self.columns.items() if column.kind in DATED]

    def texts(self, title: str) -> pd.Series:
        """The cells under that `title`, by row. The model's name and currency are mere words."""
        table = self.sheet.cells
        if title not in table:
            return pd.Series([], dtype=object)
        if self.name == "settings" and "setting" in table:
            return table[title][~table.setting.map(spelling.keyword).isin(_WORDED_SETTINGS)]
        return table[title]

    def habits(self, title: str) -> Habits:
        """Those by which the column of that `title` is read."""
        if self.name in TABLES:
            return self._shared_habits
        if title not in self._habits:
            self._habits[title] = self._habits_of_history(title)
        return self._habits[title]

    @cached_property
    def _shared_habits(self) -> Habits:
        if self.name == "settings":
            mark = cells.decimal_mark(self.texts("value").tolist(), self.sheet.mark)
            return Habits(dt.datetime.min, mark)
        distinct = {title: self.texts(title).unique() for title in self.columns}
        return habits_of(TABLES[self.name], distinct, self.sheet, dt.datetime.min)

    def _habits_of_history(self, title: str) -> Habits:
        if title not in self.dated:
            mark = amounts.mark_of(self.texts(title).unique(), self.sheet)
            return Habits(dt.datetime.min, mark, exact=self.sheet.exact)
        day_first = dates.day_first(self._numeric_days([title])["day"])
        if day_first is None:
            day_first = dates.day_first(self._numeric_days(self.dated)["day"])
        return Habits(dt.datetime.min, None, day_first)

    def _distinct(self, title: str) -> pd.Series:
        return pd.Series(self.texts(title).unique(), dtype="str")

    def _numeric_days(self, titles: Iterable[str]) -> pd.DataFrame:
        """Each `day` such as 25.03.2027 in those columns, and the `sign` between its parts."""
        starts = [self._distinct(title).str.slice(stop=12) for title in titles]
        distinct = pd.concat([pd.Series([], dtype="str"), *starts]).drop_duplicates()
        return distinct.str.extract(_NUMERIC_DAY).dropna().drop_duplicates()

    def date_sign(self, title: str) -> str | None:
        """What parts day and month under a `title`; or if that is blank, in the other columns.

        None where the year comes first, or the order isn't known.
        """
        if self.habits(title).day_first is None:
            return None
        is_blank = (self.texts(title) == "").all()
        return next(iter(self._numeric_days(self.dated if is_blank else [title])["sign"]), None)

    def date_form(self, title: str) -> str:
        """That of the dates under a `title`, as for `strftime`."""
        sign = self.date_sign(title)
        parts = ["%d", "%m", "%Y"] if self.habits(title).day_first else ["%m", "%d", "%Y"]
        return sign.join(parts) if sign else YEAR_FIRST

    def turning_on_mark(self, title: str) -> Iterator[str]:
        """The texts under that `title` that the two decimal marks read differently."""
        if title not in self.columns or self.columns[title].kind not in NUMERIC:
            return
        texts = self._distinct(title)
        for text in texts[texts.str.contains(_MAY_TURN_ON_MARK)]:
            is_exact = text in self.sheet.exact
            if not is_exact and with_mark(text, ".", ".") != with_mark(text, ",", "."):
                yield text

    def turning_on_order(self, title: str) -> list[str]:
        """The texts under that `title` that begin with a day such as 02/03/2027."""
        if title not in self.dated:
            return []
        doubtful = tuple(filter(_has_two_orders, self._numeric_days([title])["day"]))
        return [text for text in self.texts(title).unique() if text.startswith(doubtful)]

    def unsettled_numbers(self, title: str) -> Iterator[str]:
        """The texts under that `title` that can't be read for want of a decimal mark."""
        habits = self.habits(title)
        for text in self.turning_on_mark(title) if habits.mark is None else ():
            if is_unsettled(self.columns[title], text, habits):
                yield text

    def unsettled_dates(self, title: str) -> list[str]:
        """The texts under that `title` that can't be read for want of an order."""
        return self.turning_on_order(title) if self.habits(title).day_first is None else []

    def doubts(self) -> Iterator[Doubt]:
        """The first number and the first date in each column that nothing settles."""
        for title in self.columns:
            if number := next(self.unsettled_numbers(title), ""):
                yield Doubt(title, number, is_date=False)
            if days := self.unsettled_dates(title):
                yield Doubt(title, days[0], is_date=True)

    def with_cells(self, title: str, texts: pd.Series) -> "WrittenTable":
        """With those `texts` under a `title`, in the rows that they have."""
        if texts.empty:
            return self
        table = self.sheet.cells.copy()
        table.loc[texts.index, title] = texts.astype(object)
        return WrittenTable(self.name, replace(self.sheet, cells=table))

    def changed(
        self, title: str, texts: Iterable[str], change: Callable[[str], str]
    ) -> "WrittenTable":
        """With a `change` to those `texts`, wherever they stand under that `title`."""
        changes = {text: change(text) for text in texts}
        return self.with_cells(title, self.texts(title).map(changes).dropna())


def _judged(title: str, texts: pd.Series) -> Column:
    """A product's code may look like a number."""
    name = spelling.keyword(title)
    if SHORT_FORMS.get(name, name) in _OF_NAMES:
        return Column(title, Kind.NAME, "")
    sample = texts[texts != ""].head(_SAMPLE).tolist()
    if 2 * sum(bool(numbers_in(text)) for text in sample) > len(sample):
        return Column(title, Kind.DURATION, "")
    is_dated = 2 * sum(map(dates.is_date, sample)) > len(sample)
    return Column(title, Kind.DATE if is_dated else Kind.TEXT, "")


def _has_two_orders(text: str) -> bool:
    return with_order(text, True, YEAR_FIRST) != with_order(text, False, YEAR_FIRST)
