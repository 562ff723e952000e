"""`dashboard.figures`, and with it Plotly, loaded only when a view is drawn."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["figures"]


class _FiguresOnDemand:
    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(import_module("dashboard.figures"), name)


if TYPE_CHECKING:
    from dashboard import figures
else:
    figures = _FiguresOnDemand()
