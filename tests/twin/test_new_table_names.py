"""A model that is older than `modes`, `rates` and `duties` may have files of its own like them."""

import pandas as pd
import pytest
from support import SHOP, csv_text, workbook, write

import twin
from twin.model.loading import load_as_run
from twin.toolkit import Draft

OWN = "currency,euros; USD,0.9"
HISTORY = {"supply": "supplier,product,lead_time; S,P,empirical(rates.days)", "rates": "mode,days; sea,4; sea,6"}


@pytest.mark.parametrize("name", ["Dates", "codes", "nodes", "models", "rate", "modes", "Rates", "duties"])
def test_an_unused_file_or_sheet_is_still_ignored(tmp_path, name):
    for source in (
        write(tmp_path / "chain", SHOP | {name: OWN}),
        workbook(tmp_path / "chain.xlsx", **SHOP, **{name: OWN}),
        workbook(tmp_path / "hidden.xlsx", hidden=[name], **SHOP, **{name: OWN}),
    ):
        (warning,) = [each for each in twin.load(source).warnings if name in each.file]
        assert warning.remedy.startswith("It is ignored")
        assert "Did you mean" not in warning.remedy
        assert not Draft.open(source).faults


def test_another_kind_of_file_is_still_ignored(tmp_path):
    folder = write(tmp_path / "chain", SHOP)
    (folder / "rates.pdf").write_bytes(b"%PDF")
    assert "rates.pdf" in [warning.file for warning in twin.load(folder).warnings]


def test_a_slip_in_a_new_tables_name_gets_a_hint(tmp_path):
    model = twin.load(write(tmp_path / "chain", SHOP, duty="origin,destination,rate; S,DC,0.1"))
    assert "It is ignored. Did you mean 'duties'?" in [warning.remedy for warning in model.warnings]


def test_one_heading_makes_it_the_table(tmp_path):
    with pytest.raises(twin.ModelError, match=r"duties\.csv"):
        twin.load(write(tmp_path / "chain", SHOP, duties="country,rate; US,0.1"))


def test_a_history_of_that_name_is_told_what_to_rename_and_old_results_still_read_it(tmp_path):
    folder = write(tmp_path / "chain", SHOP | HISTORY)
    with pytest.raises(twin.ModelError) as raised:
        twin.load(folder)
    for (fault,) in (raised.value.faults, Draft.open(folder).faults):
        assert fault.remedy.startswith("Rename it to rates_history")
    as_run = load_as_run(folder).edited({"table": "supply", "scale": {"lead_time": 2}})
    assert twin.means(as_run.network.supplies.lead_time).tolist() == [10]


def test_the_editor_moves_ones_own_file_aside_for_the_table(tmp_path):
    folder = write(tmp_path / "chain", SHOP, modes=OWN)
    Draft.open(folder).with_table("modes", pd.DataFrame({"mode": ["sea"]}, dtype=object)).save(folder)
    assert twin.load(folder).network.modes.mode.tolist() == ["sea"]
    assert (folder / "modes_set_aside.csv").read_text(encoding="utf-8-sig") == csv_text(OWN)
