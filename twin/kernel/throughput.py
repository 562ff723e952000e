"""A site's allowance of load to ship in each calendar day."""

from twin.clock import NEVER
from twin.kernel.codes import Cause
from twin.kernel.compiler import compiled, inlined
from twin.kernel.quantities import fits, part_within_throughput, plus
from twin.kernel.records import Route, SiteState, State, StockState


@inlined
def bring_throughput_to_today(state: State, site: SiteState) -> None:
    """Takes the allowance of the days that have passed off what the site has used."""
    site.used = plus(site.used, -site.throughput * (state.clock.day - site.used_on))
    site.used_on = state.clock.day


@inlined
def throughput_cause(state: State, stock: StockState) -> int:
    """The cause of a wait for the throughput of the stock's site."""
    return Cause.DISRUPTION if state.sites[stock.site].weakened else Cause.THROUGHPUT


@inlined
def has_throughput_for(state: State, site: SiteState, load: float) -> bool:
    """Whether a load that can't be split may leave today. On a fresh day any may."""
    bring_throughput_to_today(state, site)
    is_fresh_day = site.used == 0 and site.throughput > 0
    has_room = is_fresh_day or fits(load, site.throughput - site.used)
    return load == 0 or (has_room and not site.exhausted)


@compiled
def within_throughput(state: State, stock: StockState, route: Route, units: float) -> float:
    """How many of the units may leave today. More than a day's load uses up the days after."""
    site = state.sites[stock.site]
    if site.throughput >= NEVER or stock.load == 0:
        return units
    bring_throughput_to_today(state, site)
    room = 0.0 if site.exhausted else plus(site.throughput, -site.used) / stock.load
    return part_within_throughput(route, units, room, site.used == 0)
