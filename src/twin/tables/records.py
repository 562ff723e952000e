"""A table of the user's own, such as an export of past orders, read a column at a time.

Unlike a model's table it may be untidy: what can't be read is left out and counted. What is ambiguous never is.
"""

import datetime as dt
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from twin import spelling
from twin.faults import AmbiguityError, CellError, Fault, InputError, ModelError
from twin.schema import Table
from twin.tables import cells, dates
from twin.tables.rows import Array
from twin.tables.sheets import Sheet
from twin.tables.sources import TableSource, read_sheet

EPOCH = dt.datetime(1970, 1, 1)
YEARS = range(1950, 2101)
"""Other years are a system's way of saying "no date"."""
_UNGROUPED = r"-?(?:\d{1,15}|(?:0|\d{4,15})\.\d+|\d{1,15}\.(?:\d{1,2}|\d{4,}))"
"""Numbers that no decimal mark makes ambiguous."""
_TOTAL = r"(?i)(?:.* |sub-?)?totals?:?|sum:?|total .*"
_MISSING = r"(?i)|n/?a|nan|null|none|[-–.?]|#.*"
_SERIAL = re.compile(r"[2-7]\d{4}(\.\d+)?")
_SERIAL_EPOCH = 25_569
"""A spreadsheet's number for 1 January 1970."""
_BEFORE_COLON = r"^(?P<day>.*?)[ T,]+(?P<hour>\d\d?)$"
_AFTER_COLON = (
    r"^(?P<minute>\d\d)(?::(?P<second>\d\d))?(?:[.,]\d+)?\s*(?P<mark>[AaPp]\.?[Mm]\.?)?"
    r"\s*(?:Z|UTC|[-+]\d\d(?::?\d\d)?)?:$"
)


class Reading(NamedTuple):
    """`values` is NaN where the `texts` are blank or unreadable. Dates are days since 1970."""

    title: str
    kind: str
    texts: Array
    values: Array


class Sieve:
    """Keeps track of which rows are left out, each under the first reason that it meets."""

    def __init__(self, rows: int) -> None:
        self.kept, self.left_out = np.ones(rows, bool), dict[str, int]()

    def drop(self, rows: Array, reason: str) -> None:
        if count := int((rows & self.kept).sum()):
            self.left_out[reason] = self.left_out.get(reason, 0) + count
            self.kept &= ~rows

    def require(self, reading: Reading, may_be_blank: bool = False) -> Array:
        is_blank, name = reading.texts == "", reading.title
        self.drop(is_blank & (not may_be_blank), f"{name} is blank")
        if (unreadable := np.isnan(reading.values) & ~is_blank & self.kept).any():
            commonest = Counter(reading.texts[unreadable].tolist()).most_common(1)[0][0]
            self.drop(unreadable, f"{name} is not {reading.kind}, such as {spelling.quote(commonest)}")
        return reading.values


def describe_left_out(left_out: Mapping[str, int]) -> str:
    return "; ".join(f"{count:,} where {reason}" for reason, count in left_out.items())


