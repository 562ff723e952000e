"""Which files feed which steps, across flows, and what is stale."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from flows.ledger import Ledger
from flows.steps import Flow, Step, feeds


def _feeds(one: Step, other: Step) -> bool:
    return any(feeds(made, read) for made in one.outputs.values() for read in other.inputs.values())


def lineage(
    files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    may_read: Callable[[Path], bool] = lambda path: True,
) -> pd.DataFrame:
    """A row for each step: its `inputs`, `outputs` and when it was `made`; and if it is `stale`, the `reason`.

    A step after a stale one is stale for the same reason. `after` holds the rows that feed it.
    """
    flows = list(map(Flow.read, [files] if isinstance(files, str | os.PathLike) else files))
    steps = [
        (flow, step, ledger) for flow in flows for ledger in [Ledger(flow)] for step in flow.steps
    ]
    after = [
        [place for place, (_, other, _) in enumerate(steps) if _feeds(other, step)]
        for _, step, _ in steps
    ]
    reasons = [
        ledger.reason(step)
        if all(map(may_read, [*step.inputs.values(), *step.outputs.values()]))
        else "it can't be checked from here"
        for _, step, ledger in steps
    ]
    waiting = [place for place, reason in enumerate(reasons) if reason]
    for source in waiting:
        for place in (
            each for each, feeders in enumerate(after) if source in feeders and not reasons[each]
        ):
            reasons[place] = (
                reasons[source]
                if reasons[source].startswith("it follows")
                else f"it follows {steps[source][1].name} ({reasons[source]})"
            )
            waiting.append(place)
    return pd.DataFrame(
        {
            "flow": flow.file,
            "step": step.name,
            "kind": step.kind,
            "inputs": [*step.inputs.values()],
            "outputs": [*step.outputs.values()],
            "made": ledger.entries.get(step.name, {}).get("time", ""),
            "stale": bool(reason),
            "reason": reason,
            "after": feeders,
        }
        for (flow, step, ledger), reason, feeders in zip(steps, reasons, after, strict=True)
    )
