"""The folded fields that say how to read a file."""

from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, html, set_props

import twin
from dashboard.fields import CHOICES, LABELS
from dashboard.pages import parts
from twin import toolkit

_AS_SHOWN = "shown"


def field_ids(key: str) -> list[str]:
    """Those of the columns, the order of dates and the decimal mark."""
    return [f"{key}-titles", f"{key}-order", f"{key}-mark"]


def select(field: str, label: str, options: Sequence[tuple[str, str]], width: int = 170) -> Any:
    """A choice that the file itself settles, until another is made."""
    return parts.select(
        field, label, [(_AS_SHOWN, "As the file shows"), *options], _AS_SHOWN, width
    )


def panel(key: str, more: Sequence[Any] = (), is_hidden: bool = False) -> Any:
    """The fields that every file has, and `more`."""
    titles, order, mark = field_ids(key)
    orders = [("day", CHOICES["day_first", True]), ("month", CHOICES["day_first", False])]
    marks = [(each, CHOICES["decimal", each]) for each in ".,"]
    fields = parts.controls(
        dmc.TextInput(
            id=titles,
            label=LABELS["columns"],
            value="",
            placeholder="quantity=Shipped; date=Posted",
            w=300,
        ),
        select(order, LABELS["day_first"], orders),
        select(mark, LABELS["decimal"], marks),
        *more,
    )
    return html.Details(
        [html.Summary("How to read the file"), fields],
        id=f"{key}-reading",
        className="reading",
        hidden=is_hidden,
    )


def unfold(key: str) -> None:
    """Opens the panel."""
    set_props(f"{key}-reading", {"open": True})


def spelling(titles: str, order: str, mark: str) -> twin.Spelling:
    """From the values of the fields."""
    entries = [each for each in titles.split(";") if each.strip()]
    return twin.Spelling(
        day_first={"day": True, "month": False}.get(order),
        decimal=mark if mark in (".", ",") else None,
        columns=toolkit.read_titles(entries),
    )


def reset_with(app: Dash, picker: str, key: str, *selects: str) -> None:
    """Clears the fields, and further `selects`, when the `picker` is given another file."""
    titles, order, mark = field_ids(key)

    @app.callback(Input(picker, "value"), prevent_initial_call=True)
    def reset(_: str) -> None:
        set_props(titles, {"value": ""})
        for field in (order, mark, *selects):
            set_props(field, {"value": _AS_SHOWN})
