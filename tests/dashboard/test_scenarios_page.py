"""Scenarios are built, changed and compared on their page, and outages on the Stress page."""

import pytest
from support import SHOP, write
from visitor import Visitor

import dashboard
import scenarios
import twin
from dashboard.workspace import OpenModel

# One unit is ordered on each of 20 days, and nothing replaces the stock.
SHOP_OF_TEN = SHOP | {
    "settings": "setting,value; horizon,21; name,Shop",
    "inventory": "site,product,policy,initial; DC,P,custom,10",
    "demand": "customer,product; C,P",
}
SCENARIOS = """\
scenarios:
  more:  # the buyer's idea
    cost: {Per Day: 2}
    edits:
      - {table: inventory, where: {site: DC}, set: {initial: 15}}  # first
      - {table: demand, set: {quantity: 2}}  # second
  storm:
    include: more
    edits:
      - table: disruptions
        add:
          - {disruption: storm, target: DC, start: 5, duration: 3}
          - {disruption: storm, target: DC, effect: stock, factor: 0.5}
"""


@pytest.fixture
def shop(tmp_path):
    (write(tmp_path, SHOP_OF_TEN) / "scenarios.yaml").write_text(SCENARIOS)
    return Visitor(tmp_path, "/scenarios")


def written(visitor):
    return visitor.workspace.editor.draft.scenarios


def under(visitor, name):
    return visitor.workspace.model().scenario(name)


def test_a_scenario_lists_its_edits(shop):
    assert "In inventory, where site is DC, set initial to 15." in shop.text
    assert "It costs 2" in shop.text and "is shut" not in shop.text
    text = shop.choose("Scenario", "storm").text
    assert "On top of more." in text and "DC is shut from day 5, for 3 days." in text
    assert "The stock at DC is multiplied by 0.5 in the event storm." in text


def test_an_edit_is_changed_in_its_place_and_that_can_be_undone(shop):
    shop.press("Change", nth=1)
    assert (shop.value("Table"), shop.value("Site is"), shop.value("Set initial to")) == ("inventory", ["DC"], "15")
    shop.fill("Set initial to", "17").press("Update")
    assert "It changes 1 of the 1 row of inventory." in shop.preview and written(shop) == SCENARIOS
    assert written(shop.press("Apply")) == SCENARIOS.replace("15", "17")
    assert not shop.buttons("Update")
    assert written(shop.press("Undo")) == SCENARIOS


@pytest.mark.parametrize(
    ("name", "nth", "line"),
    [("more", 0, "# first"), ("more", 1, "# second"), ("storm", 1, "effect: stock")],
)
def test_removing_an_edit_takes_out_only_its_line(shop, name, nth, line):
    shop.choose("Scenario", name).press("Remove", nth=nth).press("Apply")
    assert written(shop).splitlines() == [each for each in SCENARIOS.splitlines() if line not in each]
    assert written(shop.press("Undo")) == SCENARIOS


def test_an_edit_that_another_tab_has_moved_is_not_mistaken_for_its_neighbour(shop):
    shop.press("Change", nth=1).fill("Set initial to", "17")
    Visitor(shop, "/scenarios").press("Remove").press("Apply")
    before = written(shop)
    assert "changed meanwhile" in shop.press("Update", fails=True).notice
    assert written(shop) == before and shop.value("Set initial to") == "17"


def test_every_edit_of_the_example_comes_back_from_the_form_as_it_was(tmp_path):
    visitor = Visitor(twin.copy_example(tmp_path, products=3), "/scenarios")
    before = written(visitor)
    for name in ("flexible-machine", "weekends", "fire"):
        for nth in range(len(visitor.choose("Scenario", name).buttons("Change"))):
            visitor.press("Change", nth=nth).press("Update")
            assert "No table or scenario would change." in visitor.preview, (name, nth)
            visitor.press("Cancel")
    assert written(visitor) == before


