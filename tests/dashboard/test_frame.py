"""What every page stands on: the address, panels that follow it, and the foot of the window."""

import os
import re
import signal
import time
from contextlib import closing
from urllib.parse import urlsplit

import pandas as pd
import psutil
import pytest
from browsing import button, choose, command, field, go, press, says, second_tab, served, serving, settle, watched
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect
from support import SHOP, write
from visitor import Visitor

import scenarios
import twin
from dashboard.frame import Address, link

STOCKED = {"inventory": "site,product,policy,initial; DC,P,custom,10", "demand": "customer,product; C,P"}
FULL = "scenarios: {full: {edits: [{table: inventory, set: {initial: 20}}]}}"
# 10 units in stock meet half of the 20 that are ordered, and 20 meet all.
HALF, ALL = "In baseline, the chain ships 50.00%", "In full, the chain ships 100.00%"


@pytest.fixture
def chain(tmp_path):
    folder = write(tmp_path / "chain", SHOP, settings="setting,value; horizon,20.5", **STOCKED)
    (folder / "scenarios.yaml").write_text(FULL)

    scenarios.compare(twin.load(folder), replications=2, out=folder / "results", workers=1)
    return folder


@given(st.dictionaries(st.text(min_size=1), st.lists(st.text(), min_size=1)))
def test_a_link_keeps_whatever_was_typed(choices):
    assert Address.parse(link("/page", choices)) == Address("/page", choices)


def test_an_address_that_names_nothing_shows_the_defaults(chain):
    assert HALF in Visitor(chain, "/?scenario=gone&results=../elsewhere").text
    assert "There is no such page" in Visitor(chain, "/nowhere").text


def test_reload_back_and_a_second_tab_each_keep_their_own_choices(browser, chain):
    with served(browser, chain) as page:
        says(page, HALF)
        choose(page, "scenario", "full")
        field(page, "run-replications").fill("7")
        expect(page).to_have_url(re.compile("replications=7"))
        page.reload()
        says(page, ALL)
        expect(field(page, "run-replications")).to_have_value("7")

        other = second_tab(page)
        says(other, ALL)
        choose(other, "scenario", "baseline")
        says(other, HALF)
        go(page, "Network")
        expect(field(page, "scenario")).to_have_value("full")
        page.go_back()
        says(page, ALL)
        page.go_back()
        says(page, HALF)
        expect(field(page, "scenario")).to_have_value("baseline")

        settle(page)
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.wait_for_timeout(700)
        assert not asked


def test_a_run_starts_once_is_announced_once_and_changes_only_the_tab_that_asked(browser, chain):
    with served(browser, chain, "?results=results") as page:
        other = second_tab(page)
        field(page, "run-replications").fill("3")
        button(page, "Run").dblclick()
        says(other, "The run: ")
        says(page, "The run is done.")
        expect(page.get_by_text("The run is done.")).to_have_count(1)
        expect(page.get_by_text("is still running")).to_have_count(0)
        says(page, "3 replications")
        says(other, "The run is done.")
        says(other, "2 replications")

        # The notice has a place of its own under the page.
        page.evaluate("window.scrollTo(0, document.body.scrollHeight)")
        main, foot = page.locator("main").bounding_box(), page.locator("#foot").bounding_box()
        assert foot["height"] > 0 and main["y"] + main["height"] <= foot["y"] + 1
        page.reload()
        settle(page)
        expect(page.locator("#notice")).to_be_hidden()


def test_a_run_that_fails_while_the_tab_is_away_is_reported_until_it_is_dismissed(browser, chain):
    (chain / "dashboard-runs").write_text("A file, where the results would go.")
    with serving(chain) as address:
        with watched(browser, address) as page:
            field(page, "run-replications").press("Enter")
            says(page, "The run: ")
        with watched(browser, address, "network") as page:
            says(page, "The run failed.")
            page.reload()
            says(page, "The run failed.")
            press(page, "Dismiss")
            page.reload()
            settle(page)
            expect(page.locator("#failure")).to_be_hidden()


@pytest.mark.skipif(os.name == "nt", reason="sends SIGINT")
def test_ctrl_c_during_a_run_stops_everything_and_the_run_then_resumes(browser, tmp_path):
    chain = write(tmp_path, SHOP, demand="customer,product,interval; C,P,10 s")

    def replications_done():
        progress = page.locator("#task-text")
        expect(progress).to_have_text(re.compile(r"simulating, [1-9]"))
        return int(re.search(r"([\d,]+) of", progress.inner_text())[1].replace(",", ""))

    with closing(browser.new_page()) as page:
        with command("dashboard", chain) as (server, address):
            page.goto(f"{address}?run-replications=1000000")
            button(page, "Run").click()
            shown = replications_done()
            workers = psutil.Process(server.pid).children(recursive=True)
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 0
            assert "Traceback" not in server.stdout.read()
        says(page, "The dashboard doesn't answer.")
        expect(page.locator("#task")).to_be_hidden()
        deadline = time.monotonic() + 30
        while left := [each for each in workers if each.is_running() and each.status() != psutil.STATUS_ZOMBIE]:
            assert time.monotonic() < deadline, left
            time.sleep(0.1)

        (folder,) = chain.glob("dashboard-runs/run-*")
        kept = len(pd.read_parquet(folder / "kpis.parts"))
        with command("dashboard", chain, port=urlsplit(address).port):
            page.reload()
            button(page, "Run").click()
            assert replications_done() >= kept >= shown
            button(page, "Cancel").click()
            says(page, "The run was cancelled.")
    assert list(chain.glob("dashboard-runs/run-*")) == [folder]
