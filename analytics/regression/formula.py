"""Formulas such as `log(cost) ~ (weight + C(mode)) * s(distance)`, in Wilkinson's notation.

Formulaic parses the signs and brackets. It sees no titles, and never evaluates anything, since it
would run Python.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, product
from typing import Any, NamedTuple

import pandas as pd

import twin
from analytics.frames import is_date, is_number
from analytics.regression.factors import (
    FUNCTION_NAMES,
    Factor,
    parse_factor,
    read_factor,
    text_among_numbers,
)
from twin import toolkit

MOST_LEVELS = 200
MOST_LETTERS = 5000
MOST_NESTING = 10
MOST_INTERACTIONS = 2000
_SIGNS = "-+*:~"
_SYMBOLS = ("0", "1", ".")
_TOO_DEEP = f"A formula's brackets can go {MOST_NESTING} deep."

Term = tuple[Factor, ...]
"""One factor, or the interaction of several."""
Terms = dict[frozenset[Factor], Term]
"""In order, and each once, since a:b is b:a."""


@dataclass(frozen=True)
class Formula:
    """A `response` and the `terms` that explain it, with all brackets multiplied out."""

    response: Factor
    terms: tuple[Term, ...]
    has_intercept: bool = True

    @classmethod
    def read(cls, text: str, frame: pd.DataFrame, reserved: Sequence[str] = ()) -> "Formula":
        """`.` is each other column of `frame` that could explain anything, but the `reserved`."""
        left, right = _sides(text)
        response = read_factor(left, frame)
        reader = _FormulaReader(frame, [response.column, *reserved])
        terms = _as_labelled(reader.read(right).values(), frame)
        formula = cls(response, terms, reader.has_intercept)
        for factor in formula.factors:
            _refuse_spoilt_numbers(factor, frame)
        return formula

    @property
    def factors(self) -> list[Factor]:
        """Those of the terms, each once."""
        return list(dict.fromkeys(chain(*self.terms)))

    @property
    def columns(self) -> list[str]:
        """The titles that it uses, each once, with the response's first."""
        titles = [factor.column for factor in (self.response, *self.factors)]
        return list(dict.fromkeys(titles))


def _sides(text: str) -> tuple[str, list[str]]:
    """What is left of the ~, and the pieces to its right."""
    if len(text) > MOST_LETTERS:
        raise twin.InputError(
            f"A formula can have up to {MOST_LETTERS:,} letters. Write . for all columns."
        )
    pieces = _split(text)
    signs = pieces[1::2]
    if signs.count("~") != 1 or not pieces[0]:
        raise twin.InputError(
            "Write the formula like cost ~ weight + mode, or cost ~ . for all columns."
        )
    if signs[0] != "~":
        raise twin.InputError(
            "The response is one column. Put backticks round a title with + - * or : in it."
        )
    return pieces[0], pieces[2:]


def _split(text: str) -> list[str]:
    """What stands between the signs, and the signs, in turns. Backticks hide signs."""
    if text.count("`") % 2:
        raise twin.InputError("A backtick in the formula is never closed.")
    pieces = [""]
    for part in re.findall(r"`[^`]*`|[^`]", text):
        if part in _SIGNS:
            pieces += [part, ""]
        else:
            pieces[-1] += part
    return [each.strip() for each in pieces]


def _as_labelled(terms: Collection[Term], frame: pd.DataFrame) -> tuple[Term, ...]:
    """Text that is in C() once is labels throughout, as in `. + C(sku)`."""
    labelled = {}
    for factor in chain(*terms):
        if factor.is_labelled_text(frame):
            labelled[Factor(factor.column)] = factor
    renamed = []
    for term in terms:
        renamed.append(_term(labelled.get(factor, factor) for factor in term))
    return tuple(_keyed(renamed).values())


