"""Cells that use a history: `fit`, `empirical` and `resample`."""

from twin.network.histories.binding import Binder
from twin.network.histories.cache import Histories
from twin.network.histories.cells import Input, key_titles
from twin.network.histories.resampling import Resampler
from twin.network.histories.rhythms import order_factors, order_ticks

__all__ = [
    "Binder",
    "Histories",
    "Input",
    "Resampler",
    "key_titles",
    "order_factors",
    "order_ticks",
]
