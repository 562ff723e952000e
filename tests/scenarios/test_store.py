"""Results are saved whole, resumed exactly, and never mixed."""

import json
import os
import shutil
import subprocess
import sys
import time

import openpyxl
import pandas as pd
import pytest
from networks import random_network
from support import SHOP, build, newsvendor, write

import scenarios
import twin
from scenarios.store import memory

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")
BUSY = SHOP | {
    "settings": "setting,value; horizon,200",
    "supply": "supplier,product,lead_time; S,P,exponential(2)",
    "inventory": "site,product,policy,order_up_to; DC,P,base_stock,110",
    "demand": "customer,product,interval; C,P,exponential(0.02)",
}


@pytest.fixture(scope="module")
def model():
    return twin.load(random_network(5))


def assert_same(one, other):
    for name in one.manifest["tables"] + one.manifest["findings"]:
        pd.testing.assert_frame_equal(getattr(one, name), getattr(other, name), check_exact=True)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def stop_after(count):
    def progress(done, planned):
        if done >= count:
            raise KeyboardInterrupt

    return progress


def test_saved_results_open_whole_here_and_in_pandas(model, tmp_path):
    scenarios.run(model, 9, out=tmp_path, trace=True)
    saved = scenarios.Results.open(tmp_path)
    assert_same(saved, scenarios.run(model, 9, trace=True))
    for name in ("kpis", "days", "events"):
        pd.testing.assert_frame_equal(
            pd.read_parquet(tmp_path / f"{name}.parquet").astype(object), getattr(saved, name).astype(object)
        )


def test_what_outgrows_memory_goes_to_a_temporary_folder(model, monkeypatch):
    whole = scenarios.run(model, 30)
    monkeypatch.setattr(memory, "MAX_BYTES", 1)
    assert_same(scenarios.run(model, 30), whole)


@pytest.mark.parametrize("size", [1, 7, 100])
def test_a_scan_gives_whole_replications(model, tmp_path, size):
    scenarios.run(model, 4, out=tmp_path)
    results = scenarios.run(model, 20, out=tmp_path)
    windows = [window.to_pandas() for window in results.scan("misses", "baseline", size=size)]
    assert len(windows) == -(-20 // size)
    assert all((window.replication // size == place).all() for place, window in enumerate(windows))
    assert pd.concat(windows).units.tolist() == results.misses.units.tolist()


@pytest.mark.parametrize(
    "study",
    [
        lambda model, **options: scenarios.run(model, 40, **options),
        lambda model, **options: scenarios.run(model, precision={"fill_rate": 0.002}, **options),
        lambda model, **options: scenarios.stress(model, 9, 20, 12, **options),
        lambda model, **options: scenarios.reverse_stress(model, {"fill_rate": 0.6}, 20, 6, **options),
        lambda model, **options: scenarios.bottlenecks(model, 20, **options),
    ],
)
def test_an_interrupted_study_goes_on_where_it_stopped(study, tmp_path):
    model, told = build(BUSY), []
    with pytest.raises(KeyboardInterrupt):
        study(model, out=tmp_path, progress=stop_after(15), workers=1)
    with pytest.raises(twin.InputError, match="unfinished"):
        scenarios.Results.open(tmp_path)
    study(model, out=tmp_path, progress=lambda done, planned: told.append(done))
    assert told[0] > 0
    assert_same(scenarios.Results.open(tmp_path), study(model))


def test_more_replications_extend_a_run_and_a_lost_file_is_made_again(tmp_path):
    scenarios.compare(newsvendor(), 5, out=tmp_path)
    assert_same(scenarios.compare(newsvendor(), 12, out=tmp_path), scenarios.compare(newsvendor(), 12))
    min((tmp_path / "days.parquet").iterdir()).unlink()
    with pytest.raises(twin.InputError, match="is missing"):
        _ = scenarios.Results.open(tmp_path).days
    assert_same(scenarios.compare(newsvendor(), 12, out=tmp_path), scenarios.compare(newsvendor(), 12))


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"seed": 1}, "the seed"),
        ({"replications": 2}, "already holds 3"),
        ({"scenario": "more"}, "the scenarios"),
        ({"trace": True}, "the tables kept"),
        ({"model": newsvendor().edited({"table": "supply", "set": {"lead_time": 6}}, name="late")}, "the scenarios"),
        ({"model": build(SHOP)}, r"the model's tables \(.*inventory"),
    ],
)
def test_another_run_leaves_results_untouched(tmp_path, other, message):
    scenarios.run(newsvendor(), 3, out=tmp_path)
    before = contents(tmp_path)
    with pytest.raises(twin.InputError, match=message):
        scenarios.run(**{"model": newsvendor(), "replications": 3, "out": tmp_path} | other)
    assert contents(tmp_path) == before


