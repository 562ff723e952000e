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
from dashboard import running, studies
from dashboard.views import Focus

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


@pytest.mark.parametrize("study", ["results", "stress", "surrogate"])
def test_every_view_opens_for_every_kpi_though_the_results_lack_some(saved, study, monkeypatch):
    monkeypatch.setitem(twin.KPIS, "later", twin.Kpi("later", "units", "One that a later release adds."))
    results = scenarios.Results.open(saved / study)
    lacking = [name for name in twin.KPIS if name not in results.kpis]
    assert results.summary().query("kpi in @lacking")["mean"].isna().all()
    digest = dashboard.Digest(results)
    for kpis in ([], *([name] for name in lacking)):
        shown = studies.all_findings(digest, Focus(kpis=kpis))
        assert shown[0].headline == studies.all_findings(digest, Focus())[0].headline
        for found in shown:
            assert "nan" not in " ".join([found.headline, *(view.finding for view in found.views)]).split()
    assert "rules have changed" in dashboard.report(results, saved / "report.html").read_text(encoding="utf-8")
    results.export(saved / "all.xlsx")


def test_results_are_never_simulated_again_under_other_rules(saved):
    results = scenarios.Results.open(saved / "results")
    before = (saved / "results/manifest.json").read_bytes()
    options = {"seed": results.manifest["seed"], "daily_by": results.manifest["daily_by"], "out": saved / "results"}
    for again in (
        lambda: scenarios.compare(twin.load(saved / "model"), results.replications, **options),
        lambda: scenarios.compare(twin.load(saved / "model"), results.replications + 1, **options),
        lambda: results.replay(0),
        lambda: running.replay(results, "baseline", 0, saved),
        lambda: scenarios.weekly(results, by=["kind"]),
    ):
        with pytest.raises(twin.InputError, match=r"rules.* have changed"):
            again()
    assert (saved / "results/manifest.json").read_bytes() == before
    assert len(scenarios.weekly(results, by=[]))


def test_results_open_though_their_scenario_is_now_refused(saved):
    file = saved / "results/model-as-run/scenarios.yaml"
    late = {"table": "disruptions", "add": {"disruption": "strike", "target": "Mill", "start": 900}}
    file.write_text(json.dumps({"scenarios": {"strike": {"edits": [late]}}}), encoding="utf-8")
    results = scenarios.Results.open(saved / "results")
    dashboard.report(results, saved / "report.html", "strike")
    with pytest.raises(twin.ModelError, match="can't occur"):
        scenarios.run(results.model("strike"), 1)