def _refuse_spoilt_numbers(factor: Factor, frame: pd.DataFrame) -> None:
    """Amounts with a remark among them look just like codes, so the user has to say which."""
    if factor.function:
        return
    name = factor.column
    cell = text_among_numbers(frame[name])
    if cell is not None:
        raise twin.InputError(
            f"{name} is mostly numbers, but has {cell[:40]!r}. "
            "If they are amounts, correct or empty such cells. "
            f"If they are labels, write C({name}) in a formula; "
            f"or leave the column out, as in . - {name}."
        )


def _term(factors: Iterable[Factor]) -> Term:
    return tuple(dict.fromkeys(factors))


def _keyed(terms: Iterable[Term]) -> Terms:
    keyed: Terms = {}
    for term in terms:
        keyed.setdefault(frozenset(term), term)
    return keyed


def _without(terms: Terms, others: Terms) -> Terms:
    return {key: term for key, term in terms.items() if key not in others}


def _bracket_cuts(text: str, bracket: str) -> list[int]:
    """How many letters to cut from the start of `text`, to lose 0, 1, 2... such brackets."""
    cuts = [0]
    for length, letter in enumerate(text, 1):
        if letter == bracket:
            cuts.append(length)
        elif not letter.isspace():
            break
    return cuts


class _Operand(NamedTuple):
    """A factor or one of the symbols, with the number of brackets before and after it."""

    value: Factor | str
    opened: int
    closed: int


