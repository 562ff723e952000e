"""A process may hand in any kind of number, at any time of any horizon."""

import math
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import simpy
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import SHOP, build, orders

import twin

MICROSECOND = 1 / 86_400_000_000
INTEGERS = [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, np.int64, np.uint64]
KINDS = [int, *INTEGERS, np.float16, np.float32, np.float64, np.longdouble, np.array, Decimal, Fraction]
STOCKED = "site,product,policy,initial; DC,P,custom,100"


@pytest.fixture(scope="module")
def daily():
    return build(SHOP, demand="customer,product,quantity; C,P,10", inventory=STOCKED)


@pytest.fixture(scope="module")
def millennium():
    return build(SHOP, settings="setting,value; horizon,365000", inventory=STOCKED, orders=orders((300_001, "P", 10)))


@pytest.mark.parametrize("kind", KINDS)
def test_a_wait_of_whole_days_ends_after_that_days_order(daily, kind):
    sim = twin.Simulation(daily)
    env, stock = sim.env, sim.stock("DC", "P")
    env.run(until=env.timeout(kind(3)))
    assert (env.now, stock.on_hand) == (3, 70)
    env.run(until=simpy.Timeout(env, kind(2)))
    assert (env.now, stock.on_hand) == (5, 50)
    env.run(until=kind(7))
    assert (env.now, stock.on_hand) == (7, 40)
    assert type(env.now) is float
    env.run(until=kind(20))
    assert env.now == 20


@pytest.mark.parametrize("kind", KINDS)
def test_commands_and_watches_take_any_kind_of_number(kind):
    model = build(
        SHOP,
        demand="customer,product,quantity; C,P,10",
        inventory=STOCKED,
        supply="supplier,product,yield,lead_time; S,P,0.9,1",
    )

    def play(number):
        sim = twin.Simulation(model, trace=True)
        stock, times = sim.stock("DC", "P"), []

        def act():
            for watch, level in ((stock.falls_below, 80), (stock.position_falls_below, 60), (stock.review, 40)):
                yield watch(number(level))
                times.append(sim.env.now)
            sim.site("S").disrupt(number(3), number(2), "time", ramp=number(3))
            sim.disrupt("DC", number(0), number(1))
            sim.site("C").order("P", number(7), due_in=number(3))
            stock.order(number(127), source="S")
            yield stock.rises_above(number(100))
            times.append(sim.env.now)

        sim.env.process(act())
        return sim.run().events, times

    events, times = play(kind)
    assert times == [3, 5, 6, 9]
    pd.testing.assert_frame_equal(events, play(float)[0], check_exact=True)


@given(
    st.lists(st.floats(0, 30) | st.floats(0, 364_999) | st.integers(0, 9999).map(lambda n: n * 0.1), max_size=8),
    st.sampled_from([float, np.float64, np.float32]),
)
@example([1e-13, 0.1 * 3, math.pi, math.nextafter(300_001, math.inf)], float)
@settings(max_examples=60)
def test_waiting_for_a_time_gets_there(millennium, times, kind):
    sim = twin.Simulation(millennium)
    env = sim.env

    def wait():
        for time in map(kind, sorted(times)):
            precision = MICROSECOND + 4 * float(np.spacing(time))
            before = env.now
            yield env.timeout(time - env.now)
            assert abs(env.now - float(time)) <= precision
            yield env.timeout(time - env.now)
            for _ in range(3):
                if env.now < time:
                    yield env.timeout(time - env.now)
            assert env.now >= time
            assert before <= env.now <= min(float(time) + precision, env.peek())

    env.run(until=env.process(wait()))


@pytest.mark.parametrize("start", [1 / 3, 12_345.678, 299_999.9, 300_000 + 1 / 7])
def test_a_wait_for_a_distant_day_ends_after_that_days_order(millennium, start):
    sim = twin.Simulation(millennium)
    env = sim.env
    env.run(until=start)
    env.run(until=env.timeout(300_001 - env.now))
    assert (env.tick, sim.stock("DC", "P").on_hand) == (300_001 * 86_400_000_000, 90)


@pytest.mark.parametrize("horizon", [0.7, 20.1, 123_456.789, 364_999.9])
def test_a_run_can_end_at_any_horizon(horizon):
    env = twin.Simulation(build(SHOP, settings=f"setting,value; horizon,{horizon}")).env
    env.run(until=horizon / 7)
    env.run(until=env.horizon)
    assert env.now == env.horizon


def test_waiting_out_a_rounding_error_stays_in_its_moment(daily):
    env = twin.Simulation(daily).env
    time = math.nextafter(3, math.inf)
    for _ in range(2):
        env.run(until=time)
    assert (env.now, env.tick) == (time, 3 * 86_400_000_000)
    env.run(until=env.timeout(1))
    assert env.now == 4


def test_waits_shorter_than_a_microsecond_add_up(daily):
    env = twin.Simulation(daily).env
    for _ in range(100):
        env.run(until=env.timeout(MICROSECOND / 10))
    assert 10 <= env.tick <= 20


def test_a_time_just_passed_is_a_duration_of_nothing(daily):
    sim = twin.Simulation(daily)
    time = 2 - MICROSECOND / 4
    sim.env.run(until=time)
    sim.disrupt("DC", 0, time - sim.env.now)
    sim.site("C").order("P", 5, due_in=time - sim.env.now)
    assert sim.stock("DC", "P").on_hand == 85


@pytest.mark.parametrize("endless", [math.inf, 10**400, Decimal("Infinity")], ids=["float", "int", "Decimal"])
def test_an_endless_wait_never_ends(daily, endless):
    sim = twin.Simulation(daily)
    wait = sim.env.timeout(endless)
    sim.run()
    assert not wait.processed


@pytest.mark.parametrize("bad", [math.nan, "3", pd.NA, 1j, np.timedelta64(3, "ns"), timedelta(3), [1, 2], -1e-9])
def test_what_is_no_number_of_days_is_refused(daily, bad):
    sim = twin.Simulation(daily)
    for use in (
        sim.env.timeout,
        sim.env.run,
        sim.stock("DC", "P").order,
        lambda days: sim.disrupt("DC", 0, days),
        lambda days: sim.site("C").order("P", 1, due_in=days),
    ):
        with pytest.raises(ValueError, match=r"Give a number|Negative delay|must be greater"):
            use(bad)
    assert sim.env.now == 0
