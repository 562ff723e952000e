"""The Fit page: each group is shown, and a fit goes into the model as it was shown."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from agreement import Report, assert_prints, on_page, terminal
from support import SHOP, write
from visitor import Visitor, components

import twin

CHAIN = SHOP | {
    "sites": "site,kind; Acme,supplier; Bolt,supplier; Idle,supplier; DC,warehouse; C,customer",
    "products": "product; Tea; Jam",
    "supply": "supplier,product,lead_time; Acme,Tea,1; Bolt,Jam,1; Idle,Jam,1",
    "lanes": "origin,destination; kind=supplier,DC; DC,C",
    "inventory": "site,product,policy; DC,*,on_demand",
}
PUT = "Put it in the model"


def receipts():
    dice = np.random.default_rng(3)
    rows = pd.DataFrame({"Vendor": ["ACME", "Bolt", "Gone"] * 60, "SKU": ["Tea", "Jam", "Jam"] * 60})
    rows["Lead time (days)"] = (dice.gamma(16, 1 / 16, len(rows)) * ([5, 20, 9] * 60)).round(2)
    rows["Ordered"] = pd.date_range("2026-01-05", periods=len(rows))
    rows["Received"] = rows.Ordered + pd.to_timedelta(rows["Lead time (days)"], "D").dt.round("min")
    return rows


MEANS = receipts().groupby("Vendor")["Lead time (days)"].mean()


def fitted(place, text=None, column="Lead time (days)", by=("Vendor",), since="", **tables):
    user = Visitor(write(place / "chain", CHAIN | tables), "/fit")
    user.press("Upload", {"receipts.csv": text or receipts().to_csv(index=False)})
    user.fill("Column to fit", column).fill("Days since", since).fill("fit.by", list(by))
    return user.press("Fit")


def lead_times(user):
    return user.workspace.editor.draft.table("supply").lead_time.tolist()


def means(model):
    return [each.mean for each in model.network.supplies.lead_time]


def test_each_vendor_is_charted_and_listed_as_it_is_downloaded(tmp_path):
    user = fitted(tmp_path)
    table = user.download("By group")
    assert table["mean"].tolist() == pytest.approx(MEANS.tolist(), rel=0.01)
    assert "receipts.csv" in table.attrs["asked"] and "Vendor" in table.attrs["asked"]
    assert all(cell in user.text for cell in table.distribution)
    charts = [each["figure"] for each in components(user.draw()) if "figure" in each]
    assert len(charts) == len(MEANS) + 2
    assert not user.download("ACME").equals(user.download("Bolt"))
    user.choose("Look at a group", "Bolt")
    assert table.distribution[1] in user.download("Families tried: Bolt").distribution.tolist()


def test_the_terminal_the_page_and_the_report_agree(tmp_path):
    shown = on_page(fitted(tmp_path).draw())
    shown.findings.remove("You will see the cells before they change.")
    file, plot = tmp_path / "chain/uploads/receipts.csv", tmp_path / "plot.html"
    assert_prints(terminal("fit", file, "--column", "Lead time (days)", "--by", "Vendor", "--plot", plot), shown)
    assert shown.cells and Report(plot).said == shown


def test_the_terminal_loads_neither_plotly_nor_dash():
    code = (
        "import sys, twin\n"
        "from dashboard.views import analysis, demand, fits, inputs, lineage, logbooks, sync\n"
        "fits.findings(twin.fit({'days': [1.5, 2, 4, 3], 'by': list('aabb')}, 'days', by=['by']))\n"
        "assert not {'plotly', 'dash'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_long_fit_is_given_whole(tmp_path):
    values = np.r_[np.linspace(1, 2, 150), np.linspace(30, 31, 150)].round(3)
    user = fitted(tmp_path, pd.DataFrame({"days": values}).to_csv(index=False), "days", ())
    cell = twin.fit({"days": values}).distribution
    assert len(cell) > 500 and cell in user.text
    user.choose("Keep", "The fitted numbers").press(PUT).press("Apply")
    assert lead_times(user) == [cell] * 3


@pytest.mark.parametrize(("column", "since"), [("Lead time (days)", ""), ("Received", "Ordered")])
def test_a_history_is_previewed_applied_undone_and_saved(tmp_path, column, since):
    user = fitted(tmp_path, column=column, since=since).press(PUT)
    assert "No row takes the fit of Gone." in user.preview
    assert "stay as they are: Idle / Jam." in user.preview
    assert "differs" not in user.preview
    assert lead_times(user) == ["1"] * 3
    user.press("Apply")
    assert lead_times(user)[0].startswith("fit(receipts.")
    user.press("Undo")
    assert lead_times(user) == ["1"] * 3 and "receipts" not in user.workspace.editor.draft.sheets
    user.press("Redo").press("Save")
    assert means(twin.load(tmp_path / "chain")) == pytest.approx([MEANS.ACME, MEANS.Bolt, 1], rel=0.01)


def test_numbers_go_to_their_own_rows_or_to_those_picked(tmp_path):
    user = fitted(tmp_path)
    acme, bolt, gone = user.download("By group").distribution
    user.choose("Keep", "The fitted numbers").press(PUT).press("Apply")
    assert lead_times(user) == [acme, bolt, "1"]
    user.choose("Which fit", "That of Gone").choose("Rows", "Idle / Jam").press(PUT).press("Apply")
    assert lead_times(user) == [acme, bolt, gone]
    assert "receipts" not in user.workspace.editor.draft.sheets


def test_the_fit_of_all_values_is_not_split_by_the_models_keys(tmp_path):
    user = fitted(tmp_path, by=()).press(PUT).press("Apply")
    assert means(user.workspace.model()) == pytest.approx([MEANS.mean()] * 3, rel=0.03)


@pytest.mark.parametrize("keep", ["The file, as a history", "The fitted numbers"])
def test_hours_stay_hours_and_a_decimal_comma_stays_one(tmp_path, keep):
    user = Visitor(write(tmp_path / "chain", CHAIN), "/fit")
    user.press("Upload", {"waits.tsv": "No\tWait (hours)\n" + "a\t36,125\nb\t47,875\nc\t60,000\n" * 10})
    user.fill("Column to fit", "Wait (hours)").press("Fit", fails=True)
    user.choose("fit.decimal", "Comma").press("Fit")
    user.choose("Keep", keep).press(PUT)
    assert "The values are taken as hours." in user.preview
    user.press("Apply").press("Save")
    assert means(twin.load(tmp_path / "chain")) == pytest.approx([2] * 3, rel=0.01)


def test_day_first_dates_stay_so_in_the_history(tmp_path):
    text = "Ordered,Received\n" + "01/02/2026,03/02/2026\n01/03/2026,05/03/2026\n" * 10
    user = Visitor(write(tmp_path / "chain", CHAIN), "/fit").press("Upload", {"r.csv": text})
    user.fill("Column to fit", "Received").fill("Days since", "Ordered").press("Fit", fails=True)
    user.fill("fit.day_first", "day").press("Fit").press(PUT).press("Apply").press("Save")
    assert means(twin.load(tmp_path / "chain")) == pytest.approx([3] * 3, rel=0.02)


def test_groups_that_the_model_lacks_are_told_and_change_nothing(tmp_path):
    user = fitted(tmp_path, receipts().assign(Vendor=["X", "Y", "Z"] * 60).to_csv(index=False))
    assert user.value("Which fit") == user.options("Which fit")["All values together"]
    assert "No row of supply has a name from Vendor" in user.text
    user.choose("Which fit", "Each group's own").press(PUT, fails=True)
    assert "such as 'X'" in user.notice and not user.preview


def test_a_failed_fit_or_another_file_leaves_no_answer(tmp_path):
    user = fitted(tmp_path)
    user.fill("Column to fit", "SKU").press("Fit", fails=True)
    assert "By group" not in user.text and not user.buttons(PUT)
    user.fill("Column to fit", "Lead time (days)").press("Fit")
    user.press("Upload", {"other.csv": "days\nlost\n"})
    assert "By group" not in user.text and not user.buttons(PUT)


def test_a_file_that_changed_since_its_fit_is_not_taken_as_a_history(tmp_path):
    user = fitted(tmp_path)
    (user.workspace.root.path / user.value("File")).write_text(receipts()[:90].to_csv(index=False))
    user.press(PUT, fails=True)
    assert "has changed since it was fitted" in user.notice


def test_a_column_cannot_be_both_the_values_and_a_key(tmp_path):
    text = "No (days)\n" + "1\n2\n" * 10
    tables = {"products": "product; 1; 2", "supply": "supplier,product,lead_time; Acme,*,1"}
    user = fitted(tmp_path, text, "No (days)", ["No (days)"], **tables)
    user.choose("Column", "supply: lead_time").press(PUT, fails=True)
    assert "both the values and the groups" in user.notice
