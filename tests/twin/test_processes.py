"""The chain as SimPy processes see it."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import random_network
from support import PLANT, SHOP, assert_counts, build

import scenarios
import twin

seeds = st.integers(0, 10**6)
DAILY = SHOP | {
    "demand": "customer,product,quantity; C,P,10",
    "inventory": "site,product,policy,initial; DC,P,custom,55",
}


def run(sim, *processes):
    for process in processes:
        sim.env.process(process)
    return sim.run()


def min_max(stock, low, high):
    while True:
        yield stock.review(at_or_below=low)
        stock.order(high - stock.position)


@given(seeds, st.sampled_from([1, 2]))
@settings(max_examples=40)
def test_a_policy_written_as_a_process_gives_exactly_the_built_ins_results(seed, every):
    tables = random_network(seed)
    # Only a built-in policy orders for a line that can't wait, from supply that takes no time.
    tables["demand"]["patience"] = tables["demand"].patience.map(lambda days: days or 0.01)
    inventory = tables["inventory"].drop_duplicates(["site", "product"]).assign(policy="min_max")
    inventory = inventory.assign(initial=inventory.order_up_to)
    built_in = twin.Simulation(twin.load(tables | {"inventory": inventory})).run()
    inventory.loc[inventory.index[::every], "policy"] = "custom"
    sim = twin.Simulation(twin.load(tables | {"inventory": inventory}))
    # Scrap has no source, and so no reviews.
    custom = inventory.query("policy == 'custom' and product != 'W9'").itertuples()
    found = run(sim, *(min_max(sim.stock(row.site, row.product), row.reorder_point, row.order_up_to) for row in custom))
    pd.testing.assert_series_equal(found.kpis, built_in.kpis, check_exact=True)
    pd.testing.assert_frame_equal(found.stocks, built_in.stocks, check_exact=True)


@given(seeds)
@settings(max_examples=30)
def test_pausing_and_watching_never_reorder_events(seed):
    model = twin.load(random_network(seed))
    sim = twin.Simulation(model, trace=True)

    def watch(stock):
        while True:
            yield stock.falls_below(9) | stock.rises_above(4) | stock.position_falls_below(9) | sim.env.timeout(0.5)

    for stock in sim.stocks():
        sim.env.process(watch(stock))
    sim.env.run(until=7)
    pd.testing.assert_frame_equal(sim.run().events, twin.Simulation(model, trace=True).run().events)


@given(seeds)
@settings(max_examples=30)
def test_acting_in_a_pause_equals_the_same_orders_from_a_table(seed):
    tables, days = random_network(seed), [0.37, 0.371, 11.13, 30.01]
    # A demand disruption, days of cover, MRP, due dates and opening balances would foresee orders in the table.
    tables["settings"] = tables["settings"].query("setting not in ('receivables', 'payables')")
    if "effect" in tables.get("disruptions", ()):
        tables["disruptions"] = tables["disruptions"].query("effect != 'demand'")
    extra = pd.DataFrame({"date": days, "customer": "C0", "product": "G0", "quantity": 6.5})
    tables["inventory"] = tables["inventory"].replace({"policy": {"days_of_cover": "base_stock", "mrp": "base_stock"}})
    tables["lines"]["sequencing"] = "first_come"
    tables["demand"]["consumed"] = "no"
    listed = twin.Simulation(twin.load(tables | {"orders": pd.concat([tables["orders"], extra])})).run()
    sim = twin.Simulation(twin.load(tables))
    for day in days:
        sim.env.run(until=day)
        sim.env.peek()
        sim.site("C0").order("G0", 6.5)
    pd.testing.assert_series_equal(sim.run().kpis, listed.kpis, rtol=1e-9)


def test_a_watch_fires_on_crossing_and_an_order_placed_then_arrives_on_time():
    sim = twin.Simulation(build(DAILY, supply="supplier,product,lead_time; S,P,0.25"))
    stock, seen = sim.stock("DC", "P"), []

    def expedite():
        for _ in range(2):
            yield stock.falls_below(25)
            stock.order(30, source="S")
            seen.append((sim.env.now, stock.on_hand, stock.on_order, stock.position, sim.site("S").open_units))
            yield stock.rises_above(25)
            seen.append(sim.env.now)
        yield stock.runs_out()
        seen.append((sim.env.now, stock.owed, sim.site("C").backlog, sim.site("DC").backlog))

    run(sim, expedite())
    assert seen == [(4, 15, 30, 45, 30), 4.25, (7, 15, 30, 45, 30), 7.25, (12, 5, 5, 5)]


def test_a_watch_set_below_its_level_waits_for_a_real_crossing():
    sim = twin.Simulation(build(DAILY, pipeline="destination,product,quantity,arrives; DC,P,100,3"))
    sim.env.run(until=sim.stock("DC", "P").falls_below(100))
    assert sim.env.now == 6


def test_each_review_waits_for_its_own_level():
    sim = twin.Simulation(build(DAILY))
    stock = sim.stock("DC", "P")
    low, high = stock.review(at_or_below=5), stock.review(at_or_below=35)
    for event, day in ((high, 2), (low, 5)):
        sim.env.run(until=event)
        assert sim.env.now == day


def test_a_stock_that_empties_and_refills_at_one_moment_crosses_both_ways():
    sim = twin.Simulation(build(DAILY, inventory="site,product,policy,order_up_to; DC,P,base_stock,10"))
    sim.env.run(until=sim.stock("DC", "P").runs_out() & sim.stock("DC", "P").rises_above(5))
    assert sim.env.now == 1


def test_a_process_finds_a_disruption_that_starts_at_0_in_force_and_can_do_nothing_after_the_horizon():
    sim = twin.Simulation(build(DAILY, disruptions="disruption,target; strike,S"))
    assert sim.site("S").is_shut
    sim.env.run(until=sim.site("DC").disrupt(0.2, effect="stock"))
    assert (sim.env.now, sim.run().kpis.destroyed_units) == (0, 44)
    with pytest.raises(twin.InputError, match="horizon"):
        sim.stock("DC", "P").order(1)


def test_a_timeout_wakes_after_its_moments_demand():
    sim = twin.Simulation(build(DAILY))
    sim.env.run(until=2)
    before = sim.stock("DC", "P").on_hand
    sim.env.run(until=sim.env.timeout(1))
    assert (before, sim.stock("DC", "P").on_hand, sim.site("C").ordered_units) == (45, 25, 30)


def test_ones_own_demand_from_a_named_stream():
    def shopper(sim):
        while True:
            yield sim.env.timeout(sim.random("gaps").exponential(0.1))
            sim.site("C").order("P", 1)

    model = build(SHOP, demand="customer,product,quantity; *,*,0")
    one, other = (scenarios.run(model, 30, workers=workers, processes={"shopper": shopper}).kpis for workers in (1, 2))
    pd.testing.assert_frame_equal(one, other, check_exact=True)
    assert abs(one.orders.mean() - 200) < 4 * (200 / 30) ** 0.5 < one.orders.max() - one.orders.min()


@pytest.mark.parametrize("late", [0, 1.5])
def test_ones_own_dispatch_rule(late):
    sim = twin.Simulation(
        build(
            PLANT,
            products="product; A; B; X",
            lines="line,site,sequencing; L,F,custom",
            orders="date,customer,product,quantity; 0,C,A,3; 0.5,C,B,2; 1,C,X,1",
        )
    )
    line, started = sim.site("F").lines["L"], []

    def shortest_first():
        yield sim.env.timeout(late)
        while True:
            yield line.dispatch()
            line.start(job := min(line.ready_jobs, key=lambda job: job.quantity))
            started.append((sim.env.now, job.product, line.busy_machines))

    assert run(sim, shortest_first()).kpis.shipped_units == 6
    assert started == (
        [(1.5, "X", 1), (2.5, "B", 1), (4.5, "A", 1)] if late else [(0, "A", 1), (3, "X", 1), (4, "B", 1)]
    )


def test_a_process_can_send_a_part_load():
    sim = twin.Simulation(build(DAILY, lanes="origin,destination,min_load,max_wait; S,DC,,; DC,C,999,forever"))
    lane = sim.lane("DC", "C")
    sim.env.run(until=3.5)
    assert (lane.waiting_load, lane.shipped_units) == (30, 0)
    lane.send()
    assert_counts(sim.run().kpis, shipped_units=30, wait=1.5)


def test_a_process_can_shut_a_site_and_another_can_wait_for_that():
    sim = twin.Simulation(build(PLANT, orders="date,customer,product,quantity; 0,C,P,6"))
    plant, seen = sim.site("F"), []

    def strike():
        yield sim.env.timeout(2)
        yield plant.disrupt(duration=3)
        sim.line("L").disrupt(factor=2)

    def observe():
        for change in (plant.shuts, plant.reopens):
            yield change()
            seen.append((sim.env.now, plant.is_shut, plant.is_open))

    assert run(sim, strike(), observe()).kpis.wait == 2 + 3 + 4 / 2
    assert isinstance(plant, twin.Factory) and seen == [(2, True, False), (5, False, True)]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda sim: sim.stock("DC", "PP"), "'PP' is not in products"),
        (lambda sim: sim.stock("C", "P"), "doesn't stock"),
        (lambda sim: sim.stock("DC", "P").order(-1), "units is -1"),
        (lambda sim: sim.stock("DC", "P").order(float("nan")), "units is nan"),
        (lambda sim: sim.stock("DC", "P").order(1, source="C"), "Its sources: S"),
        (lambda sim: sim.stock("DC", "P").review(), "Set its policy to custom"),
        (lambda sim: sim.site("C").order("P", 1), "no terms"),
        (lambda sim: sim.site("DC").disrupt(0.5), "finite capacity"),
        (lambda sim: sim.line("L"), "no line L"),
    ],
)
def test_a_mistaken_action_says_what_is_wrong(act, message):
    with pytest.raises(twin.InputError, match=message):
        act(twin.Simulation(build(SHOP)))
