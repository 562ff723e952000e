"""Costs that run with the clock, whatever the chain does."""

from dataclasses import dataclass

import numpy as np

from twin.clock import ticks
from twin.network.calendars import ALWAYS, Accrual, Calendars
from twin.tables import Array, Rows, Settings


@dataclass(frozen=True)
class ActionCost:
    """What a scenario costs. `once` is spread over `life` days from the end of the warm-up, by default all of them."""

    once: float = 0.0
    life: float | None = None
    per_day: float = 0.0


def list_overheads(
    settings: Settings,
    sites: Rows,
    fleets: Rows,
    crews: Rows,
    lines: Rows,
    calendars: Calendars,
    actions: tuple[ActionCost, ...],
) -> tuple[list[Accrual], Rows]:
    accruals = [*map(calendars.open_days, range(len(calendars.flips))), *calendars.pay]
    lives = [action.life or settings.horizon - settings.warmup for action in actions]
    once = len(accruals) + np.arange(len(actions))
    accruals += [
        Accrual(ticks([settings.warmup, settings.warmup + life]), np.arange(2.0)) for life in lives
    ]
    paid_machines = np.where(lines.pay >= 0, lines.machines, 0)
    overheads = (
        _rows("fixed_cost", sites.fixed_cost, ALWAYS, "site")
        + _rows(
            "transport_cost",
            fleets.daily_cost * np.where(fleets.daily_cost > 0, fleets.vehicles, 0),
            ALWAYS,
            "fleet",
        )
        + _rows(
            "production_cost",
            24 * crews.hourly_cost * crews.columns["size"],
            crews.calendar,
            "crew",
        )
        + _rows("production_cost", paid_machines, len(calendars.flips) + lines.pay, "line").assign(
            site=lines.site
        )
        + _rows("action_cost", np.array([action.per_day for action in actions], float), ALWAYS)
        + _rows("action_cost", np.array([action.once for action in actions], float), once)
    )
    return accruals, overheads[overheads.rate > 0]


def _rows(kpi: str, rates: Array, accrual: Array | int, owner: str = "") -> Rows:
    count = len(rates)
    owners = {
        name: np.arange(count) if name == owner else np.full(count, -1)
        for name in ("site", "fleet", "crew", "line")
    }
    return Rows(
        np.zeros(count, int),
        kpi=np.full(count, kpi, object),
        rate=rates,
        accrual=np.full(count, accrual),
        **owners,
    )
