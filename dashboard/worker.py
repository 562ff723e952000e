"""The process that runs a task. It reads one, answers in lines of JSON, and stops when unheard.

No thread may wait on standard input. On Windows a read that is pending there blocks the loading
of native libraries, such as NumPy's and SciPy's (numpy issue 24290).
"""

import _thread
import io
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any

GRACE_SECONDS = 10
PULSE_SECONDS = 0.1


class _Replies:
    """Takes over standard output, so that what a SimPy process prints can't pass for a reply."""

    def __init__(self) -> None:
        self._pipe = os.dup(1)
        self._lock = threading.Lock()
        os.dup2(2, 1)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")

    def send(self, **reply: object) -> bool:
        """Returns whether the server still listens."""
        line = f"{json.dumps(reply)}\n".encode()
        try:
            with self._lock:
                while line:
                    written = os.write(self._pipe, line)
                    line = line[written:]
        except OSError:
            return False
        return True

    def progress(self, stage: str, done: int = 0, planned: int = 0) -> None:
        self.send(stage=stage, done=done, planned=planned)


def _stop_when_unheard(replies: _Replies) -> None:
    while replies.send():
        time.sleep(PULSE_SECONDS)
    _thread.interrupt_main()
    time.sleep(GRACE_SECONDS)
    os._exit(1)


def _work(task: dict[str, Any], replies: _Replies) -> Path:
    """`task` has the fields of a `Task`, and the folders of the `model` and of the `runs`."""
    import scenarios
    import twin
    from dashboard import running

    replies.progress("Preparing the engine")
    twin.compile_engine()
    runs = Path(task["runs"])
    scenario = task["scenario"]
    if task["study"] == "replay":
        replies.progress("Replaying")
        results = scenarios.Results.open(task["results"])
        return running.replay(results, scenario, task["options"]["replication"], runs)
    replies.progress("Reading the model")
    if task["results"]:
        model = scenarios.Results.open(task["results"]).model(scenario)
    else:
        model = twin.load(task["model"]).scenario(scenario or twin.BASELINE)
    return running.run_study(task["study"], model, task["options"], runs, replies.progress)


def _last_reply(task: dict[str, Any], replies: _Replies) -> dict[str, str]:
    import twin
    from dashboard.fields import as_field
    from twin import toolkit

    try:
        with toolkit.spelling_options(as_field):
            return {"result": str(_work(task, replies))}
    except (twin.InputError, OSError) as error:
        return {"error": str(error)}
    except MemoryError:
        return {"error": "There isn't enough memory. Use a smaller model, or a shorter horizon."}


def main() -> None:
    """Runs the task on the first line of standard input."""
    line = sys.stdin.readline()
    if not line:
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    replies = _Replies()
    try:
        threading.Thread(target=_stop_when_unheard, args=(replies,), daemon=True).start()
        last = _last_reply(json.loads(line), replies)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        replies.send(**last)
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
