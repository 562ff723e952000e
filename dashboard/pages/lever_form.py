"""Defines a lever, or changes one."""

import itertools
from typing import Any

import dash_mantine_components as dmc

import twin
from dashboard import words
from dashboard.frame import Tab, action, panel
from dashboard.frame.address import Value
from dashboard.pages import deciding, forms, parts
from twin import toolkit

MOST_SUGGESTIONS = 500
_KEYS = "lever-"
"""What the keys of the form's fields begin with."""
_EDITING = "lever-editing"
"""The key of the lever that is being changed."""
_ACTIONS = {"scale": "Multiply", "set": "Set"}


def reason(name: str, error: twin.ModelError) -> str:
    """What is wrong with the lever of that `name`, without its place in the file."""
    fault = error.faults[0]
    problem = fault.problem.removeprefix(f"in {name}, ").removeprefix("an edit does nothing: ")
    stop = "" if fault.remedy.endswith("?") else "."
    return f"{words.capitalised(problem)}. {fault.remedy}{stop}"


def _refill(tab: Tab, fields: dict[str, Value]) -> None:
    tab.go({key: None for key in tab.address.choices if key.startswith(_KEYS)})
    tab.go(fields)


@action
def _close(tab: Tab) -> None:
    _refill(tab, {})


@action
def _new(tab: Tab) -> None:
    _refill(tab, {"lever-table": "inventory"})


@action
def change(tab: Tab, name: str) -> None:
    """Opens the form, filled in with the lever of that `name`."""
    lever = tab.model().scenario_file.levers.get(name)
    if lever is None:
        raise twin.InputError(f"The lever {name} is gone.")
    edit = lever.edit
    fields: dict[str, Value] = {
        _EDITING: name,
        "lever-name": name,
        "lever-table": edit.table,
        "lever-action": edit.action,
        "lever-columns": list(edit.cells),
        "lever-low": f"{lever.low:.12g} {lever.unit}".strip(),
        "lever-high": f"{lever.high:.12g} {lever.unit}".strip(),
        "lever-step": f"{lever.step:.12g}" if lever.step else "",
    }
    for number, (column, patterns) in enumerate(edit.where.items()):
        fields[f"lever-where-{number}"] = column
        fields[f"lever-is-{number}."] = list(patterns)
    _refill(tab, fields)


def _one_or_list(items: list[str]) -> str | list[str]:
    return items if len(items) > 1 else "".join(items)


def _conditions(tab: Tab) -> dict[str, object]:
    """A condition without a value picks the rows whose cell is blank."""
    conditions: dict[str, object] = {}
    for number in itertools.count():
        if f"lever-where-{number}" not in tab.address.choices:
            break
        if column := tab.get(f"lever-where-{number}"):
            conditions[column] = _one_or_list(tab.get_list(f"lever-is-{number}."))
    return conditions


def _written(tab: Tab) -> dict[str, object]:
    """The lever that the form holds, as the scenario file has one."""
    columns = tab.get_list("lever-columns")
    if not columns:
        raise twin.InputError("Choose the column that the lever changes.")
    ends = [tab.get("lever-low"), tab.get("lever-high")]
    low, high = (toolkit.split_working_days(end)[0] for end in ends)
    if not all(ends) or toolkit.read_number(low) >= toolkit.read_number(high):
        raise twin.InputError("Give the lever's range, from a lower number to a higher.")
    lever = {
        "table": tab.get("lever-table"),
        "where": _conditions(tab),
        tab.get("lever-action"): _one_or_list(columns),
        "range": ends,
        "step": tab.get("lever-step"),
    }
    return {key: value for key, value in lever.items() if value}


@action
def _keep(tab: Tab) -> None:
    name = tab.get("lever-name")
    earlier = tab.get(_EDITING)
    if not name:
        raise twin.InputError("Give the lever a name.")
    entries = ({earlier: None} if earlier else {}) | {name: _written(tab)}

    def edit(draft: toolkit.Draft) -> toolkit.Draft:
        if name != earlier and name in draft.model.levers:
            raise twin.InputError(f"There is a lever {name} already. Choose another name.")
        edited = toolkit.with_entries(draft, "levers", entries)
        try:
            edited.model.scenario(scenario).check_levers([name])
        except twin.ModelError as error:
            raise twin.InputError(reason(name, error)) from error
        return edited

    scenario = deciding.scenario(tab)
    label = f"{'Change' if earlier else 'Add'} the lever {earlier or name}"
    tab.propose(label, edit, then=lambda applied: _refill(applied, {}))


def _suggestions(model: twin.Model, table: str, column: str) -> list[str]:
    cells = model.tables[table].get(column, []) if table in model.sheets else []
    return sorted(set(cells) - {""})[:MOST_SUGGESTIONS]


def _condition_fields(tab: Tab, table: str, columns: list[str]) -> list[Any]:
    """Those of each condition, and the first of one more."""
    fields = []
    for number in itertools.count():
        key = f"lever-where-{number}"
        patterns = f"lever-is-{number}."
        column = tab.choice(key, columns, "")
        label = "And where" if number else "In rows where"
        settings = {"clearable": True, "placeholder": "Any row"}
        options = forms.labelled(columns)
        fields.append(forms.select(tab, key, label, options, None, 160, [patterns], **settings))
        if column:
            given = list(filter(None, forms.given(tab, patterns) or ()))
            tags = dmc.TagsInput(
                label="Is",
                data=_suggestions(tab.model(), table, column),
                placeholder="Choose, or type a pattern",
                splitChars=[],
                w=230,
                **forms.field(tab, patterns, given),
            )
            fields.append(tags)
        elif not tab.get(f"lever-where-{number + 1}"):
            break
    return fields


@panel
def form(tab: Tab) -> list[Any]:
    """Its fields; or, while the model has levers and none is being defined, a button."""
    model = tab.model()
    if model.levers and not tab.get("lever-table"):
        return [forms.button("Define a lever", _new, variant="light", mt=8)]
    table = tab.choice("lever-table", twin.TABLES, "inventory")
    written = model.sheets[table].cells if table in model.sheets else ()
    columns = list(dict.fromkeys([*written, *twin.TABLES[table].columns]))
    naming = {each.name for each in twin.TABLES[table].declared if each.takes_selectors}
    changeable = [name for name in columns if name not in {*naming, *twin.TABLES[table].key}]
    if table == "settings":
        changeable += toolkit.SETTINGS.columns
    dependent = ["lever-where-", "lever-is-", "lever-columns"]
    what = parts.controls(
        forms.text(tab, "lever-name", "Name of the lever", width=170),
        forms.select(
            tab, "lever-table", "Table", forms.labelled(twin.TABLES), table, 150, dependent
        ),
        *_condition_fields(tab, table, columns),
    )
    how = parts.controls(
        forms.select(tab, "lever-action", "Action", _ACTIONS.items(), "scale", 110),
        forms.multi_select(tab, "lever-columns", "Columns", forms.labelled(changeable), width=210),
        forms.text(tab, "lever-low", "From", hint="0.5", width=80),
        forms.text(tab, "lever-high", "To", hint="2", width=80),
        forms.text(tab, "lever-step", "Step", hint="Any", width=80),
        forms.button("Change the lever" if tab.get(_EDITING) else "Add the lever", _keep),
        *([forms.button("Close", _close, variant="default")] if model.levers else []),
    )
    return [dmc.Box([what, how], mt=10)]
