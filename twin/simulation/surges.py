"""Disruptions of demand, which become part of its profiles since it is drawn ahead."""

import numpy as np

from twin.clock import DAY
from twin.kernel import Engine, reason_at
from twin.kernel.codes import Cause
from twin.network import FLAT, Channel, Effect, Network, Profile, mask_of
from twin.simulation.layout import Surge, step_table
from twin.simulation.timeline import Episode
from twin.tables import Array


def shape_demand(engine: Engine, network: Network, episodes: list[Episode]) -> None:
    """Multiplies the random demand and the listed orders by the episodes that touch them."""
    surges: dict[Effect, Profile] = {}
    for episode in episodes:
        effect = episode.effect
        if Channel.DEMAND in effect.reach:
            surges[effect] = surges.get(effect, FLAT) * episode.profile()
    if not surges:
        return
    count = len(network.demand)
    touched = {effect: mask_of(effect.reach[Channel.DEMAND], count) for effect in surges}
    _shape_random_demand(engine, network, surges, touched)
    _shape_listed_orders(engine, surges, touched)


def _shape_random_demand(
    engine: Engine, network: Network, surges: dict[Effect, Profile], touched: dict[Effect, Array]
) -> None:
    factors = [Surge(surge, touched[effect]) for effect, surge in surges.items()]
    steps, on_quantity, on_rate = step_table(network, factors)
    engine["demand"]["step"] = on_quantity
    engine["cadences"]["step"] = on_rate
    engine.replace("steps", steps)


def _shape_listed_orders(
    engine: Engine, surges: dict[Effect, Profile], touched: dict[Effect, Array]
) -> None:
    listed = engine["listed"].copy()
    is_in_run = listed["placed"] >= 0
    for effect, surge in surges.items():
        is_scaled = touched[effect][listed["demand"]] & is_in_run
        listed["units"] *= np.where(is_scaled, surge.at(listed["placed"]), 1)
    engine.replace("listed", listed)


def note_surge(engine: Engine, network: Network, episode: Episode, now: int) -> None:
    """For the causes of shortage, extra demand counts as stock that the disruption destroyed."""
    end = min(episode.ticks[-1], engine.clock["horizon"])
    sources, extra_a_day = _extra_demand(network, episode.effect)
    extra = extra_a_day * max(end - now, 0) / DAY
    reasons = [reason_at(Cause.DISRUPTION, source) for source in sources.tolist()]
    stocks = engine["stocks"]
    np.add.at(stocks["loss"], sources, extra)
    stocks["loss_reason"][sources] = reasons
    stocks["loss_time"][sources] = end


def _extra_demand(network: Network, effect: Effect) -> tuple[Array, Array]:
    """For each usual route of the surging demand: its stock, and the units a day that it adds."""
    routes = network.routes
    is_touched = np.isin(routes.demand, effect.reach[Channel.DEMAND])
    routes = routes[is_touched & routes.first_choice & routes.from_stock]
    usual = routes.share * network.demand.rate[routes.demand]
    return routes.source_stock, usual * (effect.factor - 1)
