"""Pings time the lanes and notes make a scenario, from uploads on the Records page."""

import json

import pandas as pd
import pytest
from agreement import Report, assert_prints, on_page, terminal
from browsing import choose, go, overflow, press, says, served, upload
from downloading import faults_of
from playwright.sync_api import expect
from support import SHOP, write
from visitor import Visitor

import logbooks
import twin
from dashboard.views import logbooks as views

MODEL = SHOP | {
    "settings": "setting,value; start,2027-01-04; horizon,60",
    "sites": "site,kind,latitude,longitude; S,supplier,50,5; DC,warehouse,51,5; C,customer,52,5",
    "lanes": "origin,destination,transit_time; S,DC,9; DC,C,9",
    "demand": "customer,product; C,P",
}


@pytest.fixture
def chain(tmp_path):
    return write(tmp_path / "chain", MODEL)


def pings(title="vehicle"):
    """Six round trips between S and DC, each way 3 hours, with 3 hours at either end."""
    times = pd.date_range("2027-01-04", periods=6 * 72 + 18, freq="10min")
    hours = pd.Series(range(len(times))) / 6 % 12
    latitude = 50 + ((hours - 3) / 3).clip(0, 1) - ((hours - 9) / 3).clip(0, 1)
    return pd.DataFrame({title: "V", "time": times, "latitude": latitude, "longitude": 5}).to_csv(index=False)


def notes():
    days = ["2026-01-05", "2026-04-06", "2026-07-06", "2026-10-05"]
    rows = [(day, site, text, text, 2) for day in days for site, text in (("S", "strike"), ("DC", "flood"))]
    return pd.DataFrame(rows, columns=["date", "site", "text", "category", "days"]).to_csv(index=False)


def test_tracked_trips_time_their_lane_and_records_are_matched(chain):
    visitor = Visitor(chain, "/records").press("Upload", {"gps.csv": pings("Unit")})
    assert "the field “Vehicle column”" in visitor.press("Find trips", fails=True).notice
    visitor.fill("Vehicle column", "Unit")
    visitor.press("Upload", {"paid.csv": "Order no,site,Paid\nA-1,DC,04/01/2027 07:00\n"}, nth=1)
    visitor.fill("Match time column", "Paid").fill("match.day_first", "day").press("Find trips")
    matches = visitor.download("Records")
    assert matches[["Order no", "matched"]].to_numpy().tolist() == [["A-1", "V"]]
    assert "uploads/paid.csv (" in matches.attrs["asked"]
    assert list(visitor.download("Transits")) == ["origin", "destination", "vehicle", "departed", "days"]
    assert list(visitor.download("Tracks")) == ["vehicle", "time", "latitude", "longitude"]

    visitor.press("Fit the lanes to these trips")
    assert "no such lane: DC to S" in visitor.preview
    visitor.press("Apply")
    days = twin.means(visitor.workspace.model().network.routes.transit_time)
    assert sorted(days) == pytest.approx([3 / 24, 9], abs=0.005)
    visitor.press("Undo")
    assert not visitor.workspace.editor.has_changes


def test_the_proposals_that_are_kept_become_a_scenario(chain):
    visitor = Visitor(chain, "/records").fill("kind", "incidents").press("Upload", {"log.csv": notes()})
    visitor.press("Read notes").fill("Leave out", ["flood at DC"]).fill("Factor on capacity", "0")
    visitor.fill("Scenario", "1.10").press("Add as a scenario").press("Apply")
    model = visitor.workspace.model()
    assert [each.name for each in model.scenario("1.10").disruptions] == ["strike at S"]
    assert "already" in visitor.press("Add as a scenario", fails=True).notice


@pytest.mark.parametrize(
    ("kind", "content", "button"),
    [("tracks", pings(), "Find trips"), ("incidents", notes(), "Read notes")],
    ids=["tracks", "incidents"],
)
def test_the_terminal_the_page_and_the_report_agree(chain, tmp_path, kind, content, button):
    visitor = Visitor(chain, f"/records?kind={kind}").press("Upload", {"log.csv": content})
    command = ["records", kind, str(chain), str(chain / "uploads/log.csv"), "--plot", str(tmp_path / "plot.html")]
    if kind == "incidents":
        visitor.fill("Find notes like", "strike")
        command += ["--like", "strike"]
    shown = on_page(visitor.press(button).draw())
    assert shown.cells
    assert_prints(terminal(*command), shown)
    assert Report(tmp_path / "plot.html").said == shown


def test_each_download_holds_what_its_view_shows(chain, tmp_path):
    (tmp_path / "pings.csv").write_text(pings())
    (tmp_path / "notes.csv").write_text(notes())
    model = twin.load(chain)
    tracks = views.tracks(logbooks.tracks(model, tmp_path / "pings.csv"))
    incidents = views.incidents(logbooks.incidents(model, tmp_path / "notes.csv"))
    assert any(view.listing and view.listing.is_cut_short for view in tracks.views)
    assert [fault for view in (*tracks.views, *incidents.views) for fault in faults_of(view)] == []


def test_tracks_play_proposals_are_accepted_and_a_flow_is_brought_up_to_date(browser, tmp_path):
    model = twin.load(twin.copy_example(tmp_path, products=3)).edited({"table": "settings", "set": {"horizon": 40}})
    logbooks.synthetic_pings(model, 15)[0].to_parquet(tmp_path / "flow/a.parquet")
    logbooks.synthetic_notes(model, 2).to_csv(tmp_path / "flow/notes.csv", index=False)
    step = {
        "name": "<b>pick</b>",
        "filter": {"risk": "high"},
        "inputs": {"a": "notes.csv"},
        "outputs": {"b": "out/high.csv"},
    }
    (tmp_path / "flow/flow.yaml").write_text(json.dumps([step]))
    with served(browser, tmp_path, "/records") as page:
        choose(page, "pings", "flow/a.parquet")
        press(page, "Find trips")
        vehicle = page.locator(".scatterlayer .point[style*='rgb(0, 158, 115)']").first
        before = vehicle.get_attribute("transform")
        page.locator(".updatemenu-button", has_text="Play").click()
        expect(vehicle).not_to_have_attribute("transform", before)
        page.get_by_text("Incident notes").click()
        choose(page, "notes", "flow/notes.csv")
        press(page, "Read notes")
        press(page, "Add as a scenario")
        press(page, "Apply")
        says(page, "Done: Add the scenario incidents.")
        go(page, "Lineage")
        says(page, "The step <b>pick</b> is stale: it has never run.")
        press(page, "Run the flow")
        says(page, "Every step is up to date.")
        (tmp_path / "flow/notes.csv").write_text("risk\nhigh\n")
        page.reload()
        says(page, "notes.csv changed")
        assert not page.locator("main b").count()


def test_an_uploaded_snapshot_is_synced_on_a_phone(browser, chain):
    with served(browser, chain, "/sync?sync.date=2027-02-01", width=390) as page:
        upload(page, "Upload several exports", {"Stock today.csv": "site,product,quantity\nDC,P,7\n"})
        press(page, "Sync")
        press(page, "Apply the sync")
        press(page, "Apply")
        says(page, "Saved as synced-versions/2027-02-01.")
        expect(page.locator(".model-name")).to_contain_text("2027-02-01")
        assert not overflow(page)
    assert twin.load(chain / "synced-versions/2027-02-01").network.stocks.initial.tolist() == [7]
