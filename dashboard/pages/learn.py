"""Models a column of a table, or makes synthetic rows like its own."""

from typing import Any

import analytics
import scenarios
import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import analysing, answers, forms, parts
from dashboard.pages.analysing import options, whole_number
from dashboard.pages.answers import Question
from dashboard.pages.reading import Fields, FileForm
from dashboard.pages.sources import ChosenScenario
from dashboard.views import Findings
from dashboard.views.analysis import learning, regression
from twin import toolkit

TITLE = "Learn"
FORM = FileForm(
    "learn",
    {
        **analysing.TARGET_LABELS,
        "select": "Choose terms by",
        "group": "Groups",
        "event": "Has ended",
        "model": "Test for luck of",
        "block": "Rows in a block",
        "trials": "Other settings to try",
        "rows": "Synthetic rows",
        "tested": "Test predictions of",
        "steps": "Steps of training",
        "min_rows": "A value is rare under",
    },
    label=analysing.SOURCE,
    takes_results=True,
)
NEW_ROWS = FileForm("learn-new", label="Rows to predict", when_blank="None")
_METHODS = {"regression": "Regression", "net": "Neural net", "synthesis": "Synthetic rows"}
_SELECTIONS = [
    (name, name.upper() if name in ("scad", "mcp") else name.capitalize())
    for name in analytics.METHODS
]
_LISTS = ("endogenous", "instruments", "coordinates")
_READERS: dict[str, analysing.Reader] = {
    "group": str,
    "event": str,
    "quantile": toolkit.read_number,
    "lags": whole_number,
}
_HINTS = {"quantile": "0.5", "lags": "By BIC"}


def layout(tab: Tab) -> list[Any]:
    """The page."""
    return [_form(tab), _answer(tab)]


@panel
def _form(tab: Tab) -> list[Any]:
    own = Fields(FORM, tab)
    method, switch = analysing.method(tab, "learn-method", _METHODS)
    draw = {"regression": _regression_form, "net": _net_form, "synthesis": _synthesis_form}[method]
    return [parts.controls(*own.file(), switch), *draw(tab, own), own.reading()]


def _regression_form(tab: Tab, own: Fields) -> list[Any]:
    family = tab.choice(FORM.key_of("family"), analytics.FAMILIES, "")
    kind = _family(family)
    chief = [
        *analysing.target_fields(own),
        own.select("family", forms.labelled(analytics.FAMILIES), hint="As advised"),
        *(_family_field(own, name) for name in kind.needs),
        forms.button("Regress", _regress),
        forms.button("Test for luck", _test_for_luck, variant="default"),
    ]
    further = [
        *(_family_field(own, name) for name in kind.takes),
        own.select("select", _SELECTIONS, hint="Keep all"),
        own.select("model", forms.labelled(analytics.LEARNERS), hint="The regression"),
        own.text("shuffles", hint="100", width=100),
        own.text("block", hint="By the dates"),
        own.text("seed", hint="0", width=80),
    ]
    return [parts.controls(*chief), analysing.more(tab, FORM, *further)]


def _family(name: str | None) -> Any:
    """The adviser's families all take what a linear one does."""
    return analytics.FAMILIES.get(name or "", analytics.FAMILIES["linear"])


def _family_field(own: Fields, name: str) -> Any:
    if name in _LISTS:
        return own.columns(name)
    if name in _HINTS:
        return own.text(name, hint=_HINTS[name], width=100)
    is_clustered = name == "group" and isinstance(own.source, ChosenScenario)
    return own.column(name, hint="Replication, from 10" if is_clustered else "None")


def _net_form(tab: Tab, own: Fields) -> list[Any]:
    new_rows = Fields(NEW_ROWS, tab)
    chief = [*analysing.target_fields(own), *new_rows.file(), forms.button("Train a net", _train)]
    further = [
        own.text("layers", hint="64, relu, dropout 0.1", width=220),
        own.text("trials", hint="0"),
        own.column("group", hint="None"),
        own.text("seed", hint="0", width=80),
    ]
    return [parts.controls(*chief), analysing.more(tab, FORM, *further), new_rows.reading()]


