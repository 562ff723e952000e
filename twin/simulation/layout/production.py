"""Lines, crews, routings and setups."""

import numpy as np

from twin.clock import DAY, ticks
from twin.distributions import means
from twin.kernel import FAULTS_PER_ROUTING, MAX_BRANCHES, MAX_TIERS, NONE, records, table
from twin.kernel.codes import Sequencing
from twin.network import Network, find, mask_of, unroll
from twin.network.propagation import mean_batch_times, mean_unit_times, settle
from twin.simulation.layout import line_groups
from twin.simulation.layout.fields import Tables, coded, codes_by_name, indices, span, starts_of
from twin.simulation.layout.streams import Streams, staged_names, stream_keys
from twin.tables import Array


class _Setups:
    """The setups of the routings, and then those of the changeovers.

    A line with changeovers gets a square of setups, from each of its routings to each.

    Attributes:
        rows: The kernel's table of setups.
        of_routing: Each routing's own setup, or NONE where that is free and instant.
        slot: Each routing's place among those of its line.
        routing_count: How many routings each line has.
        first_cell: Where each line's square starts in `squares`, or NONE.
        squares: The squares, end to end.
        on_line: Whether each line has any setup.
    """

    def __init__(self, network: Network, streams: Streams) -> None:
        lines = len(network.lines)
        line = network.routings.line
        self.rows = _setup_table(network, streams)
        setup = _needed(self.rows)
        self.of_routing, of_changeover = np.split(setup, [len(line)])
        line_of_setup = np.append(line, network.changeovers.line)
        self.on_line = mask_of(line_of_setup[setup != NONE], lines)
        self.routing_count = np.bincount(line, minlength=lines)
        self._number_within_lines(line)
        self.first_cell, self.squares = self._squares(network, of_changeover)

    def _number_within_lines(self, line: Array) -> None:
        self._by_line = np.argsort(line, kind="stable")
        self._first_routing = starts_of(self.routing_count)
        self.slot = np.argsort(self._by_line) - self._first_routing[line]

    def _squares(self, network: Network, of_changeover: Array) -> tuple[Array, Array]:
        changeovers = network.changeovers
        width = self.routing_count
        has_square = mask_of(changeovers.line, len(network.lines))
        cell_count = np.where(has_square, width**2, 0)
        first_cell = starts_of(cell_count)
        # A cell starts as the own setup of the routing that comes next, which is its column.
        cell, line = unroll(np.zeros_like(cell_count), cell_count)
        following = self._by_line[self._first_routing[line] + cell % width[line]]
        squares = self.of_routing[following]
        row = self.slot[changeovers.last] * width[changeovers.line]
        given = first_cell[changeovers.line] + row + self.slot[changeovers.next]
        squares[given] = of_changeover
        return np.where(has_square, first_cell, NONE), indices(squares)


def _needed(setups: Array) -> Array:
    """Each setup's row, or NONE where it is free and instant."""
    takes_time = setups["mean_time"] > 0
    has_cost = setups["cost"] > 0
    return np.where(takes_time | has_cost, np.arange(len(setups)), NONE)


def lay_out_production(network: Network, streams: Streams) -> Tables:
    """The tables of production, without the plan."""
    setups = _Setups(network, streams)
    lines = _lines(network, streams, setups)
    crews = table(records.Crew, len(network.crews), people=network.crews.size)
    _chain_rivals(lines, crews)
    by_products = network.by_products
    return {
        "limits": _output_limits(network),
        "by_products": table(
            records.ByProduct,
            len(by_products),
            stock=by_products.by_product_stock,
            quantity=by_products.quantity,
        ),
        "lines": lines,
        "crews": crews,
        "routings": _routings(network, streams, setups),
        "made": _made_products(network),
        "groups": line_groups.group_table(network),
        "holdups": table(records.ComponentHoldup, len(network.needs)),
        "faults": table(records.LineFault, FAULTS_PER_ROUTING * len(network.routings)),
        "setups": setups.rows,
        "changeovers": setups.squares,
    }


def most_rows_of_blame(network: Network) -> int:
    """What one miss can claim: two rows a tier and one a line, for each component it follows."""
    most_components = np.bincount(network.needs.stock).max(initial=1)
    most_lines = np.bincount(network.routings.stock).max(initial=0)
    return int(min(most_components, MAX_BRANCHES) * (2 * MAX_TIERS + most_lines))


def _made_products(network: Network) -> Array:
    routings = network.routings
    stock = np.unique(routings.stock)
    rows = table(records.MadeProduct, len(stock), **line_groups.made_fields(network, stock))
    if network.stocks.in_progress.any():
        _link_steps(network, stock, rows)
    return rows


def _link_steps(network: Network, made_stocks: Array, made: Array) -> None:
    handovers = network.needs[network.needs.in_progress]
    earlier = handovers.component_stock
    later = np.searchsorted(made_stocks, handovers.stock)
    batch_times = mean_batch_times(network.routings, handovers, len(network.stocks))
    unit_times = mean_unit_times(network.routings, handovers, len(network.stocks))
    made["next_step"][np.searchsorted(made_stocks, earlier)] = handovers.stock
    made["earlier_batch_time"][later] = batch_times[earlier] * DAY
    made["earlier_unit_time"][later] = unit_times[earlier] * DAY


def _follows_step(network: Network) -> Array:
    """Whether each stock is made from the output of an earlier step."""
    return mask_of(network.needs.stock[network.needs.in_progress], len(network.stocks))


