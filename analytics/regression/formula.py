"""Formulas such as `log(cost) ~ (weight + C(mode)) * s(distance)`.

Formulaic parses the signs and brackets. It sees no titles, and never evaluates anything, since it would run Python.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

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

Term = tuple[Factor, ...]
Terms = dict[frozenset[Factor], Term]
"""In order, and each once, since a:b is b:a."""


@dataclass(frozen=True)
class Formula:
    response: Factor
    terms: tuple[Term, ...]
    has_intercept: bool = True

    @classmethod
    def read(cls, text: str, frame: pd.DataFrame, reserved: Sequence[str] = ()) -> "Formula":
        """`.` is every other column of `frame` that could explain anything, but for the `reserved`."""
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
        response = read_factor(pieces[0], frame)
        reader = _Reader(frame, [response.column, *reserved])
        terms = _as_labelled(reader.read(pieces[2:]).values(), frame)
        for factor in dict.fromkeys(factor for term in terms for factor in term):
            _refuse_spoilt_numbers(factor, frame)
        return cls(response, terms, reader.has_intercept)

    @property
    def columns(self) -> list[str]:
        return list(
            dict.fromkeys(
                [self.response.column, *(factor.column for term in self.terms for factor in term)]
            )
        )


def _as_labelled(terms: Collection[Term], frame: pd.DataFrame) -> tuple[Term, ...]:
    """Text that is in C() once is labels throughout, as in `. + C(sku)`."""
    labelled = {
        Factor(factor.column): factor
        for term in terms
        for factor in term
        if factor.function == "C"
        and not (is_number(frame[factor.column]) or is_date(frame[factor.column]))
    }
    renamed = (
        tuple(dict.fromkeys(labelled.get(factor, factor) for factor in term)) for term in terms
    )
    return tuple(_keyed(renamed).values())


def _refuse_spoilt_numbers(factor: Factor, frame: pd.DataFrame) -> None:
    """Amounts with a remark among them look just like codes, so the user has to say which they are."""
    name = factor.column
    if not factor.function and (cell := text_among_numbers(frame[name])) is not None:
        raise twin.InputError(
            f"{name} is mostly numbers, but has {cell[:40]!r}. If they are amounts, correct or empty such cells. "
            f"If they are labels, write C({name}) in a formula; or leave the column out, as in . - {name}."
        )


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


def _keyed(terms: Iterable[Term]) -> Terms:
    found: Terms = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
    return found


class _Reader:
    """Expands the right side of a formula. `.` leaves out the columns that are `taken`."""

    def __init__(self, frame: pd.DataFrame, taken: Sequence[str]) -> None:
        self._frame = frame
        self._taken = taken
        self._keywords = set(map(toolkit.keyword, frame))
        self._operands: dict[str, Factor | str] = {}
        self._interactions = 0
        self.has_intercept = True

    def read(self, pieces: list[str]) -> Terms:
        from formulaic.errors import FormulaicError  # type: ignore[import-untyped]
        from formulaic.parser import DefaultFormulaParser  # type: ignore[import-untyped]

        try:
            tree = DefaultFormulaParser(include_intercept=False).get_ast(self._masked(pieces))
        except FormulaicError:
            raise twin.InputError("The formula's signs and brackets don't fit together.") from None
        return self._expanded(tree, is_outermost=True)

    def _masked(self, pieces: list[str]) -> str:
        """With a plain name for each operand, as titles may hold spaces and brackets. It starts from the intercept."""
        words = [self._name("1")]
        signs = ["+", *pieces[1::2]]
        depth = 0
        for sign, piece, following in zip(signs, pieces[::2], [*signs[1:], ""], strict=True):
            if not piece and sign == "+" and following in ("+", "-"):
                continue
            opened, operand, closed = self._operand(piece, following or sign)
            if depth + opened > MOST_NESTING:
                raise twin.InputError(f"A formula's brackets can go {MOST_NESTING} deep.")
            depth += opened - closed
            if depth < 0:
                raise twin.InputError(f"A bracket in {piece[:40]!r} was never opened.")
            words += [sign, *["("] * opened, self._name(operand), *[")"] * closed]
        if depth:
            raise twin.InputError("A bracket in the formula is never closed.")
        return " ".join(words)

    def _name(self, operand: Factor | str) -> str:
        name = f"x{len(self._operands)}"
        self._operands[name] = operand
        return name

    def _operand(self, piece: str, sign: str) -> tuple[int, Factor | str, int]:
        """And the brackets before and after it. Those that belong to a title, as in `Weight (kg)`, don't count."""
        if not piece.strip("() \t\n"):
            hint = " Write a square as square(x)." if sign == "*" else ""
            raise twin.InputError(
                f"A term is missing next to a {sign} or a bracket in the formula.{hint}"
            )
        starts = [0, *(each.end() for each in re.finditer(r"\(", re.split(r"[^(\s]", piece)[0]))]
        ends = [
            0,
            *(each.end() for each in re.finditer(r"\)", re.split(r"[^)\s]", piece[::-1])[0])),
        ]
        if max(len(starts), len(ends)) > 2 * MOST_NESTING:
            raise twin.InputError(f"A formula's brackets can go {MOST_NESTING} deep.")
        for (opened, start), (closed, end) in product(enumerate(starts), enumerate(ends)):
            text = piece[start : len(piece) - end].strip()
            if text in _SYMBOLS:
                return opened, text, closed
            if toolkit.keyword(parse_factor(text, self._frame).column) in self._keywords:
                return opened, read_factor(text, self._frame), closed
        text = piece[starts[-1] :]
        surplus = min(max(text.count(")") - text.count("("), 0), len(ends) - 1)
        raise self._unknown(text[: len(text) - ends[surplus]].strip())

    def _unknown(self, text: str) -> twin.InputError:
        name = parse_factor(text, self._frame).column
        said = f"There is no column {name[:80]!r}."
        if re.match(r"\w+\(", name):
            return twin.InputError(
                f"{said} The functions are {', '.join(FUNCTION_NAMES)}, each of one column."
            )
        for known in self._frame:
            if name in map(str.strip, re.split(f"[{_SIGNS}]", known)):
                return twin.InputError(
                    f"{said} Put backticks round a title with a sign in it: `{known}`."
                )
        return twin.InputError(f"{said} {toolkit.advise(name, list(self._frame)[:40])}")

    def _expanded(self, node: Any, is_outermost: bool = False) -> Terms:
        # A long sum is a deep tree, so its left edge is walked in a loop.
        steps = []
        while hasattr(node, "operator"):
            steps.append((node.operator.symbol, node.args[1]))
            node = node.args[0]
        terms = {} if is_outermost else self._terms_of(self._operands[node.token])
        for sign, right in reversed(steps):
            operand = self._operands.get(getattr(right, "token", ""))
            if is_outermost and operand in ("0", "1"):
                self.has_intercept = (sign == "+") == (operand == "1")
            else:
                terms = self._combined(terms, sign, self._expanded(right))
        return terms

    def _combined(self, left: Terms, sign: str, right: Terms) -> Terms:
        if sign == "-":
            return {key: term for key, term in left.items() if key not in right}
        both = left | {key: term for key, term in right.items() if key not in left}
        if sign == "+":
            return both
        self._interactions += len(left) * len(right)
        if self._interactions > MOST_INTERACTIONS:
            raise twin.InputError(
                f"The formula has over {MOST_INTERACTIONS:,} interactions. Cross fewer terms."
            )
        crossed = [
            tuple(dict.fromkeys(one + other))
            for one, other in product(left.values(), right.values())
        ]
        return _keyed(crossed if sign == ":" else sorted([*both.values(), *crossed], key=len))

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
        """Neither constants, dates nor names of single rows."""
        most = min(MOST_LEVELS, len(self._frame) // 4)
        terms = []
        for name, column in self._frame.items():
            if name in self._taken or is_date(column) or (count := column.nunique()) < 2:
                continue
            if is_number(column) or count <= most or text_among_numbers(column) is not None:
                terms.append((Factor(str(name)),))
        return _keyed(terms)
