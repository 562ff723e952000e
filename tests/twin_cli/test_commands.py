import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from support import SHOP, write
from typer.testing import CliRunner

from twin_cli import app

ROOT = Path(__file__).parents[2]


def twin(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def test_new_check_and_run(tmp_path):
    chain, out = tmp_path / "chain", tmp_path / "out"
    assert twin("new", chain).exit_code == 0
    assert twin("new", chain).exit_code == 2
    checked = twin("check", chain)
    assert "has no faults" in checked.stdout and not checked.stderr
    document = json.loads(twin("run", chain, "--replications", 5, "--seed", 3, "--out", out, "--json").stdout)
    kpis = pd.read_parquet(out / "kpis.parquet")
    assert kpis.replication.tolist() == [0, 1, 2, 3, 4]
    assert document["kpis"]["baseline"]["profit"]["mean"] == pytest.approx(kpis.profit.mean())


def test_the_demo_shows_the_risk(tmp_path):
    shown = twin("demo", "--replications", 2, "--no-dashboard", "--out", tmp_path).stdout
    assert all(word in shown for word in ("Fill rate", "Profit", "95%", "P5", "P50", "P95"))


@pytest.mark.parametrize("command", ["check", "run"])
def test_bad_input_exits_with_2_and_names_the_place(tmp_path, command):
    done = twin(command, write(tmp_path, SHOP, demand="customer,product,due_in; C,P,soon"), "--json")
    assert done.exit_code == 2
    assert "error: demand.csv, row 2, column due_in: 'soon' is not a length of time" in done.stderr
    assert json.loads(done.stdout)["faults"][0]["row"] == 2


def test_a_scenario_with_a_process_of_ones_own_and_a_trace(tmp_path):
    model = write(tmp_path / "chain", SHOP, demand="customer,product,quantity; C,P,0")
    (model / "scenarios.yaml").write_text("scenarios: {busy: {processes: {shop: {units: 7}}}}")
    (tmp_path / "mine.py").write_text(
        "def shop(sim, units):\n    yield sim.env.timeout(1)\n    sim.site('C').order('P', units)\n"
    )
    options = "--scenario", "baseline", "--scenario", "busy", "-n", 2, "--workers", 1, "--out", tmp_path / "out"
    assert "There is no process 'shop'" in twin("run", model, *options).stderr
    twin("run", model, *options, "--process", f"{tmp_path / 'mine.py'}:shop", "--trace", "--daily-by", "site")
    assert pd.read_parquet(tmp_path / "out/kpis.parquet").ordered_units.tolist() == [0, 0, 7, 7]
    assert pd.read_parquet(tmp_path / "out/events.parquet").query("event == 'customer_order'").time.tolist() == [1, 1]
    assert set(pd.read_parquet(tmp_path / "out/days.parquet").site) == {"DC", "S"}


def test_check_covers_the_scenarios(tmp_path):
    (write(tmp_path, SHOP) / "scenarios.yaml").write_text(
        "scenarios:\n  slow:\n    edits:\n      - {table: supply, set: {lead_time: soon}}\n"
    )
    done = twin("check", tmp_path)
    assert done.exit_code == 2
    assert "scenarios.yaml, line 4, column lead_time: in supply, 'soon' is not a length of time" in done.stderr


def test_a_name_is_shown_as_text(tmp_path):
    shown = twin("run", write(tmp_path, SHOP, settings="setting,value; name,[/b]\x1b[2J"), "-n", 1).stdout
    assert "[/b]\\x1b[2J" in shown


@pytest.mark.parametrize("code_page", ["cp1252", "ascii"])
def test_piped_output_is_utf8_whatever_the_code_page(tmp_path, code_page):
    settings = "setting,value; horizon,20; currency,zł; name,Łódź − Чай"
    model = write(tmp_path / "chain", SHOP, settings=settings, demand="customer,product; C,P")

    def piped(*arguments):
        command = [sys.executable, "-m", "twin_cli", *arguments]
        environment = os.environ | {"PYTHONIOENCODING": code_page}
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")

    shown = piped("run", model, "-n", "2")
    assert shown.returncode == 0
    assert "zł" in shown.stdout and "Łódź − Чай" in shown.stdout
    assert shown.stdout == twin("run", model, "-n", 2).stdout
    refused = piped("run", model, "--scenario", "Łódź", "--json")
    assert refused.returncode == 2
    assert "Łódź" in refused.stderr and "Łódź" in json.loads(refused.stdout)["error"]


def test_a_process_prints_utf8_from_a_worker_too(tmp_path):
    model = write(tmp_path / "chain", SHOP)
    script = tmp_path / "own.py"
    script.write_text("def quote(sim):\n    print('5 zł', flush=True)\n    yield sim.env.timeout(1)\n", "utf-8")
    options = ["-n", "2", "--workers", "2", "--process", f"{script}:quote"]
    command = [sys.executable, "-m", "twin_cli", "run", model, *options]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    shown = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert (shown.returncode, shown.stdout.count("5 zł")) == (0, 2), shown.stderr


def test_help_loads_no_heavy_library():
    script = "import sys, twin_cli; twin_cli.app(['--help'], standalone_mode=False); assert not {'pandas', 'numba', 'numpy'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_stops_a_run_that_would_take_hours(tmp_path, workers):
    model = write(tmp_path / "chain", SHOP, demand="customer,product,interval; C,P,0.001 s")
    # A process that was started in the background ignores the signal, and so would its children.
    script = "import signal, twin_cli; signal.signal(signal.SIGINT, signal.default_int_handler); twin_cli.main()"
    command = [sys.executable, "-c", script, "run", model, "--workers", str(workers), "--out", tmp_path / "out"]
    with subprocess.Popen(command) as process:
        try:
            while not (tmp_path / "out").exists():
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.5)
            process.send_signal(signal.SIGINT)
            assert process.wait(20) == 130
        finally:
            process.kill()
    assert not list((tmp_path / "out").glob("*/*.draft"))


def test_the_wheel_runs_the_demo_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert {"report.html", "shell.css"} <= {file.name for file in (tmp_path / "site/dashboard").rglob("*")}
    script = "import twin, twin_cli; print(twin.__file__); twin_cli.app(['demo', '-n', '2', '--no-dashboard'])"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    first, second = (
        subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True)
        for _ in range(2)
    )
    assert str(tmp_path) in first.stdout and "Fill rate" in first.stdout
    assert "Compiling" in first.stderr and "Compiling" not in second.stderr
    assert first.stdout == second.stdout


def test_it_imports_where_the_engine_cant_be_cached(tmp_path):
    (tmp_path / "file").touch()
    blocked = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "file/cache"),
    }
    done = subprocess.run(
        [sys.executable, "-c", "import twin"], env=os.environ | blocked, capture_output=True, text=True
    )
    assert done.returncode == 0 and "NUMBA_CACHE_DIR" in done.stderr
