"""No command replaces a file that it didn't make, and each can be run again."""

import pytest
from support import SHOP, write
from typer.testing import CliRunner

import optimizer
import twin
from twin_cli import app

MINE = "# mine\n"


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)))


@pytest.fixture
def model(tmp_path):
    tables = {
        "products": "product,price; +Plus,3",
        "supply": "supplier,product,lead_time,unit_cost; S,+Plus,2,1",
        "demand": "customer,product,quantity; C,+Plus,10",
        "inventory": "site,product,policy,order_up_to; DC,+Plus,base_stock,15",
    }
    folder = write(tmp_path / "model", SHOP | tables)
    (folder / "scenarios.yaml").write_text(
        "scenarios: {more: {cost: {per_day: 1}, edits: [{table: inventory, set: {order_up_to: 50}}]}}"
    )
    return folder


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("recommend", "recommended.yaml"),
        ("recommend", "gains.parquet"),
        ("run", "manifest.json"),
        ("plan --bucket 5", "outcome.csv"),
        ("plan --bucket 5", "Plan.csv"),
        ("plan --bucket 5", "plan.csv outcome.csv"),
        ("plan --bucket 5 --rounds 1", "outcome.csv"),
        ("tune --stock", "inventory.csv"),
    ],
)
def test_a_users_file_is_refused_before_the_work(model, tmp_path, command, names):
    (out := tmp_path / "out").mkdir()
    for name in names.split():
        (out / name).write_text(MINE)
    assert run(*command.split(), model, "-n", 2, "--out", out).exit_code == 2
    assert {file.name: file.read_text() for file in out.iterdir()} == dict.fromkeys(names.split(), MINE)


def test_a_recommendation_can_be_repeated_until_it_is_edited(model, tmp_path):
    command = "recommend", model, "-n", 2, "--workers", 1, "--out", tmp_path / "out"
    assert [run(*command).exit_code, run(*command).exit_code] == [0, 0]
    file = tmp_path / "out/recommended.yaml"
    file.write_text(edited := file.read_text() + MINE)
    assert "has been edited" in run(*command).stderr and file.read_text() == edited


def test_a_plan_keeps_its_names_and_says_where_an_edited_one_went(model, tmp_path):
    command = "plan", model, "--bucket", 5, "--out", tmp_path / "out"
    assert [run(*command).exit_code, run(*command).exit_code] == [0, 0]
    planned = optimizer.with_plan(twin.load(model), tmp_path / "out").scenario("plan")
    assert set(planned.tables["plan"]["product"]) == {"+Plus"}
    (tmp_path / "out/plan.csv").write_text(MINE)
    assert "previous-versions" in run(*command).stderr
    assert MINE in [file.read_text() for file in tmp_path.glob("out/previous-versions/*/plan.csv")]
    with pytest.raises(twin.InputError, match=r"holds a model|isn't from an earlier plan"):
        optimizer.write_plan(planned.tables, model)
