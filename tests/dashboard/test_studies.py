"""The terminal, the page and the report say the same of every study in the registry, and so does each Download."""

import html
import math
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from downloading import TELLS_TO_LEAVE, faults_of
from support import PLANT, write
from typer.testing import CliRunner
from visitor import Visitor

import dashboard
import scenarios
import twin
from dashboard import running, studies, words
from dashboard.pages import PAGES, parts
from dashboard.views import Focus, stress
from dashboard.workspace import Workspace
from twin_cli import app

CHAIN = PLANT | {
    "settings": "setting,value; horizon,56; name,Works; currency,EUR",
    "products": "product,price; P,10",
    "inventory": "site,product,policy,order_up_to,holding_cost; F,P,base_stock,12,0.05",
    "routings": "line,product,unit_time,setup_cost,max_batch; L,P,fit(timings.days),20,50",
    "demand": "customer,product,interval,patience; C,P,exponential(0.1),0",
    "timings": "days; 0.08; 0.09; 0.1; 0.085; 0.095; 0.07; 0.11",
}
SCENARIOS = """
scenarios:
  cheaper: {cost: {per_day: 0.01}, edits: [{table: routings, scale: {setup_cost: 0.5}}]}
levers:
  level: {table: inventory, set: order_up_to, range: [5, 90], step: 5}
"""
COMMANDS = {
    "run": "run . -n 4",
    "compare": "compare . -n 4",
    "shortages": "shortages . -n 4",
    "customers": "customers . -n 4",
    "money": "money . -n 4",
    "bullwhip": "bullwhip . -n 4",
    "replay": "replay first",
    "bottlenecks": "bottlenecks . -n 4",
    "stress": "stress . --duration 3 --duration 7 --start 7 -n 4",
    "reverse stress": "stress . --target fill_rate=0.6 -n 4",
    "sweep": "sweep . --points 3 -n 4",
    "tornado": "sensitivity . -n 4",
    "sobol": "sensitivity . --method sobol --points 16",
    "warm-up": "warmup . -n 4",
    "surrogate": "surrogate . --points 40 -n 4",
    "what-if": "what-if . --surrogate first --set level=20 --confirm 4",
    "plan": "plan . --bucket 7 --rounds 2 -n 4",
    "recommend": "recommend . -n 4",
    "tune": "tune . -n 4",
    "tune stock": "tune . --stock -n 4",
    "validation": "validate . --actual real/kpis.csv -n 40",
    "uncertainty": "uncertainty . --samples 8 -n 2",
}
NEEDS_FIRST = {"replay": "run", "what-if": "surrogate"}


@pytest.fixture
def chain(tmp_path, monkeypatch):
    (write(tmp_path, CHAIN) / "scenarios.yaml").write_text(SCENARIOS)
    write(tmp_path / "real", {"kpis": "date,demand; 2027-01-04,70; 2027-01-11,65; 2027-01-18,73"})
    monkeypatch.chdir(tmp_path)
    return tmp_path


def in_terminal(name, out):
    arguments = [*COMMANDS[name].split(), "--workers", "1", "--out", out]
    if name == "replay":
        del arguments[-4:-2]
    done = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def on_page(chain, path, monkeypatch):
    """Its text, and each of its views with what that says was asked."""
    shown = []
    view = parts.view

    def noting(tab, each, *more, asked=""):
        shown.append((each, asked))
        return view(tab, each, *more, asked=asked)

    with monkeypatch.context() as patch:
        patch.setattr(parts, "view", noting)
        return Visitor(chain, path).text, shown


def download_faults(text, shown):
    unsaid = [view.title for view, asked in shown if view.data is not None and not (asked and asked in text)]
    faults = [f"{title}: its Download doesn't say what the page says was asked" for title in unsaid]
    return faults + [fault for view, _ in shown for fault in faults_of(view)[:2]]


def in_report(results, file):
    body = dashboard.report(results, file).read_text(encoding="utf-8").partition("<body>")[2]
    return html.unescape(re.sub(r"<[^>]*>", " ", body))


def spaced(text):
    return " ".join(text.split())


def statements(findings):
    """Its headline, its request, each finding, and each whole row of each table."""
    found = [findings.headline, findings.request]
    for view in findings.views:
        found.append(view.finding)
        if view.listing:
            found += map(" ".join, [view.listing.headings, *view.listing.rows])
    return [spaced(text) for text in found if text]


