"""Calendars, and the sites, lines and lanes that follow them."""

import numpy as np

from twin.clock import NEVER
from twin.kernel import records, table
from twin.network import ALWAYS, Network, each_calendar
from twin.simulation.layout.fields import Tables, indices, span, starts_of
from twin.tables import Array


def lay_out_calendars(network: Network) -> Tables:
    """The calendars as they stand at time 0, their flips, and their users."""
    flips = [np.append(calendar, NEVER) for calendar in network.calendars]
    lengths = np.array([len(each) for each in flips])
    first_flip = starts_of(lengths)
    passed = np.array([np.searchsorted(each, 0, side="right") for each in flips])
    users, user_spans = _users(network)
    calendars = table(
        records.Calendar,
        len(flips),
        is_open=passed % 2,
        first_flip=first_flip,
        next_flip=first_flip + passed,
        end_flip=first_flip + lengths,
        **user_spans,
    )
    return {"calendars": calendars, "flips": np.concatenate(flips), "calendar_users": users}


def lay_out_working_days(network: Network, supplies: Array) -> Tables:
    """The days that lead times in `wd` count. Gives each of the kernel's `supplies` its span."""
    starts = [np.zeros(0, np.int64)]
    count = 0
    for working_days, places in each_calendar(network.supplies.working_days):
        starts.append(working_days.starts)
        supplies["first_day"][places] = count
        count += len(working_days.starts)
        supplies["last_day"][places] = count - 1
    return {"working_days": np.concatenate(starts)}


def _users(network: Network) -> tuple[Array, Tables]:
    """The sites, lines and docked lanes that keep hours; and each calendar's span of each kind."""
    calendar_by_kind = {
        "site": network.sites.calendar,
        "line": network.lines.calendar,
        "lane": np.where(network.lanes.docked, network.lanes.calendar, ALWAYS),
    }
    numbers = np.arange(len(network.calendars))
    users = []
    fields: Tables = {}
    offset = 0
    for kind, calendar in calendar_by_kind.items():
        rows = np.flatnonzero(calendar != ALWAYS)
        rows = rows[np.argsort(calendar[rows], kind="stable")]
        fields |= span(kind, calendar[rows], numbers, offset)
        users.append(rows)
        offset += len(rows)
    return indices(*users), fields
