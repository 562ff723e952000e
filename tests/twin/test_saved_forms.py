"""The example, saved as people save it, gives the same KPIs or a message that names the cause."""

import datetime as dt
import re
from decimal import Decimal

import openpyxl
import pandas as pd
import pytest

import twin

TABLES = {name: frame.astype(str) for name, frame in twin.generate_chain(products=8, customers=4, warehouses=2).items()}
TABLES["settings"] = TABLES["settings"].replace({"730": "200", "Synthetic consumer goods": "Café € goods"})
NUMBER, DATE = r"^\d+(\.\d+)?$", r"^(\d{4})-(\d\d)-(\d\d)$"


def cells(pattern, respell):
    def change(frame):
        return frame.map(lambda cell: respell(found) if (found := re.match(pattern, cell)) else cell)

    return change


def dates(form):
    return cells(DATE, lambda found: dt.date.fromisoformat(found[0]).strftime(form))


def european(frame):
    frame = cells(NUMBER, lambda found: f"{Decimal(found[0]):,}".translate(str.maketrans(",.", ".,")))(frame)
    return cells(r".*\(.*", lambda found: found[0].replace(",", ";").replace(".", ","))(dates("%d.%m.%Y")(frame))


def money(frame):
    costs = [name for name in frame if name.endswith(("cost", "price"))]
    return frame.assign(**cells(NUMBER, lambda found: f"${float(found[0]):,}")(frame[costs]))


FORMS = {
    "semicolons and decimal commas": (european, {"sep": ";"}),
    "thousands and currency signs": (money, {}),
    "percent signs": (lambda frame: frame.assign(**cells(NUMBER, lambda found: f"{float(found[0]):.0%}")(frame.filter(["factor"]))), {}),
    "tabs": (None, {"sep": "\t"}),
    "CR": (None, {"lineterminator": "\r"}),
    "CRLF and a BOM": (None, {"lineterminator": "\r\n", "encoding": "utf-8-sig"}),
    "Windows-1252": (None, {"encoding": "cp1252"}),
    "UTF-16": (None, {"encoding": "utf-16", "sep": "\t"}),
    "stray spaces": (lambda frame: frame.map(" {} ".format).rename(columns=" {} ".format), {}),
    "letter case": (lambda frame: frame.assign(**frame.filter(["kind", "policy", "setting", "days", "when"]).map(str.upper)).rename(columns=lambda name: name.replace("_", " ").title()), {}),
    "empty rows": (lambda frame: frame.set_axis(range(1, 2 * len(frame), 2)).reindex(range(2 * len(frame) + 2), fill_value=""), {}),
    "month names": (dates("%d %b %Y"), {}),
    "month first": (dates("%m/%d/%Y"), {}),
    "a title": (None, {"title": "Exported from the ERP\n\n"}),
}  # fmt: skip


def kpis(source):
    return twin.Simulation(twin.load(source)).run().kpis


@pytest.fixture(scope="module")
def clean():
    return kpis(TABLES)


@pytest.mark.parametrize("form", FORMS)
def test_each_table_in_each_form(tmp_path, clean, form):
    change, options = FORMS[form]
    refused = set()
    for name, frame in TABLES.items():
        text = (change or pd.DataFrame)(frame).to_csv(
            index=False, **{key: options[key] for key in options.keys() & {"sep", "lineterminator"}}
        )
        (tmp_path / f"{name}.csv").write_bytes(
            (options.get("title", "") + text).encode(options.get("encoding", "utf-8"))
        )
    try:
        found = kpis(tmp_path)
    except twin.ModelError as error:
        assert all("could be" in fault.problem for fault in error.faults)
        refused = {fault.file for fault in error.faults}
        for file in refused:
            TABLES[file.removesuffix(".csv")].to_csv(tmp_path / file, index=False)
        found = kpis(tmp_path)
    pd.testing.assert_series_equal(found, clean)
    # All that those files show, such as 01.03.2027 or 2.000, could be read either way.
    assert refused <= {"settings.csv", "profiles.csv", "fleets.csv"} and (
        not refused or form in ("month first", "semicolons and decimal commas")
    )


def test_a_workbook_with_typed_cells(tmp_path, clean):
    def typed(cell):
        for pattern, kind in (
            (NUMBER, float),
            (DATE, dt.datetime.fromisoformat),
            (r"^[01]\d:00$", dt.time.fromisoformat),
        ):
            if re.match(pattern, cell):
                return kind(cell)
        return cell or None

    book = openpyxl.Workbook()
    for name, frame in TABLES.items():
        sheet = book.create_sheet(name.title())
        for row in [["A title"], [], list(frame), *([typed(cell) for cell in row] for row in frame.to_numpy())]:
            sheet.append(row)
    book.save(tmp_path / "chain.xlsx")
    pd.testing.assert_series_equal(kpis(tmp_path / "chain.xlsx"), clean)
