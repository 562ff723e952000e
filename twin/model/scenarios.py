"""Edits, scenarios and levers, once they have been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from twin.model.playbooks import Playbook
from twin.network import ActionCost

BASELINE = "baseline"
"""The name of the unedited model among its scenarios."""


@dataclass(frozen=True)
class Edit:
    """One action on one table.

    Attributes:
        scenario: The name of the scenario or lever that declares it.
        file: Where that is declared, for faults.
        line: Its line there, if it came from a file.
        table: The table that it changes.
        action: `set`, `scale`, `add` or `remove`.
        where: For some columns, the patterns of which a row must match one.
        cells: The text, or the factor, for each column that it writes.
        may_override: The scenarios that its own includes, whose cells it may set again.
    """

    scenario: str
    file: str
    line: int | None
    table: str
    action: str
    where: Mapping[str, tuple[str, ...]]
    cells: Mapping[str, str]
    may_override: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Scenario:
    """A named set of changes to a model.

    Attributes:
        name: As the user wrote it.
        edits: The changes to the tables, in order.
        costs: What making the changes costs.
        processes: The settings of each SimPy process that it switches on, by name.
        includes: The scenarios that are applied before it.
        line: Where it is declared, if it came from a file.
        playbooks: Its responses to events, by name.
    """

    name: str
    edits: tuple[Edit, ...] = ()
    costs: tuple[ActionCost, ...] = ()
    processes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    includes: tuple[str, ...] = ()
    line: int | None = None
    playbooks: Mapping[str, Playbook] = field(default_factory=dict)

    def on_top_of(self, earlier: "Scenario") -> "Scenario":
        """With the `earlier` one's costs, processes and playbooks. The tables have its edits."""
        return replace(
            self,
            costs=earlier.costs + self.costs,
            processes={**earlier.processes, **self.processes},
            playbooks={**earlier.playbooks, **self.playbooks},
        )


@dataclass(frozen=True)
class Lever:
    """An edit whose one value is left open, for studies to vary. `Model.levers` has them.

    Attributes:
        edit: The `table` and the rows `where` it acts, its `action` of `set` or `scale`, and the
            columns of its `cells`.
        low: The least value.
        high: The greatest.
        step: The distance between the values that it can take, from `low`; or None for any.
        unit: `wd` if it sets lead times in working days, and else blank.
    """

    edit: Edit
    low: float
    high: float
    step: float | None
    unit: str = ""

    def snap(self, value: float) -> float:
        """Rounds a value to one that the lever can take.

        Args:
            value: Any number.

        Returns:
            The nearest that the range and the step allow.
        """
        if self.step:
            most_steps = int((self.high - self.low) / self.step + 1e-9)
            steps = round((value - self.low) / self.step)
            value = self.low + min(steps, most_steps) * self.step
        value = min(max(value, self.low), self.high)
        # Otherwise three steps of 0.1 would make 0.30000000000000004.
        return float(f"{value:.12g}")

    def at(self, value: float) -> dict[str, Any]:
        """Gives the lever a value.

        Args:
            value: The number to set, or the factor to scale by. It isn't snapped.

        Returns:
            The edit, as `Model.edited` takes it.
        """
        where = {column: list(patterns) for column, patterns in self.edit.where.items()}
        cell = f"{value:.15g} {self.unit}" if self.unit else value
        return {
            "table": self.edit.table,
            "where": where,
            self.edit.action: dict.fromkeys(self.edit.cells, cell),
        }
