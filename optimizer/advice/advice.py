"""Today's orders, and how to save them or put them in the model."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

import scenarios
import twin
from optimizer.decision import Decision
from optimizer.editing import changed_inventory, numbered_rows, replacement_edits, without_blanks

_NAME = "advised"


@dataclass(frozen=True, eq=False, repr=False)
class Advice:
    """What `advise` found.

    Attributes:
        model: The one that it is for.
        orders: A row for each order, transfer and job, with the greatest gain first. It has the
            `action`, a reference as `order`, `origin`, `destination`, `product`, the `quantity`
            before yield, the `date` to place it, the `gain` over waiting for the next review, when
            it `arrives`, and the `reason`.
        stocks: A row for each stock that can order, by `site` and `product`. It has what is
            `on_hand` and `on_order`, the `quantity` advised, what was `wanted` before any `limit`,
            the days that it must `wait` for the stock `waits_for`,
            the `demand` until the next order could come on `covers_until`, the fill rate up to then
            as `fill_without` and `fill_with`, and the `reason`.
        levels: Each stock's level at the end of each `date`, with today's and later orders:
            its `mean`, and its 5% and 95% points as `low` and `high`. `unordered` is the mean if
            nothing more were ordered. A backlog is negative.
        plan: The orders as rows of the table `plan`.
        next_reviews: For the number of each stock that is reviewed today, the date of its next.
        fill_rate: The target that was given, if any.
        replications: How many futures the orders were tried on.
        seed: The one that gave them.
        warnings: Reasons to doubt it.
    """

    model: twin.Model
    orders: pd.DataFrame
    stocks: pd.DataFrame
    levels: pd.DataFrame
    plan: pd.DataFrame
    next_reviews: Mapping[int, str]
    fill_rate: float | None
    replications: int
    seed: int
    warnings: list[str]

    def __repr__(self) -> str:
        return f"<Advice: {len(self.orders):,} orders and jobs for {len(self.stocks):,} stocks>"

    @cached_property
    def decision(self) -> Decision:
        """Adds the orders to the model's `plan`, in place of today's review by each policy."""
        # A blank `initial` stays blank, so that the next count still opens the stock.
        written = numbered_rows(self.model, "inventory").reindex(columns=["initial"], fill_value="")
        initial = written.initial[self.model.network.stocks.row].tolist()
        later = {
            stock: {"first_review": date, "initial": initial[stock]}
            for stock, date in self.next_reviews.items()
        }
        edits = replacement_edits(self.model, "inventory", changed_inventory(self.model, later))
        if rows := self.plan.to_dict("records"):
            edits.append({"table": "plan", "add": [without_blanks(row) for row in rows]})
        return Decision(_NAME, self.model, scenarios.Variant.edited(_NAME, *edits).steps)

    def save(self, folder: str | os.PathLike[str]) -> Path | None:
        """Writes `orders` as `advice.csv`.

        Args:
            folder: Where. It is made if need be.

        Returns:
            The folder that keeps the file which was there before, if one was.

        Raises:
            InputError: If the folder is a file, or can't be written.
        """
        return scenarios.save_tables({"advice": self.orders}, Path(folder))
