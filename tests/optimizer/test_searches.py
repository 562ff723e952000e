"""Searches against exact optima and enumeration."""

import itertools

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import stats
from support import PLANT, SHOP, build, frames, newsvendor, write

import optimizer
import scenarios
import twin

LOT_SIZING = SHOP | {
    "settings": "setting,value; horizon,1100; warmup,100",
    "lanes": "origin,destination,transit_time,shipment_cost; S,DC,4,40; DC,C,,",
    "inventory": "site,product,policy,reorder_point,order_quantity,holding_cost; DC,P,reorder_quantity,18,30,0.1",
    "demand": "customer,product,interval,backorder_cost; C,P,exponential(0.2),2",
}
LEVERS = {
    "r": {"table": "inventory", "set": "reorder_point", "range": [0, 80], "step": 1},
    "Q": {"table": "inventory", "set": "order_quantity", "range": [1, 150], "step": 1},
}


def exact_cost(point, quantity):
    surplus = np.arange(point + 1, point + quantity + 1)[:, None] - np.arange(100)
    return (
        200 / quantity
        + ((0.1 * surplus.clip(0) - 2 * surplus.clip(max=0)) @ stats.poisson(20).pmf(np.arange(100))).mean()
    )


def test_tuning_ends_within_a_hundredth_of_the_exact_optimum():
    results = optimizer.tune(twin.load(frames(LOT_SIZING), {"levers": LEVERS}), 30)
    best = min(exact_cost(point, quantity) for point in range(10, 25) for quantity in range(50, 85))
    assert exact_cost(*results.levers.value.astype(int)) <= 1.01 * best
    assert results.kpis.replication.max() == 29 and results.gains.change_low[0] > 0


def test_a_target_binds_and_free_shortage_needs_one():
    model = newsvendor(levers={"stock": {"table": "inventory", "set": "initial", "range": [20, 250]}})
    results = optimizer.tune(model, 400, kpi="on_hand", targets={"fill_rate": 0.97})
    demand = stats.gamma((100 / 30) ** 2, scale=9)
    assert demand.expect(lambda units: min(results.levers.value[0] / units, 1)) == pytest.approx(0.975, abs=0.012)
    with pytest.raises(twin.InputError, match="costs nothing"):
        optimizer.tune(twin.load(frames(LOT_SIZING, demand="customer,product; C,P"), {"levers": LEVERS}))


def test_stock_moves_to_where_it_is_cheap():
    tables = {
        "settings": "setting,value; horizon,400; warmup,30",
        "products": "product; Cheap; Dear",
        "supply": "supplier,product,lead_time; S,*,4",
        "inventory": "site,product,policy,order_up_to,holding_cost; DC,*,base_stock,48,0.1; DC,Dear,base_stock,48,5",
        "demand": "customer,product,interval; C,*,exponential(0.1)",
    }
    model, lead = build(SHOP | tables), stats.poisson(40)
    results = optimizer.tune_stock(model, 0.9, 50)

    def cost(levels):
        return sum(
            rate * lead.expect(lambda units, level=level: np.maximum(level - units, 0))
            for rate, level in zip((0.1, 5), levels, strict=True)
        )

    best = min(
        cost(levels)
        for levels in itertools.product(range(50, 64, 2), range(42, 50))
        if lead.cdf(np.array(levels) - 1).mean() >= 0.9
    )
    levels = results.levels.set_index("product").after[["Cheap", "Dear"]].to_numpy()
    assert lead.cdf(levels - 1).mean() >= 0.895 and cost(levels) <= 1.15 * best < cost([49, 49])
    assert (
        twin.load(model.tables | {"inventory": results.inventory}).network.stocks.order_up_to.tolist()
        == levels.tolist()
    )


def eight_actions():
    """Each adds stock of one of four products, or shortens its lead time; the two partly replace each other."""
    tables = {
        "settings": "setting,value; horizon,60; warmup,10",
        "products": "product,price,value; A,2,0; B,4,0; D,6,0; E,8,0",
        "supply": "supplier,product,lead_time; S,A,4; S,B,4; S,D,4; S,E,4",
        "inventory": "site,product,policy,order_up_to; " + "; ".join(f"DC,{name},base_stock,8" for name in "ABDE"),
        "demand": "customer,product,interval,patience; C,*,exponential(0.4),0",
    }
    costs, actions = iter([2.5, 1.1, 1.7, 3.9, 3.2, 2.3, 1.3, 1.9]), {}
    for name in "ABDE":
        for kind, table, cells in (
            ("stock", "inventory", {"order_up_to": 11}),
            ("speed", "supply", {"lead_time": 2.5}),
        ):
            actions[f"{kind} {name}"] = {
                "cost": {"per_day": next(costs)},
                "edits": [{"table": table, "where": {"product": name}, "set": cells}],
            }
    return twin.load(frames(SHOP | tables), {"scenarios": actions})