def _line_names(network: Network) -> tuple[Array, Array]:
    return network.lines.line, network.sites.site[network.lines.site]


def _routing_names(network: Network) -> tuple[Array, Array, Array]:
    routings = network.routings
    line, site = _line_names(network)
    product = staged_names(network.products.product[routings.product], routings.stage)
    return line[routings.line], site[routings.line], product


def _setup_table(network: Network, streams: Streams) -> Array:
    """Where a changeover leaves its time or cost blank, that of the next routing holds."""
    routings = network.routings
    changeovers = network.changeovers
    line, site, product = _routing_names(network)
    last = changeovers.last
    changeover_names = (line[last], site[last], product[last], product[changeovers.next])
    own_time = streams.add(
        "routings.setup_time", routings.setup_time, line, site, product, scale=DAY
    )
    changeover_time = streams.add(
        "changeovers.time", changeovers.time, *changeover_names, scale=DAY
    )

    def joined(of_routings: Array, of_changeovers: Array, is_blank: Array) -> Array:
        filled = np.where(is_blank, of_routings[changeovers.next], of_changeovers)
        return np.append(of_routings, filled)

    has_no_time = changeover_time == NONE
    mean_days = joined(means(routings.setup_time), means(changeovers.time), has_no_time)
    return table(
        records.Setup,
        len(mean_days),
        time=joined(own_time, changeover_time, has_no_time),
        mean_time=mean_days * DAY,
        cost=joined(routings.setup_cost, changeovers.cost, np.isnan(changeovers.cost)),
    )


def _lines(network: Network, streams: Streams, setups: _Setups) -> Array:
    lines = network.lines
    names = _line_names(network)
    finishes_goods = mask_of(network.routings.line[network.routings.stage == 0], len(lines))
    life = streams.add(
        "lines.time_between_failures", lines.time_between_failures, *names, scale=DAY
    )
    repair = streams.add("lines.repair_time", lines.repair_time, *names, scale=DAY)
    return table(
        records.LineState,
        len(lines),
        names=stream_keys("lines", *names),
        machines=lines.machines,
        idle_machines=lines.machines,
        staffed_machines=line_groups.staffed_machines(network),
        crew=lines.crew,
        crew_size=lines.crew_size,
        limit=np.where(finishes_goods, find(limited_sites(network), lines.site), NONE),
        calendar=lines.calendar,
        routings=setups.routing_count,
        changeovers=setups.first_cell,
        has_setups=setups.on_line,
        sequencing=coded(lines.sequencing, codes_by_name(Sequencing)),
        hourly_cost=lines.hourly_cost * 24 / DAY,
        open_share=network.open_shares[lines.calendar],
        time_between_failures=life,
        repair_time=repair,
    )


def limited_sites(network: Network) -> Array:
    """The sites whose `max_output` limits some routing, in the order of the kernel's `limits`."""
    sites = np.unique(network.routings.site)
    return np.asarray(sites[np.isfinite(network.sites.max_output[sites])])


def _output_limits(network: Network) -> Array:
    sites = limited_sites(network)
    return table(
        records.OutputLimit,
        len(sites),
        daily=network.sites.max_output[sites],
        **span("line", network.lines.site, sites),
    )


def _chain_rivals(lines: Array, crews: Array) -> None:
    """Links the lines that a crew or a limit joins, in their order. The first is their leader."""

    def through_one_more(leader: Array) -> Array:
        for shared in (lines["crew"], lines["limit"]):
            least = np.full(shared.max(initial=0) + 1, np.inf)
            np.minimum.at(least, shared[shared != NONE], leader[shared != NONE])
            leader = np.where(shared != NONE, least[shared], leader)
        return leader

    leader = settle(through_one_more, np.arange(len(lines), dtype=float)).astype(int)
    in_order = np.argsort(leader, kind="stable")
    follows = np.diff(leader[in_order]) == 0
    lines["next_rival"][in_order[:-1][follows]] = in_order[1:][follows]
    lines["leader"] = leader
    has_crew = lines["crew"] != NONE
    crews["leader"][lines["crew"][has_crew]] = leader[has_crew]


def _routings(network: Network, streams: Streams, setups: _Setups) -> Array:
    routings = network.routings
    names = _routing_names(network)
    components = np.bincount(network.needs.stock, minlength=len(network.stocks))
    return table(
        records.Routing,
        len(routings),
        line=routings.line,
        stock=routings.stock,
        made=np.unique(routings.stock, return_inverse=True)[1],
        **line_groups.routing_fields(network),
        slot=setups.slot,
        setup=setups.of_routing,
        first_use=starts_of(components[routings.stock]),
        after_step=_follows_step(network)[routings.stock],
        whole=network.products.whole[routings.product],
        min_batch=routings.min_batch,
        max_batch=routings.max_batch,
        multiple=routings.multiple,
        limit=np.where(routings.stage == 0, find(limited_sites(network), routings.site), NONE),
        **span("by_product", network.by_products.stock, routings.stock),
        unit_cost=routings.unit_cost,
        hold=ticks(routings.hold),
        mean_yield=means(routings.good_share),
        mean_unit_time=means(routings.unit_time) * DAY,
        mean_batch_time=means(routings.batch_time) * DAY,
        good_share=streams.add("routings.yield", routings.good_share, *names),
        unit_time=streams.add("routings.unit_time", routings.unit_time, *names, scale=DAY),
        batch_time=streams.add("routings.batch_time", routings.batch_time, *names, scale=DAY),
    )
