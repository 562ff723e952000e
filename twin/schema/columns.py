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
    RANDOM_MOMENT = "random moment"
    RANDOM = "random number"
    RANDOM_DURATION = "random duration"


@dataclass(frozen=True)
class Column:
    """One column.

    `default` is the cell that a blank stands for; without one, a blank stays blank and `meaning` says what follows.
    `low` and `high` bound a number, or a distribution's mean. `endless` is the word for infinity, if that is allowed.
    A name refers to a row of the table `names`; `sites` lists the kinds of site that it may be.
    """

    name: str
    kind: Kind
    meaning: str
    default: str = ""
    required: bool = False
    low: float = 0.0
    high: float = math.inf
    positive: bool = False
    endless: str = ""
    choices: tuple[str, ...] = ()
    names: str = ""
    sites: tuple[str, ...] = ()

    @property
    def is_amount(self) -> bool:
        return self.kind in (
            Kind.NUMBER,
            Kind.COUNT,
            Kind.DURATION,
            Kind.RANDOM,
            Kind.RANDOM_DURATION,
        )

    @property
    def is_random(self) -> bool:
        return self.kind in (Kind.RANDOM, Kind.RANDOM_DURATION, Kind.RANDOM_MOMENT)

    @property
    def takes_selectors(self) -> bool:
        return self.names in ("sites", "products")


@dataclass(frozen=True)
class Table:
    """One table. Rows may not share their `key`; where there is no key, rows add up."""

    name: str
    meaning: str
    declared: tuple[Column, ...]
    key: tuple[str, ...] = ()
    has_attributes: bool = False
    is_free: bool = False
    """Whether it is the user's own, with any columns. Those declared only help to find its header."""
    named: Mapping[str, str] = field(default_factory=dict)
    """The title that the user gives for a column of an export."""
    usual: Mapping[str, str] = field(default_factory=dict)
    """A pattern of the titles that exports have for a column, in small letters and digits alone."""
    columns: Mapping[str, Column] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", {column.name: column for column in self.declared})

    def option_name(self, column: str) -> str:
        """How the option that names a `column` spells it."""
        return f"{self.name}.{column}" if self.name else column

    @classmethod
    def free(cls, name: str, expected: Iterable[str] = ()) -> "Table":
        return cls(name, "", tuple(Column(each, Kind.TEXT, "") for each in expected), is_free=True)
