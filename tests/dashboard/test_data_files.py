"""What all pages that read a file share, tried on a page that only counts rows."""

import io
from types import SimpleNamespace

import pandas as pd
import pytest
from browsing import choose, field, overflow, press, says, served, settle, upload
from visitor import Visitor, components

import scenarios
import twin
from dashboard import fields
from dashboard.frame import action, panel
from dashboard.pages import PAGES, answers, forms, parts
from dashboard.pages.reading import Fields, FileForm
from dashboard.views import Findings
from dashboard.workspace import results_topic
from twin import toolkit

FORM = FileForm("count", {"of": "Column", "equal": "Value"}, roles=["date"], takes_results=True, starts_on_results=True)
TRIPS = "Report of trips\n\nmode,left\nsea,02/03/2027\nair,03/03/2027\nsea,04/03/2027\n"


def count(question):
    title, value = question.need("of"), question.get("equal")
    cells = question.source.table(title)[title]
    return Findings("Count", f"{(cells == value).sum() if value else len(cells)} rows.")


@action
def _count(tab):
    answers.ask(tab, FORM, "Count", count)


@panel
def _form(tab):
    own = Fields(FORM, tab)
    row = parts.controls(*own.file(), own.column("of"), own.value("equal", "of", "Any"), forms.button("Count", _count))
    return [row, own.reading()]


@panel
def _answer(tab):
    answer = answers.shown(tab, FORM)
    return answer.laid_out(tab) if answer else answers.absent(tab, FORM, "its total", "Choose a file.")


@pytest.fixture(autouse=True)
def counting_page(monkeypatch):
    monkeypatch.setitem(PAGES, "/count", SimpleNamespace(TITLE="Count", layout=lambda tab: [_form(tab), _answer(tab)]))


@pytest.fixture
def user(tmp_path):
    return Visitor(tmp_path, "/count").press("Upload", {"trips.csv": TRIPS})


def is_unfolded(user):
    return next(each["open"] for each in components(user.draw()) if each.get("className") == "reading")


def test_an_upload_never_takes_the_place_of_another_file(user, tmp_path):
    assert user.value("File") == "uploads/trips.csv"
    assert user.press("Upload", {"trips.csv": "a\n1\n"}).value("File") == "uploads/trips (2).csv"
    assert user.press("Upload", {"trips.csv": TRIPS}).value("File") == "uploads/trips.csv"
    assert "isn't a table" in user.press("Upload", {"trips.pdf": "%PDF"}, fails=True).notice
    kept = {each.name: each.read_text() for each in (tmp_path / "uploads").iterdir()}
    assert kept == {"trips.csv": TRIPS, "trips (2).csv": "a\n1\n"}


def test_an_upload_named_as_a_models_table_is_offered_and_is_no_model(user):
    user.press("Upload", {"sites.csv": "a\n1\n"}).press("Upload", {".stock.txt": "a\n1\n"})
    assert list(user.options("File")) == ["uploads/sites.csv", "uploads/stock.txt", "uploads/trips.csv"]
    assert user.workspace.root.models() == []


def test_columns_and_values_are_picked_and_a_question_is_a_field(user):
    assert list(user.options("Column")) == ["mode", "left"]
    assert list(user.fill("Column", "mode").options("Value")) == ["sea", "air"]
    assert not is_unfolded(user)
    user.fill("Value", "sea").press("Count", fails=True)
    assert "“Dates: Day first” or “Dates: Month first”" in user.notice
    assert is_unfolded(user)
    user.choose("Dates", "Day first").press("Count")
    assert "2 rows. Count of uploads/trips.csv (" in user.text
    assert "): column mode; value sea; day first." in user.text
    assert "2 rows." in Visitor(user, user.href).text


def test_an_answer_goes_with_its_file_and_after_a_failure(user):
    user.fill("Column", "mode").choose("Dates", "Day first").press("Count")
    answered = user.href
    assert "3 rows." not in user.fill("Dates", "").press("Count", fails=True).text
    assert "3 rows." in user.open(answered).text
    assert "3 rows." not in user.press("Upload", {"other.csv": "mode\nrail\n"}).text
    assert user.value("Dates") is None
    assert "no longer kept" in Visitor(user.workspace.root.path, answered).text


