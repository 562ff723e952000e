"""Opens and closes sites, lines and lanes."""

from twin.clock import DAY
from twin.kernel.agenda import schedule
from twin.kernel.codes import Due, Phase
from twin.kernel.compiler import compiled, inlined
from twin.kernel.docks import call_to_load
from twin.kernel.followups import call_to_site
from twin.kernel.machines import retune
from twin.kernel.records import Calendar, State
from twin.kernel.storage import NONE


@compiled
def schedule_flip(state: State, index: int) -> None:
    """Schedules the calendar's next opening or closing."""
    tick = state.flips[state.calendars[index].next_flip]
    schedule(state, tick, Phase.CALENDAR, 0, Due.CALENDAR, index, 0)


@compiled
def flip(state: State, index: int) -> None:
    """Opens or closes the calendar, and tells whatever follows it."""
    calendar = state.calendars[index]
    calendar.is_open = not calendar.is_open
    calendar.next_flip += 1
    schedule_flip(state, index)
    for place in range(calendar.first_line, calendar.end_line):
        retune(state, state.calendar_users[place])
    if calendar.is_open:
        _wake_sites_and_lanes(state, calendar)


@inlined
def _wake_sites_and_lanes(state: State, calendar: Calendar) -> None:
    # Backwards, since the site that is called last is served first.
    for place in range(calendar.end_site - 1, calendar.first_site - 1, -1):
        number = state.calendar_users[place]
        site = state.sites[number]
        if site.first_stalled != NONE or site.first_gated != NONE:
            call_to_site(state, number)
    for place in range(calendar.first_lane, calendar.end_lane):
        lane = state.calendar_users[place]
        if state.lanes[lane].first_docked != NONE:
            call_to_load(state, lane)


@inlined
def _first_flip_after(state: State, calendar: Calendar, tick: int) -> int:
    """Most ticks lie a few flips ahead, so the search widens from the present one."""
    last_flip = calendar.end_flip - 1
    low = calendar.next_flip if tick >= state.clock.now else calendar.first_flip
    high = low
    stride = 1
    while high < last_flip and state.flips[high] <= tick:
        low = high + 1
        high = min(high + stride, last_flip)
        stride *= 2
    while low < high:
        middle = (low + high) >> 1
        if state.flips[middle] <= tick:
            low = middle + 1
        else:
            high = middle
    return low


@compiled
def next_open_tick(state: State, calendar: Calendar, tick: int) -> int:
    """The first tick from this one on at which the calendar is open, or NEVER."""
    place = _first_flip_after(state, calendar, tick)
    is_open = (place - calendar.first_flip) & 1
    return tick if is_open else state.flips[place]


@compiled
def due_in_open_hours(state: State, calendar: Calendar, due: int) -> int:
    """A due moment in closed hours moves to the end of the next open period, or a day into it."""
    place = _first_flip_after(state, calendar, due)
    is_open = (place - calendar.first_flip) & 1
    if is_open:
        return due
    next_opening = state.flips[place]
    next_closing = state.flips[min(place + 1, calendar.end_flip - 1)]
    return min(next_closing, next_opening + DAY)
