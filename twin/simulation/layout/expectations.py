"""Puts together what policies expect: forecasts, MRP, and the weekly record of both."""

import math

import numpy as np

from twin.clock import DAY, ticks
from twin.kernel import records, table
from twin.network import Ints, Network, Outlook, midnight, need_dates, notices
from twin.simulation.layout.curves import Curves
from twin.simulation.layout.fields import Tables
from twin.simulation.layout.forecasters import lay_out_forecasters, learners
from twin.simulation.layout.requirements import Requirements
from twin.simulation.layout.schedules import WORKSPACE, Lookahead
from twin.simulation.layout.streams import Streams

WEEK = 7 * DAY
MAX_WEEKLY_CELLS = 20_000_000
"""Of a run that would note more, only the last weeks are measured."""

_ROWS = {
    "forecasters": records.Forecaster,
    "outlooks": records.Outlook,
    "schedules": records.Schedule,
    "demand_curves": records.DemandCurve,
    "consumed_shares": records.DemandStep,
    "forecast_shares": records.ForecastShare,
    "demand_sources": records.DemandSource,
    "known_needs": records.KnownNeed,
    "bookings": records.Booking,
    "buyers": records.Buyer,
    "open_transfers": np.int32,
    **dict.fromkeys(("past_totals", "planned_orders", "curve_units", "weekly"), float),
    **dict.fromkeys(WORKSPACE, float),
}


def first_monday(network: Network) -> int:
    """The tick at which the week of the start began."""
    return int(midnight(network.settings)) - network.settings.start.weekday() * DAY


def measured_mondays(network: Network) -> Ints:
    """The ticks between which the whole weeks after the warm-up lie, if a policy forecasts."""
    settings = network.settings
    mondays = np.arange(first_monday(network), int(ticks(settings.horizon)) + 1, WEEK)
    mondays = mondays[(mondays >= ticks(settings.warmup)) & network.reads_forecasts]
    most = MAX_WEEKLY_CELLS // (2 * len(network.demand) + len(network.stocks) + 1)
    return np.asarray(mondays[max(len(mondays) - most, 0) :])


def lay_out_expectations(network: Network, streams: Streams, tables: Tables) -> Tables:
    """Its own tables. It fills in what the others among `tables` have to do with them."""
    own = {name: table(row, 0) for name, row in _ROWS.items()}
    if not network.reads_forecasts:
        return own
    if network.has_mrp or network.demand.has_live_forecast.any():
        own |= _forecasts_and_schedules(network, streams, tables)
    cells = len(network.demand) + len(network.stocks) + len(own["forecasters"])
    own["weekly"] = np.zeros(cells * len(measured_mondays(network)))
    return own


def _forecasts_and_schedules(network: Network, streams: Streams, tables: Tables) -> Tables:
    outlook = Outlook.of(network).for_forecasters()
    policies = network.later_policies + network.stocks
    ahead = np.nan_to_num(policies.cover[policies.covers_demand]).max(initial=7)
    lookahead = Lookahead(network) if network.has_mrp else None
    if lookahead:
        ahead = max(ahead, lookahead.days(lookahead.reach()).max())
    days = math.ceil(network.settings.horizon + ahead) + 2
    curves = Curves(outlook, days)
    own = lay_out_forecasters(network, outlook, curves, streams)
    tables["demand"]["learner"] = learners(own["forecasters"], len(network.demand))
    if lookahead:
        own |= lookahead.lay_out()
        tables["stocks"]["is_planned"][: len(network.stocks)] = lookahead.is_planned
        requirements = Requirements(network, lookahead.is_planned, own["schedules"])
        own |= requirements.expected(outlook, curves, own["forecasters"])
        own |= requirements.known() | requirements.open_transfers() | requirements.bookings(days)
        requirements.set_patience()
        _date_commitments(network, tables)
    return own | curves.tables()


def _date_commitments(network: Network, tables: Tables) -> None:
    pipeline = network.pipeline
    tables["pipeline"]["mean_arrival"] = ticks(pipeline.mean_arrivals)
    tables["pipeline"]["mean_departure"] = ticks(pipeline.mean_arrivals - pipeline.mean_transit)
    tables["demand"]["notice"] = ticks(notices(network))
    # A replayed line goes by its terms alone, since the lines after it aren't known.
    if network.replay is None:
        tables["listed"]["needed"] = ticks(need_dates(network, network.orders).clip(0))


def clock_fields(network: Network, tables: Tables) -> dict[str, int]:
    """What the kernel's clock says of all these tables."""
    booking_stocks = np.count_nonzero(tables["schedules"]["first_booking"] >= 0)
    fields = {
        "has_learners": int((tables["demand"]["learner"] >= 0).any()),
        "has_outlooks": int(len(tables["outlooks"]) > 0),
        "booking_days": len(tables["bookings"]) // max(int(booking_stocks), 1),
        "booking_stocks": int(booking_stocks),
        "first_monday": first_monday(network),
    }
    mondays = measured_mondays(network)
    if len(mondays):
        fields["next_monday"] = int(mondays[0])
    return fields
