"""A form that asks about a file: its columns, its values, and how to read it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd
from dash import html

import twin
from dashboard import fields
from dashboard.frame import Tab, explain
from dashboard.pages import forms, parts, pickers
from dashboard.pages.sources import ChosenFile, Source

UNFOLDED = "unfolded"
"""The name under which a failed request opens the folded fields."""
AS_SHOWN = "As the file shows"
_ORDERS = {"day": True, "month": False}
_MARKS = {"point": ".", "comma": ","}
_ROWS_SHOWN = 5
_COLUMNS_SHOWN = 30


@dataclass(frozen=True)
class FileForm:
    """What such a form is, in any tab.

    Attributes:
        key: That of its file's field. Its other keys start with it and a full stop, and are
            cleared when another file is chosen.
        labels: Those of its fields, by the name of the argument that each gives. Messages name
            the fields by them.
        roles: The names that the reader takes under `columns`. Each gets a folded field.
        label: That of its file's field.
        takes_results: Whether a scenario of a run may stand for the file.
        starts_on_results: Whether those on show are chosen at first.
        when_blank: What it means to choose no file, if the form can do without.
    """

    key: str
    labels: Mapping[str, str] = field(default_factory=dict)
    roles: Sequence[str] = ()
    label: str = "File"
    takes_results: bool = False
    starts_on_results: bool = False
    when_blank: str = ""

    def key_of(self, name: str) -> str:
        """The key of the field, or other choice, of that `name`."""
        return pickers.key_under(self.key, name)

    def role_key(self, role: str) -> str:
        """The key of the field that names the column with that `role`."""
        return self.key_of(f"{role}-column")

    @property
    def keys(self) -> list[str]:
        """Those of the fields that say what to read in the file, and how."""
        names = [*self.labels, "sheet", "day_first", "decimal", UNFOLDED]
        return [*map(self.key_of, names), *map(self.role_key, self.roles)]

    def source(self, tab: Tab) -> Source | None:
        """What is chosen in the `tab`, and how to read it. Raises InputError if it is gone."""
        source = pickers.chosen(tab, self.key)
        if not isinstance(source, ChosenFile):
            return source
        titles = {role: tab.get(self.role_key(role)) for role in self.roles}
        spelling = twin.Spelling(
            sheet=source.sheet,
            day_first=_ORDERS.get(tab.get(self.key_of("day_first"))),
            decimal=_MARKS.get(tab.get(self.key_of("decimal"))),
            columns={role: title for role, title in titles.items() if title},
        )
        return replace(source, spelling=spelling)


class Fields:
    """Draws the fields of a `form` in a `tab`. The panel then follows the choice of file.

    Each method takes the `name` of the argument that its field gives, and passes any further
    keywords on to `forms`.

    Attributes:
        source: What is chosen, if that can be read.
        first_rows: Its first rows.
        titles: Those of its columns.
    """

    def __init__(self, form: FileForm, tab: Tab) -> None:
        self._form = form
        self._tab = tab
        self._default = pickers.results_on_show(tab) if form.starts_on_results else ""
        self._problem = ""
        self.source: Source | None = None
        self.first_rows = pd.DataFrame()
        try:
            self.source = pickers.chosen(tab, form.key, self._default)
            if self.source:
                self.first_rows = self.source.first_rows()
        except (twin.InputError, OSError) as error:
            self._problem = explain(error)
        self.titles = [title for title in self.first_rows if title]

    def file(self) -> list[Any]:
        """The file's field with its Upload button, a workbook's sheet, and any fault of theirs."""
        form = self._form
        settings = (form.label, self._default, form.takes_results, form.when_blank)
        content = [pickers.picker(self._tab, form.key, *settings)]
        if isinstance(self.source, ChosenFile) and self.source.sheet:
            content.append(pickers.sheet_picker(self._tab, form.key, self.source))
        if self._problem:
            content.append(html.P(self._problem, className="banner file-fault"))
        return content

    def text(self, name: str, value: str = "", hint: str = "", **more: Any) -> Any:
        """A line of text, which is `value` at first. The `hint` shows while it is blank."""
        return forms.text(self._tab, *self._naming(name), value, hint, **more)

    def select(
        self,
        name: str,
        options: Iterable[forms.Option],
        value: str | None = None,
        hint: str = "",
        **more: Any,
    ) -> Any:
        """One of the `options`, which is `value` at first. With a `hint`, it may be blank."""
        return self._select(*self._naming(name), options, value, hint, **more)

    def column(
        self,
        name: str,
        likely: Sequence[str] = (),
        hint: str = "",
        among: Iterable[str] | None = None,
        **more: Any,
    ) -> Any:
        """One of the titles, or of those `among` them. At first it is the first `likely` one."""
        titles = self.titles if among is None else list(among)
        value = next((title for title in likely if title in titles), None)
        return self.select(name, titles, value, hint, disabled=not titles, **more)

    def columns(
        self,
        name: str,
        likely: Sequence[str] = (),
        hint: str = "",
        among: Iterable[str] | None = None,
        **more: Any,
    ) -> Any:
        """As `column`, for any number of them."""
        titles = self.titles if among is None else list(among)
        settings = {"width": 220, "placeholder": hint, "disabled": not titles, **more}
        return forms.multi_select(self._tab, *self._naming(name), titles, likely, **settings)

    def value(self, name: str, of: str, hint: str = "", **more: Any) -> Any:
        """One of the values of the column that the field named `of` has."""
        title = self._tab.get(self._form.key_of(of))
        values = self.source.values(title) if self.source and title in self.titles else []
        return self.select(name, values, None, hint, disabled=not values, **more)

    def reading(self, *more: Any) -> Any:
        """Folded away: a file's first rows, and fields on how to read it, with `more` of them."""
        if not isinstance(self.source, ChosenFile) or not self.titles:
            return None
        form = self._form
        roles = {form.role_key(role): fields.column_label(role) for role in form.roles}
        orders = [(key, fields.CHOICES["day_first", each]) for key, each in _ORDERS.items()]
        marks = [(key, fields.CHOICES["decimal", each]) for key, each in _MARKS.items()]
        own = [
            *(self._select(*each, self.titles, None, AS_SHOWN) for each in roles.items()),
            self.select("day_first", orders, hint=AS_SHOWN),
            self.select("decimal", marks, hint=AS_SHOWN),
        ]
        is_asked_for = bool(self._tab.get(form.key_of(UNFOLDED)))
        is_answered = any(each.value for each in [*own, *more])
        summary = html.Summary(f"{fields.READING}: {self.source.path.name}")
        content = [summary, parts.controls(*own, *more), self._sample()]
        return html.Details(content, open=is_asked_for or is_answered, className="reading")

    def _sample(self) -> Any:
        shown = self.first_rows.iloc[:_ROWS_SHOWN, :_COLUMNS_SHOWN]
        return parts.table(list(shown), shown.to_numpy().tolist(), left=shown.shape[1])

    def _naming(self, name: str) -> tuple[str, str]:
        return self._form.key_of(name), fields.label_of(name, self._form.labels)

    def _select(
        self,
        key: str,
        label: str,
        options: Iterable[forms.Option],
        value: str | None,
        hint: str,
        **more: Any,
    ) -> Any:
        settings = {"width": 170, "placeholder": hint, "clearable": bool(hint), **more}
        return forms.select(self._tab, key, label, options, value, **settings)