SETTINGS = {"units": 5}


def shopper(sim):
    yield sim.env.timeout(0.5)
    sim.site("C").order("P", SETTINGS["units"])


def test_a_process_that_has_changed_is_noticed(tmp_path, monkeypatch):
    options = {"out": tmp_path, "workers": 1}
    scenarios.run(newsvendor(), 2, processes={"shopper": shopper}, **options)
    scenarios.run(newsvendor(), 3, processes={"shopper": shopper}, **options)
    with pytest.raises(twin.InputError, match="code of the SimPy processes"):
        scenarios.run(newsvendor(), 4, processes={"shopper": lambda sim: shopper(sim)}, **options)
    with pytest.raises(twin.InputError, match="the process shopper"):
        scenarios.Results.open(tmp_path).replay(1)
    monkeypatch.setitem(SETTINGS, "units", 6)
    with pytest.raises(twin.InputError, match="no longer comes out the same"):
        scenarios.run(newsvendor(), 4, processes={"shopper": shopper}, **options)


def test_a_run_that_saved_nothing_gives_way(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        scenarios.run(build(BUSY), 3, out=tmp_path, progress=stop_after(0))
    scenarios.run(newsvendor(), 3, out=tmp_path)
    assert scenarios.Results.open(tmp_path).model().digest == newsvendor().digest


def test_two_runs_never_write_at_once(tmp_path):
    def intrude(done, planned):
        with pytest.raises(twin.InputError, match="Another run is writing"):
            scenarios.run(newsvendor(), 3, out=tmp_path)

    assert len(scenarios.run(newsvendor(), 3, out=tmp_path, progress=intrude).kpis) == 3


@pytest.mark.parametrize("name", ["lanes.csv", "mine.parquet"])
def test_results_never_land_among_other_tables(model, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(twin.InputError, match="other tables"):
        scenarios.run(model, 1, out=tmp_path)


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 999}', "newer"), ('{"format": 1}', "isn't ours"), ("[", "isn't ours")]
)
def test_a_manifest_that_is_newer_or_not_ours_is_refused(tmp_path, text, message):
    (tmp_path / "manifest.json").write_text(text)
    for attempt in (scenarios.Results.open, lambda out: scenarios.run(newsvendor(), out=out)):
        with pytest.raises(twin.InputError, match=message):
            attempt(tmp_path)


def test_a_replication_replays_from_the_results_alone(tmp_path):
    chain = write(tmp_path / "chain", BUSY)
    (chain / "products.csv").write_text("product;price\nP;1,5\n")
    (chain / "scenarios.yaml").write_text(
        "scenarios: {lean: {cost: {per_day: 3}, edits: [{table: inventory, scale: {order_up_to: 0.5}}]}}"
    )
    model = twin.load(chain).edited({"table": "supply", "scale": {"lead_time": 1.1}})
    scenarios.compare(model, 8, seed=3, out=tmp_path / "out")
    shutil.rmtree(chain)
    results = scenarios.Results.open(tmp_path / "out")
    assert results.model("lean").digest == model.scenario("lean").digest
    worst = results.worst("fill_rate", "lean")
    again = results.replay(worst, "lean")
    pd.testing.assert_frame_equal(
        again.kpis, results.kpis.loc[[results.kpis.fill_rate.idxmin()]].reset_index(drop=True)
    )
    assert again.events.query("event == 'customer_order'").quantity.sum() == again.kpis.ordered_units[0]
    with pytest.raises(twin.InputError, match="from 0 to 7"):
        results.replay(8)


def command(tmp_path, replications):
    return [
        sys.executable,
        "-m",
        "twin_cli",
        "run",
        write(tmp_path / "chain", BUSY),
        "-n",
        str(replications),
        "--out",
        tmp_path / "out",
    ]


def assert_resumes(tmp_path):
    """To somewhat more than was saved."""
    count = 20 + max((int(file.stem[-9:]) for file in (tmp_path / "out").glob("kpis.parts/*.parquet")), default=0)
    subprocess.run(command(tmp_path, count), check=True, capture_output=True)
    assert_same(scenarios.Results.open(tmp_path / "out"), scenarios.run(build(BUSY), count))
    assert len(pd.read_parquet(tmp_path / "out/days.parquet")) == 200 * count


def test_a_run_resumes_after_it_is_killed(tmp_path):
    with subprocess.Popen(command(tmp_path, 10**7)) as process:
        while not list((tmp_path / "out").glob("kpis.parts/*.parquet")):
            assert process.poll() is None
            time.sleep(0.3)
        process.kill()
    assert_resumes(tmp_path)


@posix_only
def test_a_run_resumes_after_the_disk_fills(tmp_path):
    scenarios.run(build(BUSY), 5, out=tmp_path / "out")
    limited = ["sh", "-c", 'ulimit -f 200 && exec "$@"', "sh", *command(tmp_path, 10**7)]
    done = subprocess.run(limited, capture_output=True, text=True)
    assert done.returncode == 2 and "Traceback" not in done.stderr and "same command" in done.stderr
    assert scenarios.Results.open(tmp_path / "out").replications == 5
    assert_resumes(tmp_path)


def test_exports_hold_the_figures_and_keep_text_as_text(tmp_path):
    name = "=HYPERLINK(1)"
    model = build(
        BUSY,
        sites=f"site,kind; S,supplier; {name},warehouse; C,customer",
        lanes="origin,destination; S,kind=warehouse; kind=warehouse,C",
        inventory="site,product,policy,order_up_to; *,P,base_stock,90",
    )
    results = scenarios.run(model, 3)
    results.export(tmp_path / "csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "csv/kpis.csv"), results.kpis, check_dtype=False)
    assert set(pd.read_csv(tmp_path / "csv/stocks.csv").site) == {f"\N{NO-BREAK SPACE}{name}"}
    assert pd.read_csv(tmp_path / "csv/days.csv").date[0] == "2027-01-04"
    results.export(tmp_path / "all.xlsx")
    pd.testing.assert_frame_equal(
        pd.read_excel(tmp_path / "all.xlsx", "kpis", engine="openpyxl"), results.kpis, check_dtype=False
    )
    cell = openpyxl.load_workbook(tmp_path / "all.xlsx")["shortage_forecast"]["C2"]
    assert (cell.value, cell.data_type) == (name, "s")
    with pytest.raises(twin.InputError, match="exists already"):
        results.export(tmp_path / "all.xlsx")


def test_a_sheet_is_never_cut_short(tmp_path):
    results = scenarios.run(build(SHOP, settings="setting,value; horizon,30000"), 36)
    with pytest.raises(twin.InputError, match="more rows than a sheet holds"):
        results.export(tmp_path / "days.xlsx", ["days"])
    assert not list(tmp_path.iterdir())


def test_the_manifest_names_what_made_the_results(tmp_path):
    scenarios.run(newsvendor(), 2, seed=9, out=tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["format"], manifest["seed"], manifest["inputs"]) == (1, 9, newsvendor().table_digests)
    assert twin.load(tmp_path / manifest["model"]).scenarios == newsvendor().scenarios
    assert {"chaintwin", "numpy"} <= manifest["versions"].keys()
