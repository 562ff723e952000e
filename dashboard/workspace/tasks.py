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
# -P keeps the user's folder, where a file might be named like a library, off the import path.
_COMMAND = (sys.executable, "-P", "-m", "dashboard.worker")


@dataclass(frozen=True)
class Task:
    """A study that a page asks for.

    Attributes:
        label: What messages call it, such as "The stress test".
        study: Its name in `studies.STUDIES`.
        options: The study's options, as plain data.
        results: The folder to take the model from, instead of the open one.
        scenario: The scenario to study; by default, the baseline.
    """

    label: str
    study: str
    options: Mapping[str, Any] = field(default_factory=dict)
    results: str = ""
    scenario: str = ""


class TaskProcess:
    """A worker process that runs one task, and what it has last said.

    Args:
        task: What to run.
        files: The model's files, by name.
        title: What the results call the model, if its settings give no name. It suits a folder.
        runs: The folder that results go under.
        on_end: Is called once it has ended, whichever way, and before `is_running` turns false.

    Attributes:
        stage: What it is doing, of which `done` out of `planned` is finished.
        result: The folder or file that it made, once it has.
        error: Why it failed, if it did.
        is_dismissed: Whether a user has read that.
    """

    def __init__(
        self,
        task: Task,
        files: Mapping[str, bytes],
        title: str,
        runs: Path,
        on_end: Callable[["TaskProcess"], None],
    ) -> None:
        self.task = task
        self.stage = "Starting"
        self.done = 0
        self.planned = 0
        self.result = ""
        self.error = ""
        self.is_cancelled = False
        self.is_dismissed = False
        self.is_running = True
        self._on_end = on_end
        self._model = tempfile.TemporaryDirectory(prefix="chaintwin-")
        folder = Path(self._model.name, title)
        folder.mkdir()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        message = json.dumps({"model": str(folder), "runs": str(runs), **asdict(task)})
        self._process = subprocess.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
        )
        self._follower = threading.Thread(target=self._follow, args=(message,), daemon=True)
        self._follower.start()

    def _follow(self, message: str) -> None:
        try:
            with self._model, self._process:
                self._converse(message)
        except (OSError, ValueError):
            pass
        finally:
            if not (self.result or self.error or self.is_cancelled):
                self.error = (
                    f"The run stopped unexpectedly, with status {self._process.wait()}. "
                    "It may have run out of memory."
                )
            self._on_end(self)
            self.is_running = False

    def _converse(self, message: str) -> None:
        """Hands over the task, and takes each reply's keys as attributes."""
        assert self._process.stdin and self._process.stdout
        print(message, file=self._process.stdin)
        self._process.stdin.close()
        for line in self._process.stdout:
            vars(self).update(json.loads(line))
            if self.is_cancelled:
                break

    def cancel(self) -> None:
        """Stops reading its replies, which ends the worker as the server's death would."""
        self.is_cancelled = True
        self._follower.join(GRACE_SECONDS)
        self._process.kill()
        self._follower.join()
