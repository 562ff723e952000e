"""The form that puts a fit in the cells of the open model."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import pandas as pd

import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import answers, forms, parts
from dashboard.pages.reading import FileForm
from dashboard.pages.sources import ChosenFile
from dashboard.views import Findings, fits, placing
from twin import toolkit

FORM = FileForm(
    "fit",
    {
        "column": "Column to fit",
        "since": "Days since",
        "open_if": "Says yes if still open",
        "today": "Open rows count until",
    },
)
_TO = FORM.key_of("to")
_WHICH = FORM.key_of("which")
_AS = FORM.key_of("as")
_UNIT = FORM.key_of("unit")
_OF_TABLE = f"{_TO}."
"""The start of the keys that depend on the table."""
_ROWS = f"{_OF_TABLE}rows"
_EACH = "/each"
_TOGETHER = "/all"
_WAYS = {"history": "The file, as a history", "numbers": "The fitted numbers"}
_UNITS = {"days": "", "hours": "h", "minutes": "min", "seconds": "s", "weeks": "w"}
_UNITS_OF_LEAD_TIME = _UNITS | {"working days": "wd"}
_UNITS_IN_TITLES = {
    "hours": "h|hrs?|hours?",
    "minutes": "mins|minutes?",
    "seconds": "secs?|seconds?",
    "weeks": "wks?|weeks?",
    "working days": "wd|working|workdays?|business",
}
_HAS_UNIT = r"\d\s*[A-Za-z]|\d:\d"
_TITLE = "Use it in the model"
_NO_MATCH = (
    "No row of {table} has a name from {titles}. To give each group its own fit, add those names "
    "on the Model page, or fit by a column whose names the model has, such as its products."
)

_Place = Callable[[toolkit.Draft], toolkit.PlacedFit]


@dataclass(frozen=True)
class Fitting:
    """A fit, and what it was made from.

    Attributes:
        fitted: The fit.
        findings: What is said of it.
        file: The export.
        version: The label that this had, with its hash.
        column: The title of the values, or of the end dates.
        since: That of the start dates, if there are any.
        by: Those of the groups.
        can_be_history: Whether a cell can say all that was asked.
    """

    fitted: twin.Fitted
    findings: Findings
    file: ChosenFile
    version: str
    column: str
    since: str | None
    by: list[str]
    can_be_history: bool

    def names_under(self, title: str) -> pd.Series:
        """Each group's name in the column of that `title`."""
        assert self.fitted.groups
        return self.fitted.groups.table.iloc[:, self.by.index(title)]

    @property
    def is_in_days(self) -> bool:
        """Whether the values are known to be days, since they come from dates or had units."""
        if self.since:
            return True
        return bool(self.file.first_rows()[self.column].str.contains(_HAS_UNIT).any())


def _targets(draft: toolkit.Draft, fitting: Fitting) -> dict[str, tuple[str, toolkit.Column]]:
    """Each column that the fit could go in, with its table, by `TABLE.COLUMN`."""
    kinds = [toolkit.Kind.RANDOM_DURATION]
    if not fitting.since:
        kinds.append(toolkit.Kind.RANDOM)
    return {
        f"{name}.{column.name}": (name, column)
        for name, table in twin.TABLES.items()
        for column in table.declared
        if column.kind in kinds and len(draft.table(name))
    }


def _unmatched(draft: toolkit.Draft, fitting: Fitting, table: str) -> list[str]:
    """The titles of the groups that have none of the names in that `table`."""
    return [
        title
        for title in fitting.by
        if not any(toolkit.shared_names(draft, table, fitting.names_under(title)).values())
    ]


def _likely_target(
    draft: toolkit.Draft, fitting: Fitting, targets: dict[str, tuple[str, toolkit.Column]]
) -> str:
    """One that the file's column is called after, or whose table has the groups, or a lead time."""
    tables = {table for table, _ in targets.values()}
    misses = {table: len(_unmatched(draft, fitting, table)) for table in tables}

    def merit(name: str) -> tuple[bool, int, bool]:
        table, column = targets[name]
        is_namesake = column.name.removesuffix("_time") in fitting.column.lower()
        return is_namesake, -misses[table], column.name == "lead_time"

    return max(targets, key=merit)


def _likely_unit(title: str, offered: dict[str, str]) -> str:
    in_title = toolkit.keyword(re.sub(r"\W", " ", title)).split("_")
    for unit, pattern in _UNITS_IN_TITLES.items():
        if unit in offered and any(re.fullmatch(pattern, word) for word in in_title):
            return unit
    return "days"


def _key_field(tab: Tab, fitting: Fitting, table: str, title: str) -> Any:
    counts = toolkit.shared_names(tab.draft, table, fitting.names_under(title))
    likely = max(counts, key=lambda key: (counts[key], key == toolkit.keyword(title)))
    return forms.select(tab, _key_of(title), f"{title} is the", counts, likely, 140)


