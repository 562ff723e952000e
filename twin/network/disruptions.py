"""Groups the rows of the disruptions table into events, each with its timing and its effects."""

import math
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import pairwise
from typing import TypeVar

import numpy as np

from twin.distributions import Distribution
from twin.faults import IDLE_ROW, CellError, Findings, OutsideRunError, OverError
from twin.network.arrays import first_of_each
from twin.network.network import Network
from twin.network.selectors import ClosedError
from twin.network.targets import Channel, Reach, find_reach, find_target
from twin.tables import Rows, Settings

MAX_OCCURRENCES = 100_000
MAX_CHANGES = 2_000_000
"""Of all the rows of all events together."""
NO_CHANCE = 1e-6
"""A random time is taken never to lie this far out in either tail."""

_Cell = TypeVar("_Cell")


class Outside(Enum):
    """How an event misses the run."""

    OVER = auto()
    LATE = auto()
    BETWEEN = auto()
    """It recurs, but the run ends before it next does."""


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
        rows: Those of the table that it is written in.
        outside: How it misses the run; None if it can occur.
    """

    name: str
    start: Distribution | None
    duration: Distribution | None
    every: Distribution | None
    probability: float
    effects: tuple[Effect, ...]
    rows: tuple[int, ...] = ()
    outside: Outside | None = None


def read_disruptions(rows: Rows, network: Network, findings: Findings) -> tuple[Disruption, ...]:
    """The events, in order of name. The order of the rows in the file doesn't matter."""
    for column in ("disruption", "target", "effect"):
        is_readable = rows.columns[column] != ""
        rows = rows[is_readable]
    rows = rows.assign(factor=np.nan_to_num(rows.factor))
    rows = rows.sorted_by("disruption", "target", "effect", "product", "factor")

    bounds = np.append(first_of_each(rows.disruption), len(rows))
    events = []
    changes = 0.0
    for start, end in pairwise(bounds):
        own_rows = rows[np.arange(start, end)]
        event = _disruption(own_rows, network, findings)
        events.append(event)
        own_changes = _changes(event, own_rows, network.settings.horizon)
        changes += own_changes * len(own_rows)
        _check_changes(event, own_changes, changes, findings)
    return tuple(event for event in events if event.effects)


def refuse_late(events: tuple[Disruption, ...], findings: Findings) -> None:
    """Reports a model's own events that are dated after the run. Past ones are history."""
    for event in events:
        if event.outside is Outside.LATE:
            problem = f"{event.name!r} starts after the horizon, so it can't occur"
            remedy = "Move it, or lengthen the horizon"
            findings.fault("disruptions", event.rows[0], "start", problem, remedy)


def refuse_asked_in_vain(
    events: tuple[Disruption, ...], settings: Settings, findings: Findings
) -> None:
    """Refuses edits that ask for an event which can't occur, since that would read as harmless.

    They ask for the events that they add or date. Other cells may be edited in rows of the past,
    if the edits reach some event that can occur too.

    Raises:
        OverError: If such events are all in the past, as they come to be in a synced model.
        OutsideRunError: If any is still to come.
    """
    cells = [(row, column) for table, row, column in findings.origins if table == "disruptions"]
    edited_columns = dict(cells)
    dated_columns = {row: column for row, column in cells if column in (None, "start")}
    edited = [event for event in events if not edited_columns.keys().isdisjoint(event.rows)]
    are_all_in_vain = all(event.outside for event in edited)
    asking = edited_columns if are_all_in_vain else dated_columns

    refused = set()
    remedy = "Date it within the run. One that should always lie ahead is written as start + 10"
    for event in edited:
        row = next((row for row in event.rows if row in asking), None)
        if event.outside and row:
            findings.fault("disruptions", row, asking[row], _why_not(event, settings), remedy)
            refused.add(event.outside)
    findings.raise_faults(OutsideRunError if Outside.LATE in refused else OverError)


