"""What the machines of one site did, in one replication."""

import pandas as pd

from dashboard import words
from dashboard.views.drawing import figures
from dashboard.views.view import View

GANTT_DAYS = 14
MOST_SPELLS = 1500
MOST_MACHINES = 16


def clipped(spells: pd.DataFrame, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    """The spells, with whatever lies before `start` or after `end` cut off."""
    return spells.assign(start=spells.start.clip(lower=start), end=spells.end.clip(upper=end))


def gantt(spells: pd.DataFrame, replication: int, site: str, start: pd.Timestamp) -> View:
    """Two weeks of the spells that `line_spells` gives."""
    title = f"The lines of {site} in replication {replication}"
    period = f"the {GANTT_DAYS} days from {words.day(start)}"
    within = _within(spells, site, start)
    if within.empty:
        return View(title, f"No machine worked in {period}.", wide=True)
    drawn = _first_few(within)
    caption = "Gaps are closed or idle time."
    if len(drawn) < len(within):
        caption += f" These are the first {len(drawn):,} of {len(within):,} spells."
    return View(
        title,
        f"In {period}, its machines spent {_hours_by_state(within)}.",
        lambda: figures.gantt(drawn),
        data=within,
        caption=caption,
        wide=True,
    )


def _within(spells: pd.DataFrame, site: str, start: pd.Timestamp) -> pd.DataFrame:
    end = start + pd.Timedelta(days=GANTT_DAYS)
    overlaps = (spells.end > start) & (spells.start < end)
    is_at_site = spells.site == site
    return clipped(spells[overlaps & is_at_site], start, end)


def _first_few(spells: pd.DataFrame) -> pd.DataFrame:
    """As many as a chart can show."""
    machine = spells.groupby(["line", "machine"], dropna=False).ngroup()
    return spells[machine < MOST_MACHINES].head(MOST_SPELLS)


def _hours_by_state(spells: pd.DataFrame) -> str:
    hours = (spells.end - spells.start) / pd.Timedelta(hours=1)
    totals = hours.groupby(spells.state).sum().sort_values(ascending=False)
    return ", ".join(f"{words.number(total)} h {state.lower()}" for state, total in totals.items())
