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
_NUMBER = re.compile(r"[-+]?[\d,]*\.?\d+")


def _as_texts(column: pd.Series) -> pd.Series:
    return column.map(toolkit.as_text)


def _folded(column: pd.Series) -> pd.Series:
    return _as_texts(column).astype("str").str.casefold()


def _filled(column: pd.Series, fallback: pd.Series) -> pd.Series:
    """As text, since the two may be of different types."""
    return _as_texts(column).where(column.notna(), _as_texts(fallback))


def join(left: pd.DataFrame, right: pd.DataFrame, action: Mapping[str, Any]) -> pd.DataFrame:
    """Joins `on` keys, which match in any letter case. A blank one matches nothing."""
    how = _kind_of_join(action)
    left_titles = _titles(left, action["on"])
    right_titles = _titles(right, action["on"])
    keys = [f"\0{title}" for title in left_titles]  # no table has such a column of its own
    left = _with_keys(left, keys, left_titles, blank="\0left")
    right = _with_keys(right, keys, right_titles, blank="\0right")
    _refuse_repeats(right, keys, right_titles)
    if not len(left[keys].merge(right[keys])):
        raise twin.InputError(
            f"No row of the second table has the {', '.join(left_titles)} of one in the first."
        )
    if "set" in action:
        return _replace_cells(left, right, keys, how, action["set"])
    return _add_columns(left, right, keys, how, left_titles, right_titles)


def _kind_of_join(action: Mapping[str, Any]) -> str:
    how = toolkit.keyword(action.get("how", JOINS)[0])
    if how not in JOINS:
        raise twin.InputError(f"There is no join {how!r}. {toolkit.advise(how, JOINS)}")
    return how


def _titles(table: pd.DataFrame, names: Sequence[str]) -> list[str]:
    return [analytics.title(table, name) for name in names]


def _add_columns(
    left: pd.DataFrame,
    right: pd.DataFrame,
    keys: list[str],
    how: str,
    left_titles: list[str],
    right_titles: list[str],
) -> pd.DataFrame:
    """Adds the second table's other columns. A row that only it has takes its keys as written."""
    as_written = [f"{key}!" for key in keys]
    right = right.rename(columns=dict(zip(right_titles, as_written, strict=True)))
    table = left.merge(right, how, keys, suffixes=("", _free_suffix(left)))
    if how == "outer":
        for title, of_right in zip(left_titles, as_written, strict=True):
            table[title] = _filled(table[title], table[of_right])
    return table.drop(columns=[*keys, *as_written])


def _with_keys(table: pd.DataFrame, keys: list[str], titles: list[str], blank: str) -> pd.DataFrame:
    columns = {}
    for key, title in zip(keys, titles, strict=True):
        columns[key] = _folded(table[title]).replace("", blank)
    return table.assign(**columns)


def _refuse_repeats(right: pd.DataFrame, keys: list[str], titles: list[str]) -> None:
    has_key = right[titles].notna().all(axis=1)
    repeats = right.loc[right.duplicated(keys) & has_key, titles]
    if len(repeats):
        example = ", ".join(_as_texts(repeats.iloc[0]))
        raise twin.InputError(
            f"The second table has {example} twice, which would double the first one's rows."
        )


def _free_suffix(left: pd.DataFrame) -> str:
    """For the second table's columns whose names the first has too."""
    is_taken = any(name.endswith(" (2)") for name in left)
    return f" ({len(left.columns)})" if is_taken else " (2)"


def _replace_cells(
    left: pd.DataFrame, right: pd.DataFrame, keys: list[str], how: str, sources: Mapping[str, str]
) -> pd.DataFrame:
    """Sets columns of the first table from their `sources` in the second, where it has a value."""
    if how == "inner":
        is_matched = left.set_index(keys).index.isin(right.set_index(keys).index)
        left = left[is_matched]
    matches = left[keys].merge(right.drop_duplicates(keys), "left", keys).set_axis(left.index)
    for name, source in sources.items():
        new = matches[analytics.title(right, source)]
        title = analytics.title(left, name)
        left[title] = _filled(new, left[title])
    return left.drop(columns=keys)


def kept(table: pd.DataFrame, conditions: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """The rows that, in each column, have one of the plain values and meet all the comparisons."""
    for name, texts in conditions.items():
        parsed = [_parse_condition(text) for text in texts]
        equalities = [_meets(table, name, sign, value) for sign, value in parsed if sign == "="]
        if equalities:
            table = table[pd.concat(equalities, axis=1).any(axis=1)]
        for sign, value in parsed:
            if sign != "=" and len(table):
                table = table[_meets(table, name, sign, value).fillna(False)]
    return table


def _parse_condition(text: str) -> tuple[str, str]:
    """Its sign and its value."""
    found = _CONDITION.fullmatch(text.strip())
    assert found  # any text matches
    sign, value = found.groups("=")
    return sign.replace("==", "="), value


def _meets(table: pd.DataFrame, name: str, sign: str, value: str) -> pd.Series:
    """A cell that is no number, or no date, meets no comparison with one."""
    column = table[analytics.title(table, name)]
    compare = _SIGNS[sign]
    is_number = bool(_NUMBER.fullmatch(value))
    are_both_numbers = is_number and column.dtype.kind == "f"
    if sign in ("=", "!=") and not are_both_numbers:
        return compare(_folded(column), value.casefold())
    records = toolkit.Records.read({name: column, f"{name}, so that blank rows stay": 1}, [name])
    if is_number:
        numbers = pd.Series(records.numbers(name).values, table.index)
        return compare(numbers, toolkit.read_number(value))
    moment = pd.Timestamp(toolkit.read_date(value))
    (days,) = records.dates(name)
    dates = pd.Series(toolkit.as_dates(days.values), table.index)
    if moment == moment.normalize():
        dates = dates.dt.normalize()
    return compare(dates, moment)


def called(
    file: Path, name: str, inputs: Mapping[str, pd.DataFrame], outputs: Sequence[str]
) -> list[pd.DataFrame]:
    """The function takes the inputs by name, and returns a DataFrame or a dict of them."""
    try:
        found = runpy.run_path(str(file))[name](**inputs)
    except Exception as error:
        raise twin.InputError(f"{file.name}:{name} raised {error!r}.") from error
    named = found if isinstance(found, Mapping) else {outputs[0]: found}
    for output in outputs:
        if not isinstance(named.get(output), pd.DataFrame):
            raise twin.InputError(f"{file.name}:{name} returned no DataFrame for {output}.")
    return [named[each] for each in outputs]
