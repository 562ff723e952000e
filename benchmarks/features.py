"""Times every feature from the command line, from Python and in the dashboard's server, beside a baseline."""

import shlex
import shutil
import tempfile
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import baselines
from cases import Case
from measure import command_line, seconds, timed
from plotly.io.json import to_json_plotly

import analytics
import dashboard
import flows
import logbooks
import optimizer
import scenarios
import twin
from dashboard import studies
from dashboard.frame import Tab
from dashboard.pages import PAGES, parts
from dashboard.views import analysis, demand, fits, inputs, sync
from dashboard.workspace import Task, Workspace

HEADING = (
    "`twin` | size | command, s | peak MB | Python, s | dashboard, s | baseline | its s | ratio"
)
REMEDIES = ["weekends", "third-shift"]
COLUMNS = ["supplier", "plant", "mode", "weight", "km", "expedited"]
INPUTS = "weight + km + mode"


@dataclass
class Study:
    """It simulates, so its baseline is the bare engine. `study` and `options` are the dashboard's and Python's."""

    name: str
    arguments: str
    study: str
    options: dict
    page: str
    scenario: str = twin.BASELINE
    chain: str = "chain"
    then: Callable = lambda results: None

    def command(self, case):
        return (
            f"{self.arguments.format(chain=self.chain)} --out {tempfile.mkdtemp(dir=case.folder)}"
        )

    def measure(self, case, interfaces):
        options = {
            name: str(case.folder / each) if name == "actual" else each
            for name, each in self.options.items()
        }
        model, counts = (
            (case.fitted if self.chain == "fitted" else case.model).scenario(self.scenario),
            [0],
        )
        out = tempfile.mkdtemp(dir=case.folder)
        action = studies.STUDIES[self.study].run
        results, ours = timed(
            action, model, out=out, progress=lambda done, _: counts.append(done), **options
        )
        ours += seconds(self.then, results)
        # A search counts its replications, and then its check counts from 0 again.
        total = sum(
            done for done, later in zip(counts, [*counts[1:], 0], strict=True) if later < done
        )
        plain = (
            model
            if not model.applied.processes
            else case.model.edited({"table": "settings", "set": {"horizon": 56}})
        )
        baseline = (
            f"{max(total, len(results.kpis)):,} bare runs",
            baselines.bare_engine(plain, max(total, len(results.kpis))),
        )
        return (
            ours,
            self._in_dashboard(case, options) if "dashboard" in interfaces else None,
            *baseline,
        )

    def _in_dashboard(self, case, options):
        workspace = Workspace(shutil.copytree(case.folder / self.chain, _new(case, self.chain)))
        started = time.perf_counter()
        workspace.start(Task("", self.study, options, scenario=self.scenario))
        while workspace.process.is_running:
            time.sleep(0.01)
        assert workspace.process.result, workspace.process.error
        to_json_plotly(PAGES[self.page].layout(Tab(workspace)))
        taken = time.perf_counter() - started
        return taken


def _analysis_views(found):
    return analysis.findings(found).views


@dataclass
class Job:
    """`action` takes the case. `views` is what the dashboard adds to it, where it has the feature."""

    name: str
    arguments: str
    action: Callable
    baseline: Callable
    views: Callable | None = _analysis_views
    needs: Callable = lambda case: None

    def command(self, case):
        self.needs(case)
        return self.arguments.format(out=Path(tempfile.mkdtemp(dir=case.folder), "out"))

    def measure(self, case, interfaces):
        self.needs(case)
        found, ours = timed(self.action, case)
        workspace = Workspace(case.folder / "fitted")
        drawing = self.views and ours + seconds(
            lambda: to_json_plotly(parts.views(Tab(workspace), self.views(found)))
        )
        return ours, drawing, self.baseline.__doc__, seconds(self.baseline, case)


def _new(case, name=""):
    return Path(tempfile.mkdtemp(dir=case.folder), name)


def _shipments(action, *arguments, **options):
    return lambda case: action(case.folder / "shipments.csv", *arguments, **options)


def _hundred_runs(case):
    """100 runs"""
    return scenarios.run(case.model, 100, detail=False)


def _one_run(case):
    """one bare run"""
    return twin.replicate(case.model, [0])


def _fresh_flow(case):
    shutil.rmtree(case.folder / "chain/flow/out", ignore_errors=True)
    shutil.rmtree(case.folder / "chain/flow/.flow", ignore_errors=True)


def _flow_by_hand(case):
    """its plan and runs, from Python"""
    plan = optimizer.plan(case.model, 14, gap=0.02, safety_time=7)
    return dashboard.report(
        scenarios.run(case.model.edited(*plan.edits), 20), _new(case, "report.html")
    )


def _no_views(found):
    return []


