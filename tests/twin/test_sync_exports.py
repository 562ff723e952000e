"""A sync loses no history, doubles none, and leaves every event on its date."""

import pandas as pd
import pytest
from support import SHOP, frames, write

import twin

DAYS = pd.date_range("2026-01-05", periods=120)
SALES = pd.DataFrame({"date": DAYS.repeat(2), "product": ["P", "Q"] * 120, "quantity": [10, 20] * 120})
STOCK = frames({"stock": "site,product,quantity; DC,P,1"})
MODEL = SHOP | {
    "settings": "setting,value; start,2026-05-05; horizon,60",
    "products": "product; P; Q",
    "supply": "supplier,product; S,*",
    "inventory": "site,product,policy; DC,*,on_demand",
    "demand": "customer,product,quantity; C,*,resample(sales.quantity)",
}


def synced(folder, *exports, own=SALES, **options):
    own.to_csv(write(folder / "chain", MODEL) / "sales.csv", index=False)
    for day, export in enumerate(exports, 1):
        found = twin.sync(folder / "chain", STOCK | {"sales": export}, f"2026-08-{day:02}", **options)
    return found


def units(found):
    sales = found.model.tables["sales"]
    return pd.to_numeric(sales.quantity).groupby(sales["product"]).sum().to_dict()


def rows(*cells):
    return pd.DataFrame(cells, columns=["date", "product", "quantity"])


@pytest.mark.parametrize(
    ("export", "expected"),
    [
        (SALES[120::2].assign(quantity=11), {"P": 1260, "Q": 2400}),
        (rows(("2026-05-05", "P", 10), ("2026-05-05", "Q", 20), ("2026-02-05", "P", 3)), {"P": 1213, "Q": 2420}),
        (rows(("2026-05-05", "P", 10), ("2026-02-05", "P", 10)), {"P": 1210, "Q": 2400}),
        (rows(("2026-05-04", "P", 0)), {"P": 1190, "Q": 2400}),
        (SALES[-8:], {"P": 1200, "Q": 2400}),
        (pd.concat([SALES[-8:], rows(("Total", "", 120))]), {"P": 1200, "Q": 2400}),
        (rows(("2026-05-04", "P", -4), ("2026-05-05", "P", 10)), {"P": 1206, "Q": 2400}),
        (SALES[-8:].assign(quantity=[-11, -20] * 4), {"P": 1204, "Q": 2400}),
    ],
)
def test_an_export_changes_only_what_it_has_rows_for(tmp_path, export, expected):
    assert units(synced(tmp_path, export)) == expected
    assert units(synced(tmp_path, export, export)) == expected


def test_a_lowered_history_is_told(tmp_path):
    assert "from 60 units to 2" in str(synced(tmp_path, SALES[-4:].assign(quantity=0.5)).warnings[0])


def test_a_series_that_exports_pass_over_keeps_its_level(tmp_path):
    later = pd.DataFrame({"date": pd.date_range("2026-05-05", periods=60), "product": "P", "quantity": 10})
    found = synced(tmp_path, later)
    assert found.model.inputs()["mean"].tolist() == [10, 20] and "no export has rows for Q" in str(found.warnings[0])


@pytest.mark.parametrize("telling", ["order_no", "time"])
def test_order_numbers_and_times_tell_a_days_rows_apart(tmp_path, telling):
    own = (
        SALES.assign(order_no=range(500, 740))
        if telling == "order_no"
        else SALES.assign(date=SALES.date + pd.Timedelta(hours=9))
    )
    more = (
        own[-2:].assign(order_no=[900, 901])
        if telling == "order_no"
        else own[-2:].assign(date=pd.Timestamp("2026-05-04 15:00"))
    )
    assert units(synced(tmp_path, more, pd.concat([own[-2:], more]), own=own)) == {"P": 1210, "Q": 2420}


def test_row_numbers_are_no_order_numbers(tmp_path):
    own = SALES.assign(id=range(1, 241))
    assert units(synced(tmp_path, SALES[-8:].assign(id=range(1, 9)), own=own)) == {"P": 1200, "Q": 2400}
    tables = {
        "supply": "supplier,product,lead_time; S,P,empirical(past.x)",
        "past": "id,date,x; 1,2026-01-01,1; 2,2026-01-02,2",
    }
    found = twin.sync(
        write(tmp_path / "other", SHOP | tables), STOCK | frames({"past": "id,date,x; 1,2026-01-03,4"}), "2027-01-05"
    )
    assert found.model.tables["past"].x.tolist() == ["1", "2", "4"]


