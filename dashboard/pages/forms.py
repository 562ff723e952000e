"""Fields, whose values are in the address, and the buttons that act on them."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html

import twin
from dashboard import words
from dashboard.frame import Action, Tab
from dashboard.frame.address import Texts, as_texts
from dashboard.frame.drawing import DrawnField

MAX_REPLICATIONS = 1_000_000
MOST_OPTIONS = 5000
MOST_UNSEARCHED = 15
STRETCHED = {"flex": "1 1 260px"}
"""The style of a field that takes the rest of its row."""

Option = str | tuple[str, str]
"""A name, or a value and its label."""


def given(tab: Tab, key: str) -> Texts | None:
    """What the address has for a field. A panel that only draws the field doesn't follow it."""
    return tab.address.choices.get(key)


def field(
    tab: Tab,
    key: str,
    value: Any,
    *,
    is_choice: bool = False,
    clears: Sequence[str] = (),
    in_address: bool = True,
) -> dict[str, Any]:
    """The id and value that make a field of any component with a `value`.

    Args:
        tab: The one being drawn.
        key: What the address and `tab.get` know it by. No two fields of a page share one.
        value: What it shows, which is what the address has `given` for it, or else its default.
        is_choice: Whether Back should undo a change of it, where a panel follows it.
        clears: The beginnings of the keys that a change of it takes out of the address.
        in_address: False for a text too long for an address, which only actions get.
    """
    shown = as_texts("" if value is None else value)
    drawn = DrawnField(shown, given(tab, key), is_choice, list(clears), in_address)
    tab.drawing.fields[key] = drawn
    return {"id": {"field": key}, "value": value}


def typed(tab: Tab, key: str, default: str = "", clears: Sequence[str] = ()) -> dict[str, Any]:
    """As `field`, for a component that takes any text, and has the `default` at first."""
    (value, *_) = given(tab, key) or [default]
    return field(tab, key, value, clears=clears)


def text(
    tab: Tab,
    key: str,
    label: str,
    value: str = "",
    hint: str = "",
    width: int | None = 140,
    clears: Sequence[str] = (),
    **more: Any,
) -> Any:
    """A line of text, which is `value` at first. The `hint` shows while it is blank."""
    own = typed(tab, key, value, clears)
    return dmc.TextInput(label=label, placeholder=hint, w=width, **own, **more)


def number(
    tab: Tab, key: str, label: str, value: int | str, width: int | None = 104, **more: Any
) -> Any:
    """A whole number, of 1 or more unless a `min` is given. `read_number` reads it."""
    own = typed(tab, key, str(value))
    settings = {"min": 1, "allowDecimal": False, **more}
    return dmc.NumberInput(label=label, w=width, **own, **settings)


def read_number(tab: Tab, key: str, what: str, least: int, most: int) -> int:
    """The value of a `number`. Raises InputError, asking for `what`, if it is out of range."""
    digits = tab.get(key)
    if not (digits.isdecimal() and least <= int(digits) <= most):
        raise twin.InputError(f"Give {what} from {least:,} to {most:,}.")
    return int(digits)


def read_amount(tab: Tab, key: str) -> str:
    """A field's text. Raises InputError for one like `1.500`, which may well mean thousands."""
    written = tab.get(key)
    if re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", written):
        thousands = written.replace(".", "")
        raise twin.InputError(f"{written} could be {float(written):g} or {thousands}. Type which.")
    return written


def replications(tab: Tab, key: str = "replications", value: int | str = 100, **more: Any) -> Any:
    """A field for `read_replications`."""
    return number(tab, key, "Replications", value, max=MAX_REPLICATIONS, **more)


def read_replications(tab: Tab, key: str = "replications") -> int:
    """The value of a field of `replications`. Raises InputError if it is blank or out of range."""
    return read_number(tab, key, "a number of replications", 1, MAX_REPLICATIONS)


def labelled(names: Iterable[str]) -> list[tuple[str, str]]:
    """KPIs, tables or columns as the options of a `select`."""
    return [(name, words.label(name)) for name in names]


def _labels(options: Iterable[Option]) -> dict[str, str]:
    return dict((each, each) if isinstance(each, str) else each for each in options)


def _listed(labels: dict[str, str], chosen: Iterable[str | None]) -> dict[str, Any]:
    """The settings of a list of options, which is cut short if it is huge."""
    values = [*list(labels)[:MOST_OPTIONS], *(each for each in chosen if each in labels)]
    data = [{"value": each, "label": labels[str(each)]} for each in dict.fromkeys(values)]
    if len(data) > MOST_UNSEARCHED:
        return {"data": data, "searchable": True, "limit": 100}
    return {"data": data}


def select(
    tab: Tab,
    key: str,
    label: str,
    options: Iterable[Option],
    value: str | None,
    width: int | None = 200,
    clears: Sequence[str] = (),
    **more: Any,
) -> Any:
    """A choice of one of the `options`, which is `value` unless the address names another."""
    labels = _labels(options)
    named = next(iter(given(tab, key) or ()), None)
    if named in labels:
        value = named
    elif named == "" and more.get("clearable"):
        value = None
    own = field(tab, key, value, is_choice=True, clears=clears)
    settings = _listed(labels, [value]) | more
    return dmc.Select(label=label, w=width, allowDeselect=False, **own, **settings)


def multi_select(
    tab: Tab,
    key: str,
    label: str,
    options: Iterable[Option],
    values: Sequence[str] = (),
    width: int | None = 260,
    clears: Sequence[str] = (),
    **more: Any,
) -> Any:
    """A choice of any of the `options`, which are the `values` until the address names others."""
    labels = _labels(options)
    chosen = [each for each in given(tab, key) or values if each in labels]
    own = field(tab, key, chosen, is_choice=True, clears=clears)
    settings = _listed(labels, chosen) | more
    return dmc.MultiSelect(label=label, w=width, **own, **settings)


def days(moments: Iterable[pd.Timestamp]) -> dict[str, str]:
    """The `moments` as the options of a `select`: each in ISO form, with its label."""
    return {moment.isoformat(): words.day(moment) for moment in moments}


def ranges(count: int, size: int) -> dict[str, str]:
    """The options of a `select` among `count` things, `size` at a time: each by its first."""
    firsts = range(0, count, size)
    return {str(first): f"{first + 1:,} to {min(first + size, count):,}" for first in firsts}


def button(
    label: str, does: Action, *arguments: object, repeats: bool = False, **style: Any
) -> Any:
    """It `does` an action with those `arguments`: once for a double click, unless it `repeats`."""
    return dmc.Button(label, **does.attributes(*arguments, repeats=repeats), **style)


def upload(label: str, does: Action, *arguments: object, many: bool = False, **style: Any) -> Any:
    """A button that asks for a file, or for `many`, and `does` an action with them."""
    attributes = does.attributes(*arguments, uploads="many" if many else "one")
    return dmc.Button(label, **attributes, **({"variant": "default"} | style))


def link_button(label: str, href: str, is_download: bool = False, **style: Any) -> Any:
    """A link to a page, or to a file if it `is_download`, that looks like a button."""
    face = dmc.Button(label, tabIndex=-1, **style)
    return html.A(face, href=href, download="" if is_download else None, className="button-link")