@dataclass(frozen=True, eq=False)
class Records:
    """`day_first` and `decimal` settle what a column's own cells don't. Faults raise InputError."""

    sheet: Sheet
    day_first: bool | None = None
    decimal: str | None = None
    has_options: bool = False
    """Whether the user could have given those two."""

    @classmethod
    def read(
        cls,
        source: TableSource,
        expected: Iterable[str | None] = (),
        sheet: str | None = None,
        day_first: bool | None = None,
        decimal: str | None = None,
    ) -> "Records":
        if decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark is {decimal!r}. Give . or a comma.")
        table = Table.free("", (spelling.keyword(each) for each in expected if each))
        records = cls(read_sheet(source, table, sheet), day_first, decimal, has_options=True)
        if not len(records):
            raise records.fault(None, "it has no rows under a header", "Check the file")
        return records

    def __len__(self) -> int:
        return len(self.sheet.cells)

    @property
    def titles(self) -> list[str]:
        return list(self.sheet.cells)

    def fault(self, column: str | None, problem: str, remedy: str, row: int | None = None) -> ModelError:
        return ModelError([Fault(self.sheet.file, row, column, problem, remedy)])

    def find(self, *names: str) -> str | None:
        """The title of the first of these columns that it has."""
        known = {spelling.keyword(title): title for title in reversed(self.titles)}
        found = (name if name in self.sheet.cells else known.get(spelling.keyword(name)) for name in names)
        return next(filter(None, found), None)

    def title(self, name: str) -> str:
        if (title := self.find(name)) is None:
            listed = f"It has {', '.join(self.titles[:40])}"
            raise self.fault(None, f"there is no column {name!r}", spelling.suggest(name, self.titles, listed))
        return title

    def sieve(self) -> Sieve:
        """Without the rows of totals: those so labelled that come last, or leave a cell blank."""
        cells, sieve = self.sheet.cells, Sieve(len(self))
        is_labelled = np.zeros(len(self), bool)
        for title in self.titles[:3]:
            is_labelled |= cells[title].astype("str").str.fullmatch(_TOTAL).to_numpy()
        places = np.flatnonzero(is_labelled)
        is_labelled[places] = (cells.iloc[places] == "").any(axis=1).to_numpy() | (places == len(self) - 1) & (
            len(places) == 1
        )
        sieve.drop(is_labelled, "the row is a total")
        return sieve

    def texts(self, name: str) -> Array:
        return np.asarray(self.sheet.cells[self.title(name)].to_numpy())

    def numbers(self, *names: str, are_times: bool = False) -> Reading:
        """Of one column, or of several one after another. Times may have units, and come back in days."""
        texts = np.concatenate([self.texts(name) for name in names])
        codes, distinct = pd.factorize(texts)
        written = pd.Series(distinct, dtype="str")
        is_plain = written.str.fullmatch(_UNGROUPED).to_numpy()
        values = np.full(len(distinct), np.nan)
        values[is_plain] = written[is_plain].astype(float)
        others = [text for text in distinct[~is_plain] if text]
        shown = [*others, *written[is_plain & written.str.contains(".", regex=False)][:1]]
        mark = self.decimal or cells.decimal_mark(shown, None)
        mark = mark or (None if any("," in text for text in others) else self.sheet.mark)
        read = spelling.duration if are_times else spelling.number
        values[~is_plain] = self._each(distinct[~is_plain], lambda text: read(text, mark), names, "--decimal . or ,")
        return Reading(self.title(names[0]) if len(names) == 1 else "a cell", "a number", texts, values[codes])

    def dates(self, *names: str, are_certain: bool = True) -> list[Reading]:
        """Each column settles its own order of day and month, or failing that the others do.

        In columns that `are_certain` to hold dates, a spreadsheet's numbers for them are read too.
        """
        texts = [self.texts(name) for name in names]
        parts = [_split_clock(column) for column in texts]
        own = [dates.day_first(days) for days, _, _ in parts]
        shared = dates.day_first(np.concatenate([days for days, _, _ in parts])) if None in own else None
        readings = []
        for name, column, (days, day, time), shown in zip(names, texts, parts, own, strict=True):
            order = next((each for each in (shown, self.day_first, shared) if each is not None), None)
            values = self._each(days, _date_reader(order, are_certain), [name], "--day-first or --month-first")
            readings.append(Reading(self.title(name), "a date", column, values[day] + time))
        return readings

    def _each(self, texts: Array, read: Callable[[str], float], names: Sequence[str], option: str) -> Array:
        values = np.full(len(texts), np.nan)
        for place, text in enumerate(texts):
            try:
                values[place] = read(text) if 0 < len(text) < 100 else np.nan
            except AmbiguityError as error:
                table = self.sheet.cells[list(map(self.title, names))]
                found = np.argwhere(table.map(lambda cell, text=text: cell.startswith(text)).to_numpy())
                row, column = (int(table.index[found[0, 0]]), table.columns[found[0, 1]]) if len(found) else (0, None)
                remedy = f"Say which, with {option}" if self.has_options else error.remedy
                raise self.fault(column, error.problem, remedy, row or None) from None
            except CellError:
                pass
        return values

    def typed(self, name: str, is_loose: bool = False) -> pd.Series:
        """Numbers or dates, if nine in ten of its filled cells are; else text. What is unreadable is missing.

        If it `is_loose`, a third will do where they seldom repeat, as amounts among remarks don't and codes do.
        """
        texts = self.texts(name)
        some = np.arange(0, len(texts), len(texts) // 5000 + 1)
        some = some[~pd.Series(texts[some], dtype="str").str.fullmatch(_MISSING).to_numpy()]
        some = some[:: len(some) // 200 + 1] if len(some) else np.flatnonzero(texts != "")[:200]
        if not len(some) or all(re.fullmatch(_MISSING, text) for text in texts[some]):
            return pd.Series(np.nan, range(len(texts)))

        def suffice(are_read: Sequence[bool] | Array) -> bool:
            own = texts[some][are_read]
            return len(own) >= 0.9 * len(some) or (is_loose and len(set(own)) >= max(0.3 * len(some), 0.7 * len(own)))

        # Codes such as 007 are names.
        are_codes = any(re.fullmatch(r"0\d+", text) for text in texts[some])
        if not are_codes and suffice([bool(spelling.readings(text)) for text in texts[some]]):
            return pd.Series(self.numbers(name).values)
        trial = Records(Sheet("", self.sheet.cells[[self.title(name)]].iloc[some]), day_first=True)
        if suffice(np.isfinite(trial.dates(name, are_certain=False)[0].values)):
            return pd.Series(as_dates(self.dates(name)[0].values))
        return pd.Series(texts, dtype="str").where(texts != "")

    def transposed_titles(self) -> "Records":
        """Its titles, as the one column `title`."""
        sheet = Sheet(self.sheet.file, pd.DataFrame({"title": self.titles}, [0] * len(self.titles), dtype=object))
        return Records(sheet, self.day_first, self.decimal, self.has_options)


def _date_reader(day_first: bool | None, takes_serials: bool) -> Callable[[str], float]:
    def read(text: str) -> float:
        if takes_serials and _SERIAL.fullmatch(text):
            return float(text) - _SERIAL_EPOCH
        date = dates.whole_month(text) if len(text) < 8 or not text[0].isdigit() else None
        if date is None and dates.looks_like_date(text):
            date = dates.date(text, day_first)
        return (date - EPOCH) / dt.timedelta(days=1) if date and date.year in YEARS else np.nan

    return read


def _split_clock(texts: Array) -> tuple[Array, Array, Array]:
    """The distinct days; and each cell's day among them, and its time of day. A time zone is passed over."""
    # Stamps are mostly distinct, but what stands before their first colon seldom is, nor what stands after.
    halves = pc.split_pattern(pc.binary_join_element_wise(pa.array(texts, pa.string()), "", ":"), ":", max_splits=1)
    (head, heads), (tail, tails) = (pd.factorize(pc.list_element(halves, each).to_pandas()) for each in (0, 1))
    before, after = heads.str.extract(_BEFORE_COLON), tails.str.extract(_AFTER_COLON)
    has_clock = before.hour.notna().to_numpy()[head] & after.minute.notna().to_numpy()[tail]
    hour, hours = pd.factorize(before.hour.fillna(""))
    mark, marks = pd.factorize(after.mark.fillna(""))
    on_the_hour = np.array([[_hour(f"{each}:00{sign}") for sign in marks] for each in hours])
    minute, second = (after[each].astype(float).fillna(0).to_numpy() for each in ("minute", "second"))
    past = np.where(np.maximum(minute, second) < 60, minute / 1440 + second / 86_400, np.nan)
    time = on_the_hour.reshape(len(hours), len(marks))[hour[head], mark[tail]] + past[tail]
    others, whole = pd.factorize(texts[~has_clock])
    place = head.copy()
    place[~has_clock] = len(heads) + others
    day, used = pd.factorize(place)
    same, days = pd.factorize(np.append(before.day.to_numpy(object), whole)[used])
    return days, same[day], np.where(has_clock, np.where(time <= 1, time, np.nan), 0)


def _hour(text: str) -> float:
    with suppress(CellError):
        return dates.time_of_day(text)
    return np.nan


def as_dates(days: Array) -> Array:
    """Days since 1970 as timestamps, to the second."""
    return np.asarray(pd.to_datetime(np.round(days * 86_400), unit="s").to_numpy("datetime64[s]"))


def as_days(moment: dt.datetime) -> float:
    return (moment - EPOCH) / dt.timedelta(days=1)
