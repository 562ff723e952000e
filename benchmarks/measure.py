"""Clocks, and Markdown tables."""

import os
import statistics
import subprocess
import sys
import time

REPEATS = 5


def timed(action, *arguments, **options):
    """What it returns, and its seconds."""
    started = time.perf_counter()
    return action(*arguments, **options), time.perf_counter() - started


def seconds(action, *arguments, **options):
    return timed(action, *arguments, **options)[1]


def median(action, repeats=REPEATS):
    return statistics.median(seconds(action) for _ in range(repeats))


def command_line(*arguments, cwd=None, **environment):
    """Runs `twin`, and returns its peak memory in MB where the system tells it."""
    status = (
        "open('/proc/self/status').read().split('VmHWM:')[1].split()[0]"
        if sys.platform == "linux"
        else "0"
    )
    script = f"import twin_cli\ntry: twin_cli.main()\nfinally: print({status})"
    command = [sys.executable, "-c", script, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"twin {' '.join(command[3:])} failed:\n{done.stderr}")
    return int(done.stdout.split()[-1]) / 1024


def table(heading, rows):
    print(f"\n| {heading} |\n|{'---|' * len(heading.split('|'))}")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
