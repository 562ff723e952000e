"""The commands that a model itself gives: those that open a run, and those of its plan."""

import numpy as np

from twin.clock import ticks
from twin.kernel import NONE, concatenate, records, table
from twin.kernel.codes import Verb
from twin.network import Network, lookup, opening_lots
from twin.simulation.layout.fields import Tables
from twin.simulation.layout.orders import known_lines
from twin.simulation.layout.stocks import outlets
from twin.tables import Array

_SPARE_COMMANDS = 63


def lay_out_openings(network: Network) -> Tables:
    """The pipeline, but for its drawn times, and the commands that open a run."""
    pipeline = network.pipeline
    shelf_life = network.products.shelf_life[pipeline.product]
    rows = table(
        records.PipelineRow,
        len(pipeline),
        stock=pipeline.stock,
        route=pipeline.route,
        outlet=lookup(outlets(network), pipeline.supply, NONE),
        units=pipeline.quantity,
        reference=len(known_lines(network)) + np.arange(len(pipeline)),
        # Whatever its age, it was placed before any order of the run.
        placed=ticks(np.fmin(pipeline.placed, 0)).clip(max=-1),
        is_dated=~np.isnan(pipeline.expires),
        expires=ticks(np.where(np.isnan(pipeline.expires), shelf_life, pipeline.expires)),
        unit_price=lookup(network.supplies.unit_cost, pipeline.supply, 0),
    )
    return {"pipeline": rows, "commands": _opening_commands(network)}


def _opening_commands(network: Network) -> Array:
    """Spare rows follow, for the commands of processes."""
    lots = opening_lots(network)
    shelving = table(
        records.Command,
        len(lots),
        verb=Verb.SHELVE_LOT,
        subject=lots.stock,
        amount=lots.quantity,
        time=ticks(lots.expires),
    )
    rows = np.arange(len(network.pipeline))
    supplying = table(records.Command, len(rows), verb=Verb.OPEN_SUPPLY, subject=rows)
    opening = table(records.Command, 1, verb=Verb.OPEN)
    return concatenate([opening, shelving, supplying, table(records.Command, _SPARE_COMMANDS)])


def planned_commands(network: Network) -> Array:
    """The plan, in order of release.

    Components are owed ahead of their job, which therefore owes only what its batch limits add.
    """
    needs = network.planned_needs
    plan = network.plan
    is_job = plan.routing >= 0
    of_plan = np.where(is_job, Verb.MAKE_ON_LINE, Verb.ORDER_ON_ROUTE)
    units = np.append(needs.units, plan.quantity)
    release = ticks(np.append(needs.start, plan.start).clip(0))
    fields = {
        "verb": np.append(np.full(len(needs), Verb.OWE), of_plan),
        "subject": np.append(needs.stock, np.where(is_job, plan.routing, plan.route)),
        "amount": units,
        "other": units,
        "time": ticks(np.append(needs.due, plan.start)),
        "release": release,
    }
    by_release = np.argsort(release, kind="stable")
    in_order = {name: cells[by_release] for name, cells in fields.items()}
    return table(records.Command, len(release), **in_order)