def test_a_new_scenario_is_checked_and_joins_the_next_comparison(shop):
    shop.choose("Scenarios", "more").press("New scenario").fill("Name", "more")
    shop.fill("What is hit", "DD").fill("From", "3").fill("For", "1 w")
    assert "There is a scenario 'more' already" in shop.press("Add", fails=True).notice
    assert "'DD' is no site" in shop.fill("Name", "strike").press("Add", fails=True).notice
    shop.fill("What is hit", "DC").fill("Cost a day", "4").press("Add").press("Apply")
    assert written(shop).startswith(SCENARIOS)
    assert under(shop, "strike").disruptions[0].duration.mean == 7
    assert under(shop, "strike").applied.costs[0].per_day == 4
    assert (shop.value("Scenario"), shop.value("Scenarios")) == ("strike", ["more", "strike"])

    shop.press("Add an edit").fill("What is hit", "S").fill("From", "9").press("Add").press("Apply")
    assert [each.name for each in under(shop, "strike").disruptions] == ["strike", "strike 2"]


def test_rows_that_need_each_other_are_added_one_at_a_time(shop):
    shop.press("Add an edit").choose("Change", "Add a row").choose("Table", "Demand")
    shop.fill("Customer", "New").fill("Product", "P").press("Add")
    assert "more can't be run" in shop.preview and "'New'" in shop.preview
    shop.press("Apply").press("Add an edit").choose("Change", "Add a row").choose("Table", "Sites")
    shop.fill("Site", "New").fill("Kind", "customer").press("Add").press("Apply")
    shop.press("Add an edit").choose("Change", "Add a row").choose("Table", "Lanes")
    assert "can't be run" not in shop.fill("Origin", "DC").fill("Destination", "New").press("Add").preview
    assert len(under(shop.press("Apply"), "more").tables["demand"]) == 2


def test_a_setting_is_set_by_its_name(shop):
    shop.press("Add an edit").choose("Change", "Set cells").choose("Table", "Settings").choose("Columns", "Horizon")
    assert shop.fields["edit-cell-to-horizon"]["placeholder"] == "Such as 21"
    shop.fill("Set horizon to", "30").press("Add").press("Apply")
    assert under(shop, "more").network.settings.horizon == 30


def test_a_scenario_is_renamed_where_others_include_it_and_removed_only_after_them(shop):
    shop.choose("Scenarios", "more").press("Name and cost")
    assert shop.value("Cost a day") == "2"
    shop.fill("Name", "extra").fill("Cost a day", "3").press("Update").press("Apply")
    assert written(shop) == SCENARIOS.replace("more", "extra").replace("Day: 2", "Day: 3")
    assert shop.value("Scenarios") == ["extra"]
    assert "storm is on top of extra" in shop.press("Remove scenario", fails=True).notice
    shop.choose("Scenario", "storm").press("Remove scenario").press("Apply")
    assert shop.workspace.model().scenarios == ["baseline", "extra"]


def test_the_form_drops_the_columns_of_the_table_before(shop):
    shop.press("Add an edit").choose("Change", "Multiply cells").choose("In rows where", "Site")
    assert list(shop.options("Columns")) == ["Initial"]
    shop.choose("Columns", "Initial").fill("Multiply initial by", "2").choose("Table", "Demand")
    assert shop.value("Columns") == shop.value("In rows where") == []
    assert list(shop.options("In rows where")) == ["Customer", "Product"]
    assert "initial" not in shop.href and "Site is" not in shop.text


def test_the_hints_work_on_the_example(tmp_path):
    visitor = Visitor(tmp_path, "/scenarios")
    visitor.workspace.editor.apply("Open", OpenModel.example())

    def take_hint(key):
        hint = visitor.fields[key]["placeholder"]
        assert hint.startswith("Such as ")
        visitor.fill(key, hint.removeprefix("Such as "))

    visitor.press("Add an edit")
    take_hint("edit-disruption-target")
    visitor.press("Add").press("Cancel")
    visitor.choose("Change", "Multiply cells").choose("In rows where", "Site").choose("Columns", "Cover")
    take_hint("edit-row-is-site")
    take_hint("edit-cell-to-cover")
    assert "It changes " in visitor.press("Add").preview and "It changes 0" not in visitor.preview


