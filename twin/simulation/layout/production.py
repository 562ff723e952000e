"""Lines, crews, routings, setups and the plan."""

import numpy as np

from twin.clock import DAY, ticks
from twin.distributions import means
from twin.kernel import NONE, codes, records, table
from twin.network import Network, spans, total, unroll
from twin.simulation.layout.fields import Tables, coded, indices
from twin.simulation.layout.streams import Streams
from twin.tables import Array


def lay_out_production(network: Network, streams: Streams) -> Tables:
    lines = network.lines
    routings = network.routings
    changeovers = network.changeovers
    line_names = lines.line, network.sites.site[lines.site]
    product = network.products.product[routings.product]
    names = *(name[routings.line] for name in line_names), product

    by_line = np.argsort(routings.line, kind="stable")
    first, end = spans(routings.line[by_line], np.arange(len(lines)))
    slot = np.argsort(by_line) - first[routings.line]
    setups, setup = _setups(network, streams, names)
    # A line with changeovers has a square of setups: from each of its routings to each.
    cells = (end - first) ** 2 * np.isin(np.arange(len(lines)), changeovers.line)
    offsets = cells.cumsum() - cells
    place, line = unroll(cells * 0, cells)
    squares = setup[by_line[first[line] + place % (end - first)[line]]]
    chosen = (
        offsets[changeovers.line]
        + slot[changeovers.last] * (end - first)[changeovers.line]
        + slot[changeovers.next]
    )
    squares[chosen] = setup[len(routings) :]

    uses = np.bincount(network.needs.stock, minlength=len(network.stocks))[routings.stock]
    leader, next_in_crew, crew_leader = _crew_chains(lines.crew, len(network.crews))
    horizon = ticks([network.settings.horizon])
    open_share = np.array(
        [network.accruals[number].until(horizon)[0] for number in range(len(network.calendars))]
    )
    return {
        "lines": table(
            records.LineState,
            len(lines),
            idle_machines=lines.machines,
            routings=end - first,
            changeovers=np.where(cells > 0, offsets, NONE),
            has_setups=total(np.append(routings.line, changeovers.line), setup != NONE, len(lines))
            > 0,
            leader=leader,
            next_in_crew=next_in_crew,
            sequencing=coded(lines.sequencing, codes.Sequencing),
            hourly_cost=lines.hourly_cost * 24 / DAY,
            open_share=open_share[lines.calendar] / network.settings.horizon,
            **{
                name: streams.add(f"lines.{name}", lines.columns[name], *line_names, scale=DAY)
                for name in ("time_between_failures", "repair_time")
            },
            **lines.pick("machines", "crew", "crew_size", "calendar"),
        ),
        "crews": table(
            records.Crew,
            len(network.crews),
            people=network.crews.columns["size"],
            leader=crew_leader,
        ),
        "routings": table(
            records.Routing,
            len(routings),
            slot=slot,
            first_use=uses.cumsum() - uses,
            setup=setup[: len(routings)],
            hold=ticks(routings.hold),
            mean_yield=means(routings.columns["yield"]),
            mean_unit_time=means(routings.unit_time) * DAY,
            mean_batch_time=means(routings.batch_time) * DAY,
            good_share=streams.add("routings.yield", routings.columns["yield"], *names),
            unit_time=streams.add("routings.unit_time", routings.unit_time, *names, scale=DAY),
            batch_time=streams.add("routings.batch_time", routings.batch_time, *names, scale=DAY),
            **routings.pick("line", "stock", "min_batch", "max_batch", "unit_cost"),
        ),
        "setups": setups,
        "changeovers": indices(squares),
        "plan": _plan(network),
    }


def _setups(network: Network, streams: Streams, names: tuple[Array, ...]) -> tuple[Array, Array]:
    """The routings' setups and then the changeovers'; and the row of each, or NONE where it is free and instant."""
    routings = network.routings
    changeovers = network.changeovers
    last = changeovers.last
    following = changeovers.next
    own = streams.add("routings.setup_time", routings.setup_time, *names, scale=DAY)
    changed = streams.add(
        "changeovers.time",
        changeovers.time,
        *(name[last] for name in names),
        names[-1][following],
        scale=DAY,
    )

    def overridden(of_routings: Array, given: Array, blank: Array) -> Array:
        return np.append(of_routings, np.where(blank, of_routings[following], given))

    mean_time = (
        overridden(means(routings.setup_time), means(changeovers.time), changed == NONE) * DAY
    )
    cost = overridden(routings.setup_cost, changeovers.cost, np.isnan(changeovers.cost))
    setups = table(
        records.Setup,
        len(cost),
        time=overridden(own, changed, changed == NONE),
        mean_time=mean_time,
        cost=cost,
    )
    return setups, np.where((mean_time > 0) | (cost > 0), np.arange(len(cost)), NONE)


def _crew_chains(crew: Array, crews: int) -> tuple[Array, Array, Array]:
    leader = np.arange(len(crew))
    following = np.full(len(crew), NONE)
    first = np.full(crews, NONE)
    for line in np.flatnonzero(crew >= 0)[::-1]:
        following[line] = first[crew[line]]
        first[crew[line]] = line
    leader[crew >= 0] = first[crew[crew >= 0]]
    return leader, following, first


def _plan(network: Network) -> Array:
    """Components are owed ahead of their job, which therefore owes only what its batch limits add."""
    needs = network.planned_needs
    plan = network.plan
    is_job = plan.routing >= 0
    release = ticks(np.append(needs.start, plan.start).clip(0))
    fields = {
        "verb": np.append(
            np.full(len(needs), codes.Verb.OWE),
            np.where(is_job, codes.Verb.MAKE_ON_LINE, codes.Verb.ORDER_ON_ROUTE),
        ),
        "subject": np.append(needs.stock, np.maximum(plan.routing, plan.route)),
        "amount": np.append(needs.units, plan.quantity),
        "other": np.append(needs.units, plan.quantity),
        "time": ticks(np.append(needs.due, plan.start)),
        "release": release,
    }
    in_turn = np.argsort(release, kind="stable")
    return table(
        records.Command, len(release), **{name: values[in_turn] for name, values in fields.items()}
    )
