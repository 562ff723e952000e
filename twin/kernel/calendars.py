"""Opens and closes sites, lines and lanes."""

from twin.kernel.agenda import schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled
from twin.kernel.docks import call_to_load
from twin.kernel.followups import call_to_site
from twin.kernel.machines import retune
from twin.kernel.records import Calendar, State
from twin.kernel.storage import NONE


@compiled
def schedule_flip(state: State, index: int) -> None:
    tick = state.flips[state.calendars[index].next_flip]
    schedule(state, tick, Phase.CALENDAR.value, 0, Due.CALENDAR.value, index, 0)


@compiled
def flip(state: State, index: int) -> None:
    calendar = state.calendars[index]
    calendar.is_open = not calendar.is_open
    calendar.next_flip += 1
    schedule_flip(state, index)
    for place in range(calendar.first_line, calendar.end_line):
        retune(state, state.calendar_users[place])
    if calendar.is_open:
        for place in range(calendar.end_site - 1, calendar.first_site - 1, -1):
            site = state.sites[state.calendar_users[place]]
            if site.first_stalled != NONE or site.first_gated != NONE:
                call_to_site(state, state.calendar_users[place])
        for place in range(calendar.first_lane, calendar.end_lane):
            if state.lanes[state.calendar_users[place]].first_docked != NONE:
                call_to_load(state, state.calendar_users[place])


@compiled
def due_in_open_hours(state: State, calendar: Calendar, due: int) -> int:
    """A due moment in closed hours moves to the end of the next open period."""
    low, high = calendar.first_flip, calendar.end_flip - 1
    while low < high:
        middle = (low + high) >> 1
        if state.flips[middle] <= due:
            low = middle + 1
        else:
            high = middle
    is_open = (low - calendar.first_flip) & 1
    return due if is_open else state.flips[min(low + 1, calendar.end_flip - 1)]
