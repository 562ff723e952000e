"""What a study recommends, as a change to a model that gives the figures which it promised."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

import scenarios
import twin
from optimizer.as_scenario import as_scenario, makes
from optimizer.editing import (
    applied_scenarios,
    changed_inventory,
    changed_tables,
    numbered_rows,
)
from twin import toolkit

BEST_PLAN = "best plan"
_NAMES = {
    "plan": "planned",
    "recommend": "recommended",
    "tune": "tuned",
    "tune stock": "tuned-stock",
    "what-if": "what-if",
    "sweep": "best-point",
}
"""For each kind of study that decides something, what its scenario is called."""


@dataclass(frozen=True)
class Decision:
    """A plan, actions, stock levels or values of levers.

    Attributes:
        name: What to call its scenario.
        model: The one that it was made for, under any scenario.
        steps: What it does to that, as `Model.after` takes them.
    """

    name: str
    model: twin.Model
    steps: tuple[twin.Step, ...]

    @classmethod
    def of(cls, results: scenarios.Results) -> "Decision":
        """Reads what a study chose.

        Args:
            results: Those of `closed_loop`, `recommend`, `tune`, `tune_stock`,
                `scenarios.confirm` or `scenarios.sweep`, whose best point is taken.

        Raises:
            InputError: They are of another study, or recommend doing nothing.
        """
        kind = results.manifest["study"]["kind"]
        if kind not in _NAMES:
            raise twin.InputError(
                f"These results ({kind}) choose nothing. Give those of a plan, a recommendation, "
                "a tuning, a sweep or a confirmed what-if."
            )
        chosen = _chosen_variant(results, kind)
        if not chosen:
            raise twin.InputError("The recommendation is to do nothing.")
        # Of a recommendation's, one declares the actions and one takes them.
        own_steps = 2 if kind == "recommend" else 1
        decided = results.model(chosen)
        model = decided.original.after(decided.steps[:-own_steps])
        return cls(_NAMES[kind], model, decided.steps[-own_steps:])

    @cached_property
    def decided(self) -> twin.Model:
        """The model once it is carried out."""
        return self.model.after(self.steps)

    @property
    def fits_tables(self) -> bool:
        """Whether tables can hold it: it rests on no scenario, and has no cost or process."""
        applied = self.decided.applied
        has_more_than_edits = applied.costs or applied.processes or applied.playbooks
        return not (applied_scenarios(self.model) or has_more_than_edits)

    def for_model(self, model: twin.Model) -> "Decision":
        """Moves it to the model as that is now, which may have gained scenarios and levers.

        Args:
            model: The baseline.

        Raises:
            InputError: A table, or a scenario that it rests on, has changed since it was made.
        """
        try:
            moved = replace(self, model=model.after(self.model.steps))
            is_same = moved.model.digest == self.model.digest
            if is_same and moved.decided.digest == self.decided.digest:
                return moved
        except twin.InputError:
            pass
        raise twin.InputError(
            "This was made for another version of the model, so its figures wouldn't hold. "
            "Run it again."
        )

    def as_yaml(self) -> str:
        """As scenarios for the model's file. The last carries it out, on top of the model's own."""
        return toolkit.as_yaml({"scenarios": as_scenario(self.name, self.model, self.decided)})

    def in_scenarios(self, draft: toolkit.Draft) -> tuple[toolkit.Draft, str]:
        """Adds it to the model's scenarios, unless it is among them.

        Args:
            draft: The model that it was made for.

        Returns:
            The new draft, and the name of its scenario that simulates as `decided` does.

        Raises:
            InputError: The model has changed.
        """
        moved = self.for_model(draft.model)
        wording = as_scenario(self.name, moved.model, moved.decided)
        if not makes(wording, moved.decided):
            raise twin.InputError("No scenario of this model would give the same figures.")
        *_, name = wording
        return toolkit.with_entries(draft, "scenarios", wording), name

    def in_tables(self, draft: toolkit.Draft) -> toolkit.Draft:
        """Carries it out in the model's own tables.

        Args:
            draft: The model that it was made for.

        Returns:
            The draft whose baseline simulates as `decided` does.

        Raises:
            InputError: The model has changed, or only a scenario can hold the decision.
        """
        decided = self.for_model(draft.model).decided
        if not self.fits_tables:
            raise _needs_scenario("It rests on a scenario, or has a cost of its own")
        for table in changed_tables(draft.model, decided):
            draft = toolkit.with_cells(draft, table, numbered_rows(decided, table))
        draft = _with_whole_products(draft, decided)
        draft = _with_opening_stock(draft, decided)
        if not np.array_equal(draft.model.network.orders.quantity, decided.network.orders.quantity):
            raise _needs_scenario("A table would round its orders to whole units in another way")
        return draft


def _chosen_variant(results: scenarios.Results, kind: str) -> str:
    match kind:
        case "plan":
            return BEST_PLAN
        case "recommend":
            return str(results.recommendation.actions[0])
        case "sweep":
            kpi, *_ = results.request.options.get("judged_by") or results.chief_kpis()
            merits = twin.KPIS[kpi].sign * results.points[kpi]
            return str(results.points.scenario[merits.fillna(-np.inf).idxmax()])
    return results.scenarios[-1]


def _needs_scenario(reason: str) -> twin.InputError:
    return twin.InputError(f"{reason}, so it can't go in the tables. Add it as a scenario.")


def _with_whole_products(draft: toolkit.Draft, decided: twin.Model) -> toolkit.Draft:
    """A variant keeps what a blank `whole` stood for, and so its tables have to say it."""
    products = decided.network.products
    differing = products[products.whole != draft.model.network.products.whole]
    if not len(differing):
        return draft
    answers = dict(zip(differing.product, np.where(differing.whole, "yes", "no"), strict=True))
    cells = numbered_rows(draft.model, "products")
    cells["whole"] = cells["product"].map(answers).fillna(cells.get("whole", ""))
    return toolkit.with_cells(draft, "products", cells)


def _with_opening_stock(draft: toolkit.Draft, decided: twin.Model) -> toolkit.Draft:
    """A blank `initial` follows the level, which would give free stock. A variant's doesn't."""
    wanted = decided.opening_stock()
    changes: dict[int, Mapping[str, object]] = {}
    for stock, (names, units) in enumerate(draft.model.opening_stock().items()):
        if wanted.get(names, units) != units:
            changes[stock] = {"initial": wanted[names]}
    if not changes:
        return draft
    return toolkit.with_cells(draft, "inventory", changed_inventory(draft.model, changes))
