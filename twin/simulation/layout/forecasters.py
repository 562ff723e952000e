"""The forecasts that a run keeps up to date, and the `days_of_cover` stocks that read them."""

import numpy as np

from twin.clock import DAY, ticks
from twin.kernel import NONE, records, table
from twin.kernel.codes import Forecasting
from twin.network import Bools, Ints, Network, Outlook, covering_requirements, find
from twin.simulation.layout.curves import Curves
from twin.simulation.layout.demand import weekly_steps
from twin.simulation.layout.fields import Tables, coded, codes_by_name, span, starts_of
from twin.simulation.layout.streams import Streams
from twin.tables import Array

FEWEST_SLOTS = 24
MOST_SLOTS = 400
"""A moving average's window begins at the end of one of so many slots."""


def forecast_rows(network: Network, outlook: Outlook) -> Bools:
    """The rows of demand that need a forecaster. The others' curves say all there is to know."""
    needs_one = network.demand.has_live_forecast.copy()
    if network.has_mrp:
        needs_one[outlook.consumption.demand] = True
    return needs_one


def lay_out_forecasters(
    network: Network, outlook: Outlook, curves: Curves, streams: Streams
) -> Tables:
    """The forecasters, given the `outlook` that they put their factors on."""
    rows = np.flatnonzero(forecast_rows(network, outlook))
    demand = network.demand[rows]
    names = (network.sites.site[demand.customer], network.products.product[demand.product])
    methods = np.array([method.name for method in demand.forecasting], object)
    forecasters = table(
        records.Forecaster,
        len(rows),
        demand=rows,
        method=coded(methods, codes_by_name(Forecasting)),
        span=ticks([method.span for method in demand.forecasting]),
        curve=curves.of_patterns(rows),
        rate=outlook.demand.rate[rows],
        first_level=np.where(demand.learns, demand.rate > 0, 1),
        begins=curves.begins[rows],
        seen=curves.begins[rows],
        error=streams.add("demand.forecast_error", demand.forecast_error, *names),
        mean_error=demand.bias,
    )
    forecasters["level"] = forecasters["first_level"]
    has_table = np.isfinite(outlook.mean.forecast.takes_over[rows])
    with_table = rows[has_table]
    ones = np.ones(len(with_table))
    forecasters["table_curve"][has_table] = curves.of_forecasts(with_table, with_table, ones)

    weeks = outlook.consumption
    consumed, first_steps = weekly_steps(weeks, weeks.taken, 0.0, len(network.demand))
    forecasters["week"] = first_steps[rows]
    _start_smoothing(forecasters, curves.beat[rows])
    past_totals = _start_averages(forecasters, network)
    return {
        "forecasters": forecasters,
        "past_totals": past_totals,
        "consumed_shares": consumed,
        **_outlooks(network, rows),
    }


def _start_smoothing(forecasters: Array, beat: Ints) -> None:
    """All the time before a row's first order counts at the mean."""
    smooths = forecasters["method"] == Forecasting.SMOOTHING
    span = forecasters["span"][smooths]
    steps = (beat[smooths] / span).clip(1e-12, 100)
    weight = span / DAY * steps / np.expm1(steps)
    forecasters["weight"][smooths] = weight
    mean = forecasters["first_level"] * forecasters["rate"]
    forecasters["units"][smooths] = weight * mean[smooths]


def _start_averages(forecasters: Array, network: Network) -> Array:
    """Slots end at each review and a span before it, unless that would take too many."""
    averages = forecasters["method"] == Forecasting.MOVING_AVERAGE
    span = forecasters["span"][averages]
    rhythms = [np.array([1.0])]
    for rows in (network.stocks, network.later_policies):
        readers = rows[rows.reads_forecasts]
        rhythms += [readers.review_period, readers.first_review]
    slot = np.gcd(span, np.gcd.reduce(ticks(np.concatenate(rhythms))))
    slot //= np.where(span // slot < FEWEST_SLOTS, np.gcd(slot, FEWEST_SLOTS), 1)
    count = span // slot
    is_awkward = (count < FEWEST_SLOTS) | (count > MOST_SLOTS)
    whole_days = DAY * -(-span // (DAY * MOST_SLOTS))
    otherwise = np.where(span >= FEWEST_SLOTS * DAY, whole_days, span // MOST_SLOTS)
    slot = np.where(is_awkward, otherwise, slot)
    totals = span // slot + 3
    forecasters["slot"][averages] = slot
    forecasters["totals"][averages] = totals
    forecasters["first_total"][averages] = starts_of(totals)
    return np.zeros(totals.sum())


def _outlooks(network: Network, rows: Ints) -> Tables:
    """What each stock that ever has `days_of_cover` needs for the forecasters of these `rows`."""
    stock, row, units = covering_requirements(network)
    if not len(stock):
        return {}
    shares = table(records.ForecastShare, len(row), forecaster=find(rows, row), units=units)
    spans = span("share", stock, network.stocks.stock)
    outlooks = table(records.Outlook, len(network.stocks), **spans)
    return {"forecast_shares": shares, "outlooks": outlooks}


def learners(forecasters: Array, count: int) -> Ints:
    """For each of `count` rows of demand, the forecaster that learns from it, or NONE."""
    learns = forecasters["method"] != Forecasting.KNOWN
    learner = np.full(count, NONE)
    learner[forecasters["demand"][learns]] = np.flatnonzero(learns)
    return learner
