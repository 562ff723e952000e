"""The commands that a model itself gives: those that open a run, and those of its plan."""

import numpy as np

from twin.clock import ticks
from twin.kernel import concatenate, records, table
from twin.kernel.codes import Verb
from twin.network import Network
from twin.tables import Array

_SPARE_COMMANDS = 63


def opening_commands(network: Network) -> Array:
    """Opens the run and sends the pipeline. Spare rows follow, for the commands of processes."""
    pipeline = network.pipeline
    sending = table(
        records.Command,
        len(pipeline),
        verb=Verb.SEND_PIPELINE,
        subject=pipeline.stock,
        amount=pipeline.quantity,
        time=ticks(pipeline.arrives.clip(0)),
    )
    opening = table(records.Command, 1, verb=Verb.OPEN)
    return concatenate([opening, sending, table(records.Command, _SPARE_COMMANDS)])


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
