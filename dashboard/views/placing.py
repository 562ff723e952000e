"""What to know before a fit or a history goes into a model."""

from collections.abc import Sequence

import twin
from dashboard import words
from twin import toolkit

MOST_NAMES = 5


def of_fit(
    before: toolkit.Draft, placed: toolkit.PlacedFit, target: toolkit.FitTarget, fitted: twin.Fitted
) -> list[str]:
    """Sentences on a fit, `fitted`, that was `placed` at the `target` in the model `before`."""
    notes = _listing("No row takes the fit of", placed.groups_left)
    notes += _listing("These rows match no group, and stay as they are:", placed.rows_left)
    if placed.history:
        notes.append(f"The model keeps the file as its history {placed.history}, and fits that.")
        notes += _other_fits(placed, target, fitted)
    if (target.table, target.column) == ("supply", "lead_time"):
        notes.append(
            "A lead time ends when the supplier ships. If these values run to the goods' arrival, "
            "clear the lane's transit_time, or it counts twice. "
            "The stock levels that you have set stay: the Actions page can tune them anew."
        )
    return notes + _unused(before, placed.draft)


def _other_fits(
    placed: toolkit.PlacedFit, target: toolkit.FitTarget, fitted: twin.Fitted
) -> list[str]:
    """Where the model's own fit isn't the one that was shown."""
    if placed.draft.faults:
        return []
    inputs = placed.draft.model.inputs()
    label = f"{target.table}.{target.column} = fit({placed.history}."
    shown = [fitted.distribution, *(fitted.groups or fitted.overall).table.distribution]
    others = inputs[inputs.input.str.startswith(label) & ~inputs.distribution.isin(shown)]
    means = [f"{row.group} (mean {words.number(row.mean)})" for row in others.itertuples()]
    lead = (
        "The model counts open rows only until its start, and finds a thin group's peers by its "
        "own keys. So its fit differs from this page's for"
    )
    return _listing(lead, means)


def of_demand(before: toolkit.Draft, placed: toolkit.PlacedDemand) -> list[str]:
    """Sentences on a history of demand that was `placed` in the model `before`."""
    return [
        f"The model keeps it as its history {placed.history}, and resamples {placed.series:,} "
        "series of it. Their terms stay, but the history sets their intervals and seasons.",
        *_listing("Left out, since the model lacks the customer:", placed.customers),
        *_listing("Left out, since the model lacks the product:", placed.products),
        *_listing("Left out, since nothing can supply them:", placed.unsupplied),
        *_unused(before, placed.draft),
    ]


def _unused(before: toolkit.Draft, after: toolkit.Draft) -> list[str]:
    return _listing("No cell then uses the history", sorted(before.histories - after.histories))


def _listing(lead: str, names: Sequence[str]) -> list[str]:
    """A sentence, unless there are no `names`."""
    if not names:
        return []
    more = f" and {len(names) - MOST_NAMES:,} more" if len(names) > MOST_NAMES else ""
    return [f"{lead} {', '.join(names[:MOST_NAMES])}{more}."]
