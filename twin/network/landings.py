"""Finds which goods pay a duty or a receiving cost on arrival, and which duty holds when."""

import numpy as np

from twin.clock import NEVER, ticks
from twin.faults import Findings
from twin.network.arrays import (
    find,
    first_of_each,
    groups,
    lookup,
    mask_of,
    pair,
    renumbered,
    total,
    unpair,
    unroll,
)
from twin.network.selectors import Selectors
from twin.network.tables import (
    Duties,
    Floats,
    Ints,
    Landings,
    Pipeline,
    Products,
    Routes,
    Stocks,
    Supplies,
)
from twin.tables import Rows


def ways_in(
    routes: Routes,
    pipeline: Pipeline,
    stocks: Stocks,
    supplies: Supplies,
    products: Products,
    selectors: Selectors,
) -> Landings:
    """All the ways by which goods reach a site, whether they pay or not."""
    # A row of the pipeline may also stand for a job that is running.
    is_job = pipeline.origin == pipeline.destination
    is_job |= (pipeline.origin < 0) & stocks.made[pipeline.stock]
    off_lanes = np.flatnonzero((pipeline.route < 0) & ~is_job)
    rows = pipeline[off_lanes]
    destination = np.append(routes.destination, rows.destination)
    product = np.append(routes.product, rows.product)
    price = lookup(supplies.unit_cost, np.append(routes.supply, rows.supply), np.nan)
    return Landings(
        np.append(routes.row, rows.row),
        route=np.append(np.arange(len(routes)), np.full(len(rows), -1)),
        pipeline_row=np.append(np.full(len(routes), -1), off_lanes),
        origin=np.append(routes.origin, rows.origin),
        destination=destination,
        product=product,
        buyer=np.append(routes.buyer, rows.stock),
        customs_value=np.where(np.isnan(price), products.value[product], price),
        receiving_cost=selectors.sites.receiving_cost[destination],
    )


def link_duties(rows: Rows, ways: Landings, selectors: Selectors) -> tuple[Landings, Duties]:
    """Those of the `ways` in that pay anything, and the periods of the table `duties` for them."""
    duties = _no_duties()
    if len(rows):
        duties = _periods(_on_each_way(rows, ways, selectors), selectors.findings)
    pays = mask_of(duties.landing, len(ways)) | (ways.receiving_cost > 0)
    return ways[pays], duties.with_columns(landing=renumbered(pays)[duties.landing])


def mean_duty(
    routes: Routes, landings: Landings, duties: Duties, start: float, end: float
) -> Floats:
    """What a unit pays on each route, on average between two days; or at one, if they are equal."""
    first, after_last = ticks([start, end]).tolist()
    after_last = max(after_last, first + 1)
    ticks_in_force = np.minimum(duties.end, after_last) - np.maximum(duties.start, first)
    weight = ticks_in_force.clip(0) / (after_last - first)
    on_a_unit = duties.rate * landings.customs_value[duties.landing] + duties.per_unit
    route = landings.route[duties.landing]
    return total(route[route >= 0], (weight * on_a_unit)[route >= 0], len(routes))


def _no_duties() -> Duties:
    none = np.zeros(0, int)
    return Duties(none, landing=none, start=none, end=none, rate=none * 1.0, per_unit=none * 1.0)


def _on_each_way(rows: Rows, ways: Landings, selectors: Selectors) -> Rows:
    """A row for each `landing` that a row applies to. Selectors cover only where goods go."""
    known = np.flatnonzero(ways.origin >= 0)
    sources, source = np.unique(pair(ways.product, ways.origin)[known], return_inverse=True)
    flow_of_known = pair(source, ways.destination[known])
    by_flow = np.argsort(flow_of_known, kind="stable")
    flows = flow_of_known[by_flow]

    rows = selectors.expand("duties", rows, "product")
    rows = selectors.expand_within("duties", rows, "origin", rows.product, unpair(sources))
    anchors = find(sources, pair(rows.product, rows.origin))
    rows = selectors.expand_within("duties", rows, "destination", anchors, unpair(np.unique(flows)))
    _report_ties(rows, selectors)

    wanted = pair(find(sources, pair(rows.product, rows.origin)), rows.destination)
    places, owners = unroll(np.searchsorted(flows, wanted), np.searchsorted(flows, wanted + 1))
    return rows[owners].assign(landing=known[by_flow[places]])


