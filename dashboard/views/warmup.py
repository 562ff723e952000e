"""How long the chain takes to settle."""

import math

import pandas as pd

import scenarios
from dashboard import words
from dashboard.digest import Digest
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Findings, Sparkline, View

_UNSETTLED = "It doesn't settle in the first half of the run."


def days_needed(study: scenarios.Results) -> float | None:
    """The warm-up after which every level has settled, or None if one never does."""
    days = study.warmup.days
    return None if days.isna().any() else float(days.max())


def findings(digest: Digest, focus: Focus) -> Findings:
    """The warm-up to set, and the course of each level that it was judged by."""
    study = digest.results
    # Results of 0.1.0 have only the days.
    settling = study.warmup.get("settles_after", study.warmup.days)
    levels = zip(study.warmup.level, settling, strict=True)
    views = [_level(study.weekly_levels, level, days) for level, days in levels]
    return Findings("Warm-up", _headline(study), views)


def _headline(study: scenarios.Results) -> str:
    network = study.model().network
    if network.starts_from_real_state:
        advice = " Remove warmup from settings." if network.settings.warmup else ""
        return f"It needs no warm-up, since it starts from the real state.{advice}"
    days = days_needed(study)
    if days is None:
        return f"{_UNSETTLED} Lengthen the horizon, or look for an overload."
    return f"Set warmup to {days:g} in settings." if days else "It needs no warm-up."


def _level(weeks: pd.DataFrame, level: str, days: float) -> View:
    if math.isnan(days):
        finding = _UNSETTLED
    elif days:
        finding = f"It settles after {words.days(days)}."
    else:
        finding = "It is settled from the start."
    course = weeks[level]
    return View(
        words.label(level),
        finding,
        lambda: figures.settling(weeks, level),
        data=weeks[["day", level]],
        note="Without profiles and disruptions.",
        marks={"Over the run": Sparkline(course.tolist(), course.min(), course.max(), width=52)},
    )
