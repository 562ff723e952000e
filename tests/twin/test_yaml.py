"""Every value stays the text that was typed, and an edit changes nothing else."""

import copy

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import twin
from dashboard.workspace import scenario_file
from twin.toolkit import Written, as_yaml, read_plain, rewritten

TRAPS = ["1234E567", "4711-25-01", "1.10", "007", "no", "16:00", "0x1F", "1_000", "+5", "=", "2027-01-04", ".5", "True"]
SIGNS = "ab1 :#-,[]{}&*!|>'\"%@`?\\\n\t~<.é€\x85\u2028😀"
TEXTS = st.sampled_from([*TRAPS, "null", "~", "<<", "---"]) | st.text(SIGNS, max_size=6).map(str.strip)
VALUES = st.recursive(
    TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS.filter(bool), inner, max_size=3),
    max_leaves=8,
)
DOCUMENTS = st.dictionaries(st.sampled_from("abc"), VALUES, min_size=1)
EDIT = {"table": "supply", "set": {"lead_time": "1.50"}}
EDIT_LINE = "- {table: supply, set: {lead_time: 1.50}}"


def read(text):
    return read_plain(Written("scenarios.yaml", text))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(DOCUMENTS)
def test_what_is_written_reads_back(document):
    assert read(as_yaml(document)) == document


@settings(max_examples=200, derandomize=True, deadline=None)
@given(DOCUMENTS, DOCUMENTS, st.sampled_from([True, False, None]), st.sampled_from([2, 4]))
def test_any_layout_can_be_changed_to_any_document(old, new, is_flow, indent):
    text = "# first\n" + yaml.safe_dump(copy.deepcopy(old), default_flow_style=is_flow, indent=indent) + "# last\n"
    changed = rewritten(Written("scenarios.yaml", text), new)
    assert read(changed) == new
    assert "# first" in changed and "# last" in changed


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*SIGNS, ": ", "- ", "\n  ", "%YAML 1.7\n---\n", '"\\U00110000"', "&a ", "*a", "!!", "\0"]),
        max_size=12,
    ).map("".join)
)
def test_any_text_is_edited_or_refused(text):
    try:
        changed = scenario_file.with_edit(text, "x", EDIT)
    except twin.InputError:
        return
    assert read(changed)["scenarios"] == {"x": {"edits": [EDIT]}}


def test_a_value_may_be_left_out_in_braces():
    assert read("set: {patience:, price: , 'at:':, cost:}") == {
        "set": {"patience": "", "price": "", "at:": "", "cost": ""}
    }


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_editing_one_scenario_leaves_every_other_line_as_typed(newline):
    others = [
        f"    - {{table: products,   add: {{product: {each}}}}}  # keep {each}" for each in [*TRAPS, "~", "'it''s'"]
    ]
    head = [
        "# Ours",
        "Scenarios:",
        "    late:   # the usual",
        "        edits:",
        "        # why",
        "        - {table: lanes, set: {transit: 09}} # slow",
    ]
    tail = ["", "    # about codes", "    007:", "     edits:", *(" " + each for each in others), "# end", ""]
    text = newline.join([*head, *tail])
    assert scenario_file.with_edit(text, "late", EDIT) == newline.join([*head, f"        {EDIT_LINE}", *tail])
    assert scenario_file.without(text, "late") == newline.join([*head[:2], *tail])
    added = ["    1E5:", "      edits:", f"        {EDIT_LINE}"]
    assert scenario_file.with_edit(text, "1E5", EDIT) == newline.join([*head, *tail[:-2], *added, *tail[-2:]])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# none\n",
        "{}",
        "---\n",
        "scenarios:",
        "scenarios: ~ # none\n",
        "scenarios: {}\nlevers:\n",
        "scenarios:\n  x:\n  # none\nlevers:",
    ],
)
def test_the_first_scenario_goes_into_any_empty_file(text):
    changed = scenario_file.with_edit(text, "x", EDIT)
    assert read(changed)["scenarios"] == {"x": {"edits": [EDIT]}}
    assert ("# none" in changed) == ("# none" in text)
    assert not read(scenario_file.without(changed, "x"))["scenarios"]


@pytest.mark.parametrize("name", ["a", "b"])
def test_scenarios_that_share_an_anchor_are_edited_apart(name):
    text = "scenarios:\n  a: &same\n    edits:\n      - {table: lanes}\n  b: *same\n"
    before = read(text)["scenarios"]
    assert read(scenario_file.with_edit(text, name, EDIT))["scenarios"] == before | {
        name: {"edits": [{"table": "lanes"}, EDIT]}
    }
    assert read(scenario_file.without(text, name))["scenarios"] == {
        each: before[each] for each in before if each != name
    }
