"""Cells that use a history: `fit`, `empirical` and `resample`."""

from twin.network.histories.binding import Binder
from twin.network.histories.cells import Input
from twin.network.histories.resampling import Resampler
from twin.network.histories.shelf import Histories

__all__ = ["Binder", "Histories", "Input", "Resampler"]