class _FormulaReader:
    """Expands the right side of a formula. `.` leaves out the columns that are `taken`."""

    def __init__(self, frame: pd.DataFrame, taken: Sequence[str]) -> None:
        self._frame = frame
        self._taken = taken
        self._keywords = set(map(toolkit.keyword, frame))
        self._operands: dict[str, Factor | str] = {}
        self._interactions = 0
        self.has_intercept = True

    def read(self, pieces: list[str]) -> Terms:
        """From the `pieces` that `_split` gives. It also sets `has_intercept`."""
        from formulaic.errors import FormulaicError  # type: ignore[import-untyped]
        from formulaic.parser import DefaultFormulaParser  # type: ignore[import-untyped]

        parser = DefaultFormulaParser(include_intercept=False)
        try:
            tree = parser.get_ast(self._masked(pieces))
        except FormulaicError:
            raise twin.InputError("The formula's signs and brackets don't fit together.") from None
        return self._expanded(tree, is_outermost=True)

    def _masked(self, pieces: list[str]) -> str:
        """With a plain name for each operand, since titles may hold spaces and brackets.

        It starts from the intercept, so that every operand follows a sign.
        """
        words = [self._name("1")]
        texts = pieces[::2]
        signs_before = ["+", *pieces[1::2]]
        signs_after = [*pieces[1::2], ""]
        depth = 0
        for sign, text, next_sign in zip(signs_before, texts, signs_after, strict=True):
            is_spare_plus = sign == "+" and not text and next_sign in ("+", "-")
            if is_spare_plus:
                continue
            operand = self._operand(text, next_sign or sign)
            depth += operand.opened
            if depth > MOST_NESTING:
                raise twin.InputError(_TOO_DEEP)
            depth -= operand.closed
            if depth < 0:
                raise twin.InputError(f"A bracket in {text[:40]!r} was never opened.")
            opening = "(" * operand.opened
            closing = ")" * operand.closed
            words += [sign, opening, self._name(operand.value), closing]
        if depth:
            raise twin.InputError("A bracket in the formula is never closed.")
        return " ".join(words)

    def _name(self, operand: Factor | str) -> str:
        name = f"x{len(self._operands)}"
        self._operands[name] = operand
        return name

    def _operand(self, piece: str, sign: str) -> _Operand:
        """Strips the fewest brackets that leave something known, so `Weight (kg)` keeps its own."""
        if not piece.strip("() \t\n"):
            hint = " Write a square as square(x)." if sign == "*" else ""
            raise twin.InputError(
                f"A term is missing next to a {sign} or a bracket in the formula.{hint}"
            )
        starts = _bracket_cuts(piece, "(")
        ends = _bracket_cuts(piece[::-1], ")")
        if max(len(starts), len(ends)) > 2 * MOST_NESTING:
            raise twin.InputError(_TOO_DEEP)
        for opened, start in enumerate(starts):
            for closed, end in enumerate(ends):
                value = self._known(piece[start : len(piece) - end].strip())
                if value is not None:
                    return _Operand(value, opened, closed)
        text = piece[starts[-1] :]
        unmatched = max(text.count(")") - text.count("("), 0)
        end = ends[min(unmatched, len(ends) - 1)]
        raise self._unknown(text[: len(text) - end].strip())

    def _known(self, text: str) -> Factor | str | None:
        if text in _SYMBOLS:
            return text
        name = parse_factor(text, self._frame).column
        if toolkit.keyword(name) in self._keywords:
            return read_factor(text, self._frame)
        return None

    def _unknown(self, text: str) -> twin.InputError:
        name = parse_factor(text, self._frame).column
        fault = f"There is no column {name[:80]!r}."
        if re.match(r"\w+\(", name):
            functions = ", ".join(FUNCTION_NAMES)
            return twin.InputError(f"{fault} The functions are {functions}, each of one column.")
        for title in self._frame:
            fragments = re.split(f"[{_SIGNS}]", title)
            if name in map(str.strip, fragments):
                return twin.InputError(
                    f"{fault} Put backticks round a title with a sign in it: `{title}`."
                )
        return twin.InputError(f"{fault} {toolkit.advise(name, list(self._frame)[:40])}")

    def _expanded(self, node: Any, is_outermost: bool = False) -> Terms:
        """The terms of a `node` in formulaic's tree."""
        # A long sum is a deep tree, so its left edge is walked in a loop.
        steps = []
        while hasattr(node, "operator"):
            left, right = node.args[:2]
            steps.append((node.operator.symbol, right))
            node = left
        terms = {} if is_outermost else self._terms_of(self._operands[node.token])
        for sign, right in reversed(steps):
            operand = self._operands.get(getattr(right, "token", ""))
            if is_outermost and operand == "1":
                self.has_intercept = sign == "+"
            elif is_outermost and operand == "0":
                self.has_intercept = sign != "+"
            else:
                terms = self._combined(terms, sign, self._expanded(right))
        return terms

    def _combined(self, left: Terms, sign: str, right: Terms) -> Terms:
        if sign == "-":
            return _without(left, right)
        both = left | _without(right, left)
        if sign == "+":
            return both
        self._interactions += len(left) * len(right)
        if self._interactions > MOST_INTERACTIONS:
            raise twin.InputError(
                f"The formula has over {MOST_INTERACTIONS:,} interactions. Cross fewer terms."
            )
        pairs = product(left.values(), right.values())
        crossed = [_term(one + other) for one, other in pairs]
        if sign == ":":
            return _keyed(crossed)
        return _keyed(sorted([*both.values(), *crossed], key=len))

    def _terms_of(self, operand: Factor | str) -> Terms:
        if isinstance(operand, Factor):
            return _keyed([(operand,)])
        if operand != ".":
            raise twin.InputError(
                f"{operand} stands for the intercept, so it goes outside brackets and interactions."
            )
        return self._others

    @cached_property
    def _others(self) -> Terms:
        """What `.` stands for."""
        names = [name for name in self._frame if name not in self._taken]
        useful = [name for name in names if _could_explain(self._frame[name])]
        return _keyed((Factor(str(name)),) for name in useful)


def _could_explain(column: pd.Series) -> bool:
    """Constants, dates and names of single rows can't."""
    if is_date(column):
        return False
    count = column.nunique()
    if count < 2:
        return False
    has_few_levels = count <= min(MOST_LEVELS, len(column) // 4)
    return is_number(column) or has_few_levels or text_among_numbers(column) is not None
