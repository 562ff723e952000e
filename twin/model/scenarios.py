"""What scenarios.yaml declares."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from twin import spelling
from twin.faults import Findings
from twin.model.outline import Document, Outline, read_outline
from twin.model.playbooks import Playbook, read_playbook
from twin.network import ActionCost
from twin.schema import TABLES, Kind

BASELINE = "baseline"
ACTIONS = ("set", "scale", "add", "remove")


@dataclass(frozen=True)
class Edit:
    """One action on one table. `where` gives the patterns that each column may match."""

    scenario: str
    file: str
    line: int | None
    table: str
    action: str
    where: Mapping[str, tuple[str, ...]]
    cells: Mapping[str, str]
    after: frozenset[str] = frozenset()
    """The scenarios that this edit's own includes, whose cells it may set again."""


@dataclass(frozen=True)
class Scenario:
    name: str
    edits: tuple[Edit, ...] = ()
    costs: tuple[ActionCost, ...] = ()
    processes: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    includes: tuple[str, ...] = ()
    line: int | None = None
    playbooks: Mapping[str, Playbook] = field(default_factory=dict)


@dataclass(frozen=True)
class Lever:
    """An edit whose one value is left open, between `low` and `high`."""

    edit: Edit
    low: float
    high: float
    step: float | None

    def snap(self, value: float) -> float:
        """The nearest value that the range and the step allow."""
        if self.step:
            steps = min(
                max(round((value - self.low) / self.step), 0),
                int((self.high - self.low) / self.step + 1e-9),
            )
            value = self.low + steps * self.step
        return float(f"{min(max(value, self.low), self.high):.12g}")

    def at(self, value: float) -> dict[str, Any]:
        """The edit that gives it a value, as `Model.edited` takes it."""
        where = {column: list(patterns) for column, patterns in self.edit.where.items()}
        return {
            "table": self.edit.table,
            "where": where,
            self.edit.action: dict.fromkeys(self.edit.cells, value),
        }


@dataclass(frozen=True)
class ScenarioFile:
    scenarios: Mapping[str, Scenario]
    levers: Mapping[str, Lever]
    file: str = "scenarios"
    written: Any = ""
    """The whole document, with its values as text."""

    @classmethod
    def read(
        cls, source: Document, findings: Findings, known: Collection[str] = ()
    ) -> "ScenarioFile":
        """`known` are further scenarios that these may include."""
        document = read_outline(source, findings)
        parts = document.entries(("scenarios", "levers"))
        named = {
            part: parts[part].entries() if part in parts else {} for part in ("scenarios", "levers")
        }
        if BASELINE in named["scenarios"]:
            named["scenarios"].pop(BASELINE).fault(
                f"{BASELINE} is the unedited model", "Choose another name"
            )
        scenarios = {
            name: _scenario(name, outline, [*named["scenarios"], *known])
            for name, outline in named["scenarios"].items()
        }
        levers = {name: _lever(name, outline) for name, outline in named["levers"].items()}
        return cls(scenarios, levers, document.file, document.plain())


def _scenario(name: str, outline: Outline, others: Collection[str]) -> Scenario:
    parts = outline.entries(("edits", "cost", "include", "processes", "playbooks", "description"))
    empty = Outline("", outline.file, None, outline.findings)
    includes = []
    for other in parts.get("include", empty).items():
        if other.text() in others:
            includes.append(other.text())
        elif other.text() != BASELINE:
            other.fault(
                f"there is no scenario {other.text()!r}", spelling.suggest(other.text(), others)
            )
    amounts = {
        key: value.number(spelling.duration, positive=True) if key == "life" else value.number()
        for key, value in parts.get("cost", empty).entries(("once", "life", "per_day")).items()
    }
    processes = {
        process: {key: _setting(value) for key, value in settings.entries().items()}
        for process, settings in parts.get("processes", empty).entries().items()
    }
    edits = tuple(edit for item in parts.get("edits", empty).items() for edit in _edits(name, item))
    playbooks = {
        title: read_playbook(each)
        for title, each in parts.get("playbooks", empty).entries().items()
    }
    costs = (ActionCost(**amounts),) if amounts else ()
    return Scenario(name, edits, costs, processes, tuple(includes), outline.line, playbooks)


def _setting(outline: Outline) -> Any:
    """A process gets numbers as numbers, true and false as flags, and all else as text."""
    if isinstance(outline.content, dict):
        return {key: _setting(value) for key, value in outline.content.items()}
    if isinstance(outline.content, list):
        return [_setting(item) for item in outline.content]
    for kind in (int, float):
        with suppress(ValueError):
            if str(value := kind(outline.content)) == outline.content or (
                kind is float and "." in outline.content
            ):
                return value
    return {"true": True, "yes": True, "false": False, "no": False}.get(
        outline.content.lower(), outline.content
    )


