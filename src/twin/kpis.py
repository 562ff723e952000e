"""Every KPI, declared once."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Kpi:
    name: str
    unit: Literal["share", "orders", "units", "days", "money"]
    meaning: str


_COSTS = (
    Kpi("purchase_cost", "money", "What suppliers shipped, good or not, at its unit cost."),
    Kpi(
        "production_cost",
        "money",
        "Unit and setup costs of the jobs started, and the hours of lines, shifts and crews.",
    ),
    Kpi("transport_cost", "money", "Unit, shipment and handling costs of what departed, and the fleets."),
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
    Kpi("wait", "days", "Mean time from a customer order to its last unit shipped, over the orders completed."),
    Kpi("backlog", "units", "Time average of the units owed to customers, due or not."),
    Kpi("on_hand", "units", "Time average of the stock at all sites."),
    Kpi("in_transit", "units", "Time average of the units on lanes, those to customers included."),
    Kpi("produced_units", "units", "Good output."),
    Kpi("expired_units", "units", "Lost to shelf life."),
    Kpi("destroyed_units", "units", "Lost to disruptions."),
    Kpi(
        "utilization", "share", "Busy machine time, setups included ÷ scheduled time, over lines with finite machines."
    ),
    Kpi("emissions", "units", "Of what was shipped and started, in the unit of the `emissions` columns."),
    *_COSTS,
    Kpi("total_cost", "money", "The sum of the costs above."),
    Kpi("revenue", "money", "Price × units shipped to customers."),
    Kpi("profit", "money", "`revenue` − `total_cost`."),
)

KPIS = {kpi.name: kpi for kpi in _KPIS}
COSTS = tuple(kpi.name for kpi in _COSTS)
