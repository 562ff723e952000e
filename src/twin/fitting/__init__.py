"""From records of the past to distributions and demand."""

from twin.fitting.demand import DemandHistory, read_demand, tabulate
from twin.fitting.fits import Fits, Fitted, Spelling, fit
from twin.fitting.layouts import TITLES, date_column, long_entries, read_entries
from twin.fitting.observations import Observations
from twin.fitting.samples import Samples
from twin.fitting.seasons import MONTH, Seasons

__all__ = [
    "MONTH",
    "TITLES",
    "DemandHistory",
    "Fits",
    "Fitted",
    "Observations",
    "Samples",
    "Seasons",
    "Spelling",
    "date_column",
    "fit",
    "long_entries",
    "read_demand",
    "read_entries",
    "tabulate",
]
