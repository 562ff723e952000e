"""What the levers do: sliders that a surrogate answers at once, and studies by simulation."""

from typing import Any

from dashboard import studies
from dashboard.frame import Tab, action, panel
from dashboard.pages import choice, deciding, forms, levers, parts, sliders

TITLE = "What-if"
MOST_POINTS = 100_000
SOBOL_REPLICATIONS = 2
_DESIGNS = {"sobol": "Sobol sequence", "lhs": "Latin hypercube", "grid": "Grid"}


@action
def _study(tab: Tab, name: str) -> None:
    options: dict[str, Any] = {"levers": levers.chosen(tab)}
    options["replications"] = forms.read_replications(tab)
    if name == "sobol":
        key = "sobol-replications"
        options["replications"] = forms.read_replications(tab, key)
    if name == "sweep":
        options["design"] = tab.get("design")
    if name != "tornado" and tab.get("points"):
        options["points"] = forms.read_number(tab, "points", "a number of points", 2, MOST_POINTS)
    deciding.start(tab, "The surrogate" if name == "surrogate" else "The study", name, options)


def _button(name: str) -> Any:
    return forms.button(studies.STUDIES[name].title, _study, name, variant="default")


@panel
def _form(tab: Tab) -> list[Any]:
    if obstacle := choice.needs_model(tab):
        return obstacle
    if not tab.model().levers:
        return [levers.listing(tab)]
    fields = parts.controls(
        deciding.scenario_field(tab),
        levers.field(tab),
        forms.replications(tab, value=20),
        forms.button("Learn a surrogate", _study, "surrogate"),
        *map(_button, ("tornado", "sobol", "sweep")),
    )
    more = deciding.more_options(
        tab,
        forms.number(tab, "points", "Points", "", placeholder="Default"),
        forms.select(tab, "design", "Sweep by", _DESIGNS.items(), "sobol", 160),
        forms.number(tab, "sobol-replications", "Replications for Sobol", SOBOL_REPLICATIONS, 160),
    )
    text = "What do the levers do? A surrogate learns that from runs, and then answers at once."
    return [parts.box("Study the levers", text, fields, more), levers.listing(tab)]


@panel
def _results(tab: Tab) -> list[Any]:
    # A confirmation stands under its surrogate.
    kinds = [study.kind for study in studies.on_page("/what-if") if study.can_reopen]
    return [
        sliders.surrogate(tab) if kind == "surrogate" else deciding.study(tab, kind)
        for kind in deciding.newest_first(tab, kinds)
    ]


def layout(tab: Tab) -> list[Any]:
    """The levers and the form that studies them, over the studies on show."""
    return [_form(tab), _results(tab)]
