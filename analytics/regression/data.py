"""The complete rows of a table, as a response and the columns of a formula."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypedDict

import numpy as np
import pandas as pd

import twin
from analytics.frames import in_time_order, is_number, title
from analytics.omissions import left_out, reading_notes
from analytics.regression.centring import Column, repeats
from analytics.regression.design import INTERCEPT, Design, Product, Values, Variable
from analytics.regression.factors import Factor
from analytics.regression.formula import Formula, Term
from analytics.sources import as_frame


class Options(TypedDict, total=False):
    """Each family says which of these it needs."""

    group: str | None
    event: str | None
    endogenous: Sequence[str]
    instruments: Sequence[str]
    coordinates: Sequence[str]
    quantile: float
    lags: int | None


@dataclass(frozen=True)
class Data:
    """The rows as they were; the response `y`; and the `columns` to fit, as products of variables with `values`."""

    frame: pd.DataFrame
    design: Design
    y: pd.Series
    columns: Mapping[str, Product]
    values: Values
    options: Options
    notes: list[str]

    @classmethod
    def of(
        cls,
        source: twin.TableSource,
        text: str,
        options: Options,
        smooth: bool = False,
        has_level: bool = False,
    ) -> "Data":
        """With `smooth`, each plain numeric term becomes a spline. A model that `has_level` keeps its intercept."""
        frame = as_frame(source, [text], labels=[options.get("group")])
        notes = reading_notes(frame)
        frame = in_time_order(frame)
        named = [
            options.get("group"),
            options.get("event"),
            *options.get("instruments", ()),
            *options.get("coordinates", ()),
        ]
        reserved = [title(frame, name) for name in named if name]
        formula = Formula.read(text, frame, reserved)
        if smooth:
            formula = replace(
                formula, terms=tuple(_smoothed(term, frame) for term in formula.terms)
            )
        if has_level and not formula.has_intercept:
            formula = replace(formula, has_intercept=True)
            notes.append("This family always has a level of its own, so the -1 changes nothing.")
        rows = _complete(frame[list(dict.fromkeys([*formula.columns, *reserved]))], notes)
        design = Design(formula, rows)
        y = _response(formula.response, rows, notes)
        count = len(design.columns)
        if not 0 < count < len(y) - 1 or y.nunique() < 2:
            raise twin.InputError(
                f"Nothing can be fitted: {len(y):,} rows, {count:,} terms and {y.nunique():,} different responses."
            )
        whole = cls(rows, design, y, design.columns, design.values(rows), options, notes)
        return whole.without_repeats("These terms only repeat others")

    def only(self, names: Sequence[str]) -> "Data":
        """With those columns, and notes of its own."""
        return replace(
            self, columns={name: self.columns[name] for name in names}, notes=list(self.notes)
        )

    def widened(self, extra: Mapping[str, np.ndarray]) -> "Data":
        """With `extra` columns, but for those that the others already span."""
        variables = {name: Variable(name, "extra") for name in extra}
        columns = {**self.columns, **{name: (each,) for name, each in variables.items()}}
        values = {**self.values, **{each: extra[name] for name, each in variables.items()}}
        repeated = repeats(columns, values, len(self.y), last=extra)
        kept = {name: product for name, product in columns.items() if name not in repeated}
        return replace(self, columns=kept, values=values, notes=[])

    def without_repeats(self, remark: str, groups: np.ndarray | None = None) -> "Data":
        """`remark` begins the note on them. With numbered `groups`, only variation within those counts."""
        try:
            with np.errstate(over="ignore", invalid="ignore"):
                repeated = repeats(self.columns, self.values, len(self.y), groups)
        except OverflowError as error:
            raise twin.InputError(
                f"{error} is too large to work with. Give it in a larger unit."
            ) from None
        if len(repeated) == len(self.columns):
            raise twin.InputError("Nothing can be fitted: every term is 0 in every row.")
        found = self.only([name for name in self.columns if name not in repeated])
        if repeated:
            more = f" and {len(repeated) - 10:,} more" if len(repeated) > 10 else ""
            found.notes.append(f"{remark}, and are left out: {', '.join(repeated[:10])}{more}.")
        return found

    def term(self, name: str) -> np.ndarray:
        """A column's values, in its own unit."""
        return Column(self.columns[name], {}).values(self.values, len(self.y))

    @property
    def level_columns(self) -> list[str]:
        """Those that add up to 1 in every row: the intercept, or else all the levels of a category."""
        if INTERCEPT in self.columns:
            return [INTERCEPT]
        for names in self.design.blocks.values():
            kept = [name for name in names if name in self.columns]
            if kept and (np.sum([self.term(name) for name in kept], axis=0) == 1).all():
                return kept
        return []

    @property
    def groups(self) -> np.ndarray:
        """Numbered from 0."""
        return np.asarray(
            pd.factorize(self.frame[title(self.frame, str(self.options.get("group")))])[0]
        )


def _complete(used: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    used = used.replace([np.inf, -np.inf], np.nan)
    rows = used.dropna()
    notes += left_out(
        len(used) - len(rows), len(used), f"for blanks, most in {used.isna().sum().idxmax()}"
    )
    if len(rows) < 5:
        raise twin.InputError(f"There are only {len(rows)} complete rows. {' '.join(notes)}")
    return rows


def _smoothed(term: Term, frame: pd.DataFrame) -> Term:
    column = frame[term[0].column]
    is_plain = (
        len(term) == 1 and not term[0].function and is_number(column) and column.nunique() > 12
    )
    return (Factor(term[0].column, "s"),) if is_plain else term


def _response(factor: Factor, rows: pd.DataFrame, notes: list[str]) -> pd.Series:
    column = rows[factor.column]
    if (
        not is_number(column)
        and len(levels := sorted(column.astype("str").unique(), key=str.casefold)) == 2
    ):
        notes.append(f"{factor.column} counts as 1 where it is {levels[1]!r}.")
        return (column.astype("str") == levels[1]).astype(float)
    return pd.Series(factor.values(rows), rows.index, name=str(factor))
