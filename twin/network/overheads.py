"""Costs that run with the clock, whatever the chain does."""

import functools
import operator
from dataclasses import dataclass

import numpy as np

from twin.clock import ticks
from twin.network.calendars import ALWAYS, Accrual, Calendars
from twin.network.tables import Crews, Fleets, Floats, Ints, Lines, Overheads, Sites
from twin.tables import Rows, Settings

_OWNERS = ("site", "fleet", "crew", "line")


@dataclass(frozen=True)
class ActionCost:
    """What a scenario costs.

    Attributes:
        once: Is spread over `life`, from the end of the warm-up.
        life: In days; by default all that are measured.
        per_day: Is charged for every day.
    """

    once: float = 0.0
    life: float | None = None
    per_day: float = 0.0


def list_overheads(
    settings: Settings,
    sites: Sites,
    fleets: Fleets,
    crews: Crews,
    lines: Lines,
    calendars: Calendars,
    actions: tuple[ActionCost, ...],
) -> tuple[list[Accrual], Overheads]:
    """The Network's `accruals`, and its `overheads`, which refer to them."""
    open_days = [calendars.open_days(number) for number in range(len(calendars.flips))]
    write_offs = [_write_off(action, settings) for action in actions]
    accruals = open_days + calendars.pay + write_offs
    line_pay = len(open_days) + lines.pay
    action_write_off = len(open_days) + len(calendars.pay) + np.arange(len(actions))

    # Only where something is charged, since there may be endlessly many.
    paid_vehicles = np.where(fleets.daily_cost > 0, fleets.vehicles, 0)
    paid_machines = np.where(lines.pay >= 0, lines.machines, 0)
    per_day = np.array([action.per_day for action in actions], float)
    once = np.array([action.once for action in actions], float)
    parts = [
        _rows("fixed_cost", sites.fixed_cost, ALWAYS, owner="site"),
        _rows("transport_cost", fleets.daily_cost * paid_vehicles, ALWAYS, owner="fleet"),
        _rows("production_cost", 24 * crews.hourly_cost * crews.size, crews.calendar, owner="crew"),
        _rows("production_cost", paid_machines, line_pay, owner="line").assign(site=lines.site),
        _rows("action_cost", per_day, ALWAYS),
        _rows("action_cost", once, action_write_off),
    ]
    overheads = Overheads.of(functools.reduce(operator.add, parts))
    return accruals, overheads[overheads.rate > 0]


def _write_off(action: ActionCost, settings: Settings) -> Accrual:
    """Rises from 0 to 1 over the action's life."""
    life = action.life or settings.horizon - settings.warmup
    return Accrual(ticks([settings.warmup, settings.warmup + life]), np.array([0.0, 1.0]))


def _rows(kpi: str, rates: Floats, accrual: Ints | int, owner: str | None = None) -> Rows:
    """An overhead for each of `rates`, which follow the rows of their `owner`'s table."""
    count = len(rates)
    owners = {name: np.full(count, -1) for name in _OWNERS}
    if owner:
        owners[owner] = np.arange(count)
    return Rows(
        np.zeros(count, int),
        kpi=np.full(count, kpi, object),
        rate=rates,
        accrual=np.full(count, accrual),
        **owners,
    )
