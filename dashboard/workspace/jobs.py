"""Runs a study in a process of its own, so that pages stay quick and a run can be cancelled."""

import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

GRACE_SECONDS = 3


@dataclass(frozen=True)
class Request:
    """`study` is one of STUDIES, or replay; `options` are its keywords."""

    label: str
    study: str
    options: Mapping[str, Any] = field(default_factory=dict)
    results: str = ""
    """The folder to take the model from, instead of the open one."""
    scenario: str = ""


class Job:
    """`on_end` is called once it has ended, whichever way, and before `is_running` turns false."""

    def __init__(
        self,
        request: Request,
        files: Mapping[str, bytes],
        runs: Path,
        on_end: Callable[["Job"], None],
    ) -> None:
        self.request, self.stage, self.done, self.planned = request, "Starting", 0, 0
        self.result, self.error, self.is_cancelled, self.is_running = "", "", False, True
        scratch = tempfile.TemporaryDirectory(prefix="chaintwin-")
        for name, content in files.items():
            Path(scratch.name, name).write_bytes(content)
        order = json.dumps({"model": scratch.name, "runs": str(runs), **asdict(request)})
        # -P keeps the user's folder, where a file might be named like a library, off the import path.
        command = [sys.executable, "-P", "-m", "dashboard.worker"]
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )
        self._follower = threading.Thread(
            target=self._follow, args=(order, scratch, on_end), daemon=True
        )
        self._follower.start()

    def _follow(
        self, order: str, scratch: tempfile.TemporaryDirectory[str], on_end: Callable[["Job"], None]
    ) -> None:
        try:
            with scratch, self._process as process:
                assert process.stdin and process.stdout
                print(order, file=process.stdin)
                process.stdin.close()
                for line in process.stdout:
                    vars(self).update(json.loads(line))
                    if self.is_cancelled:
                        break
        except (OSError, ValueError):
            pass
        finally:
            if not (self.result or self.error or self.is_cancelled):
                self.error = (
                    f"The run stopped unexpectedly, with status {self._process.wait()}. It may "
                    "have run out of memory."
                )
            on_end(self)
            self.is_running = False

    def cancel(self) -> None:
        """The worker stops when its answers are no longer read, as it also does if the server dies."""
        self.is_cancelled = True
        self._follower.join(GRACE_SECONDS)
        self._process.kill()
        self._follower.join()