def _synthesis_form(tab: Tab, own: Fields) -> list[Any]:
    chief = [own.text("rows", hint="As many"), forms.button("Synthesize", _synthesize)]
    further = [
        own.column("tested", hint="Up to three"),
        own.text("steps", hint="By the table"),
        own.text("min_rows", hint="10 rows"),
        own.text("seed", hint="0", width=80),
    ]
    return [parts.controls(*chief), analysing.more(tab, FORM, *further)]


@panel
def _answer(tab: Tab) -> list[Any]:
    return analysing.answer(tab, FORM, "what a column depends on")


@action(is_slow=True)
def _regress(tab: Tab) -> None:
    answers.ask(tab, FORM, "Regression", _regression)


def _regression_options(question: Question) -> dict[str, Any]:
    """The family, the selection, and those options of the family that are filled in."""
    given = options(question, family=str, select=str)
    kind = _family(given.get("family"))
    for name in kind.needs + kind.takes:
        if name in _READERS:
            given |= options(question, **{name: _READERS[name]})
        elif titles := question.get_list(name):
            given[name] = titles
    return given


def _regression(question: Question) -> Findings:
    target = analysing.target(question)
    given = _regression_options(question)
    source = question.source
    if isinstance(source, ChosenScenario):
        found = scenarios.regress(
            source.results, target, scenario=source.scenario, progress=question.progress, **given
        )
    else:
        table = analysing.table(question, [target], labels=[given.get("group")])
        found = analytics.fit_formula(table, target, **given)
    return regression.findings(*found)


@action(is_slow=True)
def _test_for_luck(tab: Tab) -> None:
    answers.ask(tab, FORM, "Test for luck", _luck)


def _luck(question: Question) -> Findings:
    target = analysing.target(question)
    model = options(question, model=str) or _regression_to_test(question)
    given = options(question, shuffles=whole_number, block=whole_number, seed=whole_number)
    table = analysing.table(question, [target])
    found = analytics.shuffle_target(table, target, progress=question.progress, **model, **given)
    return learning.shuffled(found)


def _regression_to_test(question: Question) -> dict[str, Any]:
    """That which the form would fit, and no other."""
    given = _regression_options(question)
    family = given.pop("family", None)
    if given and family in (None, *analytics.TESTABLE_FAMILIES):
        raise twin.InputError(
            f"A regression with {toolkit.option(min(given))} can't be tested for luck. Clear it."
        )
    return {"model": "regression", "family": family}


@action(is_slow=True)
def _train(tab: Tab) -> None:
    answers.ask(tab, FORM, "Net", _net)


def _net(question: Question) -> Findings:
    target = analysing.target(question)
    training = analytics.Training(**options(question, layers=str))
    given = options(question, trials=whole_number, group=str, seed=whole_number)
    new_rows = question.other_file(NEW_ROWS)
    table = analysing.table(question, [target], [given.get("group")], is_loose=True)
    net = analytics.train_net(table, target, training, progress=question.progress, **given)
    if new_rows is None:
        return learning.net(net)
    predictions = net.predict(net.read(new_rows.path, **new_rows.spelling))
    return analysing.joined(learning.net(net), learning.predictions(predictions))


@action(is_slow=True)
def _synthesize(tab: Tab) -> None:
    answers.ask(tab, FORM, "Synthetic rows", _synthesis)


def _synthesis(question: Question) -> Findings:
    given = options(
        question, rows=whole_number, steps=whole_number, min_rows=whole_number, seed=whole_number
    )
    target = question.get("tested")
    source = question.source
    are_results = isinstance(source, ChosenScenario)
    table = analysing.weeks(source) if are_results else source.table(target, is_loose=True)
    found = analytics.synthesize(table, target=target, progress=question.progress, **given)
    return learning.synthesis(found)
