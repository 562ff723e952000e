"""The optimiser says what it can be asked, and its results say what it was asked."""

import inspect

import pytest
from support import PLANT, build, newsvendor

import optimizer
import scenarios

STOCKED = PLANT | {
    "settings": "setting,value; horizon,14",
    "products": "product,price; P,10",
    "inventory": "site,product,policy,order_up_to,holding_cost; F,P,base_stock,5,0.1",
    "routings": "line,product,unit_time; L,P,0.2",
    "demand": "customer,product,quantity,patience; C,P,poisson(6),0",
}


@pytest.mark.parametrize(
    ("study", "asked"),
    [
        ("closed_loop", {"bucket": "1 w", "rounds": 1, "fill_rate": "50%"}),
        ("recommend", {"budget": 500, "prices": {"machine": 3}}),
        ("tune_stock", {"fill_rate": 0.7}),
    ],
)
def test_saved_results_hold_their_request(study, asked, tmp_path):
    getattr(optimizer, study)(build(STOCKED), replications=2, seed=5, workers=1, out=tmp_path, **asked)
    request = scenarios.Results.open(tmp_path).request
    assert (request.study, request.scenario) == (study, "baseline")
    assert request.options.items() >= (asked | {"replications": 2, "seed": 5}).items()


def test_tuning_records_its_scenario_and_its_defaults():
    levers = {"stock": {"table": "inventory", "set": "initial", "range": [80, 120], "step": 20}}
    request = optimizer.tune(newsvendor(levers=levers).scenario("more"), 2, workers=1).request
    assert (request.study, request.scenario, request.files) == ("tune", "more", {})
    assert request.options == {
        "replications": 2,
        "kpi": None,
        "targets": None,
        "levers": [],
        "surrogate": None,
        "budget": None,
        "tail": False,
        "seed": 0,
    }


@pytest.mark.parametrize("name", [name for name in optimizer.__all__ if name.islower()])
def test_help_teaches_every_option(name):
    function = getattr(optimizer, name)
    text, parameters = inspect.getdoc(function), inspect.signature(function).parameters
    assert [each for each in parameters if f"{each}: " not in text] == []
    if "options" in parameters:
        assert [each for each in scenarios.Options.__annotations__ if f"`{each}`" not in text] == []
