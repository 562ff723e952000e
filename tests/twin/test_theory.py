"""The engine against closed forms from inventory and queueing theory."""

import math

import numpy as np
import pytest
from scipy import integrate, stats
from support import LONG_RUN, PLANT, SHOP, assert_theory, build

COUNTS = np.arange(300)


def poisson_demand(rate, patience="forever"):
    return f"customer,product,interval,patience,backorder_cost; C,P,exponential({1 / rate}),{patience},3"


def base_stock_figures(level, on_order):
    """Fill rate, stock and backlog under unit demand, given the chance of each number of units on order."""
    return np.array([on_order[:level].sum(), on_order @ (level - COUNTS).clip(0), on_order @ (COUNTS - level).clip(0)])


@pytest.mark.parametrize("law", ["2.5", '"lognormal(2.5, 2)"', '"uniform(0, 5)"'])
def test_palm_base_stock_depends_only_on_the_mean_lead_time(law):
    fill_rate, on_hand, backlog = base_stock_figures(9, stats.poisson.pmf(COUNTS, 3 * 2.5))
    model = build(
        SHOP,
        settings=LONG_RUN,
        demand=poisson_demand(3),
        lanes=f"origin,destination,transit_time; S,DC,{law}; DC,C,",
        inventory="site,product,policy,order_up_to,holding_cost; DC,P,base_stock,9,0.5",
    )
    assert_theory(model, fill_rate=fill_rate, on_hand=on_hand, backlog=backlog, wait=backlog / 3, in_transit=7.5)
    assert_theory(model, holding_cost=on_hand * 0.5 * 3000, shortage_cost=backlog * 3 * 3000)


def test_lost_sales_are_erlangs_loss_system():
    busy = stats.poisson.pmf(np.arange(8), 2 * 4) / stats.poisson.cdf(7, 2 * 4)
    model = build(
        SHOP,
        settings=LONG_RUN,
        demand=poisson_demand(2, patience=0),
        supply='supplier,product,lead_time; S,P,"weibull(96, 50) h"',
        inventory="site,product,policy,order_up_to; DC,P,base_stock,7",
    )
    assert_theory(model, fill_rate=1 - busy[7], on_hand=7 - busy @ np.arange(8), lost_units=busy[7] * 2 * 3000)


def test_make_to_stock_is_an_m_m_c_queue():
    machines, load = 3, 4 * 0.55
    jobs = np.cumprod(np.append(1, load / np.minimum(COUNTS[1:], machines)))
    fill_rate, on_hand, backlog = base_stock_figures(5, jobs / jobs.sum())
    model = build(
        PLANT,
        settings=LONG_RUN,
        demand=poisson_demand(4),
        lines="line,site,machines; L,F,3",
        routings="line,product,unit_time; L,P,exponential(0.55)",
        inventory="site,product,policy,order_up_to; F,P,base_stock,5",
    )
    assert_theory(model, fill_rate=fill_rate, on_hand=on_hand, backlog=backlog, utilization=load / machines)


def test_periodic_review_averages_over_its_cycle():
    def at(day):
        return base_stock_figures(15, stats.poisson.pmf(COUNTS, 2 * (3 + day)))

    fill_rate, on_hand, backlog = integrate.quad_vec(at, 0, 4)[0] / 4
    model = build(
        SHOP,
        settings=LONG_RUN,
        demand=poisson_demand(2),
        lanes="origin,destination,transit_time; S,DC,3; DC,C,",
        inventory="site,product,policy,order_up_to,review_period; DC,P,base_stock,15,4",
    )
    assert_theory(model, fill_rate=fill_rate, on_hand=on_hand, backlog=backlog)


@pytest.mark.parametrize("policy", ["reorder_quantity", "min_max"])
def test_the_position_is_uniform_above_the_reorder_point(policy):
    lead_time_demand = stats.poisson.pmf(COUNTS, 4 * 3)
    fill_rate, on_hand, backlog = np.mean([base_stock_figures(level, lead_time_demand) for level in range(10, 30)], 0)
    model = build(
        SHOP,
        settings=LONG_RUN,
        demand=poisson_demand(4),
        lanes="origin,destination,transit_time,shipment_cost; S,DC,3,25; DC,C,,",
        inventory=f"site,product,policy,reorder_point,order_quantity,order_up_to; DC,P,{policy},9,20,29",
    )
    assert_theory(model, fill_rate=fill_rate, on_hand=on_hand, backlog=backlog, transport_cost=25 * 4 * 3000 / 20)


