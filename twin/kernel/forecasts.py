"""What a forecaster expects: its level, times the week's error, less what known orders consume.

`since` is always the first tick whose orders are still to come.
"""

from twin.clock import DAY, NEVER
from twin.kernel.agenda import moment_of
from twin.kernel.codes import Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.demand_curves import units_before, units_spread_by
from twin.kernel.learning import learnt_level
from twin.kernel.records import DemandCurve, Forecaster, State, StockState
from twin.kernel.storage import NONE
from twin.kernel.streams import value_of_bits
from twin.kernel.ties import mixed

WEEK = 7 * DAY
_WEEK_BITS = 24
_FEW_SHARES = 32
_HOUR = DAY // 24


@inlined
def first_unplaced(state: State) -> int:
    """The first tick whose customers have yet to order."""
    clock = state.clock
    return clock.now + 1 if clock.moment >= moment_of(clock.now, Phase.ORDER) else clock.now


@inlined
def _error(state: State, forecaster: Forecaster, since: int, tick: int) -> tuple[float, int]:
    """The error for a tick's week, as drawn in the present week; and when that week ends."""
    stream = state.streams[forecaster.error]
    if stream.steps == 0:
        return stream.shift, NEVER
    monday = state.clock.first_monday
    week = (tick - monday) // WEEK
    present_week = max(since - 1 - monday, 0) // WEEK
    bits = mixed(stream.counter, (present_week << _WEEK_BITS) + week)
    return value_of_bits(state, stream, bits), monday + (week + 1) * WEEK


@inlined
def _consumed(state: State, forecaster: Forecaster, since: int, tick: int) -> tuple[float, int]:
    """The factor that known orders replace at a tick, and when that next changes."""
    if forecaster.week == NONE:
        return 0.0, NEVER
    while state.consumed_shares[forecaster.week].end <= since:
        forecaster.week += 1
    week = forecaster.week
    while state.consumed_shares[week].end <= tick:
        week += 1
    return state.consumed_shares[week].factor, state.consumed_shares[week].end


@compiled
def factors_at(
    state: State, forecaster: Forecaster, since: int, tick: int
) -> tuple[float, float, int]:
    """The factor on the orders of a tick; that expected before the run; and when either changes.

    Call `learnt_level` first.
    """
    error, week_end = _error(state, forecaster, since, tick)
    consumed, step_end = _consumed(state, forecaster, since, tick)
    factor = max(forecaster.level * error - consumed, 0.0)
    at_first = max(forecaster.first_level * forecaster.mean_error - consumed, 0.0)
    return factor, at_first, min(week_end, step_end)


@compiled
def forecast_of_week(state: State, forecaster: Forecaster, monday: int) -> float:
    """The units expected in the week that begins, known orders aside."""
    learnt_level(state, forecaster, monday)
    units = 0.0
    start = monday
    while start < monday + WEEK:
        factor, _, end = factors_at(state, forecaster, monday + 1, start)
        end = min(end, monday + WEEK)
        units += factor * forecaster.rate * _between(state, forecaster.curve, start, end)
        if forecaster.table_curve != NONE:
            units += factor * _between(state, forecaster.table_curve, start, end)
        start = end
    return units


@inlined
def _between(state: State, index: int, start: int, end: int) -> float:
    curve = state.demand_curves[index]
    return units_before(state, curve, end) - units_before(state, curve, start)


@compiled
def cover_correction(state: State, stock: StockState) -> float:
    """What today's forecasts add to the demand that the stock's own curve expects over `cover`."""
    outlook = state.outlooks[stock.number]
    now = state.clock.now
    has_many = outlook.end_share - outlook.first_share > _FEW_SHARES
    if has_many and stock.review_period == 0 and now < outlook.corrected_at + _HOUR:
        # Or each customer's order would cost a step for every other customer.
        return outlook.correction

    since = first_unplaced(state)
    end = now + int(stock.cover * DAY + 0.5)
    units = 0.0
    for index in range(outlook.first_share, outlook.end_share):
        share = state.forecast_shares[index]
        forecaster = state.forecasters[share.forecaster]
        learnt_level(state, forecaster, since)
        curve = state.demand_curves[forecaster.curve]
        units += share.units * forecaster.rate * _excess(state, forecaster, curve, end)
        if forecaster.table_curve != NONE:
            curve = state.demand_curves[forecaster.table_curve]
            units += share.units * _excess(state, forecaster, curve, end)
    outlook.correction = units
    outlook.corrected_at = now
    return units


@compiled
def _excess(state: State, forecaster: Forecaster, curve: DemandCurve, end: int) -> float:
    """The curve's units from now until a tick, each times the change in its factor."""
    since = state.clock.now + 1
    counted = units_spread_by(state, curve, state.clock.now)
    in_all = units_spread_by(state, curve, end)
    excess = 0.0
    tick = since
    while counted < in_all and tick < NEVER:
        factor, at_first, tick = factors_at(state, forecaster, since, tick)
        so_far = min(units_before(state, curve, tick), in_all)
        excess += (factor - at_first) * (so_far - counted)
        counted = so_far
    return excess
