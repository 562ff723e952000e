"""The subgroups behind a change in a KPI."""

import analytics
from dashboard import words
from dashboard.views import Bar, Columns, Findings, Listing, View, figures

_COLUMNS: Columns = {
    "Where": lambda row: _where(row.description, row.equivalents),
    "Change of": lambda row: row.kind,
    "Share before": lambda row: words.percent(row.share_before),
    "Share after": lambda row: words.percent(row.share_after),
    "Before": lambda row: words.number(row.before),
    "After": lambda row: words.number(row.after),
    "Part": lambda row: words.number(row.part),
    "Z": lambda row: f"{row.z:.1f}",
    "p": lambda row: words.p_value(row.p_value),
}


def findings(found: analytics.Explanation) -> Findings:
    """When the KPI changed, and each subgroup's part in that."""
    views = [_course(found)] if len(found.course) else []
    unexplained = "Nothing is unexplained."
    if found.unexplained:
        unexplained = f"{words.number(found.unexplained)} is unexplained."
    if found.subgroups.empty:
        finding = f"None of the {found.tried:,} searched stands out from chance."
        views.append(View("Subgroups", finding, note=unexplained))
    else:
        views.append(_parts(found, unexplained))
        views.append(_subgroups(found))
    return Findings("Explanation", found.headline, views, list(found.notes))


def _where(description: str, equivalents: str) -> str:
    return f"{description} (or {equivalents})" if equivalents else description


def _course(found: analytics.Explanation) -> View:
    return View(
        "Over time",
        f"The change is at {analytics.spell_time(found.change)}.",
        draw=lambda: figures.change_course(found.course, found.change),
        data=found.course,
    )


def _parts(found: analytics.Explanation, finding: str) -> View:
    return View(
        "Parts of the change",
        finding,
        draw=lambda: figures.change_parts(found.subgroups),
        data=found.subgroups[["description", "kind", "part"]],
        caption="Blue is a rate, and orange the mix.",
    )


def _subgroups(found: analytics.Explanation) -> View:
    groups = found.subgroups
    least = min(groups.part.min(), 0)
    most = max(groups.part.max(), 0)
    listing = Listing.of(
        groups,
        _COLUMNS,
        left=2,
        most=len(groups),
        mark=lambda row: Bar(min(row.part, 0), max(row.part, 0), least, most),
    )
    return View(
        "Subgroups",
        "Each leaves out the rows of those above it.",
        listing=listing,
        data=groups.drop(columns=["conditions", "rows"]),
        note=f"{found.tried:,} subgroups were searched, and p allows for that.",
        wide=True,
    )