def test_recommend_finds_what_enumeration_does_with_a_fifth_of_the_replications():
    model = eight_actions()
    names = model.scenarios[1:]
    # The products don't interact, so each one's four choices can be measured apart, and all 256 sums formed.
    pairs = {f"both {name}": {"include": [f"stock {name}", f"speed {name}"]} for name in "ABDE"}
    parts = model.with_scenarios(pairs)
    with scenarios.Sampler(parts) as sampler:
        variants = [scenarios.Variant(name, ({"name": name},)) for name in parts.scenarios]
        means = pd.DataFrame([kpis.mean() for kpis in sampler.kpis(variants, range(100))], parts.scenarios)
    means -= means.loc["baseline"]
    options = [[(), (f"stock {name}",), (f"speed {name}",), (f"stock {name}", f"speed {name}")] for name in "ABDE"]
    sums = {
        sum(choice, ()): means.loc[
            [each[0] if len(each) == 1 else f"both {each[0][-1]}" for each in choice if each]
        ].sum()
        for choice in itertools.product(*options)
    }
    for budget in (None, 260):
        best = max(
            (choice for choice in sums if budget is None or sums[choice].action_cost <= budget),
            key=lambda choice: sums[choice].profit,
        )
        found = optimizer.recommend(model, 100, budget=budget, proposing=False).recommendation.iloc[0]
        assert found.actions == " + ".join(sorted(best))
        assert found.replications <= 2 ** len(names) * 100 / 5


def test_insurance_is_bought_for_the_tail_and_not_for_the_mean():
    tables = {
        "products": "product,price,value; P,10,0",
        "demand": "customer,product,patience; C,P,0",
        "inventory": "site,product,policy,order_up_to; DC,P,base_stock,1",
        "disruptions": "disruption,target,probability; flood,S,0.06",
    }
    cover = {"cover": {"cost": {"per_day": 2}, "edits": [{"table": "inventory", "set": {"initial": 20}}]}}
    model = twin.load(frames(SHOP | tables), {"scenarios": cover})
    assert [
        optimizer.recommend(model, 200, tail=tail, proposing=False).recommendation.actions[0] for tail in (False, True)
    ] == ["", "cover"]


OVERLOADED = PLANT | {
    "settings": "setting,value; horizon,70",
    "products": "product,price; P,10",
    "inventory": "site,product,policy,order_up_to; F,P,base_stock,60",
    "calendars": "calendar,days,start,end; days,Mon-Fri,06:00,18:00",
    "lines": "line,site,calendar; L,F,days",
    "routings": "line,product,unit_time; L,P,1 h",
    "demand": "customer,product,interval,patience; C,P,exponential(0.09),0",
}


def test_like_lines_get_their_proposals_together():
    lines = {
        "lines": "line,site,calendar; L,F,days; M,F,days",
        "routings": "line,product,unit_time; L,P,2 h; M,P,2 h",
    }
    actions = optimizer.recommend(build(OVERLOADED | lines), 4, prices={"machine": 1}).actions
    gains = actions.set_index("actions").gain
    assert (gains[["a machine more on one of L and M", "a machine more on each of L and M"]] > 0).all()


def test_a_proposal_is_chosen_only_with_a_price_and_written_as_a_scenario():
    model = build(OVERLOADED)
    free = optimizer.recommend(model, 8)
    assert set(free.actions.actions) >= {"a machine more on L", "weekends at F", "round the clock at F"}
    assert free.recommendation.actions[0] == "" and (free.actions.gain_low[:3] > 0).all()
    priced = optimizer.recommend(model, 8, prices={"weekends": 2, "machine": 100})
    assert priced.recommendation.actions[0] == "weekends at F"
    kept = twin.load(model.tables, yaml.load(priced.recommendation.scenarios[0], yaml.BaseLoader))
    assert scenarios.run(kept, 8, scenario="recommended").kpis.profit.mean() == pytest.approx(priced.gains.after[0])


