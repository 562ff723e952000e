"""Where a replication runs never changes it."""

import os
import signal
import subprocess
import sys

import distributed
import loky
import pandas as pd
import psutil
import pytest
from networks import random_network
from support import SHOP, newsvendor, write

import scenarios
import twin
from scenarios.workers import Pools, schedule
from scenarios.workers import cluster as dask_side

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


@pytest.fixture(scope="module")
def model():
    return twin.load(
        random_network(5), {"scenarios": {"slow": {"edits": [{"table": "lanes", "set": {"transit_time": 3}}]}}}
    )


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=50
    ) as running:
        yield running


def test_threads_processes_and_a_cluster_agree_to_the_bit(model, cluster):
    def idle(sim):
        yield sim.env.timeout(1)

    alone = scenarios.compare(model, 40, workers=1)
    for options in (
        {"workers": 2},
        {"workers": 2, "processes": {"idle": idle}},
        {"cluster": cluster.scheduler_address, "processes": {"idle": idle}},
    ):
        results = scenarios.compare(model, 40, **options)
        for name in ("kpis", "days", "shortages"):
            pd.testing.assert_frame_equal(getattr(results, name), getattr(alone, name), check_exact=True)


def test_a_design_that_moves_to_processes_gives_the_same(monkeypatch):
    model = newsvendor(levers={"stock": {"table": "inventory", "set": "initial", "range": [80, 140]}})
    monkeypatch.setattr(schedule, "SPAWN_SECONDS", 0)
    one, two = (scenarios.sweep(model, points=20, replications=2, workers=count).kpis for count in (1, 2))
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_the_default_is_the_cores_that_a_quota_allows(model, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)), raising=False)
    monkeypatch.setattr(loky.backend.context, "_cpu_count_cgroup", lambda _: 3)
    assert Pools(None, None).count == 3
    assert Pools(None, 5).count == 5


def test_workers_end_with_a_killed_batch_though_their_parents_id_stays(tmp_path):
    # As on Windows.
    (tmp_path / "sitecustomize.py").write_text("import os\nos.getppid = lambda first=os.getppid(): first", "utf-8")
    script = (
        "import os, sys, time, scenarios, twin\n"
        "def linger(sim):\n"
        "    print(os.getpid(), flush=True)\n"
        "    yield time.sleep(600)\n"
        "scenarios.run(twin.load(sys.argv[1]), 8, workers=2, processes={'linger': linger})"
    )
    command = [sys.executable, "-c", script, write(tmp_path / "chain", SHOP)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as batch:
        worker = psutil.Process(int(batch.stdout.readline()))
        children = psutil.Process(batch.pid).children(recursive=True)
        assert worker in children
        batch.kill()
        try:
            # Every worker holds the output open for as long as it lives.
            batch.communicate(timeout=60)
        except subprocess.TimeoutExpired:
            for child in children:
                child.kill()
            raise


def test_a_batch_outlives_its_cluster_workers(model, cluster, tmp_path):
    with distributed.Client(cluster, set_as_default=False) as client:
        victims = list(client.run(os.getpid).values())

    def kill(done, planned):
        if victims and done > planned // (2 * len(victims) + 1):
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    results = scenarios.run(model, 600, cluster=cluster.scheduler_address, out=tmp_path, progress=kill)
    assert not victims
    pd.testing.assert_frame_equal(results.kpis, scenarios.run(model, 600).kpis, check_exact=True)


def test_a_cluster_with_no_workers_or_no_scheduler_is_an_error(model, monkeypatch):
    monkeypatch.setattr(dask_side, "PATIENCE_SECONDS", 0.5)
    monkeypatch.setattr(dask_side, "CONNECT_SECONDS", 1)
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0") as empty:
        address = empty.scheduler_address
        with pytest.raises(ConnectionError, match="no workers"):
            scenarios.run(model, 2, cluster=address)
    with pytest.raises(twin.InputError, match="no Dask scheduler"):
        scenarios.run(model, 2, cluster=address)


def test_the_size_of_chunks_changes_no_bit_of_a_shortage_forecast(monkeypatch):
    model = twin.load(random_network(1))
    busier = {"busier": {"edits": [{"table": "demand", "scale": {"quantity": 1.1}}]}}
    forecasts = []
    for seconds in (1e-9, 1e3):
        monkeypatch.setattr(schedule, "CHUNK_SECONDS", seconds)
        results = scenarios.compare(model, 12, scenario=busier, workers=1)
        forecasts.append(results.shortage_forecast())
    assert forecasts[0].equals(forecasts[1])
