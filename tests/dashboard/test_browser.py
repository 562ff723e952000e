"""The dashboard in a real Chromium, served by the real command."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright
from support import PLANT, SHOP, write

import twin

PAGES = [
    "Overview",
    "Network",
    "Customers",
    "Bottlenecks",
    "Scenarios",
    "What-if",
    "Stress",
    "Plan",
    "Actions",
    "Explain",
    "Monitor",
    "Causal",
    "Learn",
    "Inputs",
    "Records",
    "Model",
    "Lineage",
    "Results",
]
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        found = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
        yield playwright.chromium.launch(executable_path=found)


@contextmanager
def watched(browser, address):
    """A page that must log no error, and ask for nothing but `address`."""
    page, problems = browser.new_page(viewport={"width": 1440, "height": 1000}), []
    page.set_default_timeout(60_000)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("request", lambda asked: asked.url.startswith((address, "data:", "blob:")) or problems.append(asked.url))
    page.goto(address)
    yield page
    page.close()
    assert not problems


@contextmanager
def served(browser, *arguments, cwd=None):
    command = [sys.executable, "-m", "twin_cli", *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=cwd) as server:
        try:
            address = next(
                found[0] for line in server.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+/", line))
            )
            with watched(browser, address) as page:
                yield page
        finally:
            server.terminate()


def go(page, title):
    page.get_by_role("navigation").get_by_role("link", name=title).click()
    expect(page.locator("nav a.here")).to_have_text(title)
    expect(page.locator("main")).not_to_contain_text("can't be shown")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def choose(page, field, option):
    page.locator(f"#{field}").click()
    page.get_by_role("option", name=option, exact=True).click()


def downloaded(page, link):
    with page.expect_download() as download:
        link.click()
    return download.value.path()


def says(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def test_from_the_example_through_a_disruption_to_a_download(browser, tmp_path):
    with served(browser, "dashboard", tmp_path) as page:
        for title in PAGES:
            go(page, title)
        go(page, "Model")
        press(page, "Open the example")
        says(page, "has no faults")
        go(page, "Scenarios")
        for field, text in {"target": "Plant-C", "start": "60", "duration": "3 w", "name": "strike"}.items():
            page.locator(f"#new-{field}").fill(text)
        press(page, "Add")
        says(page, "'Plant-C' is no site")
        page.locator("#new-target").fill("Plant-A")
        page.keyboard.press("Escape")
        press(page, "Add")
        says(page, "example, not saved")
        expect(page.locator(".mantine-Pill-label").last).to_have_text("strike")
        for _ in range(5):
            page.locator(".mantine-Pill-remove").first.click()
        page.keyboard.press("Escape")
        page.locator("#compare-replications").fill("6")
        press(page, "Run comparison")
        says(page, "The comparison: ")
        page.reload()
        says(page, "baseline is best for profit: it beats the next, strike")
        ranking = pd.read_csv(downloaded(page, page.get_by_role("link", name="Download").first))
        assert ranking.scenario.tolist() == ["baseline", "strike"] and ranking.difference[1] < -100_000
        choose(page, "held-against", "strike")
        says(page, "Service and cost against strike")

        assert [path.name for path in tmp_path.iterdir()] == ["dashboard-runs"]
        press(page, "Save")
        says(page, "Saved as the new folder example")
        assert twin.load(tmp_path / "example").scenario("strike").disruptions[0].duration.mean == 21
        assert "# No order moves to this lane" in (tmp_path / "example/scenarios.yaml").read_text()

        go(page, "Overview")
        says(page, "In baseline, the chain ships 8")
        choose(page, "chosen-scenario", "strike")
        go(page, "Results")
        book = openpyxl.load_workbook(
            downloaded(page, page.get_by_role("link", name="Workbook")).rename(tmp_path / "book.xlsx")
        )
        assert book["kpis"].max_row == 13
        press(page, "Open")
        expect(page.locator("nav a.here")).to_have_text("Overview")
        expect(page.locator("#chosen-scenario")).to_have_value("strike")

        page.locator("#replications").fill("100000")
        press(page, "Run")
        says(page, "The run: simulating")
        press(page, "Cancel")
        says(page, "was cancelled")


def test_the_demo_has_results_on_every_page(browser, tmp_path):
    with served(browser, "demo", "--replications", 3, cwd=tmp_path) as page:
        says(page, "Shortages to expect")
        go(page, "Network")
        page.locator("#network-graph .scatterlayer .trace").last.locator(".point").first.click(force=True)
        says(page, "Lanes of Supplier-1")
        choose(page, "arrangement", "Tiers")
        choose(page, "measure", "Utilisation")
        says(page, "Plant-B is the busiest")
        go(page, "Bottlenecks")
        for text in ("Line capacity at Plant-B is behind", "Relaxing Line-2", "The lines of Plant-B in replication"):
            says(page, text)
        choose(page, "drill-site", "DC-1")
        says(page, " at DC-1")
        choose(page, "gantt-site", "Plant-A")
        says(page, "The lines of Plant-A")
        go(page, "Scenarios")
        choose(page, "judged-by", "Fill rate")
        says(page, "Mean fill rate")
        go(page, "Stress")
        choose(page, "outage", "DC-2")
        says(page, "Service while DC-2 is shut for 28 days")


def test_names_stay_text_on_every_page_and_in_the_report(browser, tmp_path):
    site, product = "<b>x</b><img src=//127.0.0.1:1/y>", "</script><a href=/z>=1+1</a>"
    tables = {
        "settings": f"setting,value; horizon,30; name,{site}",
        "sites": f"site,kind; {site},factory; C,customer",
        "products": f"product,price; {product},2",
        "lanes": f"origin,destination; {site},C",
        "inventory": "site,product,policy,note; *,*,on_demand,mine",
        "lines": f"line,site; {product},*",
        "routings": f"line,product,unit_time; {product},*,0.5",
        "demand": "customer,product; C,*",
    }
    write(tmp_path, PLANT | tables)
    (tmp_path / "scenarios.yaml").write_text(json.dumps({"scenarios": {site: {"cost": {"per_day": 1}}}}))

    def assert_plain(page):
        assert not page.locator("body img, body a[href='/z'], main b, section b, svg a, svg tspan[style*=bold]").count()

    with served(browser, "dashboard", tmp_path) as page:
        for title, button, done in (
            ("Scenarios", "Run comparison", "baseline is best"),
            ("Stress", "Run stress test", "Every outage"),
            ("Bottlenecks", "Replay", "The lines of <b>x</b>"),
            ("Plan", "Make a plan", "The schedule, by the hour"),
            ("Actions", "Recommend", "Each action alone"),
        ):
            go(page, title)
            press(page, button)
            says(page, done)
        # Those show no name without a history or a question.
        for title in (
            each
            for each in PAGES
            if each not in ("What-if", "Explain", "Monitor", "Causal", "Learn", "Inputs", "Records", "Lineage")
        ):
            go(page, title)
            expect(page.locator("main")).to_contain_text(re.compile("<b>x</b>|</script><a"))
            page.wait_for_load_state("networkidle")
            assert_plain(page)
        report = downloaded(page, page.get_by_role("link", name="Report").last).rename(tmp_path / "report.html")
        go(page, "Plan")
        press(page, "Put it in the model")
        press(page, "Save")
        says(page, "Saved.")
    assert twin.load(tmp_path).network.stocks.policy.tolist() == ["plan"]
    assert pd.read_csv(tmp_path / "inventory.csv").note[0] == "mine"
    with watched(browser, report.as_uri()) as page:
        expect(page.locator("h1")).to_have_text(site)
        expect(page.locator(".ytick text", has_text="<b>x</b>").first).to_be_visible()
        assert_plain(page)


def test_levers_are_studied(browser, tmp_path):
    tables = {"inventory": "site,product,policy,initial; DC,P,custom,20", "demand": "customer,product; C,P"}
    lever = {"table": "inventory", "set": "initial", "range": [0, 20], "step": 1}
    (write(tmp_path / "chain", SHOP, **tables) / "scenarios.yaml").write_text(json.dumps({"levers": {"stock": lever}}))
    with served(browser, "dashboard", tmp_path) as page:
        go(page, "Model")
        press(page, "Open")
        says(page, "has no faults")
        go(page, "Stress")
        press(page, "Find the shortest outage")
        says(page, "Shutting DC for 3 days takes the mean fill rate past 90.00%.")