@pytest.mark.parametrize("name", studies.STUDIES)
def test_the_terminal_the_page_and_the_report_say_the_same(chain, name, monkeypatch):
    study = studies.STUDIES[name]
    if name == "bullwhip":
        write(chain, {"inventory": "site,product,policy,cover; F,P,days_of_cover,2"})
        (chain / "scenarios.yaml").unlink()
    if name in NEEDS_FIRST:
        in_terminal(NEEDS_FIRST[name], "first")
    printed = {"terminal": in_terminal(name, "out")}
    results = scenarios.Results.open("out")
    printed["report"] = in_report(results, chain / "report.html")
    shown = []
    if study.page:
        printed["page"], shown = on_page(chain, study.page, monkeypatch)

    findings = study.findings(dashboard.Digest(results), Focus())
    assert findings.headline.endswith(".") and "of Works, baseline" in findings.request
    assert findings.views
    for place, text in printed.items():
        missing = [each for each in statements(findings) if each not in spaced(text)]
        assert not missing, place
        assert not re.search(r"\bnan\b", text), place
        assert place == "terminal" or not TELLS_TO_LEAVE.search(text), place
    reported = [view for each in studies.all_findings(dashboard.Digest(results), Focus()) for view in each.views]
    faults = download_faults(printed.get("page", ""), shown)
    faults += [fault for view in reported for fault in faults_of(view)[:2]]
    assert not faults, "\n".join(dict.fromkeys(faults))
    assert results.request.study == study.function_name
    assert results.manifest["study"]["kind"] == study.kind


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Three products of the example, with its many sites, customers and scenarios."""
    folder = twin.copy_example(tmp_path_factory.mktemp("demo"), products=3)
    runs = folder / "dashboard-runs"

    def run(study, **options):
        return running.run_study(study, twin.load(folder), {"replications": 3, **options}, runs, lambda *_: None)

    compared = scenarios.Results.open(run("compare", scenario=["weekends", "fire"]))
    running.replay(compared, "baseline", compared.worst(), runs)
    run("stress", duration=28, shut=["factories", "DC-1"])
    run("bottlenecks", confirm=1)
    return folder


@pytest.mark.parametrize(
    "href",
    [
        "/?scenario=fire",
        "/network?scenario=fire",
        "/network?layout=Tiers&colour=utilization",
        "/customers?scenario=fire",
        "/customers?by=product",
        "/money?scenario=fire",
        "/bullwhip?scenario=fire",
        "/bottlenecks",
        "/bottlenecks?scenario=fire&product=&site=",
        "/scenarios?judged-by=fill_rate&against=fire",
        "/stress",
    ],
)
def test_each_download_of_the_demo_holds_what_its_view_shows(demo, href, monkeypatch):
    text, shown = on_page(demo, href, monkeypatch)
    faults = download_faults(text, shown)
    assert shown and not faults, "\n".join(faults)
    assert "can't be shown" not in text


@pytest.mark.parametrize("path", PAGES)
def test_no_page_sends_its_user_to_the_terminal(demo, tmp_path, path):
    for folder in (demo, tmp_path):
        assert not TELLS_TO_LEAVE.search(Visitor(folder, path).text)


def test_the_list_of_results_and_the_pickers_tell_what_was_asked(chain):
    in_terminal("stress", "out")
    workspace = Workspace(chain)
    asked = "Stress test of Works, baseline: 4 replications, seed 0; duration 3, 7; start 7"
    assert asked in Visitor(chain, "/results").text
    assert workspace.showing("stress").label.startswith("baseline × 4; duration 3, 7; start 7; ")


def test_a_file_that_a_study_was_given_is_named_with_its_hash(chain):
    in_terminal("validation", "out")
    results = scenarios.Results.open("out")
    start = results.request.files["actual"].sha256[:8]
    assert f"actual kpis.csv ({start})" in studies.describe(results.manifest)


@pytest.mark.parametrize("study", studies.STUDIES.values(), ids=studies.STUDIES)
def test_each_study_names_a_page_and_options_that_exist(study):
    assert not study.page or study.page in PAGES
    assert set(study.files) <= set(study.options)


@pytest.mark.parametrize(
    ("survives", "recovers", "in_doubt", "said"),
    [
        (2, (5, 5, 5), False, "5 days"),
        (2, (0, 0, 0), False, "0 days"),
        (2, (5, 4, 9), False, "5 days (4 to 9)"),
        (2, (5, 4, math.nan), False, "5 days (4 or more)"),
        (2, (math.nan, math.nan, math.nan), False, "Not seen"),
        (math.nan, (math.nan, math.nan, math.nan), True, "Not seen"),
        (math.nan, (0, 0, 0), False, "No short day"),
        (math.nan, (math.nan, 0, 12), True, "In doubt (0 to 12)"),
        (math.nan, (math.nan, 0, 0), True, "In doubt"),
        (math.nan, (math.nan, 0, math.nan), True, "In doubt (0 or more)"),
    ],
)
def test_a_recovery_is_timed_only_after_a_shortage(survives, recovers, in_doubt, said):
    outage = SimpleNamespace(
        time_to_survive=survives,
        time_to_recover=recovers[0],
        time_to_recover_low=recovers[1],
        time_to_recover_high=recovers[2],
        in_doubt=in_doubt,
    )
    assert stress.recovery(outage) == said


def test_numbers_keep_four_digits_at_any_size():
    values = [0.00001234, 0.5, 12.345, 999.99, 1234567, 12345678, 1.2e10, -0.0, math.nan]
    spelt = ["1.234e-05", "0.5", "12.35", "1,000", "1,234,567", "12.35M", "12.00bn", "0", "–"]
    assert list(map(words.number, values)) == spelt


def test_the_terminal_loads_nothing_that_only_draws_or_optimises(chain):
    script = (
        "import sys, twin_cli\n"
        "twin_cli.app(['run', '.', '-n', '2', '--out', 'out'], standalone_mode=False)\n"
        "assert not {'dash', 'plotly', 'jinja2', 'optimizer'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_a_doubt_that_the_first_release_saved_is_not_shown_as_a_recovery():
    results = scenarios.Results.open(Path(__file__).parents[1] / "released/0.1.0/stress")
    results.stress.loc[0, ["time_to_survive", "in_doubt"]] = [math.nan, True]
    results.stress.loc[1, "time_to_recover"] = 181
    (table,) = (view for view in stress.findings(SimpleNamespace(results=results), Focus()).views if view.note)
    assert "0.1.0" in table.note
    assert [row[1:3] for row in table.listing.rows] == [["In doubt (0 or more)", "In doubt"], ["7 days", "181 days"]]