@pytest.mark.parametrize(
    ("tables", "action"),
    [
        ({"supply": "supplier,product,capacity; S,P,6"}, "a second source for S"),
        ({"disruptions": "disruption,target,start; flood,S,10"}, "a backup source for S"),
        (
            {
                "lanes": "origin,destination,transit_time,fleet; S,DC,1,T; DC,C,,",
                "fleets": "fleet,vehicles,capacity; T,1,12",
            },
            "1 more in T",
        ),
        ({"supply": "supplier,product,lead_time; S,P,9"}, "twice the stock at DC"),
    ],
)
def test_each_kind_of_limit_gets_a_proposal_that_helps(tables, action):
    shop = {
        "settings": "setting,value; horizon,60",
        "products": "product,price; P,5",
        "inventory": "site,product,policy,order_up_to; DC,P,base_stock,60",
        "demand": "customer,product,interval,patience; C,P,exponential(0.1),0",
    }
    best = optimizer.recommend(build(SHOP | shop | tables), 6).actions.iloc[0]
    assert best.actions == action and best.gain_low > 0


BUSY = {
    "settings": "setting,value; horizon,56",
    "products": "product,price; P,10",
    "demand": "customer,product,quantity,patience,lost_cost; C,P,poisson(14),0,5",
    "inventory": "site,product,policy,order_up_to,holding_cost; *,P,base_stock,30,0.05",
}


def test_a_target_out_of_reach_never_leaves_service_worse():
    model = build(PLANT | BUSY, routings="line,product,unit_time; L,P,0.1")
    results = optimizer.tune_stock(model, 0.99, 10, workers=1)
    assert results.gains.set_index("kpi").change.fill_rate >= 0 and "isn't met" in results.manifest["warnings"][0]


def test_a_budget_counts_the_vehicles_of_a_proposal():
    lanes = "origin,destination,fleet,transit_time; S,DC,V,1; DC,C,,0"
    model = build(SHOP | BUSY, lanes=lanes, fleets="fleet,vehicles,capacity,daily_cost; V,1,16,2")
    chosen = (optimizer.recommend(model, 4, budget=each, workers=1).recommendation.actions[0] for each in (111, 112))
    assert ["more in V" in each for each in chosen] == [False, True]


def test_the_winner_keeps_its_base_and_a_faulty_combination_is_passed_over():
    raised = {"cost": {"per_day": 0.01}, "edits": [{"table": "inventory", "scale": {"reorder_point": 1.25}}]}
    own = dict.fromkeys(["a", "b", "recommended"], raised)
    own["peak"] = {"edits": [{"table": "demand", "scale": {"quantity": 1.2}}]}
    inventory = "site,product,policy,reorder_point,order_up_to; DC,P,min_max,50,90"
    tables = frames(SHOP | BUSY, inventory=inventory, supply="supplier,product,lead_time; S,P,4")
    results = optimizer.recommend(twin.load(tables, {"scenarios": own}).scenario("peak"), 4, proposing=False, workers=1)
    saved = twin.load(tables, {"scenarios": own | yaml.safe_load(results.recommendation.scenarios[0])["scenarios"]})
    profit = scenarios.run(saved, 4, scenario="recommended-2", workers=1).kpis.profit.mean()
    assert profit == pytest.approx(results.gains.after[0]) and results.recommendation.actions[0].count("+") == 1


def test_results_are_never_saved_into_a_model(tmp_path):
    folder = write(tmp_path / "chain", SHOP | BUSY)
    before = {file: file.read_bytes() for file in folder.iterdir()}
    with pytest.raises(twin.InputError, match="holds other tables"):
        optimizer.tune_stock(twin.load(folder), 0.9, 2, out=folder)
    assert before == {file: file.read_bytes() for file in folder.iterdir()}


def test_a_scenario_that_was_tuned_can_be_tuned_again():
    tuned = {"edits": [{"table": "settings", "set": {"name": "Tuned"}}]}
    model = twin.load(frames(LOT_SIZING), {"levers": LEVERS, "scenarios": {"tuned": tuned}}).scenario("tuned")
    assert list(optimizer.tune(model, 4).scenarios) == ["tuned", "tuned again"]
