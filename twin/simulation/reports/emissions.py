"""What each row of the trace emits."""

import numpy as np

from twin.kernel.codes import TraceEvent
from twin.network import Network, find, first_of_each, pair
from twin.simulation.reports.ledger import Columns
from twin.tables import Array


def emissions_of(entries: Columns, network: Network) -> Array:
    """Goods emit as they ship, and jobs as they start. A vehicle counts with its first goods."""
    event = entries["happening"]
    emissions = np.zeros(len(event))
    routes = network.routes
    if routes.emissions.any() or routes.vehicle_emissions.any():
        rows = np.flatnonzero(event == TraceEvent.SHIPPED)
        route = entries["route"][rows]
        vehicles = entries["machine"][rows].astype(float)
        vehicles[first_of_each(entries["task"][rows])] += 1
        for_goods = entries["units"][rows] * routes.emissions[route]
        emissions[rows] = for_goods + vehicles * routes.vehicle_emissions[route]

    routings = network.routings
    if routings.emissions.any():
        rows = np.flatnonzero(event == TraceEvent.JOB_STARTED)
        keys = pair(routings.stock, routings.line)
        by_key = np.argsort(keys)
        routing = by_key[find(keys[by_key], pair(entries["stock"][rows], entries["line"][rows]))]
        emissions[rows] = entries["units"][rows] * routings.emissions[routing]
    return emissions
