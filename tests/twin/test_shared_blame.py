"""Lines and components share the blame by what they did, whatever their names."""

import pytest
from support import PLANT, SHOP, build

import scenarios

# Each line makes 3.8 units a day with its setups, and 10 are wanted.
TWO_LINES = PLANT | {
    "settings": "setting,value; horizon,200",
    "products": "product; P; Q",
    "inventory": "site,product,policy,reorder_point,order_up_to; F,*,min_max,20,30",
    "demand": "customer,product,interval,patience; C,*,exponential(0.2),0",
}


def two_lines(other="B", unit_time=0.25, life=12, **tables):
    failures = 'exponential({}),"lognormal(0.2, 0.2)"'
    lines = f"line,site,time_between_failures,repair_time; M,F,{failures.format(12)}; {other},F,{failures.format(life)}"
    routings = f"line,product,unit_time,setup_time; M,*,0.25,0.1; {other},*,{unit_time},0.1"
    return build(TWO_LINES | {"lines": lines, "routings": routings} | tables)


def shares(model, by="line", replications=20):
    results = scenarios.run(model, replications, workers=1)
    causes = results.causes(by).loc[results.scenarios[0]]
    missed = results.kpis.ordered_units * (1 - results.kpis.fill_rate)
    assert causes.units.sum() == pytest.approx(missed.mean())
    return causes.share


@pytest.mark.parametrize("other", ["B", "Z"])
def test_like_lines_share_equally(other):
    found = shares(two_lines(other))
    assert found["M"] == pytest.approx(found[other], abs=0.04) and found["M"] > 0.4


def test_like_lines_with_no_chance_in_them_share_exactly():
    tables = {
        "lines": "line,site; A,F; B,F; D,F",
        "routings": "line,product,unit_time; A,P,1; B,P,1; D,P,1",
        "demand": "customer,product,interval,due_in; C,P,0.25,2",
    }
    found = shares(build(PLANT | tables), replications=1)
    assert found[["A", "B", "D"]].tolist() == pytest.approx([found["A"]] * 3) and found["A"] > 0.25


@pytest.mark.parametrize("other", ["B", "Z"])
def test_a_line_that_is_twice_as_slow_gets_more(other):
    found = shares(two_lines(other, unit_time=0.5), ["line", "cause"])
    assert found[other, "line_capacity"] > 1.3 * found["M"].sum()


@pytest.mark.parametrize("other", ["B", "Z"])
def test_a_line_that_breaks_down_twelve_times_as_often_gets_more(other):
    """Sound lines would just keep up."""
    demand = "customer,product,interval,patience; C,*,exponential(0.265),forever"
    found = shares(two_lines(other, life=1, demand=demand), ["line", "cause"])
    assert found.idxmax() == (other, "breakdown")
    assert found[other].sum() > 2 * found["M"].sum()


@pytest.mark.parametrize("line", ["A", "B"])
def test_a_job_that_is_tied_to_a_line_blames_that_line(line):
    tables = {
        "lines": "line,site; A,F; B,F",
        "routings": "line,product,unit_time; A,P,1; B,P,1",
        "inventory": "site,product,policy; F,P,plan",
        "plan": "line,product,start,quantity; " + "; ".join([f"{line},P,0,2"] * 5),
        "orders": "date,customer,product,quantity; 3,C,P,10",
    }
    assert shares(build(PLANT | tables), replications=1).index.dropna().tolist() == [line]


@pytest.mark.parametrize("line", ["A", "B"])
def test_a_line_that_is_shut_takes_the_blame_from_the_one_that_works(line):
    tables = {
        "lines": "line,site; A,F; B,F",
        "routings": "line,product,unit_time; A,P,1; B,P,1",
        "demand": "customer,product,interval,due_in; C,P,0.6,2",
        "disruptions": f"disruption,target,start,duration; fire,{line},0,20",
    }
    assert shares(build(PLANT | tables), ["line", "cause"], 1)[line, "disruption"] > 0.8


def assembly(outages):
    """Each component has a supplier of its own name, which is shut from day 5 for so many days."""
    return build(
        PLANT,
        settings="setting,value; horizon,60",
        sites="site,kind; F,factory; C,customer; " + "; ".join(f"S{name},supplier" for name in outages),
        products="product; P; " + "; ".join(outages),
        bom="product,component,quantity; " + "; ".join(f"P,{name},1" for name in outages),
        supply="supplier,product; " + "; ".join(f"S{name},{name}" for name in outages),
        lanes="origin,destination; kind=supplier,F; F,C",
        routings="line,product,unit_time; L,P,0.2",
        demand="customer,product,due_in; C,P,0.5",
        disruptions="disruption,target,start,duration; "
        + "; ".join(f"{name},S{name},5,{days}" for name, days in outages.items() if days),
    )


def test_components_that_are_short_together_share_equally():
    found = shares(assembly({"A": 20, "B": 0, "D": 20, "E": 20}), "product", 1)
    assert found[["A", "D", "E"]].tolist() == pytest.approx([found["A"]] * 3)
    assert found["A"] > 0.3 and "B" not in found


@pytest.mark.parametrize(("brief", "long"), ["AB", "BA"])
def test_a_component_shares_the_blame_only_while_it_is_short(brief, long):
    """The 10 orders of the first 10 days are half its doing, but for a little that the policy gets."""
    results = scenarios.run(assembly({brief: 10, long: 20}), 1)
    assert results.causes("product").units.droplevel("scenario")[brief] == pytest.approx(5, abs=0.25)


def test_many_components_share_equally_in_the_mean():
    found = shares(assembly(dict.fromkeys("ABDEGHIJKMNO", 20)), "product").drop("P", errors="ignore")
    assert found.tolist() == pytest.approx([found.mean()] * 12, rel=0.15)


@pytest.mark.parametrize("short", ["Shop", "DC"])
def test_like_suppliers_that_are_shut_together_share_the_blame(short):
    """Behind a DC, the shop is still short after they reopen, while the goods are on their way."""
    lanes = "A,DC,1; B,DC,1; DC,Shop,10" if short == "DC" else "A,Shop,; B,Shop,; A,DC,"
    model = build(
        SHOP,
        settings="setting,value; horizon,60",
        sites="site,kind; A,supplier; B,supplier; DC,warehouse; Shop,warehouse; C,customer",
        supply="supplier,product; A,P; B,P",
        lanes=f"origin,destination,transit_time; {lanes}; Shop,C,",
        inventory="site,product,policy,order_up_to; DC,P,base_stock,0; Shop,P,base_stock,24",
        demand="customer,product,quantity; C,P,2",
        disruptions="disruption,target,start,duration; flood,kind=supplier,15,20",
    )
    found = shares(model, "site", 100)
    assert found["A"] == pytest.approx(found["B"], abs=0.15) and found["A"] > 0.35
