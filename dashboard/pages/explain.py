"""Why did the KPI change?"""

from typing import Any

import analytics
import scenarios
from dashboard.frame import Tab, action, panel
from dashboard.pages import analysing, answers, forms, parts
from dashboard.pages.analysing import options, whole_number
from dashboard.pages.answers import Question
from dashboard.pages.reading import Fields, FileForm
from dashboard.pages.sources import ChosenScenario
from dashboard.views import Findings
from dashboard.views.analysis import explanation

TITLE = "Explain"
FORM = FileForm(
    "explain",
    {
        "kpi": "KPI",
        "time": "Dates or sides",
        "change": "Changed on",
        "first": "First side",
        "second": "Second side",
        "by": "Search by",
        "weight": "Weighted by",
        "cluster": "Clustered by",
        "depth": "Most conditions",
    },
    label=analysing.SOURCE,
    takes_results=True,
    starts_on_results=True,
)


def layout(tab: Tab) -> list[Any]:
    """The page."""
    return [_form(tab), _answer(tab)]


@panel
def _form(tab: Tab) -> list[Any]:
    own = Fields(FORM, tab)
    further = [own.text("depth", hint="3")]
    if isinstance(own.source, ChosenScenario):
        chief = _scenario_fields(tab, own, own.source)
        described = [title for title in own.titles if title not in scenarios.WEEKLY_FIGURES]
        further.append(own.columns("by", hint="All columns", among=described))
    else:
        chief = [
            own.column("kpi"),
            own.column(
                "time", hint="Its dates", clears=[FORM.key_of("first"), FORM.key_of("second")]
            ),
            own.text("change", hint="Find it"),
        ]
        further += [
            own.columns("by", hint="All columns"),
            own.value("first", of="time", hint="Before the change"),
            own.value("second", of="time", hint="After it"),
            own.column("weight", hint="Nothing"),
            own.column("cluster", hint="Nothing"),
        ]
    return [
        parts.controls(*own.file()),
        parts.controls(*chief, forms.button("Explain", _explain)),
        analysing.more(tab, FORM, *further),
        own.reading(),
    ]


def _scenario_fields(tab: Tab, own: Fields, source: ChosenScenario) -> list[Any]:
    names = source.results.scenarios
    others = [name for name in names if name != source.scenario]
    usual = scenarios.OWN_PAST if source.scenario == names[0] else names[0]
    fields = [
        own.select("kpi", analysing.WEEKLY_KPIS, "fill_rate"),
        own.select("against", [*others, analysing.OWN_PAST], usual),
    ]
    if tab.get(FORM.key_of("against"), usual) == scenarios.OWN_PAST:
        fields.append(own.text("change", hint="Find it"))
    return fields


@panel
def _answer(tab: Tab) -> list[Any]:
    return analysing.answer(tab, FORM, "which subgroups are behind a change")


@action(is_slow=True)
def _explain(tab: Tab) -> None:
    answers.ask(tab, FORM, "Explanation", _find)


def _find(question: Question) -> Findings:
    kpi = question.need("kpi")
    search = {"by": question.get_list("by"), **options(question, depth=whole_number)}
    source = question.source
    if not isinstance(source, ChosenScenario):
        return explanation.findings(_in_file(question, kpi, search))
    against = question.need("against")
    change = question.get("change") if against == scenarios.OWN_PAST else None
    found = scenarios.explain(
        source.results,
        kpi,
        change,
        source.scenario,
        against=against,
        progress=question.progress,
        **search,
    )
    return explanation.findings(found)


def _in_file(question: Question, kpi: str, search: dict[str, Any]) -> analytics.Explanation:
    time = question.get("time")
    between = None
    if question.get("first") or question.get("second"):
        between = [question.need("first"), question.need("second")]
    change = None if between else question.get("change")
    cluster = question.get("cluster")
    table = analysing.table(question, [kpi, time], labels=[cluster, time if between else None])
    time = time or analytics.date_column(table) or question.need("time")
    weight = question.get("weight")
    return analytics.explain(
        table, kpi, time, change, between=between, weight=weight, cluster=cluster, **search
    )
