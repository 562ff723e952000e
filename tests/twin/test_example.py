import pandas as pd
import pytest

import scenarios
import twin


@pytest.fixture(scope="module")
def results():
    model = twin.example()
    assert not model.check_scenarios()
    return scenarios.run(model, replications=3, workers=1, scenario=model.scenarios)


def test_growth_overloads_one_plant_for_about_a_year(results):
    days = results.days.query("scenario == 'baseline'")
    months = days.groupby(days.date.dt.to_period("M"))[["missed_units", "due_units"]].sum()
    assert 10 <= (months.missed_units / months.due_units > 0.15).sum() <= 14
    assert results.causes().share["baseline", "line_capacity", "Plant-B"] > 0.9


def test_each_remedy_restores_service_at_a_cost_and_the_co_packer_softens_the_fire(results):
    means = results.kpis.groupby("scenario").mean()
    remedies = means.loc[["flexible-machine", "weekends", "third-shift"]]
    assert (remedies.fill_rate > means.fill_rate["baseline"] + 0.1).all() and (remedies.action_cost > 0).all()
    assert means.fill_rate["fire"] < means.fill_rate["fire-with-co-packer"] < means.fill_rate["baseline"]


@pytest.mark.parametrize("sizes", [(2, 1, 1, 2, 1), (7, 3, 5, 4, 9), (100, 20, 3, 3, 10)])
def test_the_generator_makes_a_sound_chain_at_any_size(sizes):
    model = twin.example(
        **dict(zip(["products", "customers", "warehouses", "factories", "suppliers"], sizes, strict=True))
    )
    model.check_scenarios()
    assert not model.warnings
    assert len(model.network.demand) == sizes[0] * sizes[1]
    assert twin.Simulation(model).run().kpis.ordered_units > 0


def test_the_seed_decides_the_chain():
    same, again, other = (twin.generate_chain(seed=seed)["sites"] for seed in (5, 5, 6))
    pd.testing.assert_frame_equal(same, again)
    assert not same.equals(other)