FEATURES = [
    Job(
        "check",
        "check fitted",
        lambda case: twin.load(case.folder / "fitted").check_scenarios(),
        baselines.read_tables,
        _no_views,
    ),
    Study("run", "run {chain} -n 40", "run", {"replications": 40}, "/"),
    Study(
        "compare",
        "compare {chain} -n 15 --scenario weekends --scenario third-shift",
        "compare",
        {"replications": 15, "scenario": REMEDIES},
        "/scenarios",
    ),
    Study(
        "shortages",
        "shortages {chain} -n 20",
        "run",
        {"replications": 20},
        "/",
        then=scenarios.Results.shortage_forecast,
    ),
    Study(
        "bottlenecks",
        "bottlenecks {chain} -n 15",
        "bottlenecks",
        {"replications": 15},
        "/bottlenecks",
    ),
    Study(
        "stress",
        "stress {chain} --duration 28 -n 4",
        "stress",
        {"duration": 28, "replications": 4},
        "/stress",
    ),
    Study(
        "stress --target",
        "stress {chain} --target fill_rate=0.7 --shut factories -n 4",
        "reverse stress",
        {"target": {"fill_rate": 0.7}, "shut": "factories", "replications": 4},
        "/stress",
    ),
    Study(
        "sweep",
        "sweep {chain} --design lhs --points 12 -n 4",
        "sweep",
        {"design": "lhs", "points": 12, "replications": 4},
        "/what-if",
    ),
    Study("sensitivity", "sensitivity {chain} -n 10", "tornado", {"replications": 10}, "/what-if"),
    Study(
        "sensitivity --method sobol",
        "sensitivity {chain} --method sobol --points 8",
        "sobol",
        {"points": 8},
        "/what-if",
    ),
    Study("warmup", "warmup {chain}", "warm-up", {}, "/inputs"),
    Study(
        "surrogate",
        "surrogate {chain} --points 20 -n 2",
        "surrogate",
        {"points": 20, "replications": 2},
        "/what-if",
    ),
    Job(
        "what-if",
        "what-if chain --surrogate surrogate --set plant-cover=1.5",
        lambda case: scenarios.Surrogate.of(case.model, case.folder / "surrogate").predict(
            {"plant-cover": 1.5}
        ),
        _hundred_runs,
        _no_views,
        lambda case: case.surrogate,
    ),
    Job(
        "plan",
        "plan chain --bucket 14 --gap 0.02 --out {out}",
        lambda case: optimizer.plan(case.model, 14, gap=0.02),
        baselines.whole_milp,
        None,
    ),
    Study(
        "plan --rounds",
        "plan {chain} --bucket 28 --gap 0.02 --rounds 2 -n 8",
        "plan",
        {"bucket": 28, "gap": 0.02, "rounds": 2, "replications": 8},
        "/plan",
    ),
    Study(
        "run, replanning",
        "run {chain} --scenario rolling -n 2",
        "run",
        {"replications": 2},
        "/",
        "rolling",
    ),
    Study("recommend", "recommend {chain} -n 4", "recommend", {"replications": 4}, "/actions"),
    Study(
        "tune",
        "tune {chain} --lever plant-cover -n 4",
        "tune",
        {"replications": 4, "levers": ["plant-cover"]},
        "/actions",
    ),
    Study(
        "tune --stock", "tune {chain} --stock -n 4", "tune stock", {"replications": 4}, "/actions"
    ),
    Job(
        "fit",
        "fit shipments.csv --column delay --by supplier",
        _shipments(twin.fit, "delay", by="supplier"),
        baselines.fit,
        lambda found: fits.findings(found).views,
    ),
    Job(
        "demand",
        "demand sales.csv",
        lambda case: (history := twin.read_demand(case.folder / "sales.csv"), history.summary())[0],
        baselines.demand,
        lambda found: demand.findings(found).views,
    ),
    Job(
        "inputs",
        "inputs fitted",
        lambda case: twin.load(case.folder / "fitted").inputs(),
        baselines.read_tables,
        lambda found: inputs.findings(found).views,
    ),
    Study(
        "uncertainty",
        "uncertainty {chain} --samples 8 -n 2",
        "uncertainty",
        {"samples": 8, "replications": 2},
        "/inputs",
        chain="fitted",
    ),
    Job(
        "sync",
        "sync fitted chain/flow/snapshot --date 2027-02-01 --out {out}",
        lambda case: twin.sync(
            case.folder / "fitted", case.folder / "chain/flow/snapshot", "2027-02-01", _new(case)
        ),
        baselines.copy_tables,
        lambda found: sync.findings(found).views,
    ),
    Study(
        "validate",
        "validate {chain} --actual actual.csv -n 40",
        "validation",
        {"actual": "actual.csv", "replications": 40},
        "/inputs",
    ),
    Job(
        "replay",
        "replay results --out {out}",
        lambda case: case.results.replay(case.results.worst(), out=_new(case)),
        _one_run,
        None,
    ),
    Job(
        "export",
        "export results {out}",
        lambda case: case.results.export(_new(case)),
        baselines.export,
        _no_views,
    ),
    Job(
        "report",
        "report results --out {out}.html",
        lambda case: dashboard.report(case.results, _new(case, "report.html")),
        baselines.one_chart,
        _no_views,
    ),
    Job(
        "analyze explain",
        "analyze explain shipments.csv --kpi late " + " ".join(f"--by {each}" for each in COLUMNS),
        _shipments(analytics.explain, "late", "date", by=COLUMNS),
        baselines.explain,
    ),
    Job(
        "analyze monitor",
        "analyze monitor daily.csv --kpi a --kpi b",
        lambda case: analytics.monitor(case.folder / "daily.csv", ["a", "b"])[1],
        baselines.monitor,
    ),
    Job(
        "analyze regress",
        "analyze regress shipments.csv 'delay ~ mode * plant + km + log(weight)' --family linear",
        _shipments(analytics.regress, "delay ~ mode * plant + km + log(weight)", "linear"),
        baselines.regress,
    ),
    Job(
        "analyze shuffle",
        f"analyze shuffle shipments.csv --target 'late ~ {INPUTS}' --shuffles 19 --model tree",
        _shipments(analytics.shuffle_target, f"late ~ {INPUTS}", model="tree", shuffles=19),
        baselines.shuffle,
    ),
    Job(
        "analyze classify",
        f"analyze classify shipments.csv --target 'late ~ {INPUTS}'",
        _shipments(analytics.classify, f"late ~ {INPUTS}"),
        baselines.classify,
    ),
    Job(
        "analyze causal",
        "analyze causal shipments.csv --outcome delay --treatment expedited "
        "--covariate weight --covariate km --covariate mode",
        _shipments(analytics.causal, "delay", "expedited", ["weight", "km", "mode"]),
        baselines.causal,
    ),
    Job(
        "analyze net",
        f"analyze net shipments.csv --target 'delay ~ {INPUTS}'",
        _shipments(analytics.train_net, f"delay ~ {INPUTS}"),
        baselines.net,
    ),
    Job(
        "analyze predict",
        "analyze predict net.json shipments.csv",
        lambda case: case.net.predict(case.folder / "shipments.csv"),
        baselines.predict,
        None,
        lambda case: case.net,
    ),
    Job(
        "analyze synthesize",
        "analyze synthesize shipments.csv --out {out}.csv",
        _shipments(analytics.synthesize),
        baselines.synthesize,
    ),
    Job(
        "records tracks",
        "records tracks chain pings.csv",
        lambda case: logbooks.tracks(case.model, case.folder / "pings.csv"),
        baselines.tracks,
    ),
    Job(
        "records incidents",
        "records incidents chain notes.csv",
        lambda case: logbooks.incidents(case.model, case.folder / "notes.csv"),
        baselines.incidents,
    ),
    Job(
        "flow",
        "flow chain/flow/flow.yaml",
        lambda case: flows.run(case.folder / "chain/flow/flow.yaml"),
        _flow_by_hand,
        _no_views,
        _fresh_flow,
    ),
    Job(
        "flow, unchanged",
        "flow chain/flow/flow.yaml",
        lambda case: flows.run(case.folder / "chain/flow/flow.yaml"),
        baselines.hash_files,
        _no_views,
    ),
]


