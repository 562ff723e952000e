"""Reads what scenarios.yaml declares. Faults go to the findings, so that one pass tells all."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from twin import spelling
from twin.faults import Findings
from twin.model.outline import Document, Outline, read_outline
from twin.model.playbooks import read_playbook
from twin.model.scenarios import BASELINE, Edit, Lever, Scenario
from twin.network import ActionCost
from twin.schema import TABLES, Kind

ACTIONS = ("set", "scale", "add", "remove")
_SCENARIO_KEYS = ("edits", "cost", "include", "processes", "playbooks", "description")
_LEVER_KEYS = ("table", "where", "set", "scale", "range", "step")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}


@dataclass(frozen=True)
class ScenarioFile:
    """All that is declared for a model.

    Attributes:
        scenarios: By name, without the baseline.
        levers: By name.
        file: How a fault names it.
        written: The whole document, with its values as text.
    """

    scenarios: Mapping[str, Scenario]
    levers: Mapping[str, Lever]
    file: str = "scenarios"
    written: Any = ""

    @classmethod
    def read(
        cls, source: Document, findings: Findings, known: Collection[str] = ()
    ) -> "ScenarioFile":
        """Reads a document. `known` are further scenarios that its own may include."""
        document = read_outline(source, findings)
        sections = document.sections(("scenarios", "levers"))
        scenario_outlines = sections["scenarios"].entries()
        lever_outlines = sections["levers"].entries()
        if BASELINE in scenario_outlines:
            misnamed = scenario_outlines.pop(BASELINE)
            misnamed.fault(f"{BASELINE} is the unedited model", "Choose another name")

        names = [*scenario_outlines, *known]
        scenarios = {name: _scenario(name, each, names) for name, each in scenario_outlines.items()}
        levers = {name: _lever(name, each) for name, each in lever_outlines.items()}
        return cls(scenarios, levers, document.file, document.plain())

    def section(self, name: str) -> dict[str, Any]:
        """The `scenarios` or the `levers` as they are written, each by its name."""
        sections = {spelling.keyword(key): each for key, each in (self.written or {}).items()}
        return dict(sections.get(name) or {})

    def with_included(self, names: Iterable[str]) -> list[str]:
        """Those of the `names` that it declares, and then all that these include, each once."""
        found = [name for name in dict.fromkeys(names) if name in self.scenarios]
        for name in found:
            includes = dict.fromkeys(self.scenarios[name].includes)
            found += [other for other in includes if other not in found]
        return found


def read_scenarios(scenarios: Document | None, findings: Findings) -> ScenarioFile:
    """Reads a model's scenarios and levers.

    Args:
        scenarios: A YAML file, its text or its content; or None if the model has none.
        findings: Takes the faults.

    Returns:
        What could be read.
    """
    if scenarios is None:
        return ScenarioFile({}, {})
    return ScenarioFile.read(scenarios, findings)


def _scenario(name: str, outline: Outline, names: Collection[str]) -> Scenario:
    sections = outline.sections(_SCENARIO_KEYS)
    includes = _includes(sections["include"], names)
    costs = _costs(sections["cost"])
    processes = _processes(sections["processes"])
    edits = [edit for item in sections["edits"].items() for edit in _edits(name, item)]
    playbooks = sections["playbooks"].entries()
    return Scenario(
        name=name,
        edits=tuple(edits),
        costs=costs,
        processes=processes,
        includes=includes,
        line=outline.line,
        playbooks={title: read_playbook(each) for title, each in playbooks.items()},
    )


def _includes(outline: Outline, names: Collection[str]) -> tuple[str, ...]:
    includes = []
    for item in outline.items():
        name = item.text()
        if name in names:
            includes.append(name)
        elif name != BASELINE:
            item.fault(f"there is no scenario {name!r}", spelling.suggest(name, names))
    return tuple(includes)


def _costs(outline: Outline) -> tuple[ActionCost, ...]:
    amounts = {}
    for key, value in outline.entries(("once", "life", "per_day")).items():
        is_time = key == "life"
        amounts[key] = value.number(spelling.duration, positive=True) if is_time else value.number()
    return (ActionCost(**amounts),) if amounts else ()


def _processes(outline: Outline) -> dict[str, dict[str, Any]]:
    processes = {}
    for name, settings in outline.entries().items():
        processes[name] = {key: _typed(value) for key, value in settings.entries().items()}
    return processes


def _typed(outline: Outline) -> object:
    """A process gets numbers as numbers, true and false as flags, and all else as text."""
    content = outline.content
    if isinstance(content, dict):
        return {key: _typed(value) for key, value in content.items()}
    if isinstance(content, list):
        return [_typed(item) for item in content]
    # A code such as 007 or 12E3 doesn't read back the same, and so stays text.
    with suppress(ValueError):
        if str(int(content)) == content:
            return int(content)
    with suppress(ValueError):
        if "." in content or str(float(content)) == content:
            return float(content)
    return _FLAGS.get(content.lower(), content)


def _edits(scenario: str, outline: Outline) -> list[Edit]:
    """An edit as written makes several if it both sets and scales, or has a list of rows."""
    parts = outline.entries(("table", "where", *ACTIONS))
    actions = [action for action in ACTIONS if action in parts]
    if len(actions) != 1 and actions != ["set", "scale"]:
        outline.fault("an edit does one thing", f"Give it one of {', '.join(ACTIONS)}")
        return []
    if "add" in parts and "where" in parts:
        outline.fault("a new row has no use for where", "Remove it")
        return []
    if "remove" in parts:
        return _removal(scenario, outline, parts)

    edits = []
    for action in actions:
        for row in parts[action].items():
            cells = {spelling.keyword(key): cell.text() for key, cell in row.entries().items()}
            edits.append(_edit(scenario, outline, parts, action, cells))
    if not edits:
        outline.fault("the edit names no column", "Write it like set: {machines: 2}")
    return edits


def _removal(scenario: str, outline: Outline, parts: Mapping[str, Outline]) -> list[Edit]:
    value = _typed(parts["remove"])
    if isinstance(value, dict) or value in (True, ""):
        return [_edit(scenario, outline, parts, "remove", {})]
    outline.fault("remove takes true, or the cells to match", "Write remove: true")
    return []


def _edit(
    scenario: str,
    outline: Outline,
    parts: Mapping[str, Outline],
    action: str,
    cells: Mapping[str, str],
) -> Edit:
    return Edit(
        scenario=scenario,
        file=outline.file,
        line=outline.line,
        table=_table(outline, parts),
        action=action,
        where=_conditions(parts),
        cells=cells,
    )


def _table(outline: Outline, parts: Mapping[str, Outline]) -> str:
    table = spelling.keyword(parts["table"].text()) if "table" in parts else ""
    if table not in TABLES:
        problem = f"{table!r} is not a table" if table else "no table is named"
        outline.fault(problem, spelling.suggest(table, TABLES))
    return table


def _conditions(parts: Mapping[str, Outline]) -> dict[str, tuple[str, ...]]:
    """Those of `where`, and any that `remove` has itself."""
    written = {}
    if "where" in parts:
        written.update(parts["where"].entries())
    if "remove" in parts and isinstance(parts["remove"].content, dict):
        written.update(parts["remove"].entries())
    conditions = {}
    for column, value in written.items():
        patterns = tuple(item.text() for item in value.items())
        conditions[spelling.keyword(column)] = patterns or ("",)
    return conditions


def _lever(name: str, outline: Outline) -> Lever:
    parts = outline.entries(_LEVER_KEYS)
    actions = [action for action in ("set", "scale") if action in parts]
    ends = parts["range"].items() if "range" in parts else []
    bounds = [end.number(_without_unit) for end in ends]
    has_range = len(bounds) == 2 and bounds[0] <= bounds[1]
    if len(actions) != 1 or not has_range:
        outline.fault(
            "a lever needs set or scale, and a range",
            "Write it like scale: order_up_to, range: [0.5, 2]",
        )
        return Lever(_edit(name, outline, parts, "set", {}), low=0, high=0, step=None)

    (action,) = actions
    low, high = bounds
    columns = [spelling.keyword(column.text()) for column in parts[action].items()]
    edit = _edit(name, outline, parts, action, dict.fromkeys(columns, ""))
    in_working_days = any(spelling.split_working_days(end.text())[1] for end in ends)
    unit = spelling.WORKING_DAYS if in_working_days else ""
    if "step" in parts:
        return Lever(edit, low, high, parts["step"].number(_without_unit, positive=True), unit)
    return Lever(edit, low, high, 1.0 if _sets_count(edit) else None, unit)


def _without_unit(text: str) -> float:
    amount, _ = spelling.split_working_days(text)
    return spelling.number(amount)


def _sets_count(edit: Edit) -> bool:
    if edit.action != "set" or edit.table not in TABLES:
        return False
    declared = TABLES[edit.table].declared
    return any(each.name in edit.cells and each.kind is Kind.COUNT for each in declared)