def _key_of(title: str) -> str:
    return f"{_OF_TABLE}key-{title}"


def _choices_of_fit(fitting: Fitting) -> dict[str, str]:
    groups = fitting.fitted.groups
    if groups is None:
        return {_TOGETHER: "All values together"}
    names = {name: f"That of {name}" for name in fits.group_names(groups.table)}
    return {_EACH: "Each group's own", _TOGETHER: "All values together", **names}


@panel
def form(tab: Tab) -> list[Any]:
    """For the answer on show."""
    fitting = answers.needed(tab, FORM).found
    if not tab.editor.is_open or tab.draft.faults:
        href = "/model" if tab.editor.is_open else "/start"
        button = forms.link_button("Go to the model" if tab.editor.is_open else "Start", href)
        return [parts.form(_TITLE, "Open a model without faults, and it can take this.", button)]
    targets = _targets(tab.draft, fitting)
    if not targets:
        return [parts.box(_TITLE, "The model has no rows that could take it.")]

    to = tab.choice(_TO, targets, "") or _likely_target(tab.draft, fitting, targets)
    table, column = targets[to]
    labels = [(name, f"{each[0]}: {each[1].name}") for name, each in targets.items()]
    row = [forms.select(tab, _TO, "Column", labels, to, 210, clears=[_OF_TABLE])]
    choices = _choices_of_fit(fitting)
    unmatched = _unmatched(tab.draft, fitting, table)
    which = tab.choice(_WHICH, choices, _TOGETHER if unmatched else None)
    if fitting.by:
        row.append(forms.select(tab, _WHICH, "Which fit", choices.items(), which, 200))
    if which == _EACH:
        row += [_key_field(tab, fitting, table, title) for title in fitting.by]
    rows = toolkit.row_names(tab.draft, table)
    hint = "All that match" if which == _EACH else "All"
    row.append(forms.multi_select(tab, _ROWS, "Rows", rows, width=200, placeholder=hint))
    if column.kind is toolkit.Kind.RANDOM_DURATION and not fitting.is_in_days:
        units = _UNITS_OF_LEAD_TIME if column.takes_working_days else _UNITS
        unit = _likely_unit(fitting.column, units)
        row.append(forms.select(tab, _UNIT, "The values are", units, unit, 140))
    if fitting.can_be_history and which in (_EACH, _TOGETHER):
        row.append(forms.select(tab, _AS, "Keep", _WAYS.items(), "history", 210))
    button = forms.button("Put it in the model", _apply, list(tab.drawing.fields))
    content = [parts.controls(*row, button)]
    if unmatched:
        content.append(parts.note(_NO_MATCH.format(table=table, titles=" or ".join(unmatched))))
    return [parts.box(_TITLE, "You will see the cells before they change.", *content)]


def _placer(fitting: Fitting, which: str, target: toolkit.FitTarget, as_history: bool) -> _Place:
    fitted = fitting.fitted
    table = fitted.overall.table
    if fitted.groups and which != _TOGETHER:
        table = fitted.groups.table
    if which not in (_EACH, _TOGETHER):
        table = table.iloc[[fits.group_names(table).index(which)]]
    if not as_history:
        return partial(toolkit.with_fitted_numbers, fits=table, target=target)

    file = fitting.file
    if file.label != fitting.version:
        raise twin.InputError(f"{file.name} has changed since it was fitted. Fit it again.")
    titles = [fitting.column, fitting.since] if fitting.since else [fitting.column]
    records = toolkit.Records.read(file.path, [*titles, *fitting.by], **file.spelling)
    return partial(
        toolkit.with_fitted_history, fits=table, target=target, records=records, titles=titles
    )


@action(is_slow=True)
def _apply(tab: Tab, keys_on_show: list[str]) -> None:
    """The address may still have a value for a field that is no longer on show."""

    def chosen(key: str, default: str = "") -> str:
        return tab.get(key) if key in keys_on_show else default

    answer = answers.needed(tab, FORM)
    fitting = answer.found
    table, _, column = tab.get(_TO).partition(".")
    which = chosen(_WHICH, _TOGETHER)
    keys = {title: tab.get(_key_of(title)) for title in fitting.by if which == _EACH}
    unit = chosen(_UNIT)
    symbol = _UNITS_OF_LEAD_TIME.get(unit, "")
    target = toolkit.FitTarget(table, column, keys, tab.get_list(_ROWS), symbol)
    place = lru_cache(1)(_placer(fitting, which, target, chosen(_AS) == "history"))

    notes = [answer.request, *placing.of_fit(tab.draft, place(tab.draft), target, fitting.fitted)]
    if unit:
        notes.append(f"The values are taken as {unit}.")
    label = f"Put the fit of {fitting.column} in {table}.{column}"
    tab.propose(label, lambda draft: place(draft).draft, notes)
