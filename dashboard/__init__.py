"""Pictures of results: in a browser, in a report, or in a notebook through `dashboard.figures`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dashboard.demo import prepare_demo
    from dashboard.digest import Digest
    from dashboard.reports import check_report, report, report_analysis, report_fit
    from dashboard.server import serve

__all__ = [
    "Digest",
    "check_report",
    "prepare_demo",
    "report",
    "report_analysis",
    "report_fit",
    "serve",
]
_HOMES = {
    "Digest": "digest",
    "check_report": "reports",
    "prepare_demo": "demo",
    "report": "reports",
    "report_analysis": "reports",
    "report_fit": "reports",
    "serve": "server",
}


def __getattr__(name: str) -> Any:
    """A worker, a report or a notebook shouldn't wait for Dash to load."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"dashboard.{_HOMES[name]}"), name)
