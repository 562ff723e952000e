"""The vocabulary that the tables are declared in."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum


class Kind(Enum):
    """What a cell holds. The value is the word that the reference page uses."""

    TEXT = "text"
    NAME = "name"
    KEYWORD = "keyword"
    FLAG = "yes or no"
    NUMBER = "number"
    COUNT = "whole number"
    DURATION = "duration"
    DATE = "date"
    MOMENT = "moment"
    WEEKDAYS = "weekdays"
    TIME_OF_DAY = "time of day"
    WHEN = "weekdays, month or moment"
    FORECAST_METHOD = "forecast method"
    RANDOM_MOMENT = "random moment"
    RANDOM = "random number"
    RANDOM_DURATION = "random duration"


_AMOUNTS = (Kind.NUMBER, Kind.COUNT, Kind.DURATION, Kind.RANDOM, Kind.RANDOM_DURATION)
_RANDOM = (Kind.RANDOM, Kind.RANDOM_DURATION, Kind.RANDOM_MOMENT)


@dataclass(frozen=True)
class Column:
    """One column of a table.

    Attributes:
        name: Its title.
        kind: What its cells hold.
        meaning: For the reference page. Without a `default`, it says what follows from a blank.
        default: The cell that a blank stands for, if there is one.
        required: Whether a blank is a fault.
        low: The least that a number, or a distribution's mean, may be.
        high: The most.
        positive: Whether 0 is a fault.
        of_percent: Where a percentage belongs, if one here can only be a slip.
        unit: That of a bare number, such as `km`, if a cell may name another.
        endless: The word for infinity, if that is allowed.
        choices: The keywords that it allows.
        names: The table whose rows a name refers to.
        sites: The kinds of site that a name may be.
        was_attribute: Whether an earlier release took a column of this name for the user's own.
        takes_working_days: Whether a time may have the unit `wd`.
    """

    name: str
    kind: Kind
    meaning: str
    default: str = ""
    required: bool = False
    low: float = 0.0
    high: float = math.inf
    positive: bool = False
    of_percent: str = ""
    endless: str = ""
    choices: tuple[str, ...] = ()
    names: str = ""
    sites: tuple[str, ...] = ()
    was_attribute: bool = False
    unit: str = ""
    takes_working_days: bool = False

    @property
    def is_amount(self) -> bool:
        """Whether its cells are quantities or lengths of time, which can be scaled."""
        return self.kind in _AMOUNTS

    @property
    def is_random(self) -> bool:
        """Whether a cell may be a distribution."""
        return self.kind in _RANDOM

    @property
    def takes_selectors(self) -> bool:
        """Whether a cell may be a filter or `*`, as well as a name."""
        return self.names in ("sites", "products")


@dataclass(frozen=True)
class Table:
    """One table of a model, or of records.

    Attributes:
        name: That of its file or sheet.
        meaning: For the reference page.
        declared: Its columns, in order.
        key: The columns that no two rows may share. Without a key, rows add up.
        has_attributes: Whether the user may add columns, to filter and group by.
        is_free: Whether it is the user's own. Its declared columns only help to find the header.
        keeps_all: Whether even columns without a heading of their own are kept, to be mended.
        named: The title that the user gives for a column of an export.
        usual: A pattern of the titles that exports have for a column, in small letters and digits.
        skipped: The keywords of the titles that the user passes over; None if that isn't offered.
        columns: The declared columns, by name.
    """

    name: str
    meaning: str
    declared: tuple[Column, ...]
    key: tuple[str, ...] = ()
    has_attributes: bool = False
    is_free: bool = False
    keeps_all: bool = False
    named: Mapping[str, str] = field(default_factory=dict)
    usual: Mapping[str, str] = field(default_factory=dict)
    skipped: frozenset[str] | None = None
    columns: Mapping[str, Column] = field(init=False)

    def __post_init__(self) -> None:
        by_name = {column.name: column for column in self.declared}
        object.__setattr__(self, "columns", by_name)

    @property
    def naming(self) -> tuple[str, ...]:
        """The columns that tell a row by name: the key, or else the first."""
        return self.key or (self.declared[0].name,)

    def option_name(self, column: str) -> str:
        """How the option that names a `column` spells it."""
        return f"{self.name}.{column}" if self.name else column

    @classmethod
    def free(cls, name: str, expected: Iterable[str] = ()) -> "Table":
        """A table of the user's own, whose header probably has the `expected` titles."""
        columns = tuple(Column(title, Kind.TEXT, "") for title in expected)
        return cls(name, "", columns, is_free=True)
