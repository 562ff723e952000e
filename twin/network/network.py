"""The Network: what the kernel's tables, the accounts and any planner are built from."""

from dataclasses import dataclass

from twin.network.calendars import Accrual
from twin.network.histories import Input
from twin.network.profiles import Profile
from twin.network.selectors import Selectors
from twin.tables import Array, Rows, Settings


@dataclass(frozen=True)
class Network:
    """A model's tables with no selector or blank left, linked by row number and sorted by name. Times are days.

    A route is a lane for one product, from a `source` to a `buyer`. Both count through the stocks first, then on
    through the supplies (sources) or the demand (buyers). A need is a BOM row at one site. -1 stands for no row.
    """

    settings: Settings
    selectors: Selectors
    sites: Rows
    products: Rows
    supplies: Rows
    stocks: Rows
    later_policies: Rows
    """The dated rows of `inventory`, in order of `first`."""
    curves: Array
    """For each `curve` of a stock under `days_of_cover`, the demand expected up to each whole day."""
    lanes: Rows
    routes: Rows
    fleets: Rows
    lines: Rows
    crews: Rows
    routings: Rows
    changeovers: Rows
    needs: Rows
    plan: Rows
    planned_needs: Rows
    demand: Rows
    profiles: list[Profile]
    orders: Rows
    replay: Rows | None
    """If there is one, these are all the orders placed, though `demand` and `orders` are still what is expected."""
    forecast: Rows
    pipeline: Rows
    calendars: list[Array]
    """The ticks at which each opens and closes, in turn."""
    accruals: list[Accrual]
    """Each calendar's open days, then whatever else overheads build up with."""
    overheads: Rows
    """Costs that run whatever happens: `rate` × an `accrual`, towards a `kpi`."""
    inputs: tuple[Input, ...]
    """What comes from a history. Resampled demand has a `resampler`, a `series` in it, and a `series_factor`."""

    def stock_name(self, stock: int) -> str:
        return f"{self.products.product[self.stocks.product[stock]]} at {self.sites.site[self.stocks.site[stock]]}"