def test_a_suppliers_capacity_is_an_m_d_1_queue():
    service, load = 1 / 4, 3 / 4
    model = build(
        SHOP, settings=LONG_RUN, demand=poisson_demand(3), supply="supplier,product,capacity,lead_time; S,P,4,1"
    )
    assert_theory(model, wait=load * service / (2 * (1 - load)) + service + 1)


def test_a_hubs_backorders_split_binomially_among_its_stores():
    hub_demand = stats.poisson.pmf(COUNTS, 4 * 3)
    hub_short = np.bincount((COUNTS - 11).clip(0), hub_demand, len(COUNTS))
    totals = np.array([0, base_stock_figures(11, hub_demand)[1], 0])
    for rate, transit, level in ((1, 2, 4), (3, 1, 5)):
        delayed = stats.binom.pmf(COUNTS[:, None], COUNTS, rate / 4) @ hub_short
        on_order = np.convolve(delayed, stats.poisson.pmf(COUNTS, rate * transit))[: len(COUNTS)]
        totals += base_stock_figures(level, on_order) * [rate / 4, 1, 1]
    model = build(
        SHOP,
        settings=LONG_RUN,
        sites="site,kind; S,supplier; Hub,warehouse; A,warehouse; B,warehouse; CA,customer; CB,customer",
        lanes="origin,destination,transit_time; S,Hub,3; Hub,A,2; Hub,B,1; A,CA,; B,CB,",
        inventory="site,product,policy,order_up_to; Hub,P,base_stock,11; A,P,base_stock,4; B,P,base_stock,5",
        demand=f"customer,product,interval; CA,P,exponential(1); CB,P,exponential({1 / 3})",
    )
    assert_theory(model, fill_rate=totals[0], on_hand=totals[1], backlog=totals[2])


def test_daily_review_is_a_newsvendor():
    z = (115 - 100) / 20
    shortfall = 20 * (stats.norm.pdf(z) - z * stats.norm.sf(z))
    model = build(
        SHOP,
        settings=LONG_RUN,
        demand='customer,product,quantity,patience; C,P,"normal(100, 20)",0',
        inventory="site,product,policy,order_up_to,review_period; DC,P,base_stock,115,1",
        supply="supplier,product,lead_time; S,P,0.5",
    )
    assert_theory(model, fill_rate=1 - shortfall / 100, otif=stats.norm.cdf(z), lost_units=shortfall * 3000)


def test_cobhams_waits_under_priority_allocation():
    """Each unit made goes to the best waiting order, so with memoryless work the classes pre-empt each other."""
    urgent, both = 0.3, 0.7
    model = build(
        PLANT,
        settings=LONG_RUN,
        sites="site,kind; F,factory; A,customer; B,customer",
        lanes="origin,destination; F,*",
        routings="line,product,unit_time; L,P,exponential(0.1)",
        inventory="site,product,policy,allocation; F,P,on_demand,priority",
        demand=f"customer,product,interval,priority,backorder_cost; A,P,exponential(0.25),2,; B,P,exponential({1 / 3}),1,1",
    )
    assert_theory(model, backlog=both / (1 - both), shortage_cost=3000 * urgent / (1 - urgent))


def test_no_overtaking_waits_for_the_slowest_earlier_shipment():
    """Daily shipments take 1 or 4 days. A quick one is held to 3 by a slow one yesterday, or to 2 by one before."""
    model = build(
        SHOP,
        settings=LONG_RUN,
        demand="customer,product; C,P",
        lanes='origin,destination,transit_time,overtaking; S,DC,"discrete(1: 0.5, 4: 0.5)",no; DC,C,,',
    )
    assert_theory(model, in_transit=math.fsum([4 / 2, 3 / 4, 2 / 8, 1 / 8]))
