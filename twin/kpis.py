"""Every KPI, declared once."""

import math
from dataclasses import dataclass
from typing import Literal

from twin import spelling
from twin.faults import InputError


@dataclass(frozen=True)
class Kpi:
    """A key performance indicator. Get one from `KPIS` or `find_kpi`.

    Attributes:
        name: Its column in the results.
        unit: What it counts. A share goes from 0 to 1.
        meaning: Its definition, in a sentence.
    """

    name: str
    unit: Literal["share", "orders", "lines", "units", "days", "turns", "money"]
    meaning: str

    @property
    def sign(self) -> int:
        """1 if more is better, and -1 if less is."""
        return 1 if self.name in _MORE_IS_BETTER else -1

    @property
    def is_total(self) -> bool:
        """Whether it grows with the length of the run."""
        return self.unit not in ("share", "days", "turns") and self.name not in _TIME_AVERAGES

    def spell(self, value: float, size: float | None = None, *, difference: bool = False) -> str:
        """Writes a value for people to read.

        Args:
            value: In the KPI's unit.
            size: Sets the decimals in place of `value`, so that figures that stand together line
                up.
            difference: Whether the value is a difference. One of shares is in points.

        Returns:
            Such as `97.50%`, `1,204` or `12.30M`; nothing for NaN.
        """
        if math.isnan(value):
            return ""
        if self.unit == "share":
            unit = " points" if difference else "%"
            return f"{100 * value:z.2f}{unit}"
        size = abs(value if size is None else size)
        if size >= 1e7:
            return f"{value / 1e6:z,.2f}M"
        return f"{value:z,.{_decimals(size)}f}"


def _decimals(size: float) -> int:
    if size >= 1000:
        return 0
    if size >= 100:
        return 1
    return 2 if size >= 1 else 3


HEADLINE_KPIS = ("fill_rate", "otif", "total_cost", "profit", "on_hand", "utilization")
"""The KPIs that a summary shows first."""
_TIME_AVERAGES = ("backlog", "on_hand", "in_transit", "stock_value", "working_capital")
_MORE_IS_BETTER = (
    "fill_rate",
    "otif",
    "line_fill_rate",
    "orders",
    "order_lines",
    "ordered_units",
    "shipped_units",
    "produced_units",
    "revenue",
    "profit",
    "cash_flow",
    "turns",
)

_COSTS = (
    Kpi(
        "purchase_cost",
        "money",
        "What suppliers shipped, good or not, at its unit cost. The pipeline is paid for already, "
        "and is refunded if it is rerouted.",
    ),
    Kpi(
        "production_cost",
        "money",
        "Unit and setup costs of the jobs started, and the hours of lines, shifts and crews.",
    ),
    Kpi(
        "transport_cost",
        "money",
        "Unit, shipment and handling costs of what departed, receiving costs, and the fleets.",
    ),
    Kpi("duty_cost", "money", "Duties on what arrived."),
    Kpi(
        "holding_cost",
        "money",
        "Stock on hand or between steps, by the unit and day; storage overflow; and disposing of "
        "what expired.",
    ),
    Kpi("fixed_cost", "money", "The sites' daily costs."),
    Kpi("shortage_cost", "money", "Lost units, overdue units by the day, and fines."),
    Kpi("action_cost", "money", "The scenario's own cost."),
    Kpi(
        "stock_change_cost",
        "money",
        "Opening less closing value of the goods owned, so running stock down is no saving.",
    ),
)
_KPIS = (
    Kpi("fill_rate", "share", "Units shipped by their due moment ÷ `ordered_units`."),
    Kpi(
        "otif",
        "share",
        "Orders wholly delivered within `deliver_in` (blank: wholly shipped when due) "
        "÷ orders whose deadline is in the run.",
    ),
    Kpi("line_fill_rate", "share", "Lines wholly shipped when due ÷ `order_lines`."),
    Kpi("orders", "orders", "Customer orders, lost ones included."),
    Kpi("order_lines", "lines", "Their lines, each for one product."),
    Kpi("ordered_units", "units", "The units on those lines."),
    Kpi("shipped_units", "units", "Of `ordered_units`, those shipped at any time in the run."),
    Kpi("lost_units", "units", "Of `ordered_units`, those lost."),
    Kpi(
        "wait",
        "days",
        "Mean time from a customer order to its last unit shipped, over the orders completed.",
    ),
    Kpi("backlog", "units", "Time average of the units owed to customers, due or not."),
    Kpi("on_hand", "units", "Time average of the stock at all sites."),
    Kpi("in_transit", "units", "Time average of the units on lanes, those to customers included."),
    Kpi("produced_units", "units", "Good output, of a routing's last step."),
    Kpi("expired_units", "units", "Lost to shelf life."),
    Kpi("destroyed_units", "units", "Lost to disruptions."),
    Kpi(
        "utilization",
        "share",
        "Busy machine time, setups included ÷ scheduled time, over lines with finite machines.",
    ),
    Kpi(
        "emissions",
        "units",
        "Of what was shipped and started, in the unit of the `emissions` columns.",
    ),
    *_COSTS,
    Kpi("total_cost", "money", "The sum of the costs above."),
    Kpi("revenue", "money", "Price × units shipped to customers."),
    Kpi("profit", "money", "`revenue` − `total_cost`."),
    Kpi(
        "cash_flow",
        "money",
        "What customers paid, less all that was paid out.",
    ),
    Kpi(
        "stock_value",
        "money",
        "Time average of the `value` of all goods owned: on hand, on their way to a stock, and in "
        "jobs.",
    ),
    Kpi(
        "turns",
        "turns",
        "The cost of goods sold in a year ÷ `stock_value`. That cost is the `value` of the units "
        "shipped to customers.",
    ),
    Kpi("days_of_supply", "days", "`stock_value` ÷ the cost of goods sold in a day."),
    Kpi(
        "working_capital",
        "money",
        "`stock_value` + what customers owe − what is owed to suppliers, as time averages.",
    ),
    Kpi(
        "cash_to_cash",
        "days",
        "`days_of_supply` + what customers owe in days of revenue − what is owed to suppliers in "
        "days of the cost of goods sold.",
    ),
)

KPIS = {kpi.name: kpi for kpi in _KPIS}
"""Every KPI by name, in the order of the results."""
COSTS = tuple(kpi.name for kpi in _COSTS)
"""The names of the KPIs that add up to `total_cost`."""


def find_kpi(name: str) -> Kpi:
    """Finds a KPI by a name that someone has typed.

    Args:
        name: Such as `fill_rate` or `Fill rate`.

    Returns:
        The KPI.

    Raises:
        InputError: If there is none of that name. The message suggests the nearest.
    """
    kpi = KPIS.get(spelling.keyword(name))
    if kpi is None:
        raise InputError(f"There is no KPI {name!r}. {spelling.advise(name, KPIS)}")
    return kpi
