"""The environment behaves as a SimPy user expects."""

import math

import pandas as pd
import pytest
import simpy
from networks import random_network
from simpy.core import EmptySchedule
from support import SHOP, build

import twin


@pytest.fixture
def daily():
    return twin.Simulation(build(SHOP, demand="customer,product; C,P"))


def test_resources_and_timeouts_keep_exact_time(daily):
    env, ends = daily.env, []
    dock = simpy.Resource(env)

    def truck():
        with dock.request() as turn:
            yield turn
            yield env.timeout(1 / 24)
            ends.append(env.now)

    for _ in range(24):
        env.process(truck())
    assert isinstance(env, simpy.Environment)
    assert daily.run().kpis.orders == 19
    assert ends == [hour / 24 for hour in range(1, 25)]


def test_run_until_a_time_or_an_event(daily):
    env = daily.env
    env.run(until=2.5)
    assert env.now == 2.5
    assert env.run(until=env.timeout(4, "done")) == "done"
    assert env.now == 6.5
    with pytest.raises(ValueError, match="horizon"):
        env.run(until=21)
    env.run(until=20)
    env.run()
    assert (env.now, env.peek()) == (20, math.inf)
    with pytest.raises(EmptySchedule):
        env.step()


def test_a_timeout_at_the_horizon_is_no_end_for_a_run():
    env = twin.Simulation(build(SHOP)).env
    with pytest.raises(ValueError, match="horizon"):
        env.run(until=env.timeout(env.horizon))


def test_an_endless_process_ends_with_the_horizon_and_changes_nothing():
    model = twin.load(random_network(1))
    simulation = twin.Simulation(model)

    def tick():
        while True:
            yield simulation.env.timeout(0.25)

    simulation.env.process(tick())
    pd.testing.assert_series_equal(simulation.run().kpis, twin.Simulation(model).run().kpis, check_exact=True)
    assert simulation.env.now == 40


def test_a_failing_process_fails_the_run(daily):
    def fail():
        yield daily.env.timeout(3)
        raise KeyError("mine")

    daily.env.process(fail())
    with pytest.raises(KeyError, match="mine"):
        daily.run()
