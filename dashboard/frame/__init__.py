"""What every page stands on: the address of a browser tab, panels that follow it, and actions.

assets/frame.js is its other half.
"""

from dashboard.frame.actions import Action, action, add_actions
from dashboard.frame.address import Address, link, results_key
from dashboard.frame.messages import explain
from dashboard.frame.panels import Panel, add_panels, panel
from dashboard.frame.tab import PREVIEW, SCENARIO, Tab

__all__ = [
    "PREVIEW",
    "SCENARIO",
    "Action",
    "Address",
    "Panel",
    "Tab",
    "action",
    "add_actions",
    "add_panels",
    "explain",
    "link",
    "panel",
    "results_key",
]
