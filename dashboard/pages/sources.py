"""What the pages that analyse a table share: a form with a source, and a place for the answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, dcc, html, no_update, set_props

import twin
from dashboard import fields
from dashboard.figures.style import BLUE
from dashboard.pages import choice, parts, pickers, reading
from dashboard.views import Findings
from dashboard.workspace import Workspace
from twin import toolkit

Finder = Callable[..., Findings | list[Any]]
"""Takes the source and the fields' texts. Returns findings, or what it has laid out itself."""


@dataclass(frozen=True)
class AnalysisForm:
    """A form that asks about a source.

    Attributes:
        key: The ids of its parts start with it, as in `KEY-source` and `KEY-answer`.
        labels: Those of its fields, by the name of the argument that each one gives. Messages
            name the fields by them, and say that the page lacks any other option.
    """

    key: str
    labels: Mapping[str, str]

    @property
    def picker(self) -> str:
        """The id of the field that chooses the source."""
        return f"{self.key}-source"

    def text(self, name: str, value: str = "", hint: str = "", width: int = 140) -> Any:
        """The text field for the argument of that `name`."""
        return parts.text(f"{self.key}-{name}", self.labels[name], value, hint, width)

    def page(
        self, workspace: Workspace, promise: str, *controls: Any, files_first: bool = False
    ) -> list[Any]:
        """A whole page: a choice of results or a file, the `controls`, and the answer's place."""
        picker = pickers.source_picker(workspace, self.picker, files_first)
        if picker is None:
            return choice.no_results(workspace, promise)
        invitation = parts.headline(f"Choose results or a file to see {promise}.")
        return [parts.controls(picker, *controls), *self.answer_place([invitation])]

    def answer_place(
        self,
        start: Sequence[Any] = (),
        more_reading: Sequence[Any] = (),
        has_progress: bool = True,
        reads_tables: bool = True,
    ) -> list[Any]:
        """The fields on how to read a file, and under them the answer, which is `start` at first.

        Only one form on a page `has_progress`.
        """
        content = [reading.panel(self.key, more_reading, is_hidden=not reads_tables)]
        if has_progress:
            content += [
                dcc.Interval(id="answer-ticker", interval=500, disabled=True),
                dmc.Progress(id="answer-progress", value=0, display="none", animated=True, mb=14),
            ]
        answer = html.Div(list(start), id=f"{self.key}-answer")
        return [*content, dcc.Loading(answer, color=BLUE, delay_show=300)]

    def answering(
        self, app: Dash, workspace: Workspace, button: str, *names: str
    ) -> Callable[[Finder], None]:
        """Has a click call the function, and show what it finds.

        It gets the source, and the text of each field `KEY-NAME`, or None for a blank.
        """
        field_ids = [f"{self.key}-{name}" for name in names]
        states = [self.picker, *reading.field_ids(self.key), *field_ids]

        def register(find: Finder) -> None:
            @app.callback(
                Output(f"{self.key}-answer", "children", allow_duplicate=True),
                Input(button, "n_clicks"),
                *(State(each, "value") for each in states),
                running=[
                    (Output("answer-ticker", "disabled"), False, True),
                    (Output("answer-progress", "display"), "flex", "none"),
                ],
                prevent_initial_call=True,
            )
            def clicked(clicks: int | None, *values: str) -> Any:
                return self._answer(workspace, find, values) if clicks else no_update

        return register

    def _answer(self, workspace: Workspace, find: Finder, values: Sequence[str]) -> list[Any]:
        chosen, titles, order, mark, *typed = values
        texts = [each.strip() or None for each in typed]
        workspace.answered = 0
        source: pickers.Source
        try:
            with toolkit.spelling_options(fields.on_form(self.labels)):
                if pickers.is_file(chosen):
                    spelling = reading.spelling(titles, order, mark)
                    source = pickers.open_file(workspace, chosen, spelling)
                else:
                    source = pickers.open_scenario(workspace, chosen)
                found = find(source, *texts)
        except twin.InputError as error:
            # The last answer was about something else.
            set_props(f"{self.key}-answer", {"children": []})
            if fields.names_a_reading_field(str(error)):
                reading.unfold(self.key)
            raise
        return parts.findings(workspace, found) if isinstance(found, Findings) else found


def names(text: str | None) -> list[str]:
    """Those that a field lists, with commas."""
    listed = [each.strip() for each in (text or "").split(",")]
    return [name for name in listed if name]


def connect(app: Dash, workspace: Workspace) -> None:
    """Adds the callbacks that all these pages share."""
    for key in ("explain", "monitor", "learn", "causal", "records"):
        reading.reset_with(app, f"{key}-source", key)

    @app.callback(
        Output("answer-progress", "value"),
        Input("answer-ticker", "n_intervals"),
        prevent_initial_call=True,
    )
    def follow(_: int) -> float:
        return 100 * workspace.answered
