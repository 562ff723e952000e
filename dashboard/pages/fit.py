"""Fits a distribution to a column of an export, overall and by group."""

from typing import Any

import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import answers, fit_target, forms, parts
from dashboard.pages.fit_target import FORM, Fitting
from dashboard.pages.reading import Fields
from dashboard.views import fits

TITLE = "Fit"
_GROUP = FORM.key_of("group")


def _find(question: answers.Question) -> Fitting:
    file = question.file
    column = question.need("column")
    since = question.get("since")
    by = question.get_list("by")
    open_if = question.get("open_if")
    today = question.get("today")
    fitted = twin.fit(
        file.path, column, since=since, by=by, open_if=open_if, today=today, **file.spelling
    )
    can_be_history = not (open_if or today)
    return Fitting(
        fitted, fits.findings(fitted), file, file.label, column, since, by, can_be_history
    )


@action(is_slow=True)
def _fit(tab: Tab) -> None:
    answers.ask(tab, FORM, "Fit", _find)


@panel
def _form(tab: Tab) -> list[Any]:
    own = Fields(FORM, tab)
    row = parts.controls(
        *own.file(),
        own.column("column", likely=own.titles if len(own.titles) == 1 else ()),
        own.column("since", hint="No start date"),
        own.columns("by", hint="Any groups"),
        forms.button("Fit", _fit),
    )
    of_open_rows = [
        own.column("open_if", hint="No such column"),
        own.text("today", hint="The last date"),
    ]
    return [row, own.reading(*of_open_rows)]


@panel
def _answer(tab: Tab) -> list[Any]:
    answer = answers.shown(tab, FORM)
    if answer is None:
        invitation = (
            "Upload an export of past lead times, transit times or quantities, and pick the column "
            "to fit. For the days between two dates, pick the later one, and the earlier under "
            "“Days since”."
        )
        return answers.absent(tab, FORM, "how your lead times vary", invitation)
    *heading, views = answer.laid_out(tab, answer.found.findings)
    return [*heading, fit_target.form(tab), views, _one_group(tab)]


@panel
def _one_group(tab: Tab) -> list[Any]:
    answer = answers.shown(tab, FORM)
    groups = answer.found.fitted.groups if answer else None
    if not (answer and groups):
        return []
    names = fits.group_names(groups.table)
    picker = forms.select(tab, _GROUP, "Look at a group", names, None, 260, clearable=True)
    name = tab.choice(_GROUP, names, "")
    if not name:
        return [parts.controls(picker)]
    views = fits.of_group(groups, names.index(name), name)
    return [parts.controls(picker), parts.views(tab, views, asked=answer.request)]


def layout(tab: Tab) -> list[Any]:
    """The page."""
    return [_form(tab), _answer(tab)]
