"""The field that chooses a file or results, with its Upload button and a workbook's sheets."""

from typing import Any

from dash import html

import twin
from dashboard.frame import SCENARIO, Tab, action, panel, results_key
from dashboard.pages import choice, forms
from dashboard.pages.sources import ChosenFile, ChosenScenario, Source, sheets_of
from dashboard.workspace import SavedRun, keep_upload

_RESULTS = "/"
"""What stands for results starts so, as no file's name from the root does."""


def key_under(key: str, name: str) -> str:
    """The key of something that is cleared when the picker with that `key` changes."""
    return f"{key}.{name}"


@panel
def picker(
    tab: Tab, key: str, label: str, default: str, takes_results: bool, when_blank: str
) -> list[Any]:
    """A panel of its own, so that new files and results don't redraw the form around it.

    Args:
        tab: The one being drawn.
        key: The field's.
        label: Likewise.
        default: What it has until the address names something.
        takes_results: Whether it offers each scenario of each run, after the files.
        when_blank: What it means to choose nothing, if that may be done.
    """
    options = {name: name for name in tab.root.data_files()}
    if takes_results:
        options |= _scenario_options(tab.runs("run"), tab.get(key, default))
    hint = when_blank or ("Choose or upload a file" if options else "Upload a file")
    field = forms.select(
        tab,
        key,
        label,
        options.items(),
        default or None,
        width=340 if takes_results else 240,
        clears=[key_under(key, "")],
        placeholder=hint,
        clearable=bool(when_blank),
    )
    described: dict[str, Any] = {"aria-description": label}
    upload = forms.upload("Upload", _upload, key, **described)
    return [html.Div([field, upload], className="together file-field")]


@action
def _upload(tab: Tab, key: str) -> None:
    (upload,) = tab.uploads.values()
    name = keep_upload(tab.root, upload)
    tab.go({other: None for other in tab.address.choices if other.startswith(key_under(key, ""))})
    tab.go({key: name})
    tab.say(f"{upload.name} is kept as {name}.")


def sheet_picker(tab: Tab, key: str, file: ChosenFile) -> Any:
    """Chooses among the sheets of the `file` that the picker with that `key` has."""
    sheets = sheets_of(file.path)
    clears = [key_under(key, "")]
    return forms.select(tab, key_under(key, "sheet"), "Sheet", sheets, file.sheet, 150, clears)


def _scenario_options(runs: list[SavedRun], chosen: str) -> dict[str, str]:
    """Those of the newest `runs`, and the one that is `chosen`."""
    options = {}
    for place, run in enumerate(runs):
        for scenario in run.manifest["scenarios"]:
            value = _scenario_value(run, scenario)
            if place < choice.MOST_RUNS or value == chosen:
                options[value] = f"{scenario} in {run.label}"
    return options


def _scenario_value(run: SavedRun, scenario: str) -> str:
    return f"{_RESULTS}{run.name}:{scenario}"


def results_on_show(tab: Tab) -> str:
    """A picker's value for them, or blank. The panel doesn't follow runs that end later."""
    (named, *_) = forms.given(tab, results_key("run")) or [""]
    run = tab.workspace.showing("run", named)
    if run is None:
        return ""
    return _scenario_value(run, tab.choice(SCENARIO, run.manifest["scenarios"]))


def chosen(tab: Tab, key: str, default: str = "") -> Source | None:
    """What the picker with that `key` and `default` has. Raises InputError if that is gone."""
    value = tab.get(key, default)
    if not value:
        return None
    if value.startswith(_RESULTS):
        return _chosen_scenario(tab, value)
    root = tab.workspace.root
    is_folder = root.inside(value).is_dir()
    path = root.inside(value, "**/*" if is_folder else "")
    if not path.exists():
        raise twin.InputError(f"{value} is no longer there. Choose or upload another file.")
    sheets = sheets_of(path)
    sheet = tab.choice(key_under(key, "sheet"), sheets) if len(sheets) > 1 else None
    return ChosenFile(value, path, {"sheet": sheet})


def _chosen_scenario(tab: Tab, value: str) -> ChosenScenario:
    for run in tab.workspace.archive.runs("run"):
        for scenario in run.manifest["scenarios"]:
            if _scenario_value(run, scenario) == value:
                label = f"{run.manifest['name'] or 'the model'}, {scenario} in {run.label}"
                return ChosenScenario(tab.digest(run).results, scenario, label)
    raise twin.InputError("These results are gone. Choose others.")
