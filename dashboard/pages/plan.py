"""Makes, shows and applies production plans."""

from functools import lru_cache
from typing import Any

import pandas as pd

from dashboard import studies
from dashboard.digest import Digest
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, deciding, forms, parts
from dashboard.views import schedules

TITLE = "Plan"
MOST_ROUNDS = 50
MOST_SECONDS = 86_400
_WHOLE_PLAN = "all"


@action
def _make_plan(tab: Tab) -> None:
    options = {
        "bucket": tab.get("bucket"),
        "rounds": forms.read_number(tab, "rounds", "a number of rounds", 1, MOST_ROUNDS),
        "time_limit": forms.read_number(tab, "seconds", "the seconds a round", 1, MOST_SECONDS),
        "fill_rate": tab.get("floor") or None,
        "safety_time": tab.get("safety-time") or None,
        "gap": deciding.read_amount(tab, "gap"),
        "replications": forms.read_replications(tab),
    }
    deciding.start(tab, "The plan", "plan", options)


@panel
def _form(tab: Tab) -> list[Any]:
    if obstacle := choice.needs_model(tab):
        return obstacle
    fields = parts.controls(
        deciding.scenario_field(tab),
        forms.text(tab, "bucket", "Bucket", "1 w", width=80),
        deciding.floor_field(tab),
        forms.number(tab, "rounds", "Rounds", 4, width=80, max=MOST_ROUNDS),
        forms.number(tab, "seconds", "Seconds a round", 20, width=140),
        forms.replications(tab, value=40),
        forms.button("Make a plan", _make_plan),
    )
    more = deciding.more_options(
        tab,
        forms.text(tab, "safety-time", "Safety time", hint="Such as 2 d", width=110),
        forms.text(tab, "gap", "Gap", hint="0.1%", width=90),
    )
    text = "What should each line run, and when? Each round plans, simulates, and learns from that."
    return [parts.box("New plan", text, fields, more)]


@lru_cache(2)
def _jobs(digest: Digest) -> pd.DataFrame:
    return schedules.jobs_of(digest.results.plan)


@panel
def _schedule(tab: Tab) -> list[Any]:
    run = tab.showing("plan")
    if run is None:
        return []
    jobs = _jobs(tab.digest(run))
    if jobs.empty:
        return []
    weeks = forms.days(schedules.weeks(jobs)) | {_WHOLE_PLAN: "The whole plan"}
    week = tab.choice("week", weeks)
    lines = schedules.lines_and_lanes(jobs)
    line = tab.choice("line", lines, "")
    pickers = parts.controls(
        forms.select(tab, "week", "Week from", weeks.items(), week, 170),
        forms.select(
            tab, "line", "Line or lane", lines, None, 260, clearable=True, placeholder="All"
        ),
    )
    views = schedules.schedule(jobs, None if week == _WHOLE_PLAN else pd.Timestamp(week), line)
    return [pickers, parts.views(tab, views, asked=studies.describe(run.manifest))]


def layout(tab: Tab) -> list[Any]:
    """The form that makes a plan, the plan on show, and its jobs."""
    return [_form(tab), deciding.study(tab, "plan"), _schedule(tab)]
