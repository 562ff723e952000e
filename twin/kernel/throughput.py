"""A site's allowance of load to ship in each calendar day."""

from twin.clock import NEVER
from twin.kernel.codes import Cause
from twin.kernel.compiler import compiled, inlined
from twin.kernel.levels import TOLERANCE, plus, round_down
from twin.kernel.records import Route, Site, State, Stock


@inlined
def bring_throughput_to_today(state: State, site: Site) -> None:
    site.used = plus(site.used, -site.throughput * (state.clock.day - site.used_on))
    site.used_on = state.clock.day


@inlined
def throughput_cause(state: State, stock: Stock) -> int:
    return Cause.DISRUPTION.value if state.sites[stock.site].weakened else Cause.THROUGHPUT.value


@compiled
def within_throughput(state: State, stock: Stock, route: Route, units: float) -> float:
    """What can't be split and exceeds a whole day's throughput goes on a fresh day, and uses up the days after."""
    site = state.sites[stock.site]
    if site.throughput >= NEVER or stock.load == 0:
        return units
    bring_throughput_to_today(state, site)
    room = 0.0 if site.exhausted else plus(site.throughput, -site.used) / stock.load
    if units <= room * (1 + TOLERANCE):
        return units
    step = min(route.multiple, units) if route.partial else units
    return step if site.used == 0 and 0 < room < step else round_down(room, step)
