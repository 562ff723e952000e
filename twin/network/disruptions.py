"""Groups the rows of the disruptions table into events, each with its timing and its effects."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TypeVar

import numpy as np

from twin.distributions import Distribution
from twin.faults import CellError, Findings
from twin.network.arrays import first_of_each
from twin.network.network import Network
from twin.network.targets import Channel, Reach, find_reach, find_target
from twin.tables import Rows

MAX_OCCURRENCES = 100_000

_Cell = TypeVar("_Cell")


@dataclass(frozen=True, eq=False)
class Effect:
    """What one row of a disruption does.

    Attributes:
        target: As it was written.
        effect: What is multiplied: capacity, stock, time, demand or cost.
        factor: By how much.
        ramp: The days over which the factor returns to 1 afterwards.
        reach: The rows of the Network that it touches.
    """

    target: str
    effect: str
    factor: float
    ramp: float
    reach: Reach


@dataclass(frozen=True)
class Disruption:
    """An event that may recur.

    Attributes:
        name: What its rows are called.
        start: The first occurrence; None is after one `every`, or else at 0.
        duration: Of an occurrence; None is to the end.
        every: From the end of one occurrence to the next; None if there is only one.
        probability: That an occurrence happens.
        effects: What it does meanwhile.
    """

    name: str
    start: Distribution | None
    duration: Distribution | None
    every: Distribution | None
    probability: float
    effects: tuple[Effect, ...]


def read_disruptions(rows: Rows, network: Network, findings: Findings) -> tuple[Disruption, ...]:
    """The events, in order of name. The order of the rows in the file doesn't matter."""
    for column in ("disruption", "target", "effect"):
        is_readable = rows.columns[column] != ""
        rows = rows[is_readable]
    rows = rows.assign(factor=np.nan_to_num(rows.factor))
    rows = rows.sorted_by("disruption", "target", "effect", "product", "factor")

    bounds = np.append(first_of_each(rows.disruption), len(rows))
    events = []
    for start, end in pairwise(bounds):
        own_rows = rows[np.arange(start, end)]
        events.append(_disruption(own_rows, network, findings))
    return tuple(events)


def _disruption(rows: Rows, network: Network, findings: Findings) -> Disruption:
    ramp = _given_once(rows, "ramp", 0, findings)
    disruption = Disruption(
        name=rows.disruption[0],
        start=_given_once(rows, "start", None, findings),
        duration=_given_once(rows, "duration", None, findings),
        every=_given_once(rows, "every", None, findings),
        probability=_given_once(rows, "probability", 1, findings),
        effects=(),
    )
    _check_timing(disruption, rows, ramp, network.settings.horizon, findings)
    return replace(disruption, effects=_effects(rows, ramp, network, findings))


def _given_once(rows: Rows, column: str, blank: _Cell, findings: Findings) -> _Cell:
    """A column's cell in whichever of an event's rows give it. They must agree."""
    given: list[tuple[int, _Cell]] = [
        (row, cell) for row, cell in rows.each(column) if cell != blank
    ]
    if not given:
        return blank
    first_row, first_cell = given[0]
    problem = f"row {first_row} gives this event another {column}"
    remedy = "Give its timing once, or use two names"
    for row, cell in given[1:]:
        if _comparable(cell) != _comparable(first_cell):
            findings.fault("disruptions", row, column, problem, remedy)
    return first_cell


def _comparable(cell: object) -> object:
    return cell.law if isinstance(cell, Distribution) else cell


def _check_timing(
    event: Disruption, rows: Rows, ramp: float, horizon: float, findings: Findings
) -> None:
    row = rows.row[0]
    start = event.start
    if start and start.shape is None and start.mean >= horizon:
        problem = "this is after the horizon"
        findings.warn("disruptions", row, "start", problem, "The event has no effect")
    if not event.every:
        return

    duration = _mean_duration(event, rows)
    earliest = min(start.mean, 0) if start else 0
    occurrences = (horizon - earliest) / (event.every.mean + duration)
    if occurrences * (1 + ramp) > MAX_OCCURRENCES:
        problem = f"the event would change over {MAX_OCCURRENCES:,} times in a replication"
        findings.fault("disruptions", row, "every", problem, "Make it rarer")
    if duration == math.inf:
        problem = "the first occurrence lasts to the end"
        findings.warn("disruptions", row, "every", problem, "Give a duration")


def _mean_duration(event: Disruption, rows: Rows) -> float:
    if event.duration:
        return event.duration.mean
    only_destroys_stock = (rows.effect == "stock").all()
    return 0 if only_destroys_stock else math.inf


def _effects(rows: Rows, ramp: float, network: Network, findings: Findings) -> tuple[Effect, ...]:
    effects = []
    for row, target, product, effect, factor in rows.each("target", "product", "effect", "factor"):
        try:
            network.selectors.pick("products", product)
        except CellError as error:
            findings.fault("disruptions", row, "product", error.problem, error.remedy)
            continue
        try:
            reach = find_reach(network, find_target(network, target), product, effect, factor)
        except CellError as error:
            findings.fault("disruptions", row, "target", error.problem, error.remedy)
            continue
        if 0 < factor < 1 and _stops_outright(network, reach, factor):
            problem = "this leaves no whole vehicle, or too few people for a machine"
            remedy = "It stops the work as a factor of 0 would"
            findings.warn("disruptions", row, "factor", problem, remedy)
        effects.append(Effect(target, effect, factor, ramp, reach))
    return tuple(effects)


def _stops_outright(network: Network, reach: Reach, factor: float) -> bool:
    none = np.zeros(0, int)
    crews = reach.get(Channel.CREW_SIZE, none)
    lines = network.lines[np.isin(network.lines.crew, crews)]
    people_left = network.crews.size[lines.crew] * factor
    fleets = reach.get(Channel.VEHICLES, none)
    vehicles_left = network.fleets.vehicles[fleets] * factor
    stops_line = people_left < lines.crew_size
    stops_fleet = vehicles_left < 1
    return bool(stops_line.any() or stops_fleet.any())
