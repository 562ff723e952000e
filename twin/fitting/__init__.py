"""From records of the past to distributions and demand.

`fit` goes from `observations` to `samples`, fills out thin groups in `pooling`, and in `choice`
picks among the `families`, each fitted in `likelihood`. `read_demand` goes from one of the
`layouts` to `entries`, nets out `returns`, finds the `periods`, and adds up in `tabulation`.
"""

from twin.fitting.arithmetic import ratio, sum_rows
from twin.fitting.date_columns import with_dates
from twin.fitting.demand import FEWEST_PERIODS, DemandHistory
from twin.fitting.fits import Fits, Fitted, fit
from twin.fitting.layouts import read_entries
from twin.fitting.long_layout import blank_notes, long_entries
from twin.fitting.observations import Observations
from twin.fitting.periods import find_periods
from twin.fitting.returns import check_sign, is_ledger
from twin.fitting.roles import TITLES, find_role, usual_titles
from twin.fitting.samples import Samples
from twin.fitting.seasons import MONTH, Seasons
from twin.fitting.tabulation import read_demand, tabulate
from twin.fitting.wording import listed

__all__ = [
    "FEWEST_PERIODS",
    "MONTH",
    "TITLES",
    "DemandHistory",
    "Fits",
    "Fitted",
    "Observations",
    "Samples",
    "Seasons",
    "blank_notes",
    "check_sign",
    "find_periods",
    "find_role",
    "fit",
    "is_ledger",
    "listed",
    "long_entries",
    "ratio",
    "read_demand",
    "read_entries",
    "sum_rows",
    "tabulate",
    "usual_titles",
    "with_dates",
]
