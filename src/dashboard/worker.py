"""The process that a Job starts. It reads one order, and answers in lines of JSON."""

import _thread
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import Any, TextIO

GRACE_SECONDS = 10


def _stop_when_input_ends() -> None:
    while os.read(sys.stdin.fileno(), 1024):
        pass
    _thread.interrupt_main()
    time.sleep(GRACE_SECONDS)
    os._exit(1)


def _work(order: dict[str, Any], answers: TextIO) -> Path:
    import scenarios
    import twin
    from dashboard import studies

    def report(stage: str, done: int = 0, planned: int = 0) -> None:
        print(json.dumps({"stage": stage, "done": done, "planned": planned}), file=answers, flush=True)

    report("Preparing the engine")
    twin.compile_engine()
    runs, results = Path(order["runs"]), scenarios.Results.open(order["results"]) if order["results"] else None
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
    # Whatever a SimPy process prints mustn't pass for an answer.
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)
        threading.Thread(target=_stop_when_input_ends, daemon=True).start()
        try:
            import twin

            try:
                ending = {"result": str(_work(order, answers))}
            except (twin.InputError, OSError) as error:
                ending = {"error": str(error)}
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            print(json.dumps(ending), file=answers, flush=True)
        except KeyboardInterrupt:
            pass


if __name__ == "__main__":
    main()
