"""What a release saved opens whole. `released/save.py` made the specimens, and they never change."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import analytics
import dashboard
import flows
import optimizer
import scenarios
import twin

RELEASES = sorted(folder for folder in (Path(__file__).parent / "released").glob("[0-9]*"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def saved(request, tmp_path):
    return Path(shutil.copytree(request.param, tmp_path / "saved"))


def answers(saved, name):
    return json.loads((saved / "answers.json").read_text(encoding="utf-8"))[name]


@pytest.mark.parametrize("study", ["results", "stress", "surrogate"])
def test_every_table_and_finding_has_the_figures_of_its_files(saved, study):
    manifest = json.loads((saved / study / "manifest.json").read_text(encoding="utf-8"))
    results = scenarios.Results.open(saved / study)
    assert results.scenarios == list(manifest["scenarios"])
    for name in [*manifest["tables"], *manifest["findings"]]:
        stored = pd.read_parquet(saved / study / f"{name}.parquet").select_dtypes("number")
        opened = getattr(results, name)
        assert len(opened) == len(stored)
        pd.testing.assert_series_equal(opened[list(stored)].sum(), stored.sum())
    assert results.model().original.table_digests == manifest["inputs"]


@pytest.mark.parametrize("study", ["results", "stress"])
def test_results_can_be_reported_and_exported(saved, study):
    results = scenarios.Results.open(saved / study)
    assert "Bakery" in dashboard.report(results, saved / "report.html").read_text(encoding="utf-8")
    results.export(saved / "exported")
    assert len(pd.read_csv(saved / "exported/kpis.csv")) == len(results.kpis)


def test_a_plan_runs_with_all_its_jobs(saved):
    planned = optimizer.with_plan(twin.load(saved / "model"), saved / "plan").scenario("plan")
    jobs = pd.read_csv(saved / "plan/plan.csv")
    assert planned.tables["plan"].quantity.astype(float).tolist() == jobs.quantity.tolist()
    assert twin.Simulation(planned).run().kpis.produced_units > 0


def test_a_surrogate_predicts_as_it_did(saved):
    then = pd.DataFrame(answers(saved, "what-if")["kpis"]).set_index("kpi")
    now = scenarios.Surrogate.of(twin.load(saved / "model"), saved / "surrogate").predict({"bread": 0.8})
    for column in now:
        assert now[column][then.index].tolist() == pytest.approx(then[f"predicted_{column}"].tolist(), 1e-5, 1e-6, True)


def test_a_net_predicts_as_it_did(saved):
    then = pd.read_csv(saved / "predicted.csv")["predicted hours"]
    now = analytics.Net.open(saved / "net.json").predict(saved / "loads.csv")
    assert list(now) == pytest.approx(then.tolist(), rel=1e-5)


def test_a_score_store_forecasts_as_it_did_and_scores_on(saved):
    then = pd.DataFrame(answers(saved, "forecast")["forecast"])
    watch = analytics.Monitor.open(saved / "store.json")
    bands = ["expected", "low", "high"]
    pd.testing.assert_frame_equal(watch.forecast(3)[bands], then[bands])
    assert len(watch.score(pd.DataFrame({"date": [pd.Timestamp("2027-05-01")], "hours": [500.0]})).shocks) == 1


def test_a_flow_remembers_what_it_made(saved):
    (step,) = flows.lineage(saved / "flow/flow.yaml").itertuples()
    assert step.made.startswith("2027-")
    assert not step.stale or "version" in step.reason
    (saved / "flow/sales.csv").write_text("date,quantity\n2027-01-01,99\n", encoding="utf-8")
    assert flows.run(saved / "flow/flow.yaml").ran.all()
    assert pd.read_csv(saved / "flow/out/busy.csv").quantity.tolist() == [99]


def test_a_synced_version_loads_and_hands_on_what_it_received(saved):
    version = twin.load(saved / "model-versions/2027-01-11")
    assert (len(version.tables["sales"]), len(version.tables["receipts"])) == (63, 55)
    assert version.network.stocks.initial.sum() == 90 + 35
    assert version.scenarios == ["baseline", "strike"]
    later = twin.sync(saved / "model", {"stock": version.tables["stock"]}, "2027-01-12").model
    assert (len(later.tables["sales"]), len(later.tables["receipts"])) == (63, 55)
