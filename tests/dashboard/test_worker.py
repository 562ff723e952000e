"""The process behind a job: how it stops, and that it never waits on its input."""

import json
import subprocess
import sys
import time

from support import SHOP, write

from dashboard.workspace.tasks import Task, TaskProcess

ENDLESS = {"replications": 10**6}


def endless_model(folder):
    return write(folder / "chain", SHOP, demand="customer,product,interval; C,P,1 s")


def test_a_worker_needs_no_open_input_and_stops_when_its_server_has_gone(tmp_path):
    order = {"model": str(endless_model(tmp_path)), "runs": str(tmp_path / "runs"), "study": "run", "options": ENDLESS}
    order |= {"results": "", "scenario": ""}
    # On Windows, a native library can't load while a read is pending on the input. Here any second read fails.
    script = "import os, sys; from dashboard import worker; read = sys.stdin.readline\n"
    script += "class Once:\n    def readline(self): line = read(); os.close(0); os.open(os.devnull, os.O_WRONLY); return line\n"
    script += "sys.stdin = Once(); worker.main()"
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], encoding="utf-8", **pipes) as worker:
        try:
            print(json.dumps(order), file=worker.stdin, flush=True)
            assert any(json.loads(line).get("done") for line in worker.stdout)
            worker.stdout.close()
            assert worker.wait(60) == 0
            assert "Traceback" not in worker.stderr.read()
        finally:
            worker.kill()


def test_a_cancelled_job_ends_by_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("dashboard.workspace.tasks.GRACE_SECONDS", 60)
    files = {file.name: file.read_bytes() for file in endless_model(tmp_path).iterdir()}
    ended = []
    job = TaskProcess(Task("The run", "run", ENDLESS), files, "chain", tmp_path / "runs", ended.append)
    while job.is_running and not job.done:
        time.sleep(0.05)
    job.cancel()
    assert (ended, job.error, job.result, job.is_running) == ([job], "", "", False)
    assert job._process.returncode == 0
