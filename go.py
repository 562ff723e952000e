"""Sets up .venv, then runs the demo, the tests or the benchmarks. Needs only Python 3.11."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
USAGE = "usage: python go.py demo | test [pytest options] | benchmark [options]"


def run(*command):
    if status := subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(status)


def environment(name, lock, with_project=False):
    """Returns the program folder of a virtual environment that holds what the lock file lists."""
    folder = ROOT / name
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    wanted = hashlib.sha256(
        (ROOT / lock).read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    ).hexdigest()
    stamp = folder / "installed"
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        print(f"Installing into {name}; this happens once.", file=sys.stderr)
        # An environment that runs this script can't be made again, only filled.
        if Path(sys.prefix).resolve() != folder.resolve():
            venv.create(folder, with_pip=True)
        install = [programs / "python", "-m", "pip", "install", "--quiet"]
        run(*install, "--require-hashes", "--requirement", lock)
        if with_project:
            run(*install, "--no-deps", "--editable", ".")
        stamp.write_text(wanted, encoding="utf-8")
    return programs


def get_chromium(programs):
    """For the dashboard's tests. The system's own is preferred, and only root can install that."""
    if os.environ.get("CHROMIUM") or any(
        map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
    ):
        return
    if (
        shutil.which("apt-get")
        and os.geteuid() == 0
        and platform.freedesktop_os_release()["ID"] == "debian"
    ):
        print("Installing Debian's Chromium.", file=sys.stderr)
        run("apt-get", "update", "--quiet=2")
        run("apt-get", "install", "--quiet=2", "--no-install-recommends", "chromium")
    else:
        run(programs / "playwright", "install", "chromium")


def main(task="", *options):
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before pip has checked the version)
        sys.exit("chaintwin needs Python 3.11 or later.")
    if task not in ("demo", "test", "benchmark"):
        sys.exit(USAGE)
    programs = environment(".venv", "requirements.lock", with_project=True)
    if task == "demo":
        run(programs / "twin", "demo", *options)
    elif task == "test":
        run(programs / "ruff", "check")
        run(programs / "ruff", "format", "--check")
        run(programs / "mypy")
        run(programs / "lint-imports")
        get_chromium(programs)
        run(
            programs / "pytest",
            "--numprocesses=2",
            "--dist=loadfile",
            "--no-loadscope-reorder",
            *options,
        )
    else:
        get_chromium(programs)
        peers = environment(".venv-peers", "benchmarks/peers.lock")
        run(programs / "python", "benchmarks/run.py", "--peers", peers / "python", *options)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