def test_another_rhythm_or_an_unclear_sign_is_a_question(tmp_path):
    with pytest.raises(twin.InputError, match="by the day, and these rows aren't"):
        synced(tmp_path, SALES[::14].assign(quantity=70))
    with pytest.raises(twin.InputError, match="sign='negative'"):
        synced(tmp_path, rows(("2026-05-05", "P", -10)))
    assert units(synced(tmp_path, rows(("2026-05-05", "P", -10)), sign="negative"))["P"] == 1210


def test_a_quarter_joins_a_history_of_quarters(tmp_path):
    quarters = pd.DataFrame({"date": pd.date_range("2023-01-01", periods=12, freq="QS"), "quantity": 900})
    chain = twin.write_starter(twin.read_demand(quarters), tmp_path / "chain")
    snapshot = frames({"stock": "site,product,quantity; Warehouse,Product,1", "sales": "quarter,qty; 2026 Q1,900"})
    inputs = twin.sync(chain, snapshot, "2026-04-01").model.inputs()
    assert (inputs["values"][0], inputs["mean"][0]) == (39, 300)


def test_offsets_in_a_snapshot_count(tmp_path):
    tables = {
        "supply": "supplier,product,lead_time; S,P,empirical(past.b - past.a)",
        "past": "a,b; 2026-01-01,2026-01-01 12:00",
    }
    snapshot = STOCK | frames({"past": "a,b; 2026-05-01 20:00-04:00,2026-05-02 14:00+02:00"})
    assert twin.sync(write(tmp_path / "chain", SHOP | tables), snapshot, "2027-01-05").model.inputs()["mean"][0] == 0.5


@pytest.mark.parametrize(
    ("titles", "columns"),
    [
        ("Location,Item,Onhand", {}),
        ("Plant,Material No.,Qty on hand", {}),
        ("Werk,Matl,Unrestricted", {"site": "Werk", "product": "Matl", "stock.quantity": "Unrestricted"}),
    ],
)
@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_snapshot_with_an_erps_titles(tmp_path, titles, columns, kind):
    (snapshot := tmp_path / "snap").mkdir()
    table = pd.DataFrame([["DC", "P", 40, 3]], columns=[*titles.split(","), "Stock value"])
    (table.to_csv if kind == "csv" else table.to_excel)(snapshot / f"stock.{kind}", index=False)
    found = twin.sync(write(tmp_path / "chain", SHOP), snapshot, "2027-01-10", columns=columns)
    assert found.model.network.stocks.initial.tolist() == [40]


@pytest.mark.parametrize(
    ("stock", "columns", "message"),
    [
        (
            "Plant,Warehouse,Item,Qty; X,DC,P,1",
            {},
            "site could be Plant or Warehouse. Say which, with columns={'stock.site'",
        ),
        ("site,product,quantity; DC,P,1", {"quantity": "Free"}, "no column 'Free'"),
        ("a,b,c; DC,P,1", {}, "name them with columns="),
    ],
)
def test_titles_in_doubt_are_a_question(tmp_path, stock, columns, message):
    with pytest.raises(twin.InputError, match=message):
        twin.sync(write(tmp_path / "chain", SHOP), frames({"stock": stock}), "2027-01-10", columns=columns)


def test_orders_that_are_still_due_are_not_lost(tmp_path):
    chain = write(tmp_path / "chain", SHOP)
    twin.sync(chain, STOCK | frames({"orders": "date,customer,product,quantity,due; 0,C,P,70,15"}), "2027-01-10")
    with pytest.raises(twin.InputError, match="no orders, yet 70 units"):
        twin.sync(chain, STOCK, "2027-01-11")


EVENTS = SHOP | {"demand": "customer,product,quantity; C,P,10", "past": "x; 9; 11"}


def fill_rate(folder, scenario, **tables):
    """Of the scenario, synced from 4 January to 1 March."""
    chain = write(folder / "chain", EVENTS, **tables)
    (chain / "scenarios.yaml").write_text(f"scenarios:\n  s:\n    edits:\n      - {scenario}\n")
    model = twin.load(twin.sync(chain, frames({"stock": "site,product,quantity; DC,P,0"}), "2027-03-01").folder)
    return twin.Simulation(model.scenario("s")).run().kpis.fill_rate


@pytest.mark.parametrize(
    ("timing", "is_over"),
    [
        ("start: 10", True),
        ("start: 1 w", True),
        ("start: 2027-01-14", True),
        ("start: 'uniform(0, 15)'", True),
        ("start: empirical(past.x)", True),
        ("factor: 0", True),
        ("start: 60", False),
        ("start: 'uniform(58, 62)'", False),
        ("start: start + 2", False),
        ("start: start", False),
    ],
)
def test_januarys_strike_is_over_however_its_start_was_given(tmp_path, timing, is_over):
    edit = f"{{table: disruptions, add: {{disruption: x, target: S, duration: 8, {timing}}}}}"
    if is_over:
        with pytest.raises(twin.ModelError, match="'x' is over before the run starts on 2027-03-01"):
            fill_rate(tmp_path, edit)
    else:
        assert fill_rate(tmp_path, edit) < 1