def _figure(value):
    return (
        ""
        if value is None
        else f"{value:.0f}"
        if value >= 100
        else f"{value:.2g}"
        if value < 10
        else f"{value:.3g}"
    )


def rows(scratch, chosen, interfaces):
    """The ratio is the baseline's time over Python's, so above 1 we are the quicker."""
    warnings.simplefilter("ignore")
    cases = {"usual": Case(scratch / "usual", 1), "10x": Case(scratch / "large", 10)}
    for feature in (each for each in FEATURES if not chosen or each.name in chosen):
        if isinstance(feature, Job) and not feature.name.startswith(
            ("flow", "plan", "analyze synthesize", "what-if")
        ):
            # Python's time is that of a second call, with the libraries loaded.
            feature.measure(cases["usual"], ())
        for size, case in cases.items():
            peak = taken = None
            if "command" in interfaces:
                peak, taken = timed(
                    command_line, *shlex.split(feature.command(case)), cwd=case.folder
                )
            ours, served, baseline, theirs = feature.measure(case, interfaces)
            figures = map(_figure, (taken, peak, ours, served))
            yield (
                f"`{feature.name}`" * (size == "usual"),
                size,
                *figures,
                baseline,
                _figure(theirs),
                f"{_figure(theirs / ours)}x",
            )
