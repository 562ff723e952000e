"""Which files feed which steps, across flows, and what is stale."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import pandas as pd

from flows.ledger import Ledger
from flows.steps import Flow, Step, feeds


@dataclass
class _TracedStep:
    flow: Flow
    step: Step
    made: str
    reason: str
    failure: str
    after: list[int] = field(default_factory=list)

    def as_row(self) -> dict[str, object]:
        return {
            "flow": self.flow.file,
            "step": self.step.name,
            "kind": self.step.kind,
            "inputs": list(self.step.inputs.values()),
            "outputs": list(self.step.outputs.values()),
            "made": self.made,
            "stale": bool(self.reason),
            "reason": self.reason,
            "failure": self.failure,
            "after": self.after,
        }


def lineage(
    files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    may_read: Callable[[Path], bool] = lambda path: True,
    unsaved: Collection[Path] = (),
) -> pd.DataFrame:
    """Says what made what, and what is out of date. It runs nothing.

    Args:
        files: One flow, or several that may feed each other.
        may_read: Whether a path may be opened. A step with one that may not counts as stale.
        unsaved: The files that have edits which aren't saved yet. A step that reads one is stale.

    Returns:
        A row for each `step`: its `flow`, `kind`, `inputs`, `outputs` and when it was `made`; and
        if it is `stale`, the `reason`, with the message of its `failure` if its last run failed.
        `after` holds the rows that feed it. A step after a stale one is stale too.

    Raises:
        InputError: A flow has faults.
    """
    if isinstance(files, str | os.PathLike):
        files = [files]
    traced: list[_TracedStep] = []
    for flow in map(Flow.read, files):
        ledger = Ledger(flow)
        traced += [_trace(flow, step, ledger, may_read, unsaved) for step in flow.steps]
    for each in traced:
        each.after = [row for row, other in enumerate(traced) if _feeds(other.step, each.step)]
    _spread_staleness(traced)
    return pd.DataFrame(each.as_row() for each in traced)


def _trace(
    flow: Flow,
    step: Step,
    ledger: Ledger,
    may_read: Callable[[Path], bool],
    unsaved: Collection[Path],
) -> _TracedStep:
    entry = ledger.entries.get(step.name)
    made = entry["time"] if entry else ""
    if not all(map(may_read, [*step.inputs.values(), *step.outputs.values()])):
        return _TracedStep(flow, step, made, "it can't be checked from here", "")
    reason = ledger.reason(step)
    if reason and (failure := ledger.failure(step)):
        return _TracedStep(flow, step, made, "its last run failed", failure)
    edited = [flow.named(file) for file in unsaved if step.reads(file)]
    if edited and not reason:
        reason = f"{edited[0]} has edits that aren't saved"
    return _TracedStep(flow, step, made, reason, "")


def _feeds(one: Step, other: Step) -> bool:
    pairs = product(one.outputs.values(), other.inputs.values())
    return any(feeds(made, read) for made, read in pairs)


def _spread_staleness(traced: list[_TracedStep]) -> None:
    """Gives each step after a stale one a reason that names where it began."""
    queue = [row for row, each in enumerate(traced) if each.reason]
    for source_row in queue:  # it grows meanwhile
        source = traced[source_row]
        reason = source.reason
        if not reason.startswith("it follows"):
            reason = f"it follows {source.step.name} ({reason})"
        for row, each in enumerate(traced):
            if source_row in each.after and not each.reason:
                each.reason = reason
                queue.append(row)
