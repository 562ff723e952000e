"""The process that a Job starts. It reads one order, answers in lines of JSON, and stops when nobody listens.

No thread may wait on standard input. On Windows a read that is pending there blocks the loading of native libraries,
such as NumPy's and SciPy's (numpy issue 24290).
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


class _Answers:
    """Takes over standard output, so that whatever a SimPy process prints can't pass for an answer."""

    def __init__(self) -> None:
        self._pipe = os.dup(1)
        self._lock = threading.Lock()
        os.dup2(2, 1)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")

    def send(self, **answer: object) -> bool:
        """Returns whether the server still listens."""
        line = f"{json.dumps(answer)}\n".encode()
        try:
            with self._lock:
                while line:
                    written = os.write(self._pipe, line)
                    line = line[written:]
        except OSError:
            return False
        return True


def _stop_when_unheard(answers: _Answers) -> None:
    while answers.send():
        time.sleep(PULSE_SECONDS)
    _thread.interrupt_main()
    time.sleep(GRACE_SECONDS)
    os._exit(1)


def _work(order: dict[str, Any], answers: _Answers) -> Path:
    import scenarios
    import twin
    from dashboard import studies

    def report(stage: str, done: int = 0, planned: int = 0) -> None:
        answers.send(stage=stage, done=done, planned=planned)

    report("Preparing the engine")
    twin.compile_engine()
    runs, results = (
        Path(order["runs"]),
        scenarios.Results.open(order["results"]) if order["results"] else None,
    )
    if results and order["study"] == "replay":
        report("Replaying")
        return studies.replay(results, order["scenario"], order["options"]["replication"], runs)
    report("Reading the model")
    model = results.model(order["scenario"]) if results else twin.load(order["model"])
    if not results:
        model = model.scenario(order["scenario"] or twin.BASELINE)
    return studies.run_study(order["study"], model, order["options"], runs, report)


def main() -> None:
    order = json.loads(sys.stdin.readline() or "null") or sys.exit()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    answers = _Answers()
    try:
        threading.Thread(target=_stop_when_unheard, args=(answers,), daemon=True).start()
        import twin

        try:
            ending = {"result": str(_work(order, answers))}
        except (twin.InputError, OSError) as error:
            ending = {"error": str(error)}
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        answers.send(**ending)
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
