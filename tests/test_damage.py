"""A saved file that is damaged gives an error that names it, or changes no figure."""

import random
import shutil
from pathlib import Path

import pandas as pd
import pytest
from support import newsvendor

import analytics
import flows
import optimizer
import scenarios
import twin
from dashboard.digest import Digest
from dashboard.workspace import Workspace

RELEASED = Path(__file__).parent / "released/0.1.0"


def damaged(content):
    middle = len(content) // 2
    return [b"", content[:middle], content[:8] + bytes(middle) + content[8 + middle :], b"[]"]


def read_all(folder):
    results = scenarios.Results.open(folder)
    results.model()
    return {name: getattr(results, name) for name in [*results.manifest["tables"], *results.manifest["findings"]]}


@pytest.fixture
def saved(tmp_path):
    scenarios.run(newsvendor(), 3, out=tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize(
    "pattern",
    ["manifest.json", "kpis.parts/*", "days.parquet/*", "model-as-run/sites.parquet", "model-as-run/scenarios.yaml"],
)
def test_damaged_results_name_the_file(saved, pattern):
    file = min(saved.glob(pattern))
    for content in damaged(file.read_bytes()):
        file.write_bytes(content)
        with pytest.raises(twin.InputError, match=f"{file.name} is damaged"):
            read_all(saved)


def test_a_changed_bit_never_changes_a_figure(saved):
    file, chance = min(saved.glob("days.parquet/*")), random.Random(1)
    whole, days = file.read_bytes(), scenarios.Results.open(saved).days
    footer = len(whole) - 8 - int.from_bytes(whole[-8:-4], "little")
    for place in chance.sample(range(footer), 60):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 1 << chance.randrange(8)]) + whole[place + 1 :])
        try:
            pd.testing.assert_frame_equal(scenarios.Results.open(saved).days, days)
        except twin.InputError as error:
            assert file.name in str(error)


def test_the_same_run_mends_its_model(saved):
    (saved / "model-as-run/scenarios.yaml").write_text("")
    assert scenarios.run(newsvendor(), 3, out=saved).model().scenarios == newsvendor().scenarios


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("stress/stress.parquet", lambda file: read_all(file.parent)),
        ("results/model-as-run/sites.parquet", lambda file: read_all(file.parents[1])),
        ("surrogate/nets.parquet", lambda file: scenarios.Surrogate(file.parent)),
        ("net.json", analytics.Net.open),
        ("store.json", analytics.Monitor.open),
        ("flow/.flow/flow.yaml.json", lambda file: flows.lineage(file.parents[1] / "flow.yaml")),
    ],
)
def test_every_other_format_names_the_file(tmp_path, name, read):
    file = shutil.copytree(RELEASED, tmp_path / "saved") / name
    for content in damaged(file.read_bytes()):
        file.write_bytes(content)
        with pytest.raises(twin.InputError, match=file.name):
            read(file)


@pytest.mark.parametrize(
    "name", ["plan/plan.csv", "plan/inventory.csv", "plan/outcome.csv", "surrogate/model-as-run/scenarios.yaml"]
)
def test_an_emptied_or_lost_file_is_not_taken_for_one_with_nothing_in_it(tmp_path, name):
    saved = shutil.copytree(RELEASED, tmp_path / "saved")
    model = twin.load(saved / "model")
    file = saved / name
    for damage in (lambda: file.write_bytes(b""), file.unlink):
        damage()
        with pytest.raises(twin.InputError, match=file.name):
            optimizer.with_plan(model, saved / "plan")
            scenarios.Surrogate.of(model, saved / "surrogate")


def test_a_damaged_digest_is_worked_out_again(saved, tmp_path):
    results = scenarios.Results.open(saved)
    series = Digest(results, tmp_path / "cache").tables("baseline")["series"]
    [file] = tmp_path.glob("cache/*/*/series.parquet")
    for content in [*damaged(file.read_bytes()), None]:
        file.unlink() if content is None else file.write_bytes(content)
        pd.testing.assert_frame_equal(Digest(results, tmp_path / "cache").tables("baseline")["series"], series)
        assert len(pd.read_parquet(file)) == len(series)


def test_the_dashboard_tells_of_results_that_it_cannot_open(saved, tmp_path):
    (saved / "manifest.json").write_text("{")
    (tmp_path / "manifest.json").write_text('{"name": "a web page"}')
    archive = Workspace(tmp_path).archive
    assert list(archive.faults()) == ["out"]
    with pytest.raises(twin.InputError, match=r"manifest\.json is damaged"):
        archive.find("out")