def test_edits_and_levers_keep_their_dates(tmp_path):
    tables = {"disruptions": "disruption,target,start,duration; x,S,60,8"}
    with pytest.raises(twin.ModelError, match="'x' is over"):
        fill_rate(tmp_path, "{table: disruptions, where: {start: 60}, set: {start: 5}}", **tables)
    chain = tmp_path / "chain"
    orders = "[{date: 3, customer: C, product: P, quantity: 7}, {date: 60, customer: C, product: P, quantity: 9}]"
    lever = "{table: disruptions, set: start, range: [50, 70]}"
    (chain / "scenarios.yaml").write_text(
        f"scenarios: {{s: {{edits: [{{table: orders, add: {orders}}}]}}}}\nlevers: {{l: {lever}}}"
    )
    model = twin.sync(chain, STOCK, "2027-03-01").model
    assert [row[1:] for row in model.scenario("s").network.orders.each("date", "quantity")] == [(4, 9)]
    assert (model.levers["l"].low, model.levers["l"].high) == (-6, 14)


def test_a_steady_beat_keeps_its_days(tmp_path):
    chain = write(tmp_path / "chain", EVENTS, disruptions="disruption,target,every,duration; x,S,30,1")
    assert twin.sync(chain, STOCK, "2027-03-01").model.disruptions[0].start.mean == 30 - 56


def test_a_snapshots_total_is_no_stock(tmp_path):
    snapshot = frames({"stock": "site,product,quantity; DC,P,1; DC,P,2; Total,,3"})
    found = twin.sync(write(tmp_path / "chain", SHOP), snapshot, "2027-01-10")
    assert found.model.network.stocks.initial.tolist() == [3] and "it is a total" in str(found.warnings)


@pytest.mark.parametrize(("title", "numbers", "total"), [("order_no", range(500, 740), 1200), ("store_id", 7, 1210)])
def test_an_order_that_moves_counts_once_but_a_store_is_no_order(tmp_path, title, numbers, total):
    own = SALES.assign(**{title: numbers})
    assert units(synced(tmp_path, own[:1].assign(date="2026-05-05"), own=own))["P"] == total


def test_what_a_snapshots_own_columns_rule_out_is_left_out(tmp_path):
    chain = write(tmp_path / "chain", SHOP, demand="customer,product; C,P")
    snapshot = {
        "stock": "site,product,bin,quantity; DC,P,1,60; DC,P,2,40; DC,P,Subtotal,100",
        "orders": "date,customer,product,quantity,status; 0,C,P,10,Open; 0,C,P,500,Cancelled; 0,C,P,7,Closed",
    }
    network = twin.sync(chain, frames(snapshot), "2027-01-10").model.network
    assert (network.stocks.initial.tolist(), network.orders.quantity.tolist()) == ([100], [10])
    assert twin.load(chain).replaying(frames(snapshot)["orders"]).network.replay.quantity.tolist() == [7, 10]
    with pytest.raises(twin.InputError, match="the stock is of several days"):
        twin.sync(chain, frames({"stock": "date,site,product,quantity; 1,DC,P,5; 2,DC,P,6"}), "2027-01-10")


def test_an_order_that_is_cancelled_later_goes_and_late_lines_are_added(tmp_path):
    assert units(synced(tmp_path, SALES[-2:].assign(status=["Cancelled", "Open"]))) == {"P": 1190, "Q": 2400}
    late = rows(("2026-04-25", "P", 3), ("2026-04-26", "P", 4), ("2026-05-05", "P", 10), ("2026-05-05", "Q", 20))
    assert units(synced(tmp_path, late)) == {"P": 1217, "Q": 2420}


def test_neither_a_missed_export_nor_a_running_week_lowers_demand(tmp_path):
    found = synced(tmp_path, rows(("2026-05-06", "P", 10), ("2026-05-06", "Q", 20)))
    assert found.model.inputs()["mean"].tolist() == [10, 20]
    (tmp_path / "weekly").mkdir()
    weeks = SALES[SALES.date.dt.day_of_week == 0]
    found = synced(tmp_path / "weekly", rows(("2026-07-27", "P", 2), ("2026-07-27", "Q", 2)), own=weeks)
    assert found.model.inputs()["mean"].tolist() == [10, 20] and "hasn't ended" in str(found.warnings)


def test_a_question_offers_only_what_a_sync_takes(tmp_path):
    with pytest.raises(twin.InputError, match="Call that column date"):
        synced(tmp_path, SALES[-8:].rename(columns={"date": "posted"}).assign(shipped=DAYS[-1]))
