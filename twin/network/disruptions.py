"""Groups the rows of the disruptions table into events, each with its timing and its effects."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from twin.distributions import Distribution
from twin.faults import CellError, Findings
from twin.network.network import Network
from twin.network.targets import Channel, Reach, find_reach, find_target
from twin.tables import Rows

MAX_OCCURRENCES = 100_000


@dataclass(frozen=True, eq=False)
class Effect:
    target: str
    effect: str
    factor: float
    ramp: float
    reach: Reach


@dataclass(frozen=True)
class Disruption:
    name: str
    start: Distribution | None
    duration: Distribution | None
    every: Distribution | None
    probability: float
    effects: tuple[Effect, ...]


def read_disruptions(rows: Rows, network: Network, findings: Findings) -> tuple[Disruption, ...]:
    rows = rows[(rows.disruption != "") & (rows.target != "") & (rows.effect != "")]
    rows = rows.assign(factor=np.nan_to_num(rows.factor)).sorted_by(
        "disruption", "target", "effect", "product", "factor"
    )
    firsts = np.unique(rows.disruption, return_index=True)[1]
    return tuple(
        _disruption(rows[places], network, findings)
        for places in np.split(np.arange(len(rows)), firsts)[1:]
    )


def _stops_outright(network: Network, reach: Reach, factor: float) -> bool:
    lines = network.lines[np.isin(network.lines.crew, reach.get(Channel.CREW_SIZE, []))]
    too_few = network.crews.columns["size"][lines.crew] * factor < lines.crew_size
    return bool(
        too_few.any()
        or (network.fleets.vehicles[reach.get(Channel.VEHICLES, [])] * factor < 1).any()
    )


def _spelling(cell: object) -> object:
    return cell.law if isinstance(cell, Distribution) else cell


def _disruption(rows: Rows, network: Network, findings: Findings) -> Disruption:
    def given_once(column: str, blank: object) -> Any:
        given = [(row, cell) for row, cell in rows.each(column) if cell != blank]
        for row, cell in given[1:]:
            if _spelling(cell) != _spelling(given[0][1]):
                problem = f"row {given[0][0]} gives this event another {column}"
                findings.fault(
                    "disruptions", row, column, problem, "Give its timing once, or use two names"
                )
        return given[0][1] if given else blank

    start, duration, every = (given_once(column, None) for column in ("start", "duration", "every"))
    probability, ramp = given_once("probability", 1), given_once("ramp", 0)
    lasting = duration.mean if duration else 0 if (rows.effect == "stock").all() else math.inf
    span = network.settings.horizon - min(start.mean if start else 0, 0)
    if every and span / (every.mean + lasting) * (1 + ramp) > MAX_OCCURRENCES:
        problem = f"the event would change over {MAX_OCCURRENCES:,} times in a replication"
        findings.fault("disruptions", rows.row[0], "every", problem, "Make it rarer")
    if every and lasting == math.inf:
        findings.warn(
            "disruptions",
            rows.row[0],
            "every",
            "the first occurrence lasts to the end",
            "Give a duration",
        )
    if start and start.shape is None and start.mean >= network.settings.horizon:
        findings.warn(
            "disruptions",
            rows.row[0],
            "start",
            "this is after the horizon",
            "The event has no effect",
        )

    effects = []
    for row, target, product, effect, factor in rows.each("target", "product", "effect", "factor"):
        column = "product"
        try:
            network.selectors.pick("products", product)
            column = "target"
            reach = find_reach(network, find_target(network, target), product, effect, factor)
            if 0 < factor < 1 and _stops_outright(network, reach, factor):
                problem = "this leaves no whole vehicle, or too few people for a machine"
                findings.warn(
                    "disruptions",
                    row,
                    "factor",
                    problem,
                    "It stops the work as a factor of 0 would",
                )
            effects.append(Effect(target, effect, factor, ramp, reach))
        except CellError as error:
            findings.fault("disruptions", row, column, error.problem, error.remedy)
    return Disruption(rows.disruption[0], start, duration, every, probability, tuple(effects))
