"""What a plan has each line make, and each lane order, and when."""

import pandas as pd

from dashboard import words
from dashboard.digest import Digest
from dashboard.views import machines
from dashboard.views.drawing import figures
from dashboard.views.focus import Focus
from dashboard.views.view import Findings, Listing, View

WEEK = pd.Timedelta(days=7)
MOST_JOBS = 40
_WRITTEN = ["line", "origin", "destination", "mode", "product", "quantity", "start", "end"]
_LISTED = ["line_or_lane", "product", "quantity", "start", "end"]


def jobs_of(plan: pd.DataFrame) -> pd.DataFrame:
    """The jobs and orders of a `plan` table, which is text, each with its `line_or_lane`."""
    rows = plan.reindex(columns=_WRITTEN, fill_value="").astype("str")
    by_mode = (" by " + rows["mode"]).where(rows["mode"] != "", "")
    lane = rows.origin + " to " + rows.destination + by_mode
    if "step" in plan:
        rows["step"] = plan.step.astype("str")
    return rows.assign(
        line_or_lane=rows.line.where(rows.line != "", lane),
        start=pd.to_datetime(rows.start),
        end=pd.to_datetime(rows.end),
        quantity=rows.quantity.astype(float),
    )


def weeks(jobs: pd.DataFrame) -> list[pd.Timestamp]:
    """The first day of each week, from the first of the `jobs_of` a plan to the last."""
    if jobs.empty:
        return []
    return list(pd.date_range(jobs.start.min().normalize(), jobs.start.max(), freq=WEEK))


def lines_and_lanes(jobs: pd.DataFrame) -> list[str]:
    """Those that have any of the `jobs_of` a plan, with the lines first."""
    is_order = jobs.line == ""
    return [*sorted(set(jobs.line[~is_order])), *sorted(set(jobs.line_or_lane[is_order]))]


def first_week(digest: Digest, focus: Focus) -> list[Findings]:
    """The schedule of the plan's first week, if it has one."""
    jobs = jobs_of(digest.results.plan)
    return [Findings("The first week", "", schedule(jobs, start)) for start in weeks(jobs)[:1]]


def schedule(jobs: pd.DataFrame, start: pd.Timestamp | None, line: str = "") -> list[View]:
    """The list of the jobs; and for a week also those by the hour, and the units by the day.

    Args:
        jobs: The `jobs_of` a plan.
        start: The week's first day, or None for the whole plan.
        line: One of `lines_and_lanes`, or blank for all.
    """
    subject = ""
    if line:
        jobs = jobs[jobs.line_or_lane == line]
        subject = f" of {line}"
    if start is None:
        return [_list(jobs, f"All jobs and orders{subject}")]

    subject += f" in the week from {words.day(start)}"
    is_begun = jobs.start < start + WEEK
    starting = jobs[is_begun & (jobs.start >= start)]
    running = jobs[is_begun & (jobs.end > start) & (jobs.line != "")]
    views = [_by_hour(running, start, subject)] if len(running) else []
    if len(starting):
        views.append(_by_day(starting, start, subject))
    return [*views, _list(starting, f"Jobs and orders{subject}")]


def _by_hour(jobs: pd.DataFrame, start: pd.Timestamp, subject: str) -> View:
    line_number = jobs.groupby("line").ngroup()
    drawn = jobs[line_number < machines.MOST_MACHINES].head(machines.MOST_SPELLS)
    caption = "A bar includes its setup, and any closed hours."
    if len(drawn) < len(jobs):
        caption += f" These are the first {len(drawn):,} jobs. Choose a line to see the others."
    volume = f"{words.count(len(jobs), 'job')} of {words.quantity(jobs.quantity.sum())} units"
    return View(
        f"The schedule, by the hour,{subject}",
        f"{volume} in all, with those begun earlier.",
        lambda: figures.planned_jobs(machines.clipped(drawn, start, start + WEEK)),
        data=jobs[["line", "product", "quantity", "start", "end"]],
        caption=caption,
        wide=True,
    )


def _by_day(jobs: pd.DataFrame, start: pd.Timestamp, subject: str) -> View:
    days = pd.date_range(start, periods=WEEK.days)
    daily = jobs.pivot_table("quantity", "line_or_lane", jobs.start.dt.normalize(), "sum")
    daily = daily.reindex(columns=days)
    headings = [f"{day:%a} {day.day} {day:%b}" for day in days]
    cells = []
    for name, units in daily.head(machines.MOST_MACHINES).iterrows():
        cells.append([name, *map(words.quantity, units)])
    return View(
        f"Units by day{subject}",
        f"{words.quantity(jobs.quantity.sum())} units are started or ordered.",
        listing=Listing(["Line or lane", *headings], cells, 1, len(daily)),
        data=daily.set_axis(days.strftime("%Y-%m-%d"), axis=1).reset_index(),
        wide=True,
    )


def _list(jobs: pd.DataFrame, title: str) -> View:
    if jobs.empty:
        return View(title, "Nothing is started or ordered.", wide=True)
    columns = {
        "Line or lane": lambda job: job.line_or_lane,
        "Product": lambda job: job.product,
        "Units": lambda job: words.quantity(job.quantity),
        "Start": lambda job: _moment(job.start),
        "End": lambda job: _moment(job.end),
    }
    listed = _LISTED
    if "step" in jobs:
        columns["Step"] = lambda job: job.step
        listed = [*_LISTED, "step"]
    return View(
        title,
        f"{len(jobs):,} in all, in order of their start.",
        listing=Listing.of(jobs, columns, left=2, most=MOST_JOBS),
        data=jobs[listed],
        wide=True,
    )


def _moment(moment: pd.Timestamp) -> str:
    return f"{moment:%a} {words.day(moment)} {moment:%H:%M}"
