"""The steps that work on tables: join, filter, and a user's function."""

import operator
import re
import runpy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import analytics
import twin
from twin import toolkit

JOINS = ("left", "inner", "outer")
_SIGNS = {
    "<=": operator.le,
    ">=": operator.ge,
    "<": operator.lt,
    ">": operator.gt,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
}
_CONDITION = re.compile(rf"({'|'.join(_SIGNS)})?\s*(.*)", re.DOTALL)


def _key(column: pd.Series) -> pd.Series:
    return column.map(toolkit.as_text).astype("str").str.casefold()


def join(left: pd.DataFrame, right: pd.DataFrame, action: Mapping[str, Any]) -> pd.DataFrame:
    """Keys match in any letter case, and a blank one matches nothing."""
    if (how := toolkit.keyword(action.get("how", JOINS)[0])) not in JOINS:
        raise twin.InputError(f"There is no join {how!r}. {toolkit.advise(how, JOINS)}")
    own, other = (
        [analytics.title(table, name) for name in action["on"]] for table in (left, right)
    )
    keys = [f"\0{name}" for name in own]
    left, right = (
        table.assign(
            **{
                key: _key(table[name]).replace("", blank)
                for key, name in zip(keys, names, strict=True)
            }
        )
        for table, names, blank in ((left, own, "\0left"), (right, other, "\0right"))
    )
    if (is_twice := right.duplicated(keys) & right[other].notna().all(axis=1)).any():
        example = ", ".join(map(toolkit.as_text, right[other][is_twice].iloc[0]))
        raise twin.InputError(
            f"The second table has {example} twice, which would double the first one's rows."
        )
    if not len(left[keys].merge(right[keys])):
        raise twin.InputError(
            f"No row of the second table has the {', '.join(own)} of one in the first."
        )
    if "set" in action:
        left = (
            left[left.set_index(keys).index.isin(right.set_index(keys).index)]
            if how == "inner"
            else left
        )
        found = left[keys].merge(right.drop_duplicates(keys), "left", keys).set_axis(left.index)
        for name, source in action["set"].items():
            new, name = found[analytics.title(right, source)], analytics.title(left, name)
            left[name] = new.map(toolkit.as_text).where(
                new.notna(), left[name].map(toolkit.as_text)
            )
        return left.drop(columns=keys)
    right = right.rename(columns={name: f"{key}!" for name, key in zip(other, keys, strict=True)})
    table = left.merge(
        right,
        how,
        keys,
        suffixes=(
            "",
            " (2)"
            if not any(name.endswith(" (2)") for name in left)
            else f" ({len(left.columns)})",
        ),
    )
    for name, key in zip(own, keys, strict=True):
        if how == "outer":
            table[name] = (
                table[name]
                .map(toolkit.as_text)
                .where(table[name].notna(), table[f"{key}!"].map(toolkit.as_text))
            )
        table = table.drop(columns=[key, f"{key}!"])
    return table


def _meets(table: pd.DataFrame, name: str, sign: str, value: str) -> pd.Series:
    """A cell that is no number, or no date, meets no comparison with one."""
    column = table[analytics.title(table, name)]
    is_number = bool(re.fullmatch(r"[-+]?[\d,]*\.?\d+", value))
    if sign in ("=", "!=") and not (is_number and column.dtype.kind == "f"):
        return _SIGNS[sign](_key(column), value.casefold())
    records = toolkit.Records.read({name: column, f"{name}, so that blank rows stay": 1}, [name])
    if is_number:
        return pd.Series(
            _SIGNS[sign](records.numbers(name).values, toolkit.read_number(value)), table.index
        )
    moment, days = (
        pd.Timestamp(toolkit.read_date(value)),
        pd.Series(toolkit.as_dates(records.dates(name)[0].values), table.index),
    )
    return _SIGNS[sign](days.dt.normalize() if moment == moment.normalize() else days, moment)


def kept(table: pd.DataFrame, conditions: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """The rows that, in each column, have one of the plain values and meet all the comparisons."""
    for name, texts in conditions.items():
        parts = [
            ((found[1] or "=").replace("==", "="), found[2])
            for text in texts
            if (found := _CONDITION.fullmatch(text.strip()))
        ]
        if equal := [_meets(table, name, sign, value) for sign, value in parts if sign == "="]:
            table = table[pd.concat(equal, axis=1).any(axis=1)]
        for sign, value in (each for each in parts if each[0] != "=" and len(table)):
            table = table[_meets(table, name, sign, value).fillna(False)]
    return table


def called(
    file: Path, name: str, inputs: Mapping[str, pd.DataFrame], outputs: Sequence[str]
) -> list[pd.DataFrame]:
    """The function takes the inputs by name, and returns a DataFrame, or a dict with one for each output."""
    try:
        found = runpy.run_path(str(file))[name](**inputs)
    except Exception as error:
        raise twin.InputError(f"{file.name}:{name} raised {error!r}.") from error
    named = found if isinstance(found, Mapping) else {outputs[0]: found}
    if lacking := [each for each in outputs if not isinstance(named.get(each), pd.DataFrame)]:
        raise twin.InputError(f"{file.name}:{name} returned no DataFrame for {lacking[0]}.")
    return [named[each] for each in outputs]
