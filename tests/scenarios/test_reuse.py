"""What earlier runs hold is copied, and the results are those of a run from nothing."""

import pandas as pd
import pytest
from support import newsvendor

import scenarios
from scenarios.workers import Worker


@pytest.fixture
def simulated(monkeypatch):
    """The scenario of each replication that is simulated, but for the first, which is a check."""
    names = []
    do = Worker.do

    def counting(worker, variant, numbers, *more):
        names.extend(variant.name for number in numbers if number)
        return do(worker, variant, numbers, *more)

    monkeypatch.setattr(Worker, "do", counting)
    return names


def assert_same(one, other):
    assert one.manifest["tables"] == other.manifest["tables"]
    for table in one.manifest["tables"]:
        pd.testing.assert_frame_equal(getattr(one, table), getattr(other, table))


def test_only_what_is_new_is_simulated(tmp_path, simulated):
    model = newsvendor()
    scenarios.compare(model, 30, scenario="more", workers=1, out=tmp_path / "first")
    simulated.clear()
    asked = {"scenario": ["less", "more"], "workers": 1}
    second = scenarios.compare(
        model, 40, reuse=[tmp_path / "first", tmp_path / "none"], out=tmp_path / "second", **asked
    )
    assert pd.Series(simulated).value_counts().to_dict() == {"less": 39, "baseline": 10, "more": 10}
    fresh = scenarios.compare(model, 40, out=tmp_path / "fresh", **asked)
    assert_same(second, fresh)
    assert second.request == fresh.request


@pytest.mark.parametrize("change", ["seed", "edit", "detail", "damage"])
def test_other_results_are_not_copied(tmp_path, simulated, change):
    scenarios.run(newsvendor(), 5, scenario="more", detail=change != "detail", workers=1, out=tmp_path / "first")
    if change == "damage":
        for file in (tmp_path / "first").glob("*.parquet/*"):
            file.write_bytes(file.read_bytes()[:-20])
    units = 121 if change == "edit" else 120
    model = newsvendor(scenarios={"more": {"edits": [{"table": "inventory", "set": {"initial": units}}]}})
    asked = {"scenario": "more", "seed": int(change == "seed"), "workers": 1}
    simulated.clear()
    second = scenarios.run(model, 5, reuse=[tmp_path / "first"], **asked)
    assert simulated == ["more"] * 4
    assert_same(second, scenarios.run(model, 5, **asked))
