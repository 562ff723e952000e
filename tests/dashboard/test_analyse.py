"""Explain, Monitor, Causal and Learn: from results or an upload to an answer that says what was asked."""

import json

import numpy as np
import pandas as pd
import pytest
from agreement import Report, assert_prints, on_page, terminal
from browsing import choose, expect, field, go, overflow, press, says, served, upload
from downloading import TELLS_TO_LEAVE, faults_of
from support import write
from two_plants import SCENARIOS, TABLES
from visitor import Visitor


def shipments():
    """Sea freight costs 12 more from April."""
    dice = np.random.default_rng(1)
    rows = pd.DataFrame({"date": pd.date_range("2027-01-01", periods=120).repeat(6), "mode": ["air", "<b>sea"] * 360})
    rows["weight"] = dice.gamma(3, 1, len(rows)).round(3)
    is_dearer = (rows["mode"] != "air") & (rows.date >= "2027-04-01")
    rows["cost"] = (rows.weight + 12 * is_dearer + dice.normal(size=len(rows))).round(3)
    rows["late"] = np.where(rows.cost > 4, "yes", "no")
    return rows


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    rows = shipments()
    rows.to_csv(folder / "rows.csv", index=False)
    rows.groupby("date").cost.mean().to_csv(folder / "days.csv")
    rows[["weight", "cost"]].to_csv(folder / "pairs.csv", index=False)
    return folder


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("chain"), TABLES)
    (folder / "scenarios.yaml").write_text(json.dumps(SCENARIOS))
    return Visitor(folder, "/scenarios").fill("replications", 3).press("Run comparison").wait()


def assert_downloads_hold_what_is_shown(visitor):
    (key,) = visitor.choices[f"{visitor.path[1:]}.answer"]
    views = visitor.workspace.answers.get(key).found.views
    assert [fault for view in views for fault in faults_of(view)] == []
    assert not TELLS_TO_LEAVE.search(visitor.text)


def test_monitor_holds_a_scenario_against_its_baseline_and_draws_the_whole_run(ran):
    visitor = Visitor(ran, "/monitor?scenario=fire").press("Watch")
    assert "Against baseline, fill_rate shifted down at 2027-03" in visitor.text
    weeks = visitor.download("Fill rate")
    assert len(weeks) == 40 and weeks.high.max() <= 1 + 1e-9 and "fire in" in weeks.attrs["asked"]
    assert_downloads_hold_what_is_shown(visitor)
    visitor.choose("Against", "Its own past").fill("Steps to forecast", "3").press("Watch")
    assert "are taken as normal" in visitor.text and len(visitor.download("Fill rate")) == 40
    assert visitor.download("Forecast").high.max() <= 1


def test_explain_names_the_site_first_and_leaves_nothing_unexplained(ran):
    visitor = Visitor(ran, "/explain?scenario=fire").press("Explain")
    assert "where site = North (the same rows as plant = North, or range = 1)" in visitor.text
    assert "Nothing is unexplained." in visitor.text
    assert visitor.download("Subgroups").equivalents[0] == "plant = North, or range = 1"


def test_a_plain_column_of_results_is_regressed(ran):
    visitor = Visitor(ran, "/learn")
    fire = next(label for label in visitor.options("learn") if label.startswith("fire in"))
    visitor.choose("learn", fire).choose("Column", "fill_rate").press("Regress")
    assert "rows 480" in visitor.text and "count here as independent" in visitor.text
    assert visitor.download("Coefficients").term[1] == "site[South]"


def test_a_run_that_ends_leaves_the_answer_and_its_source_alone(ran):
    visitor = Visitor(ran, "/explain?scenario=fire").press("Explain")
    source, answer = visitor.value("explain"), on_page(visitor.draw()[1])
    revisions = ran.workspace.revisions()
    Visitor(ran, "/").fill("run-replications", 2).press("Run").wait()
    changed = {topic for topic, revision in ran.workspace.revisions().items() if revisions.get(topic) != revision}
    assert changed and not changed & {
        *visitor.drawings["_form"]["revisions"],
        *visitor.drawings["_answer"]["revisions"],
    }
    assert len(visitor.options("explain")) == 4
    assert (visitor.value("explain"), on_page(visitor.draw()[1])) == (source, answer)


def test_a_gamma_regression_is_a_table_of_ratios_and_is_what_is_tested_for_luck(tmp_path):
    dice = np.random.default_rng(0)
    rows = pd.DataFrame({"Art": ["Luft", "See"] * 300, "Preis (EUR)": dice.gamma(2, [5, 10] * 300).round(2)})
    export = rows.to_csv(index=False, sep=";", decimal=",")
    visitor = Visitor(tmp_path, "/learn").press("Upload", {"Frachten.csv": export})
    assert list(visitor.options("Column")) == ["Art", "Preis (EUR)"]
    visitor.choose("Column", "Preis (EUR)").press("Regress")
    assert "Multiplies the mean by" in visitor.text
    air, sea = rows.groupby("Art")["Preis (EUR)"].mean()
    assert visitor.download("Coefficients").ratio.tolist() == pytest.approx([air, sea / air], rel=1e-5)
    assert_downloads_hold_what_is_shown(visitor)
    visitor.fill("Shuffles", "19").press("Test for luck")
    assert "The gamma regression beats shuffled targets" in visitor.text
    visitor.choose("Choose terms by", "Stepwise").press("Test for luck", fails=True)
    assert "“Choose terms by”" in visitor.notice and "beats" not in visitor.text