def _why_not(event: Disruption, settings: Settings) -> str:
    first = settings.start.date()
    if event.outside is Outside.OVER:
        return f"{event.name!r} is over before the run starts on {first}, so it can't occur"
    run = f"the run's {settings.horizon:g} days from {first}"
    return f"{event.name!r} doesn't start within {run}, so it can't occur"


def _disruption(rows: Rows, network: Network, findings: Findings) -> Disruption:
    ramp = _given_once(rows, "ramp", 0, findings)
    disruption = Disruption(
        name=rows.disruption[0],
        start=_given_once(rows, "start", None, findings),
        duration=_given_once(rows, "duration", None, findings),
        every=_given_once(rows, "every", None, findings),
        probability=_given_once(rows, "probability", 1, findings),
        effects=_effects(rows, ramp, network, findings),
        rows=tuple(sorted(rows.row.tolist())),
    )
    disruption = replace(disruption, outside=_outside(disruption, rows, network.settings.horizon))
    if disruption.outside:
        problem = _why_not(disruption, network.settings)
        findings.warn("disruptions", disruption.rows[0], "start", problem, "It has no effect")
    if disruption.every and _mean_duration(disruption, rows) == math.inf:
        problem = "the first occurrence lasts to the end"
        findings.warn("disruptions", rows.row[0], "every", problem, "Give a duration")
    return disruption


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


def _extremes(cell: Distribution | None, blank: float) -> list[float]:
    """The least and the greatest of its draws."""
    if cell is None:
        return [blank, blank]
    return list(cell.at(np.array([NO_CHANCE, 1 - NO_CHANCE])).tolist())


def _ramp(event: Disruption) -> float:
    return max((effect.ramp for effect in event.effects), default=0)


def _outside(event: Disruption, rows: Rows, horizon: float) -> Outside | None:
    earliest, latest = _extremes(event.start or event.every, 0)
    if earliest >= horizon:
        return Outside.BETWEEN if event.every else Outside.LATE
    if latest >= 0:
        return None

    shortest, longest = _extremes(event.duration, _mean_duration(event, rows))
    # Stock is lost as the event starts, however long that lasts.
    is_felt_for = 0 if (rows.effect == "stock").all() else longest + _ramp(event)
    if latest + is_felt_for > 0:
        return None
    if not event.every:
        return Outside.OVER

    least_gap, greatest_gap = _extremes(event.every, 0)
    period = shortest + least_gap
    is_regular = (earliest, shortest, least_gap) == (latest, longest, greatest_gap)
    if not (is_regular and event.probability == 1 and 0 < period < math.inf):
        return None
    next_start = earliest % period
    misses_run = next_start >= horizon and next_start - period + is_felt_for <= 0
    return Outside.BETWEEN if misses_run else None


def _changes(event: Disruption, rows: Rows, horizon: float) -> float:
    """How often each of its factors changes in a replication, by mean times."""
    occurrences = 1.0
    if event.every:
        earliest = min(event.start.mean, 0) if event.start else 0
        # One that doesn't happen takes no time.
        duration = _mean_duration(event, rows) * event.probability if event.probability else 0
        occurrences = (horizon - earliest) / (event.every.mean + duration)
    return occurrences * (1 + _ramp(event))


def _check_changes(event: Disruption, own: float, so_far: float, findings: Findings) -> None:
    if event.every and own > MAX_OCCURRENCES:
        problem = f"the event would change over {MAX_OCCURRENCES:,} times in a replication"
    elif so_far > MAX_CHANGES >= so_far - own * len(event.rows):
        problem = f"with this, disruptions would make over {MAX_CHANGES:,} changes in a replication"
    else:
        return
    findings.fault("disruptions", event.rows[0], "every", problem, "Make it rarer")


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
        except ClosedError as error:
            findings.warn("disruptions", row, "target", error.problem, IDLE_ROW)
            continue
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
