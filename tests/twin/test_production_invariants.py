"""What production must keep to on any network, read from its trace or from what waits."""

import numpy as np
import pandas as pd
import pytest
from networks import random_network, tied_network

import twin

any_seed = pytest.mark.parametrize("seed", range(16))


def network(seed):
    """One that makes its goods, with no plan."""
    tables = tied_network(seed, 25)
    if seed % 2 or "routings" not in tables:
        tables = random_network(seed, 25)
    return {name: frame for name, frame in tables.items() if name != "plan"}


def with_supplier_of_goods(tables):
    rows = {
        "sites": [{"site": "S8", "kind": "supplier"}],
        "supply": [{"supplier": "S8", "product": product} for product in set(tables["routings"]["product"])],
        "lanes": [{"origin": "S8", "destination": "F", "distance": 80, "priority": 2.5}],
        "disruptions": [
            {"disruption": "repair", "target": tables["routings"].line.iloc[0], "start": 8.3, "duration": 6}
        ],
    }
    return tables | {name: pd.concat([tables.get(name), pd.DataFrame(more)]) for name, more in rows.items()}


def waiting_jobs(engine):
    jobs = engine["jobs"][1:]
    return jobs[jobs["planned"] > 0]


@any_seed
def test_no_job_waits_for_shut_lines_while_a_lane_is_open_and_each_is_owed_once(seed):
    tables = with_supplier_of_goods(network(seed))
    tables["routings"]["max_queue"] = 1
    model = twin.load(tables)
    stocks, needs = model.network.stocks, model.network.needs
    simulation = twin.Simulation(model)
    is_only_component = ~np.isin(stocks.stock, model.network.routes.source_stock)
    for day in np.arange(0.1, 24, 0.5):
        simulation.env.run(until=day)
        engine = simulation._engine
        jobs, routings = waiting_jobs(engine), engine["routings"]
        works = (routings["speed"] > 0) & (engine["lines"]["speed"][routings["line"]] > 0)
        waiting = routings[jobs["routing"]]
        may_wait = np.isin(waiting["group"], routings["group"][works]) | engine["stocks"]["shut"][waiting["stock"]]
        assert (may_wait | stocks.in_progress[waiting["stock"]]).all(), day

        planned = np.bincount(waiting["stock"], jobs["planned"], len(stocks))
        needed = np.bincount(needs.component_stock, planned[needs.stock] * needs.quantity, len(stocks))
        rows = engine["stocks"][: len(stocks)]
        owed = rows["on_hand"]["amount"] + rows["on_order"] - rows["position"] + rows["opened"] - rows["owed_over"]
        np.testing.assert_allclose(owed[is_only_component], needed[is_only_component], atol=1e-6)
        has_no_job = ~np.isin(
            np.arange(len(engine["lines"])), routings["line"][np.isin(routings["group"], waiting["group"])]
        )
        assert not engine["lines"]["queued_work"][has_no_job].any()


@any_seed
def test_a_site_is_never_ahead_of_its_max_output_and_every_job_is_a_multiple(seed):
    tables = network(seed)
    tables["sites"]["max_output"] = np.where(tables["sites"].site == "F", 5, np.inf)
    tables["routings"] = tables["routings"].assign(multiple=2, max_batch=6, min_batch=0, **{"yield": 1})
    events = twin.Simulation(twin.load(tables), trace=True).run().events
    jobs = events.query("event == 'job_finished'")
    assert (jobs.quantity.cumsum() <= 5 * (jobs.time // 1 + 1) + 1e-4).all()
    assert (events.query("event == 'job_started'").quantity % 2 == 0).all()
