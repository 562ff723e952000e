"""Decisions: production plans, corrective actions, and the values of levers and stock levels.

| question                                | function                 |
|-----------------------------------------|--------------------------|
| What should I order and make today?     | `advise`                 |
| What should each line make, and when?   | `plan`                   |
| The same, allowing for chance           | `closed_loop`, `planner` |
| Which actions pay?                      | `recommend`              |
| What are the best values of the levers? | `tune`                   |
| How little stock will do?               | `tune_stock`             |
| How do I keep what was found?           | `apply`, `Decision`      |
"""

from importlib import import_module
from typing import TYPE_CHECKING

from optimizer.actions.proposals import KINDS as ACTION_KINDS
from optimizer.actions.recommend import recommend
from optimizer.actions.saving import check_recommendation_folder, write_recommendation
from optimizer.advice.advice import Advice
from optimizer.applying import Applied, apply, side_effects
from optimizer.decision import Decision
from optimizer.plan_files import check_outcome_file, check_plan_folder, with_plan, write_plan
from optimizer.tuning.levers import tune
from optimizer.tuning.stocks import tune_stock

if TYPE_CHECKING:
    from optimizer.advice.advise import advise
    from optimizer.planning.loop import closed_loop
    from optimizer.planning.optimise import plan
    from optimizer.planning.plans import Plan
    from optimizer.planning.rolling import planner

__all__ = [
    "ACTION_KINDS",
    "Advice",
    "Applied",
    "Decision",
    "Plan",
    "advise",
    "apply",
    "check_outcome_file",
    "check_plan_folder",
    "check_recommendation_folder",
    "closed_loop",
    "plan",
    "planner",
    "recommend",
    "side_effects",
    "tune",
    "tune_stock",
    "with_plan",
    "write_plan",
    "write_recommendation",
]
_HEAVY = {
    "Plan": "planning.plans",
    "advise": "advice.advise",
    "closed_loop": "planning.loop",
    "plan": "planning.optimise",
    "planner": "planning.rolling",
}


def __getattr__(name: str) -> object:
    """Pyomo, HiGHS and SciPy's matrices load only for what needs them."""
    if name not in _HEAVY:
        raise AttributeError(f"module 'optimizer' has no attribute {name!r}")
    module = import_module(f"optimizer.{_HEAVY[name]}")
    return getattr(module, name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_HEAVY})
