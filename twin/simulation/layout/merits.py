"""What the kernel needs where the closest or the cheapest route must be found for each order."""

import numpy as np

from twin.kernel import records, table
from twin.model import Model
from twin.network import Channel, mask_of
from twin.simulation.layout.fields import Tables
from twin.tables import Array

_LANDED_COSTS = {Channel.PURCHASE_COST, Channel.LANE_COST, Channel.HANDLING_COST}


def lay_out_merits(model: Model, routes: Array) -> Tables:
    """The table `merits`. It tells the kernel's `routes` whether their ranks hold."""
    network = model.network
    count = len(network.stocks) + len(network.demand)
    rules = np.append(network.stocks.sourcing, network.demand.sourcing)
    later = network.later_policies
    buyer = network.routes.buyer

    def ever(rule: str) -> Array:
        return np.asarray((rules == rule) | mask_of(later.stock[later.sourcing == rule], count))

    by_cost = ever("cheapest")
    is_judged = (by_cost | ever("closest"))[buyer] & routes["has_alternative"]
    if not is_judged.any():
        return {"merits": table(records.Merit, 0)}

    # What a route costs changes too when one of its modes shuts.
    may_change = mask_of(buyer[network.routes.chooses], count) | _has_changing_costs(model)
    is_ranked = network.routes.is_ranked & ~(by_cost & may_change)[buyer]
    routes["is_ranked"] = is_ranked
    # An order can't go straight to the first route, if it must be compared with the others.
    routes["plain"] &= is_ranked | ~is_judged
    routes["direct"] = routes["plain"]
    time = network.routes.mean_lead_time
    is_late = time > network.routes.of_demand(network.demand.deliver_in, np.nan)
    merits = table(
        records.Merit,
        len(routes),
        distance=network.routes.distance,
        carriage=network.tariffs().carriage(network.routes.usual_units),
        value=network.products.value[network.routes.product],
        late_time=np.where(is_late, time, 0),
    )
    return {"merits": merits}


def _has_changing_costs(model: Model) -> bool:
    effects = (effect for disruption in model.disruptions for effect in disruption.effects)
    return any(_LANDED_COSTS & effect.reach.keys() for effect in effects)
