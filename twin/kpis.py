"""Every KPI, declared once."""

import math
from dataclasses import dataclass
from typing import Literal

from twin import spelling
from twin.faults import InputError


@dataclass(frozen=True)
class Kpi:
    name: str
    unit: Literal["share", "orders", "units", "days", "money"]
    meaning: str

    @property
    def sign(self) -> int:
        """1 if more is better, and -1 if less is."""
        return 1 if self.name in _MORE_IS_BETTER else -1

    @property
    def is_total(self) -> bool:
        """Whether it grows with the length of the run."""
        return self.unit not in ("share", "days") and self.name not in (
            "backlog",
            "on_hand",
            "in_transit",
        )

    def spell(self, value: float, size: float | None = None, *, difference: bool = False) -> str:
        """A value for people to read. `size` sets the decimals, so that figures that stand together line up."""
        if math.isnan(value):
            return ""
        if self.unit == "share":
            return f"{100 * value:z.2f}{' points' if difference else '%'}"
        size = abs(value if size is None else size)
        if size >= 1e7:
            return f"{value / 1e6:z,.2f}M"
        return f"{value:z,.{0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 1 else 3}f}"


HEADLINE_KPIS = ("fill_rate", "otif", "total_cost", "profit", "on_hand", "utilization")
_MORE_IS_BETTER = (
    "fill_rate", "otif", "orders", "ordered_units", "shipped_units", "produced_units", "revenue", "profit"
)  # fmt: skip

_COSTS = (
    Kpi("purchase_cost", "money", "What suppliers shipped, good or not, at its unit cost."),
    Kpi(
        "production_cost",
        "money",
        "Unit and setup costs of the jobs started, and the hours of lines, shifts and crews.",
    ),
    Kpi(
        "transport_cost",
        "money",
        "Unit, shipment and handling costs of what departed, and the fleets.",
    ),
    Kpi("holding_cost", "money", "Stock on hand, by the unit and day, and storage overflow."),
    Kpi("fixed_cost", "money", "The sites' daily costs."),
    Kpi("shortage_cost", "money", "Lost units, and overdue units by the day."),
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
    Kpi("orders", "orders", "Customer orders, lost ones included."),
    Kpi("ordered_units", "units", "The units in those orders."),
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
    Kpi("produced_units", "units", "Good output."),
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
)

KPIS = {kpi.name: kpi for kpi in _KPIS}
COSTS = tuple(kpi.name for kpi in _COSTS)


def find_kpi(name: str) -> Kpi:
    if (kpi := KPIS.get(spelling.keyword(name))) is None:
        raise InputError(f"There is no KPI {name!r}. {spelling.advise(name, KPIS)}")
    return kpi
