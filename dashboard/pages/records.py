"""Pings to transit times, and notes to disruptions."""

from typing import Any

import dash_mantine_components as dmc

from dashboard.frame import Tab
from dashboard.pages import choice, forms, incidents, parts, tracks

TITLE = "Records"
_KIND = "kind"
_KINDS = {"tracks": ("Vehicle tracks", tracks), "incidents": ("Incident notes", incidents)}


def layout(tab: Tab) -> list[Any]:
    """The form and the answer for one kind of records."""
    if obstacle := choice.needs_model(tab):
        return obstacle
    kind = tab.choice(_KIND, _KINDS)
    options = [{"value": name, "label": label} for name, (label, _) in _KINDS.items()]
    switch = dmc.SegmentedControl(data=options, **forms.field(tab, _KIND, kind, is_choice=True))
    _, part = _KINDS[kind]
    return [parts.controls(switch), part.form(tab), part.answer(tab)]