def _report_ties(rows: Rows, selectors: Selectors) -> None:
    """A less precise row holds again once the other has ended, so ties count at any precision."""
    for precision in np.unique(rows.precision):
        selectors.most_precise("duties", rows[rows.precision == precision])


class _Pieces:
    """Time, cut for each `owner` wherever one of its spans starts or ends.

    Attributes:
        piece: With `span`, each pair of a piece and a span that covers it.
        start: Each piece's first tick.
    """

    def __init__(self, owner: Ints, start: Ints, end: Ints) -> None:
        moments, moment = np.unique(np.append(start, end), return_inverse=True)
        cuts, cut = np.unique(pair(np.tile(owner, 2), moment), return_inverse=True)
        first_cut, end_cut = np.split(cut, 2)
        self.piece, self.span = unroll(first_cut, np.maximum(end_cut, first_cut))
        self.start = moments[unpair(cuts)[1]]

    def greatest(self, ranks: Ints) -> Ints:
        """For each piece, the greatest of its spans' `ranks`, or -1 if it has none."""
        found = np.full(len(self.start), -1)
        np.maximum.at(found, self.piece, ranks[self.span])
        return found

    def filled_by(self, rows: Rows, chosen: Ints) -> Duties:
        """The pieces for which one of the `rows` is `chosen`."""
        covered = np.flatnonzero(chosen >= 0)
        return Duties.of(
            rows[chosen[covered]], start=self.start[covered], end=self.start[covered + 1]
        )


def _periods(rows: Rows, findings: Findings) -> Duties:
    """For each duty of each landing, the row that holds at each time."""
    first = np.where(np.isnan(rows.first), -NEVER, ticks(np.nan_to_num(rows.first)))
    after_last = np.where(np.isnan(rows.last), NEVER, ticks(np.nan_to_num(rows.last)) + 1)
    levy = groups(rows.landing, rows.duty)
    # Of the rows in force, the last in this order holds.
    rows = rows.assign(start=first, end=after_last, levy=levy)
    rows = rows.sorted_by("levy", "precision", "start")
    pieces = _Pieces(rows.levy, rows.start, _ends_in_effect(rows))
    winner = pieces.greatest(np.arange(len(rows)))
    _report_hidden_changes(rows, pieces, winner, findings)
    return pieces.filled_by(rows, winner)


def _report_hidden_changes(rows: Rows, pieces: _Pieces, winner: Ints, findings: Findings) -> None:
    """A new tariff on everything may add to a product's own duty, replace it, or neither."""
    holder = winner[pieces.piece]
    is_hidden = rows.start[pieces.span] > rows.start[holder]
    is_hidden &= pieces.start[pieces.piece + 1] > 0
    hidden = rows.row[pieces.span[is_hidden]]
    hiding = rows.row[holder[is_hidden]]
    for place in first_of_each(hidden):
        problem = (
            f"this row starts later than row {hiding[place]}, which names its goods more closely"
        )
        remedy = (
            "If it comes on top, give it a name under `duty`. "
            "If not, add a row like that one with this first"
        )
        findings.fault("duties", hidden[place], "first", problem, remedy)


def added_up(duties: Duties) -> Duties:
    """The periods of each landing with all its duties together, in order of time."""
    pieces = _Pieces(duties.landing, duties.start, duties.end)
    example = pieces.greatest(np.arange(len(duties)))
    sums = {
        name: total(pieces.piece, duties.columns[name][pieces.span], len(example))[example >= 0]
        for name in ("rate", "per_unit")
    }
    return pieces.filled_by(duties, example).with_columns(**sums)


def _ends_in_effect(rows: Rows) -> Ints:
    """A row ends where the next takes over for good, so a long series of rows overlaps little."""
    series = groups(rows.levy, rows.precision)
    is_replaced = (series[:-1] == series[1:]) & (rows.end[1:] >= rows.end[:-1])
    next_start = np.append(np.where(is_replaced, rows.start[1:], NEVER), NEVER)
    return np.asarray(np.minimum(rows.end, next_start[: len(rows)]))