def test_a_long_scenario_is_listed_a_page_at_a_time(shop, tmp_path):
    edits = "".join(f"      - {{table: inventory, set: {{initial: {units}}}}}\n" for units in range(45))
    (tmp_path / "scenarios.yaml").write_text(f"scenarios:\n  long:\n    edits:\n{edits}")
    shop.reload().choose("Edits", "41 to 45").press("Remove", nth=1).press("Apply")
    assert "initial: 41}" not in written(shop) and written(shop).count("initial") == 44


def test_asking_again_after_a_reload_asks_for_the_same_run(shop, monkeypatch):
    tasks = []
    monkeypatch.setattr(shop.workspace, "start", tasks.append)
    shop.choose("Scenarios", "storm", "baseline").choose("Reference", "more").fill("Replications", 7)
    shop.press("Run comparison")
    Visitor(shop, shop.href).press("Run comparison")
    asked = {"replications": 7, "scenario": ["baseline", "storm"], "reference": "more"}
    assert [task.options for task in tasks] == [asked, asked]


def test_a_stressed_scenario_is_named_everywhere_and_its_outage_can_be_kept(shop):
    shop.open("/stress").choose("Scenario", "more").choose("Shut in turn", "DC")
    shop.fill("Duration", "3").fill("Start", "2").fill("Replications", 2).press("Run stress test").wait()
    asked = "Stress test of Shop, more: 2 replications, seed 0; duration 3; start 2; shut DC."
    assert asked in shop.text and next(iter(shop.options("Results"))).startswith("more × 2")
    for title in ("Ranking", "Every outage", "Service while DC is shut for 3 days"):
        assert shop.download(title).attrs["asked"] == asked
    assert asked in shop.fetch(shop.links("Report")[0]).decode()

    results = shop.workspace.archive.digest(shop.workspace.showing("stress")).results
    shop.press("Keep as a scenario").press("Apply")
    assert (shop.path, shop.value("Scenario")) == ("/scenarios", "more, DC shut for 3 d")
    kept = twin.Simulation(under(shop, "more, DC shut for 3 d")).run()
    assert kept.kpis["fill_rate"] == results.matrix("fill_rate").iloc[0, 1] < results.matrix("fill_rate").iloc[0, 0]


def test_the_shortest_outage_that_breaks_a_target_is_found(tmp_path):
    tables = {"inventory": "site,product,policy,initial; DC,P,custom,20", "demand": "customer,product; C,P"}
    user = Visitor(write(tmp_path, SHOP, **tables), "/stress").press("Find the shortest outage").wait()
    assert "Shutting DC for 3 days takes the mean fill rate past 90.00%." in user.text


def test_a_bad_duration_names_its_field(shop):
    assert "“Duration”" in shop.open("/stress").fill("Duration", "soon").press("Run stress test", fails=True).notice


def test_a_confirmed_scenario_is_named_on_its_page_and_in_its_report(tmp_path):
    model = twin.load(write(tmp_path, SHOP_OF_TEN, inventory="site,product,policy,order_up_to; DC,P,base_stock,1"))
    slow = {"slow": {"edits": [{"table": "supply", "set": {"lead_time": 5}}]}}
    search = scenarios.bottlenecks(model.with_scenarios(slow).scenario("slow"), 2, workers=1, out=tmp_path / "out")
    visitor = Visitor(tmp_path, "/bottlenecks")
    asked = "Bottleneck search of Shop, slow: 2 replications"
    assert asked in visitor.text and asked in visitor.download("The limits").attrs["asked"]
    assert asked in dashboard.report(search, tmp_path / "report.html").read_text(encoding="utf-8")