def _bare_edit(
    scenario: str,
    outline: Outline,
    parts: Mapping[str, Outline],
    action: str,
    cells: Mapping[str, str],
) -> Edit:
    table = spelling.keyword(parts["table"].text()) if "table" in parts else ""
    if table not in TABLES:
        outline.fault(
            f"{table!r} is not a table" if table else "no table is named",
            spelling.suggest(table, TABLES),
        )
    conditions = parts["where"].entries() if "where" in parts else {}
    if action == "remove" and isinstance(parts["remove"].content, dict):
        conditions = conditions | parts["remove"].entries()
    where = {
        spelling.keyword(key): tuple(item.text() for item in value.items()) or ("",)
        for key, value in conditions.items()
    }
    return Edit(scenario, outline.file, outline.line, table, action, where, cells)


def _edits(scenario: str, outline: Outline) -> list[Edit]:
    parts = outline.entries(("table", "where", *ACTIONS))
    actions = [action for action in ACTIONS if action in parts]
    if len(actions) != 1 and actions != ["set", "scale"]:
        outline.fault("an edit does one thing", f"Give it one of {', '.join(ACTIONS)}")
    elif actions == ["add"] and "where" in parts:
        outline.fault("a new row has no use for where", "Remove it")
    elif actions == ["remove"]:
        if isinstance(parts["remove"].content, dict) or _setting(parts["remove"]) in (True, ""):
            return [_bare_edit(scenario, outline, parts, "remove", {})]
        outline.fault("remove takes true, or the cells to match", "Write remove: true")
    else:
        rows = [(action, row) for action in actions for row in parts[action].items()]
        if not rows:
            outline.fault("the edit names no column", "Write it like set: {machines: 2}")
        return [
            _bare_edit(
                scenario,
                outline,
                parts,
                action,
                {spelling.keyword(key): cell.text() for key, cell in row.entries().items()},
            )
            for action, row in rows
        ]
    return []


def _lever(name: str, outline: Outline) -> Lever:
    parts = outline.entries(("table", "where", "set", "scale", "range", "step"))
    actions = [action for action in ("set", "scale") if action in parts]
    bounds = [item.number() for item in parts["range"].items()] if "range" in parts else []
    if len(actions) != 1 or len(bounds) != 2 or bounds[0] > bounds[1]:
        outline.fault(
            "a lever needs set or scale, and a range",
            "Write it like scale: order_up_to, range: [0.5, 2]",
        )
        return Lever(_bare_edit(name, outline, parts, "set", {}), 0, 0, None)
    cells = {spelling.keyword(column.text()): "" for column in parts[actions[0]].items()}
    edit = _bare_edit(name, outline, parts, actions[0], cells)
    declared = TABLES[edit.table].declared if edit.table in TABLES else ()
    is_count = edit.action == "set" and any(
        each.name in cells and each.kind is Kind.COUNT for each in declared
    )
    step = parts["step"].number(positive=True) if "step" in parts else 1.0 if is_count else None
    return Lever(edit, bounds[0], bounds[1], step)


def combine(name: str, file: ScenarioFile, findings: Findings) -> Scenario:
    """A scenario with all that it includes, each of those once and before it."""
    included: dict[str, frozenset[str]] = {}
    path = [name]
    while path:
        scenario = file.scenarios[path[-1]]
        waiting = next((other for other in scenario.includes if other not in included), None)
        if waiting in path:
            problem = f"{' includes '.join([*path, waiting])}: a cycle"
            findings.fault(file.file, scenario.line, None, problem, "Remove one of these")
            findings.raise_faults()
        if waiting is None:
            included[path.pop()] = frozenset(scenario.includes).union(
                *(included[other] for other in scenario.includes)
            )
        else:
            path.append(waiting)
    parts = [file.scenarios[part] for part in included]
    setters: dict[str, Scenario] = {}
    for part in parts:
        for process, settings in part.processes.items():
            other = setters.setdefault(process, part)
            if other.processes[process] != settings and other.name not in included[part.name]:
                problem = f"{other.name} and {part.name} give {process!r} different settings"
                findings.fault(file.file, part.line, None, problem, "Include one of them")
            setters[process] = part
    edits = tuple(replace(edit, after=included[part.name]) for part in parts for edit in part.edits)
    processes = {process: part.processes[process] for process, part in setters.items()}
    playbooks = {
        f"{title} of {part.name}": each for part in parts for title, each in part.playbooks.items()
    }
    return Scenario(
        name,
        edits,
        tuple(cost for part in parts for cost in part.costs),
        processes,
        playbooks=playbooks,
    )