def test_a_workbooks_sheet_is_picked(user):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for title in ("Notes", "March", "April"):
            pd.DataFrame({f"in {title}": ["a", "b"]}).to_excel(writer, sheet_name=title, index=False)
    user.press("Upload", {"months.xlsx": book.getvalue()})
    assert list(user.options("Column")) == ["in March"]
    assert list(user.fill("Sheet", "April").options("Column")) == ["in April"]
    assert "months.xlsx, sheet April (" in user.fill("Column", "in April").press("Count").text


@pytest.mark.parametrize(
    ("name", "problem"),
    [("../beyond.csv", "leads outside"), ("gone.csv", "no longer there"), ("bad.xlsx", "bad.xlsx")],
)
def test_a_file_that_cant_be_read_leaves_the_form(tmp_path, name, problem):
    (tmp_path / "root").mkdir()
    (tmp_path / "beyond.csv").write_text("secret\n1\n")
    (tmp_path / "root" / "bad.xlsx").write_text("no workbook")
    user = Visitor(tmp_path / "root", f"/count?count={name}")
    assert problem in user.text
    assert user.buttons("Upload")
    assert not user.options("Column")


def test_the_end_of_a_run_changes_neither_source_nor_answer(tmp_path):
    tables = {
        "sites": {"site": ["Shop", "Town"], "kind": ["warehouse", "customer"]},
        "products": {"product": ["Bun"]},
        "lanes": {"origin": ["Shop"], "destination": ["Town"], "transit": ["0"]},
        "inventory": {"site": ["Shop"], "product": ["Bun"], "policy": ["none"], "initial": [900]},
        "demand": {"customer": ["Town"], "product": ["Bun"], "quantity": ["5"]},
    }
    model = twin.load({name: pd.DataFrame(cells) for name, cells in tables.items()})
    scenarios.run(model, replications=2, out=tmp_path / "first")
    user = Visitor(tmp_path, "/count").fill("Column", "fill_rate").press("Count")
    assert results_topic("run") not in user.drawings["_form"]["revisions"]
    text = user.text[user.text.index(" rows.") - 4 :]
    scenarios.run(model, replications=3, out=tmp_path / "second")
    assert user.reload().value("File") == "/first:baseline"
    assert len(user.options("File")) == 2
    assert user.text.endswith(text)


def test_a_message_names_a_columns_field():
    assert fields.as_field("columns", {"match.time": "TITLE"}) == "the field “Match time column”"
    assert fields.as_field("quantity", None) == "the field “Quantity column”"
    assert fields.on_form({"date": "Taken on"})("date", None) == "the field “Taken on”"


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_the_first_rows_are_those_of_the_whole_table(tmp_path, ending):
    table = pd.DataFrame({"item": [f"P{number}" for number in range(200)], "units": range(200)})
    file = tmp_path / f"long.{ending}"
    {"csv": table.to_csv, "xlsx": table.to_excel, "parquet": table.to_parquet}[ending](file, index=False)
    assert toolkit.first_rows(file).to_numpy().tolist() == [[f"P{number}", str(number)] for number in range(10)]


def test_in_a_browser_an_answer_outlasts_a_reload_but_not_another_file(browser, tmp_path):
    (tmp_path / "other.csv").write_text("mode\nrail\n")
    with served(browser, tmp_path, "/count", width=390) as page:
        upload(page, "Upload", {"trips.csv": TRIPS})
        choose(page, "count.of", "mode")
        choose(page, "count.equal", "sea")
        press(page, "Count")
        choose(page, "count.day_first", "Day first")
        press(page, "Count")
        page.wait_for_url("**count.answer=*")
        page.reload()
        says(page, "2 rows.")
        assert overflow(page) == 0
        choose(page, "count", "other.csv")
        says(page, "Choose a file.")
        assert field(page, "count.of").input_value() == ""
        page.go_back()
        settle(page)
        says(page, "2 rows.")
