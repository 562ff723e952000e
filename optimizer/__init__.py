"""Decisions: production plans, corrective actions, and the values of levers and stock levels."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from optimizer.actions.proposals import KINDS as ACTION_KINDS
from optimizer.actions.recommend import recommend
from optimizer.files import check_plan_folder, with_plan, write_plan
from optimizer.tuning.levers import tune
from optimizer.tuning.stocks import tune_stock

if TYPE_CHECKING:
    from optimizer.planning.loop import closed_loop
    from optimizer.planning.plans import Plan, plan
    from optimizer.planning.rolling import planner
from optimizer.files import check_outcome_file, check_recommendation_folder, write_recommendation

__all__ = [
    "ACTION_KINDS",
    "Plan",
    "check_outcome_file",
    "check_plan_folder",
    "check_recommendation_folder",
    "closed_loop",
    "plan",
    "planner",
    "recommend",
    "tune",
    "tune_stock",
    "with_plan",
    "write_plan",
    "write_recommendation",
]
_PLANNING = {"Plan": "plans", "closed_loop": "loop", "plan": "plans", "planner": "rolling"}


def __getattr__(name: str) -> Any:
    """Pyomo and HiGHS load only for planning."""
    if name not in _PLANNING:
        raise AttributeError(name)
    return getattr(import_module(f"optimizer.planning.{_PLANNING[name]}"), name)
