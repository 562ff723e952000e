"""Buttons that mend the faults in a model's layout, which no typing in a cell would."""

from itertools import groupby
from typing import Any

from dash import html

import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import forms, parts
from twin import toolkit


@action
def _repair(tab: Tab, label: str) -> None:
    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        for repair in toolkit.repairs(draft):
            if repair.label == label:
                return repair.edit(draft)
        raise twin.InputError("That has been mended already.")

    tab.propose(label, edit)


@panel
def repairs(tab: Tab) -> list[Any]:
    """A banner for each such fault of the open model, with a button for each way to mend it."""
    banners = []
    for problem, ways in groupby(toolkit.repairs(tab.draft), lambda repair: repair.problem):
        buttons = [forms.button(way.label, _repair, way.label, size="compact-sm") for way in ways]
        banners.append(html.Div([problem, parts.controls(*buttons)], className="banner repair"))
    return banners
