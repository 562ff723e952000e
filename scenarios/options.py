"""The options that every run and study takes."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

import numpy as np

import twin

MAX_VARIANTS = 100_000
MAX_REPLICATIONS = 100_000_000
MAX_WORKERS = 100_000

SHARED_OPTIONS = """\
seed: That of the random numbers; by default 0.
out: A folder to save in. If it holds some of the same run, only the rest is simulated.
workers: How many cores to use; by default, all that the process may. No result depends on it.
cluster: The address of a dask.distributed scheduler to simulate on.
trace: Whether to keep every event, in the table `events`.
daily_by: Columns of `sites` or `products`, or `customer`, that split the table `days` into series.
processes: SimPy processes of your own, by name, as in `twin.Simulation`.
progress: Is called with the replications done, and those planned so far."""
"""What `help()` says of them, for every study."""


class ReplayOptions(TypedDict, total=False):
    """Those of `Options` that a replay takes."""

    out: str | os.PathLike[str] | None
    daily_by: str | Sequence[str]
    processes: Mapping[str, twin.ProcessFunction] | None


class Options(ReplayOptions, total=False):
    """What every run and study takes. `help(scenarios.run)` describes each."""

    seed: int
    workers: int | None
    cluster: str | None
    trace: bool
    progress: Callable[[int, int], None]


def check_count(name: str, count: int, least: int = 1, most: int = MAX_REPLICATIONS) -> None:
    """Raises InputError unless the count is a whole number in the range."""
    if not (isinstance(count, int | np.integer) and least <= count <= most):
        raise twin.InputError(f"{name} is {count}. Give a whole number from {least:,} to {most:,}.")


def check_options(options: Options) -> None:
    """Raises TypeError for an unknown option, and InputError for a wrong number of workers."""
    if unknown := options.keys() - Options.__optional_keys__:
        hint = " Pass model.scenario(name) as the model." if "scenario" in unknown else ""
        raise TypeError(f"There is no option {min(unknown)!r}.{hint}")
    workers = options.get("workers")
    if workers is not None:
        check_count("workers", workers, most=MAX_WORKERS)


def seed_of(options: Options) -> int:
    """The seed that was given, or the default."""
    return int(options.get("seed", 0))


def progress_of(options: Options) -> Callable[[int, int], None]:
    """Whom to tell of progress."""
    return options.get("progress", lambda done, planned: None)
