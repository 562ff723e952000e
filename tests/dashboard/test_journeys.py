"""Whole jobs across the pages, in a real Chromium."""

import json
import re

import openpyxl
import pandas as pd
from browsing import (
    button,
    choose,
    command,
    downloaded,
    field,
    go,
    overflow,
    press,
    says,
    served,
    settle,
    watched,
)
from playwright.sync_api import expect
from support import PLANT, write

import twin
from dashboard.pages import PAGES

TITLES = [page.TITLE for page in PAGES.values()]


def test_from_the_example_through_a_disruption_to_a_download(browser, tmp_path):
    with served(browser, tmp_path) as page:
        expect(page.locator("nav a.here")).to_have_text("Start")
        for title in TITLES:
            go(page, title)
        go(page, "Start")
        press(page, "Open the example")
        says(page, "example, not saved")
        go(page, "Scenarios")
        press(page, "New scenario")
        field(page, "edit-name").fill("strike")
        for column, text in {"target": "Plant-C", "start": "60", "duration": "3 w"}.items():
            field(page, f"edit-disruption-{column}").fill(text)
        press(page, "Add")
        says(page, "'Plant-C' is no site")
        field(page, "edit-disruption-target").fill("Plant-A")
        page.keyboard.press("Escape")
        button(page, "Add").dblclick()
        press(page, "Apply")
        expect(page.locator(".mantine-Pill-label").last).to_have_text("strike")
        while page.locator(".mantine-Pill-remove").count() > 1:
            page.locator(".mantine-Pill-remove").first.click()
            settle(page)
        page.keyboard.press("Escape")
        field(page, "replications").fill("6")
        press(page, "Run comparison")
        says(page, "The comparison: ")
        page.reload()
        says(page, "baseline is best for profit: it beats the next, strike")
        ranking = pd.read_csv(downloaded(page, page.get_by_role("link", name="Download").first))
        assert ranking.scenario.tolist() == ["baseline", "strike"] and ranking.difference[1] < -100_000
        choose(page, "against", "strike")
        says(page, "Service and cost against strike")

        assert [path.name for path in tmp_path.iterdir()] == ["dashboard-runs"]
        press(page, "Save")
        says(page, "Saved as the new folder example")
        (strike,) = twin.load(tmp_path / "example").scenario("strike").disruptions
        assert strike.duration.mean == 21
        assert "# No order moves to this lane" in (tmp_path / "example/scenarios.yaml").read_text()

        go(page, "Overview")
        says(page, "In baseline, the chain ships 8")
        choose(page, "scenario", "strike")
        go(page, "Results")
        book = downloaded(page, page.get_by_role("link", name="Workbook")).rename(tmp_path / "book.xlsx")
        assert openpyxl.load_workbook(book)["kpis"].max_row == 13
        go(page, "Overview")
        expect(field(page, "scenario")).to_have_value("strike")

        field(page, "run-replications").fill("100000")
        press(page, "Run")
        says(page, "The run: simulating")
        press(page, "Cancel")
        says(page, "was cancelled")


def test_the_demo_has_results_on_every_page_and_they_fit_a_phone(browser, tmp_path):
    with command("demo", "--replications", 3, cwd=tmp_path) as (_, address), watched(browser, address) as page:
        says(page, "Shortages to expect")
        go(page, "Network")
        page.locator(".scatterlayer").first.locator(".trace").last.locator(".point").first.click(force=True)
        says(page, "Lanes of Supplier-1")
        choose(page, "layout", "Tiers")
        choose(page, "colour", "Utilisation")
        says(page, "Plant-B is the busiest")
        go(page, "Bottlenecks")
        for text in ("Line capacity at Plant-B is behind", "Relaxing Line-2", "The lines of Plant-B in replication"):
            says(page, text)
        choose(page, "site", "DC-1")
        says(page, " at DC-1")
        choose(page, "gantt-site", "Plant-A")
        says(page, "The lines of Plant-A")
        go(page, "Scenarios")
        choose(page, "judged-by", "Fill rate")
        says(page, "mean fill rate")
        go(page, "Stress")
        choose(page, "outage", "DC-2")
        says(page, "Service while DC-2 is shut for 28 days")

        page.set_viewport_size({"width": 390, "height": 800})
        for title in TITLES:
            go(page, title)
            assert overflow(page) == 0, title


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
        assert not page.locator("body img, body a[href='/z'], b:text-is('x'), svg a, svg tspan[style*=bold]").count()

    with served(browser, tmp_path) as page:
        for title, start, done in (
            ("Scenarios", "Run comparison", "baseline is best"),
            ("Stress", "Run stress test", "Every outage"),
            ("Bottlenecks", "Replay", "The lines of <b>x</b>"),
            ("Plan", "Make a plan", "The schedule, by the hour"),
            ("Actions", "Recommend", "Each action alone"),
        ):
            go(page, title)
            press(page, start)
            says(page, done)
            expect(page.locator("#task")).to_be_hidden()
        for title in TITLES:
            go(page, title)
            if title in ("Overview", "Network", "Customers", "Bottlenecks", "Scenarios", "Stress", "Plan", "Results"):
                expect(page.locator("main")).to_contain_text(re.compile("<b>x</b>|</script><a"))
            page.wait_for_load_state("networkidle")
            assert_plain(page)
        go(page, "Results")
        report = downloaded(page, page.get_by_role("link", name="Report", exact=True).last)
        report = report.rename(tmp_path / "report.html")
        go(page, "Plan")
        press(page, "Put it in the model")
        says(page, product)
        assert_plain(page)
        press(page, "Apply")
        press(page, "Save")
        says(page, "Saved.")
    assert twin.load(tmp_path).network.stocks.policy.tolist() == ["plan"]
    assert pd.read_csv(tmp_path / "inventory.csv").note[0] == "mine"
    with watched(browser, report.as_uri()) as page:
        expect(page.locator("h1")).to_have_text(site)
        expect(page.locator(".ytick text", has_text="<b>x</b>").first).to_be_visible()
        assert_plain(page)
