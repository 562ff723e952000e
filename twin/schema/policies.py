"""The inventory policies, each declared once.

The choices and checks of the `inventory` table, the opening stock, the kernel's codes, tuning and
the search for bottlenecks all come from here. The reviews themselves are compiled in the kernel.
"""

from collections.abc import Mapping
from dataclasses import dataclass

REVIEW_COLUMNS = ("review_period", "first_review", "max_stock")
"""The columns of `inventory` that every policy with a review reads."""


@dataclass(frozen=True)
class InventoryPolicy:
    """A rule for when a stock orders, and how much.

    Attributes:
        name: As the column `policy` spells it.
        columns: The columns of `inventory` that it reads. Those without a default must be given.
        optional: Those of them that may be blank all the same.
        top_level: The columns whose sum is the highest position that it aims at.
        levels: The columns that move together when the stock is tuned.
        acts_as: The policy whose review the kernel runs for it, if it has none of its own.
        takes_outside_orders: Whether a plan or a process orders for it, through any of its lanes.
        covers_demand: Whether the demand expected over `cover` comes on top of its top level.
    """

    name: str
    columns: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    top_level: tuple[str, ...] = ()
    levels: tuple[str, ...] = ()
    acts_as: str = ""
    takes_outside_orders: bool = False
    covers_demand: bool = False

    @property
    def review(self) -> str:
        """The name of the kernel's review for it."""
        return self.acts_as or self.name

    def reads(self, column: str) -> bool:
        """Whether one of `REVIEW_COLUMNS`, or a column of any policy, can change what it orders."""
        if column in REVIEW_COLUMNS:
            return self.review != "none"
        return column in self.columns or self.name == "custom"

    def shifted(
        self, cells: Mapping[str, float], units: float, demand_rate: float
    ) -> dict[str, float]:
        """Raises or lowers a stock's level.

        Args:
            cells: The stock's values in `columns`.
            units: How much more to hold; less if negative.
            demand_rate: The stock's mean demand a day.

        Returns:
            The cells that change. Only a reorder point may fall below 0.
        """
        if self.covers_demand:
            # Cover follows the seasons, so it takes the change before a fixed safety stock does.
            beyond_cover = min(cells["cover"] * demand_rate + units, 0)
            return {
                "cover": max(cells["cover"] + units / demand_rate, 0.0),
                "safety_stock": max(cells["safety_stock"] + beyond_cover, 0.0),
            }
        moved = {}
        for column in self.levels:
            level = cells[column] + units
            moved[column] = level if column == "reorder_point" else max(level, 0.0)
        return moved

    def doubled(self, cells: Mapping[str, float]) -> dict[str, float]:
        """Gives a stock twice as much, by raising each of its levels by its top level.

        Args:
            cells: The stock's values in `columns`.

        Returns:
            The cells that change; none if it holds nothing, as when it is made to order.
        """
        top_level = sum(cells[column] for column in self.top_level)
        if "safety_time" in self.columns:
            # It holds little but what is early, so it plans by twice the time.
            safety_time = 2 * cells["safety_time"] + max(cells["lead_time"], 1.0)
            return {"safety_stock": 2 * top_level, "safety_time": safety_time}
        if top_level <= 0 and cells.get("cover", 0) <= 0:
            return {}
        raised = {column: cells[column] + top_level for column in self.levels}
        if self.covers_demand:
            raised["cover"] = 2 * cells["cover"]
        return raised


_POLICIES = (
    InventoryPolicy(
        "base_stock",
        columns=("order_up_to",),
        top_level=("order_up_to",),
        levels=("order_up_to",),
    ),
    InventoryPolicy(
        "min_max",
        columns=("reorder_point", "order_up_to"),
        top_level=("order_up_to",),
        levels=("reorder_point", "order_up_to"),
    ),
    InventoryPolicy(
        "reorder_quantity",
        columns=("reorder_point", "order_quantity"),
        top_level=("reorder_point", "order_quantity"),
        levels=("reorder_point",),
    ),
    InventoryPolicy(
        "days_of_cover",
        columns=("cover", "safety_stock"),
        top_level=("safety_stock",),
        levels=("safety_stock",),
        covers_demand=True,
    ),
    InventoryPolicy(
        "mrp",
        columns=("lead_time", "safety_time", "safety_stock", "order_quantity", "cover"),
        optional=("lead_time", "order_quantity", "cover"),
        top_level=("safety_stock",),
        levels=("safety_stock",),
    ),
    InventoryPolicy("fixed", columns=("order_quantity",), top_level=("order_quantity",)),
    InventoryPolicy("on_demand", acts_as="base_stock"),
    InventoryPolicy("plan", acts_as="none", takes_outside_orders=True),
    InventoryPolicy("custom", takes_outside_orders=True),
    InventoryPolicy("none"),
)

POLICIES = {policy.name: policy for policy in _POLICIES}
"""Every policy, by name."""
LEVELLED_POLICIES = tuple(policy.name for policy in _POLICIES if policy.levels)
"""Those that keep a stock at a level, which can be tuned."""
COVERING_POLICIES = tuple(policy.name for policy in _POLICIES if policy.covers_demand)
"""Those whose level follows the expected demand."""
