"""Moving averages and smoothing of the units that a customer orders.

A level is the units ordered ÷ those that the mean, with its profile, gives for the same time. So a
day with a factor of 0 counts for nothing, and the level stays as it was while there is no other.
"""

import math

from twin.clock import DAY
from twin.kernel.codes import Forecasting
from twin.kernel.compiler import compiled, inlined
from twin.kernel.demand_curves import steps_begun, units_before
from twin.kernel.records import Forecaster, State

_LEAST_WEIGHT = 1e-100


@compiled
def observe(state: State, index: int, units: float) -> None:
    """Tells a forecaster of a line that is ordered now."""
    forecaster = state.forecasters[index]
    if forecaster.method == Forecasting.SMOOTHING:
        _decay(state, forecaster, state.clock.now + 1)
    else:
        _keep_totals(state, forecaster, state.clock.now)
    forecaster.units += units


@compiled
def learnt_level(state: State, forecaster: Forecaster, since: int) -> float:
    """The factor on the mean, from the orders before the tick `since`."""
    if forecaster.method == Forecasting.MOVING_AVERAGE:
        _average(state, forecaster, since)
    elif forecaster.method == Forecasting.SMOOTHING:
        _decay(state, forecaster, since)
        if forecaster.weight > _LEAST_WEIGHT:
            forecaster.level = forecaster.units / (forecaster.rate * forecaster.weight)
    return forecaster.level


@inlined
def _keep_totals(state: State, forecaster: Forecaster, tick: int) -> None:
    """Notes the units so far at the end of each slot before a tick."""
    if forecaster.next_slot * forecaster.slot >= tick:
        return
    end = (tick + forecaster.slot - 1) // forecaster.slot
    for slot in range(max(forecaster.next_slot, end - forecaster.totals), end):
        state.past_totals[forecaster.first_total + slot % forecaster.totals] = forecaster.units
    forecaster.next_slot = end


@inlined
def _average(state: State, forecaster: Forecaster, since: int) -> None:
    curve = state.demand_curves[forecaster.curve]
    now = since - 1
    _keep_totals(state, forecaster, now)
    units = forecaster.units
    days = units_before(state, curve, since)
    if now >= forecaster.span:
        slot = (now - forecaster.span + forecaster.slot - 1) // forecaster.slot
        if since % forecaster.slot == 0:
            # Just before a slot's last orders, those of one span ago still count.
            slot = max(slot - 1, 0)
        units -= state.past_totals[forecaster.first_total + slot % forecaster.totals]
        days -= units_before(state, curve, slot * forecaster.slot + 1)

    # The time before the row's first order counts at the mean.
    active = now - forecaster.begins
    if curve.is_steady:
        active = (steps_begun(curve, since) - steps_begun(curve, forecaster.begins)) * curve.step
    unseen = max(forecaster.span - max(active, 0), 0) / DAY
    units += forecaster.first_level * forecaster.rate * unseen
    if days + unseen > 1e-9:
        forecaster.level = max(units, 0.0) / (forecaster.rate * (days + unseen))


@compiled
def _decay(state: State, forecaster: Forecaster, until: int) -> None:
    """Ages the weights up to a tick, and adds those of the time between, one step at a time."""
    curve = state.demand_curves[forecaster.curve]
    while forecaster.seen < until:
        start = forecaster.seen
        if curve.is_steady:
            end = curve.origin + steps_begun(curve, start) * curve.step + 1
        else:
            end = curve.origin + steps_begun(curve, start + 1) * curve.step
        end = min(end, until)
        age = (end - start) / forecaster.span
        faded = -math.expm1(-age)
        days = units_before(state, curve, end) - units_before(state, curve, start)
        if not curve.is_steady:
            days *= faded / age
        forecaster.units *= 1 - faded
        forecaster.weight = forecaster.weight * (1 - faded) + days
        forecaster.seen = end
