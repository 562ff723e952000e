"""The complete rows of a table, as a response and the columns of a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypedDict

import numpy as np
import pandas as pd

import twin
from analytics.frames import in_time_order, is_number, title
from analytics.omissions import left_out, listed, reading_notes
from analytics.regression.centring import CentredProduct, repeats
from analytics.regression.design import INTERCEPT, Design, Product, Values, Variable
from analytics.regression.factors import SPLINE, Factor
from analytics.regression.formula import Formula, Term
from analytics.sources import as_frame


class FamilyOptions(TypedDict, total=False):
    """What `regress` takes besides a formula. Each family says which of these it needs."""

    group: str | None
    event: str | None
    endogenous: Sequence[str]
    instruments: Sequence[str]
    coordinates: Sequence[str]
    quantile: float
    lags: int | None


@dataclass(frozen=True)
class RegressionData:
    """What a regression is fitted to, in the table's units.

    Attributes:
        frame: The complete rows, as they were.
        design: Makes the same columns from other rows.
        y: The response.
        columns: Those to fit, by name, as products of variables.
        values: Of each variable, by row.
        options: The family's.
        notes: Warnings so far, which a fit adds to.
    """

    frame: pd.DataFrame
    design: Design
    y: pd.Series
    columns: Mapping[str, Product]
    values: Values
    options: FamilyOptions
    notes: list[str]

    @classmethod
    def of(
        cls,
        source: twin.TableSource,
        text: str,
        options: FamilyOptions,
        smooth: bool = False,
        has_level: bool = False,
    ) -> Self:
        """Reads the table `source` for the formula `text`.

        With `smooth`, each plain numeric term becomes a spline. A model that `has_level` keeps its
        intercept.
        """
        frame = as_frame(source, [text], labels=[options.get("group")])
        notes = reading_notes(frame)
        frame = in_time_order(frame)
        reserved = _option_columns(frame, options)
        formula = Formula.read(text, frame, reserved)
        if smooth:
            terms = tuple(_smoothed(term, frame) for term in formula.terms)
            formula = replace(formula, terms=terms)
        if has_level and not formula.has_intercept:
            formula = replace(formula, has_intercept=True)
            notes.append("This family always has a level of its own, so the -1 changes nothing.")
        used = list(dict.fromkeys(formula.columns + reserved))
        rows = _complete(frame[used], notes)
        design = Design(formula, rows)
        y = _response(formula.response, rows, notes)
        _check_size(y, len(design.columns))
        whole = cls(rows, design, y, design.columns, design.values(rows), options, notes)
        return whole.without_repeats("These terms only repeat others")

    def only(self, names: Sequence[str]) -> Self:
        """With those columns, and notes of its own."""
        columns = {name: self.columns[name] for name in names}
        return replace(self, columns=columns, notes=list(self.notes))

    def noted(self, note: str) -> Self:
        """With one more `note`."""
        return replace(self, notes=[*self.notes, note])

    def widened(self, extra: Mapping[str, np.ndarray]) -> Self:
        """With `extra` columns, but for those that the others already span."""
        columns = dict(self.columns)
        values = dict(self.values)
        for name, column in extra.items():
            variable = Variable(name, "extra")
            columns[name] = (variable,)
            values[variable] = column
        for name in repeats(columns, values, len(self.y), last=extra):
            del columns[name]
        return replace(self, columns=columns, values=values, notes=[])

    def without_repeats(self, remark: str, groups: np.ndarray | None = None) -> Self:
        """Drops collinear columns, with a note that `remark` begins.

        With numbered `groups`, only variation within those counts.
        """
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                repeated = repeats(self.columns, self.values, len(self.y), groups)
        except OverflowError as error:
            raise twin.InputError(
                f"{error} is too large to work with. Give it in a larger unit."
            ) from None
        if len(repeated) == len(self.columns):
            raise twin.InputError("Nothing can be fitted: every term is 0 in every row.")
        narrowed = self.only([name for name in self.columns if name not in repeated])
        if repeated:
            return narrowed.noted(f"{remark}, and are left out: {listed(repeated)}.")
        return narrowed

    def term(self, name: str) -> np.ndarray:
        """A column's values, in its own unit."""
        plain = CentredProduct(self.columns[name], {})
        return plain.values(self.values, len(self.y))

    @property
    def blocks(self) -> dict[Term, list[str]]:
        """The names of each term's columns, for the terms that have any left."""
        blocks = {}
        for term, names in self.design.blocks.items():
            kept = [name for name in names if name in self.columns]
            if kept:
                blocks[term] = kept
        return blocks

    @property
    def level_columns(self) -> list[str]:
        """Those that add up to 1 in every row: the intercept, or all the levels of a category."""
        if INTERCEPT in self.columns:
            return [INTERCEPT]
        for names in self.blocks.values():
            total = np.sum([self.term(name) for name in names], axis=0)
            if np.all(total == 1):
                return names
        return []

    @property
    def groups(self) -> np.ndarray:
        """By row, its value in the column `group`, numbered from 0."""
        name = title(self.frame, str(self.options.get("group")))
        codes, _ = pd.factorize(self.frame[name])
        return np.asarray(codes)


def _option_columns(frame: pd.DataFrame, options: FamilyOptions) -> list[str]:
    names = [
        options.get("group"),
        options.get("event"),
        *options.get("instruments", ()),
        *options.get("coordinates", ()),
    ]
    return [title(frame, name) for name in names if name]


def _complete(used: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    used = used.replace([np.inf, -np.inf], np.nan)
    rows = used.dropna()
    emptiest = used.isna().sum().idxmax()
    notes += left_out(len(used) - len(rows), len(used), f"for blanks, most in {emptiest}")
    if len(rows) < 5:
        raise twin.InputError(f"There are only {len(rows)} complete rows. {' '.join(notes)}")
    return rows


def _check_size(y: pd.Series, term_count: int) -> None:
    if not 0 < term_count < len(y) - 1 or y.nunique() < 2:
        raise twin.InputError(
            f"Nothing can be fitted: {len(y):,} rows, {term_count:,} terms "
            f"and {y.nunique():,} different responses."
        )


def _smoothed(term: Term, frame: pd.DataFrame) -> Term:
    factor = term[0]
    column = frame[factor.column]
    is_plain = len(term) == 1 and not factor.function
    if is_plain and is_number(column) and column.nunique() > 12:
        return (Factor(factor.column, SPLINE),)
    return term


def _response(factor: Factor, rows: pd.DataFrame, notes: list[str]) -> pd.Series:
    """Of two labels, the later in the alphabet counts as 1."""
    column = rows[factor.column]
    if not is_number(column):
        texts = column.astype("str")
        levels = sorted(texts.unique(), key=str.casefold)
        if len(levels) == 2:
            notes.append(f"{factor.column} counts as 1 where it is {levels[1]!r}.")
            return (texts == levels[1]).astype(float)
    return pd.Series(factor.values(rows), rows.index, name=str(factor))
