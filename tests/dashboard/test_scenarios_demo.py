"""`twin demo`, and the dashboard's runs, simulate only what has changed."""

from support import PLANT, SHOP, write

import dashboard
import twin
from dashboard import running
from dashboard.workspace import Workspace
from scenarios.workers import Worker

WORKS = PLANT | {"settings": "setting,value; horizon,40", "demand": "customer,product,interval; C,P,exponential(1)"}
FASTER = "scenarios:\n  faster: {edits: [{table: routings, scale: {unit_time: 0.5}}]}\n"
SLOWER = "  slower: {edits: [{table: routings, scale: {unit_time: 2}}]}\n"


def test_after_a_scenario_is_saved_the_demo_simulates_only_that(tmp_path, monkeypatch):
    # A folder that has runs is taken for an earlier demo. This one is quicker than the example.
    (write(tmp_path, WORKS) / "dashboard-runs").mkdir()
    (tmp_path / "scenarios.yaml").write_text(FASTER)
    dashboard.prepare_demo(tmp_path, 3, lambda *_: None)
    (tmp_path / "scenarios.yaml").write_text(FASTER + SLOWER)

    simulated = []
    do = Worker.do

    def counting(worker, variant, numbers, *more):
        # The first two replications are repeated, as checks.
        simulated.extend(variant.name for number in numbers if number > 1)
        return do(worker, variant, numbers, *more)

    monkeypatch.setattr(Worker, "do", counting)
    reports = []
    compared = dashboard.prepare_demo(tmp_path, 3, lambda *report: reports.append(report))
    assert reports[0] == ("Simulating", 6, 9)
    assert simulated == ["slower"] and compared.scenarios == ["baseline", "faster", "slower"]
    workspace = Workspace(tmp_path)
    assert [len(workspace.archive.runs(kind)) for kind in ("run", "stress", "bottlenecks")] == [2, 1, 1]
    assert not any(workspace.is_stale(workspace.showing(kind)) for kind in ("run", "stress", "bottlenecks"))


def test_a_study_starts_afresh_only_if_what_it_uses_has_changed(tmp_path):
    write(tmp_path, SHOP, inventory="site,product,policy,initial; DC,P,custom,10", demand="customer,product; C,P")

    def folder(study, base=12, top=20, other=1):
        file = {
            "scenarios": {
                "base": {"edits": [{"table": "inventory", "set": {"initial": base}}]},
                "studied": {"include": "base"},
                "other": {"cost": {"per_day": other}},
            },
            "levers": {"stock": {"table": "inventory", "set": "initial", "range": [0, top]}},
        }
        model = twin.load(tmp_path, file).scenario("studied")
        return running.run_study(study, model, {"replications": 2, "workers": 1}, tmp_path / "runs", lambda *_: None)

    assert folder("run") == folder("run", top=30, other=2) != folder("run", base=13)
    assert folder("tornado") == folder("tornado", other=2) != folder("tornado", top=30)
