"""Results say what was asked of them."""

import datetime as dt
import hashlib
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import newsvendor

import scenarios
import twin

RELEASED = Path(__file__).parents[1] / "released/0.1.0"


def test_a_request_has_the_study_its_defaults_and_nothing_of_the_machine(tmp_path):
    model = newsvendor().scenario("more")
    results = scenarios.stress(model, np.array([2, 3]), replications=2, out=tmp_path, workers=1)
    request = scenarios.Results.open(tmp_path).request
    assert request == results.request
    assert (request.study, request.scenario, request.files) == ("stress", "more", {})
    assert request.options == {
        "duration": [2, 3],
        "start": None,
        "replications": 2,
        "shut": "sites",
        "seed": 0,
    }
    assert tmp_path.name not in (tmp_path / "manifest.json").read_text()


def test_a_run_names_its_scenario_and_a_replay_its_replication():
    results = scenarios.run(newsvendor(), 2, scenario="more", seed=4, daily_by="site")
    assert (results.request.study, results.request.scenario) == ("run", "more")
    assert results.request.options["daily_by"] == ["site"]
    again = results.replay(1).request
    assert (again.study, again.scenario) == ("replay", "more")
    assert (again.options["replication"], again.options["seed"]) == (1, 4)
    assert scenarios.compare(newsvendor(), 2).request.study == "compare"


def test_an_extended_run_has_the_latest_request(tmp_path):
    scenarios.run(newsvendor(), 2, out=tmp_path)
    scenarios.run(newsvendor(), 3, out=tmp_path)
    assert scenarios.Results.open(tmp_path).request.options["replications"] == 3


def test_a_file_is_known_by_its_name_and_hash(tmp_path):
    file = tmp_path / "actual.csv"
    file.write_text("kpi,value\nfill_rate,0.9\n")
    request = scenarios.validate(newsvendor(), str(file), 40).request
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    assert request.files == {"actual": scenarios.GivenFile("actual.csv", digest)}
    assert (request.options["actual"], request.options["orders"]) == ("actual.csv", None)
    request = scenarios.validate(newsvendor(), pd.read_csv(file), 40).request
    assert (request.options["actual"], request.files) == ("<DataFrame>", {})


def test_a_study_of_ones_own_needs_one_decorator():
    @scenarios.recorded()
    def mine(model, day, limit=np.inf, **options):
        with scenarios.Batch(model, {"kind": "mine"}, **options) as batch:
            batch.simulate([batch.baseline], 1)
            return batch.finish()

    request = mine(newsvendor(), dt.date(2027, 3, 1)).request
    assert request.study == "mine"
    assert request.options == {"day": "2027-03-01", "limit": "inf", "seed": 0}
    with pytest.raises(TypeError, match=r"mine\(\) missing"):
        mine(newsvendor())


def test_results_without_a_request_tell_what_their_manifest_does():
    results = scenarios.Results.open(RELEASED / "stress")
    request = results.request
    assert (request.study, str(request.model), request.scenario) == ("stress", "Bakery", "baseline")
    assert request.options["duration"] == results.manifest["study"]["durations"]
    assert request.options["shut"] == results.manifest["study"]["targets"]


def test_a_run_without_a_request_is_extended_and_a_damaged_request_refused(tmp_path):
    scenarios.run(newsvendor(), 2, out=tmp_path)
    file = tmp_path / "manifest.json"
    manifest = json.loads(file.read_text())
    file.write_text(json.dumps(manifest | {"request": {"study": 1}}))
    with pytest.raises(twin.InputError, match="is damaged"):
        scenarios.Results.open(tmp_path)
    del manifest["request"]
    file.write_text(json.dumps(manifest))
    assert scenarios.run(newsvendor(), 3, out=tmp_path).request.options["detail"] is True