def test_the_treatments_label_is_picked_from_its_values(tmp_path):
    dice = np.random.default_rng(0)
    carrier = dice.choice(["Rail", "Road"], 300, p=[0.4, 0.6])
    rows = pd.DataFrame({"km": dice.normal(size=300), "carrier": carrier, "delay": 5 - 2 * (carrier == "Road")})
    visitor = Visitor(tmp_path, "/causal").press("Upload", {"log.csv": rows.to_csv(index=False)})
    visitor.choose("Outcome", "delay").choose("Treatment", "km").press("Estimate", fails=True)
    assert "“Value that counts as treated" in visitor.notice
    visitor.choose("Treatment", "carrier").choose("Model", "Linear")
    assert list(visitor.options("Value that counts as treated")) == ["Road", "Rail"]
    visitor.choose("Value that counts as treated", "Road").choose("List each row's effect", "Yes").press("Estimate")
    assert "changes delay by -2 " in visitor.text and "Adjusted for km." in visitor.text
    assert visitor.download("Each row's effect").carrier.tolist() == carrier.tolist()
    assert visitor.choose("Treatment", "km").value("Value that counts as treated") is None


def test_dates_that_could_be_either_way_round_are_settled_in_a_field(tmp_path):
    months = pd.date_range("2023-01-01", periods=48, freq="MS")
    cost = np.random.default_rng(0).normal(50, 1, 48) + 20 * (months >= "2026-05-01")
    export = pd.DataFrame({"Month": months.strftime("%d/%m/%Y"), "Cost": cost}).to_csv(index=False)
    visitor = Visitor(tmp_path, "/monitor").press("Upload", {"costs.csv": export}).choose("KPIs", "Cost")
    visitor.choose("Dates", "Day first").fill("Steps in a season", "0").press("Watch")
    assert "Cost shifted up at 2026-05-01" in visitor.text and "day first" in visitor.text


def test_a_net_predicts_the_rows_of_a_second_upload(files):
    visitor = Visitor(files, "/learn?learn-method=net&learn=pairs.csv").choose("Column", "weight")
    visitor.press("Upload", {"new.csv": "cost\n2\n5\n"}, nth=1).press("Train a net")
    light, heavy = visitor.download("Predictions").iloc[:, -1]
    assert light < heavy


# The command; and the page, its button and its fields.
CASES = {
    "regress rows.csv late~weight+mode": ("/learn", "Regress", {"Column": "late", "From": ["weight", "mode"]}),
    "shuffle rows.csv --target late~weight --shuffles 19": (
        "/learn",
        "Test for luck",
        {"Or a formula": "late~weight", "Shuffles": "19"},
    ),
    "net rows.csv --target cost~weight": (
        "/learn?learn-method=net",
        "Train a net",
        {"Column": "cost", "From": "weight"},
    ),
    "synthesize pairs.csv --out synthetic.csv --steps 50": (
        "/learn?learn-method=synthesis",
        "Synthesize",
        {"Steps of training": "50"},
    ),
    "explain rows.csv --kpi cost": ("/explain", "Explain", {"KPI": "cost"}),
    "monitor days.csv --kpi cost": ("/monitor", "Watch", {"KPIs": "cost"}),
    "classify rows.csv --target late~weight+mode --time date": (
        "/monitor?monitor-method=warn",
        "Learn an early warning",
        {"Column": "late", "From": ["weight", "mode"], "Times": "date"},
    ),
    "causal rows.csv --outcome cost --treatment late --covariate mode --by mode --model linear": (
        "/causal",
        "Estimate",
        {"Outcome": "cost", "Treatment": "late", "Adjust for": "mode", "Effects by": "mode", "Model": "linear"},
    ),
}


@pytest.mark.parametrize("command", CASES, ids=lambda command: command.split()[0])
def test_the_terminal_the_page_and_the_report_agree(command, files, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, file, *rest = command.split()
    printed = terminal("analyze", name, files / file, *rest, "--plot", "plot.html")
    href, button, filled = CASES[command]
    visitor = Visitor(files, href).fill("Results or file", file)
    for label, value in filled.items():
        visitor.fill(label, value)
    shown = on_page(visitor.press(button).draw()[1])
    assert shown.cells or name == "net"
    assert_prints(printed, shown)
    assert Report(tmp_path / "plot.html").said == shown
    assert f" of {file} (" in visitor.text
    assert_downloads_hold_what_is_shown(visitor)


@pytest.mark.parametrize(
    ("href", "button"), [("/explain", "Explain"), ("/monitor", "Watch"), ("/causal", "Estimate"), ("/learn", "Regress")]
)
def test_a_blank_form_says_which_field_to_fill(files, href, button):
    visitor = Visitor(files, href).press(button, fails=True)
    assert visitor.notice == "Choose something under “Results or file”, or upload a file."
    visitor.fill("Results or file", "rows.csv").press(button, fails=True)
    label = visitor.notice.removeprefix("Fill in the field “").removesuffix("”.")
    assert "cost" in visitor.options(label)


def test_an_upload_is_explained_and_regressed_on_a_phone(browser, tmp_path):
    with served(browser, tmp_path, "/explain", width=390) as page:
        upload(page, "Upload", {"rows.csv": shipments().to_csv(index=False)})
        choose(page, "explain.kpi", "cost")
        press(page, "Explain")
        says(page, "most clearly where mode = <b>sea")
        page.reload()
        says(page, "most clearly where mode = <b>sea")
        assert overflow(page) <= 0 and not page.locator("main b").count()
        go(page, "Learn")
        upload(page, "Upload", {"rows.csv": shipments().to_csv(index=False)})
        choose(page, "learn.target", "late")
        field(page, "learn.formula").fill("late ~ weight + mode")
        press(page, "Regress")
        says(page, "A logistic regression suits this")
        expect(page.locator("main")).to_contain_text("Ratio of the odds of late")
        assert overflow(page) <= 0 and not page.locator("main b").count()
