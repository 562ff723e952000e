"""From records of the past to distributions and demand."""

from twin.fitting.demand import TITLES, DemandHistory, read_demand, read_sales
from twin.fitting.fits import Fits, Fitted, Spelling, fit
from twin.fitting.observations import Observations
from twin.fitting.samples import Samples
from twin.fitting.seasons import Seasons

__all__ = [
    "TITLES",
    "DemandHistory",
    "Fits",
    "Fitted",
    "Observations",
    "Samples",
    "Seasons",
    "Spelling",
    "fit",
    "read_demand",
    "read_sales",
]
