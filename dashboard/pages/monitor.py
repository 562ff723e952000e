"""Is a KPI still behaving as it did, and can trouble be seen coming?"""

from typing import Any

import analytics
import scenarios
import twin
from dashboard.frame import Tab, action, panel
from dashboard.pages import analysing, answers, forms, parts
from dashboard.pages.analysing import is_yes, options, whole_number
from dashboard.pages.answers import Question
from dashboard.pages.reading import Fields, FileForm
from dashboard.pages.sources import ChosenScenario
from dashboard.views import Findings
from dashboard.views.analysis import learning, monitoring
from twin import toolkit

TITLE = "Monitor"
FORM = FileForm(
    "monitor",
    {
        **analysing.TARGET_LABELS,
        "kpis": "KPIs",
        "time": "Times",
        "until": "Fit until",
        "rate": "Share of false alarms",
        "regressors": "Predicted by",
        "logarithms": "Take the logarithm of",
        "season": "Steps in a season",
        "rank": "Common shocks",
        "window": "Steps to look back",
        "steps": "Steps to forecast",
        "weeks": "Weeks ahead",
        "group": "Test on whole groups of",
    },
    label=analysing.SOURCE,
    takes_results=True,
    starts_on_results=True,
)
_METHODS = {"watch": "Outliers and shifts", "warn": "Early warning"}

_Parts = tuple[list[Any], list[Any]]
"""The chief fields with their button, and the further ones."""


def layout(tab: Tab) -> list[Any]:
    """The page."""
    return [_form(tab), _answer(tab)]


@panel
def _form(tab: Tab) -> list[Any]:
    own = Fields(FORM, tab)
    method, switch = analysing.method(tab, "monitor-method", _METHODS)
    chief, further = _watch_fields(tab, own) if method == "watch" else _warning_fields(own)
    return [
        parts.controls(*own.file(), switch),
        parts.controls(*chief),
        analysing.more(tab, FORM, *further),
        own.reading(),
    ]


def _watch_fields(tab: Tab, own: Fields) -> _Parts:
    source = own.source
    further = [own.text("rate", hint="0.01", width=160)]
    if isinstance(source, ChosenScenario):
        series = list(scenarios.WEEKLY_KPIS)
        baselines: list[forms.Option] = [*scenarios.baselines(source.results), analysing.OWN_PAST]
        kpis = analysing.WEEKLY_KPIS
        chief = [
            forms.multi_select(tab, FORM.key_of("kpis"), FORM.labels["kpis"], kpis, ["fill_rate"]),
            own.select("against", baselines, hint="Its baseline"),
        ]
        is_fitted = tab.get(FORM.key_of("against")) == scenarios.OWN_PAST
    else:
        series = own.titles
        chief = [own.columns("kpis"), own.column("time", hint="Its dates")]
        further.append(own.columns("logarithms", hint="Nothing"))
        is_fitted = True
    if is_fitted:
        chief.append(own.text("until", hint="Half way"))
        further += [
            own.columns("regressors", hint="Nothing", among=series),
            own.text("season", hint="By the dates"),
            own.select("trend", analysing.YES_OR_NO, hint="No", width=100),
            own.text("rank", hint="One each"),
            own.text("window", hint="9"),
            own.text("steps", hint="None"),
        ]
    return [*chief, forms.button("Watch", _watch)], further


def _warning_fields(own: Fields) -> _Parts:
    further = [own.select("model", forms.labelled(analytics.LEARNERS), hint="Boosting")]
    if isinstance(own.source, ChosenScenario):
        chief = [own.text("weeks", hint="2")]
    else:
        chief = analysing.target_fields(own)
        further += [
            own.column("time", hint="Its dates"),
            own.column("group", hint="Nothing"),
            own.text("seed", hint="0", width=80),
        ]
    return [*chief, forms.button("Learn an early warning", _warn)], further


@panel
def _answer(tab: Tab) -> list[Any]:
    return analysing.answer(tab, FORM, "outliers, level shifts and early warnings")


@action(is_slow=True)
def _watch(tab: Tab) -> None:
    answers.ask(tab, FORM, "Monitor", _scores)


def _scores(question: Question) -> Findings:
    kpis = question.get_list("kpis") or [question.need("kpis")]
    rate = options(question, rate=toolkit.read_number)
    source = question.source
    if not isinstance(source, ChosenScenario):
        return _with_forecast(question, *_fitted_to_file(question, kpis, rate))
    results = source.results
    against = question.get("against")
    if against != scenarios.OWN_PAST:
        found = scenarios.watch(
            results, kpis, source.scenario, against=against, progress=question.progress, **rate
        )
        return monitoring.scores(found)
    fit = _fit_options(question) | rate
    fitted, scores = scenarios.monitor(results, kpis, source.scenario, against=against, **fit)
    return _with_forecast(question, fitted, scores)


def _fit_options(question: Question) -> dict[str, Any]:
    given = options(
        question,
        until=str,
        season=toolkit.read_number,
        trend=is_yes,
        rank=whole_number,
        window=whole_number,
    )
    return given | {"regressors": question.get_list("regressors")}


def _fitted_to_file(
    question: Question, kpis: list[str], rate: dict[str, Any]
) -> tuple[analytics.Monitor, analytics.Scores]:
    time = question.get("time")
    fit = _fit_options(question) | rate
    logarithms = {title: f"log({title})" for title in question.get_list("logarithms")}
    if unused := sorted(logarithms.keys() - {*kpis, *fit["regressors"]}):
        raise twin.InputError(
            f"{unused[0]} is neither watched nor predicts. "
            f"Take it out of {toolkit.option('logarithms')}."
        )
    series = [logarithms.get(title, title) for title in kpis]
    fit["regressors"] = [logarithms.get(title, title) for title in fit["regressors"]]
    return analytics.monitor(analysing.table(question, [*kpis, time]), series, time, **fit)


def _with_forecast(
    question: Question, fitted: analytics.Monitor | None, scores: analytics.Scores
) -> Findings:
    findings = monitoring.scores(scores)
    steps = options(question, steps=whole_number).get("steps")
    if not (fitted and steps):
        return findings
    return analysing.joined(findings, monitoring.forecast(fitted.forecast(steps)))


@action(is_slow=True)
def _warn(tab: Tab) -> None:
    answers.ask(tab, FORM, "Early warning", _warning)


def _warning(question: Question) -> Findings:
    source = question.source
    if isinstance(source, ChosenScenario):
        given = options(question, weeks=whole_number, model=str)
        found = scenarios.early_warning(source.results, source.scenario, **given)
    else:
        target = analysing.target(question)
        given = options(question, model=str, time=str, group=str, seed=whole_number)
        table = analysing.table(question, [target], labels=[given.get("group")])
        found = analytics.classify(table, target, **given)
    return learning.classification(found)
