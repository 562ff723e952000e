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

JOINS = ("left", "inner", "outer")
_SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt, "!=": operator.ne, "=": operator.eq}
_CONDITION = re.compile(rf"({'|'.join(_SIGNS)})?\s*(.*)", re.DOTALL)


def _key(column: pd.Series) -> pd.Series:
    return column.map(twin.as_text).astype("str").str.casefold()


def join(left: pd.DataFrame, right: pd.DataFrame, action: Mapping[str, Any]) -> pd.DataFrame:
    """Keys match in any letter case, and a blank one matches nothing."""
    if (how := twin.keyword(action.get("how", JOINS)[0])) not in JOINS:
        raise twin.InputError(f"There is no join {how!r}. {twin.advise(how, JOINS)}")
    own, other = ([analytics.title(table, name) for name in action["on"]] for table in (left, right))
    keys = [f"\0{name}" for name in own]
    left, right = (
        table.assign(**{key: _key(table[name]).replace("", blank) for key, name in zip(keys, names, strict=True)})
        for table, names, blank in ((left, own, "\0left"), (right, other, "\0right"))
    )
    if (is_twice := right.duplicated(keys) & right[other].notna().all(axis=1)).any():
        example = ", ".join(map(twin.as_text, right[other][is_twice].iloc[0]))
        raise twin.InputError(f"The second table has {example} twice, which would double the first one's rows.")
    if "set" in action:
        found = left[keys].merge(right.drop_duplicates(keys), "left", keys).set_axis(left.index)
        for name, source in action["set"].items():
            new, name = found[analytics.title(right, source)], analytics.title(left, name)
            left[name] = new.map(twin.as_text).where(new.notna(), left[name].map(twin.as_text))
        return left.drop(columns=keys)
    right = right.rename(columns={name: f"{key}!" for name, key in zip(other, keys, strict=True)})
    table = left.merge(right, how, keys, suffixes=("", " (2)"))
    for name, key in zip(own, keys, strict=True):
        if how == "outer":
            table[name] = table[name].map(twin.as_text).where(table[name].notna(), table[f"{key}!"].map(twin.as_text))
        table = table.drop(columns=[key, f"{key}!"])
    return table


def _meets(table: pd.DataFrame, name: str, sign: str, value: str) -> pd.Series:
    column = table[analytics.title(table, name)]
    if value and pd.api.types.is_datetime64_any_dtype(column):
        moment = pd.Timestamp(twin.read_date(value))
        days = column.dt.tz_localize(None)
        return _SIGNS[sign](days.dt.normalize() if moment == moment.normalize() else days, moment)
    if value and pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        return _SIGNS[sign](column, twin.read_number(value))
    if sign in ("=", "!="):
        return _SIGNS[sign](_key(column), value.casefold())
    records = twin.Records.read(table[[analytics.title(table, name)]].assign(_=1))
    if (typed := records.typed(name)).dtype == "str":
        raise twin.InputError(f"{name} holds text, which can't be compared by {sign}.")
    return _meets(pd.DataFrame({name: typed}), name, sign, value).set_axis(table.index)


def kept(table: pd.DataFrame, conditions: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """The rows that, in each column, have one of the plain values and meet all the comparisons."""
    for name, texts in conditions.items():
        parts = [(found[1] or "=", found[2]) for text in texts if (found := _CONDITION.fullmatch(text.strip()))]
        if equal := [_meets(table, name, sign, value) for sign, value in parts if sign == "="]:
            table = table[pd.concat(equal, axis=1).any(axis=1)]
        for sign, value in (each for each in parts if each[0] != "=" and len(table)):
            table = table[_meets(table, name, sign, value).fillna(False)]
    return table


def called(file: Path, name: str, inputs: Mapping[str, pd.DataFrame], outputs: Sequence[str]) -> list[pd.DataFrame]:
    """The function takes the inputs by name, and returns a DataFrame, or a dict with one for each output."""
    try:
        found = runpy.run_path(str(file))[name](**inputs)
    except Exception as error:
        raise twin.InputError(f"{file.name}:{name} raised {error!r}.") from error
    named = found if isinstance(found, Mapping) else {outputs[0]: found}
    if lacking := [each for each in outputs if not isinstance(named.get(each), pd.DataFrame)]:
        raise twin.InputError(f"{file.name}:{name} returned no DataFrame for {lacking[0]}.")
    return [named[each] for each in outputs]
