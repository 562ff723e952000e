"""scenarios.yaml: edits, includes and costs."""

from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SHOP, assert_counts, build, write

import twin
from twin.model import Draft

TWO = SHOP | {
    "sites": "site,kind,region; S,supplier,; DC-1,warehouse,N; DC-2,warehouse,S; C,customer,",
    "supply": 'supplier,product,lead_time,unit_cost; S,P,"gamma(48, 6) h",2',
    "lanes": "origin,destination; S,kind=warehouse; kind=warehouse,C",
    "inventory": "site,product,policy,order_up_to; DC-1,P,base_stock,10; DC-2,P,base_stock,20",
}


def load(folder, text, base=TWO):
    (write(folder, base) / "scenarios.yaml").write_text(text, encoding="utf-8")
    return twin.load(folder)


def levels(model):
    return twin.Simulation(model).run().stocks.closing_on_hand.tolist()


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"where": {"site": "DC-*"}, "scale": {"order_up_to": 1.5}}, [15, 30]),
        ({"where": {"site": "region=S"}, "set": {"Order up to": 25}}, [10, 25]),
        ({"where": {"site": ["DC-1", "DC-9"], "policy": "Base Stock"}, "set": {"initial": 99}}, [99, 20]),
        ({"where": {"order_up_to": 20.0, "allocation": "first_come"}, "remove": True}, [10]),
        ({"scale": {"initial": 3}}, [30, 60]),
    ],
)
def test_edits(edit, expected):
    model = build(TWO)
    assert levels(model.edited({"table": "inventory"} | edit)) == expected
    assert levels(model) == [10, 20]


def test_a_lever_conjures_no_free_stock():
    model = build(TWO).edited(
        {"table": "inventory", "scale": {"order_up_to": 2}},
        {"table": "sites", "add": {"site": "DC-3", "kind": "warehouse"}},
        {"table": "inventory", "add": {"site": "DC-3", "product": "P", "policy": "base_stock", "order_up_to": 5}},
    )
    assert twin.Simulation(model).run().kpis.purchase_cost == 2 * (10 + 20 + 5)


def test_scaling_a_distribution_scales_each_draw():
    model = build(TWO, orders="date,customer,product,quantity; 1,C,P,100")
    twice = model.edited(*[{"table": "supply", "scale": {"lead_time": factor}} for factor in (4, 0.5)])
    waits = [twin.Simulation(each).run().kpis.wait for each in (model, twice)]
    assert waits[1] == pytest.approx(2 * waits[0])


@pytest.mark.parametrize("edit", [{"set": {"warmup": 5}}, {"where": {"setting": "warmup"}, "set": {"value": "120 h"}}])
def test_a_setting_can_be_set_though_it_is_absent(edit):
    assert build(TWO).edited({"table": "settings"} | edit).network.settings.warmup == 5


def test_every_variant_knows_the_name_of_its_source(tmp_path, monkeypatch):
    folder = tmp_path / "shop"
    folder.mkdir()
    model = load(folder, "scenarios: {idle: {}}", TWO | {"demand": "customer,product; C,P"})
    orders = pd.DataFrame({"date": [1], "customer": ["C"], "product": ["P"], "quantity": [1]})
    monkeypatch.chdir(folder)
    variants = [
        model.scenario("idle"),
        model.edited({"table": "inventory", "scale": {"order_up_to": 2}}).original,
        model.with_scenarios({"other": {}}),
        model.bootstrapped(1),
        model.replaying(orders),
        Draft.open(folder).model,
        twin.load("."),
    ]
    assert {each.source_name for each in variants} == {"shop"}
    from_frames = twin.load(model.tables)
    assert from_frames.source_name == ""
    assert from_frames.digest == model.digest


def test_yaml_values_stay_as_typed(tmp_path):
    edits = "[{table: calendars, add: {calendar: 007, end: 16:00, closed: no}}, {table: sites, set: {calendar: 007}}]"
    model = load(tmp_path, f"scenarios: {{s: {{edits: {edits}}}}}").scenario("s")
    assert model.tables["calendars"].iloc[0].tolist() == ["007", "16:00", "no"]


def test_included_scenarios_apply_once_and_their_costs_add_up(tmp_path):
    model = load(
        tmp_path,
        """
        scenarios:
          more: {cost: {once: 1000, life: 100, per_day: 1}, edits: [{table: inventory, scale: {order_up_to: 2}}]}
          short: {include: more, cost: {once: 70, life: 1 w}}
          whole: {include: [more], cost: {once: 5}}
          all: {include: [short, whole]}
        """,
    ).scenario("all")
    assert levels(model) == [20, 40]
    assert_counts(twin.Simulation(model).run().kpis, action_cost=20 * 11 + 70 + 5)


SETS = "a: {edits: [{table: inventory, set: {order_up_to: 1}}]}, b: {edits: [{table: inventory, set: {order_up_to: 2}}]"


def test_a_scenario_may_set_again_what_it_includes(tmp_path):
    assert load(tmp_path, f"scenarios: {{{SETS}, include: a}}}}").scenario("b").network.stocks.order_up_to.tolist() == [
        2,
        2,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"scenarios: {{{SETS}}}, s: {{include: [a, b]}}}}", "is set to '2', but in a to '1'"),
        ("scenarios: {s: {include: t}, t: {include: s}}", "a cycle"),
        ("scenarios: {s: {include: fir}, fire: }", "Did you mean 'fire'?"),
        ("scenarios: {baseline: }", "the unedited model"),
        ("scenarios:\n  s:\n  s:", "line 3: 's' appears twice"),
        ("scenario: {}", "Did you mean 'scenarios'?"),
        (
            "scenarios: {s: {edits: [{table: inventory, where: {site: X}, set: {initial: 1}}]}}",
            "no row where site is X",
        ),
        (
            "scenarios: {s: {edits: [{table: lanes, where: {origin: DC-1}, set: {share: 1}}]}}",
            "Row 3 covers it with a selector",
        ),
        ("scenarios: {s: {edits: [{table: inventory, set: {order_upto: 1}}]}}", "Did you mean 'order_up_to'?"),
        ("scenarios: {s: {edits: [{table: supply, scale: {capacity: 2}}]}}", "scaling does nothing"),
        ("scenarios: {s: {edits: [{table: inventory, scale: {policy: 2}}]}}", "can't be scaled"),
        ("scenarios: {s: {edits: [{table: stocktake, remove: true}]}}", "not a table"),
        (
            "scenarios: {s: {edits: [{table: lanes, add: {origin: S, destination: DC-3}}]}}",
            "line 1, column destination: in lanes",
        ),
        ("scenarios: {s: {edits: [{table: lanes, where: {origin: *}}]}}", "put quotes round"),
        ("levers: {x: {table: lanes, scale: share}}", "needs set or scale, and a range"),
        ("a: " + "[" * 5000, "can't be read"),
        ("a: &a [*a]", "over 20 levels"),
    ],
)
def test_refused(tmp_path, text, message):
    with pytest.raises(twin.ModelError) as error:
        load(tmp_path, text).check_scenarios()
    assert message in str(error.value)


WORDS = [
    "table",
    "where",
    "set",
    "scale",
    "add",
    "remove",
    "inventory",
    "settings",
    "supply",
    "site",
    "setting",
    "value",
]
WORDS += [
    "order_up_to",
    "lead_time",
    "horizon",
    "DC-*",
    "region=N",
    "2",
    "-1",
    "",
    "true",
    "cost",
    "include",
    "s",
    "life",
]
words = st.sampled_from(WORDS)
values = st.recursive(
    words, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=3), max_leaves=4
)
edits = st.fixed_dictionaries(
    {"table": words}, optional=dict.fromkeys(["where", "set", "scale", "add", "remove"], values)
)


@given(st.dictionaries(words, values, max_size=2) | st.fixed_dictionaries({"edits": st.lists(edits, max_size=2)}))
@settings(max_examples=400)
def test_any_scenario_applies_or_is_refused(scenario):
    with suppress(twin.ModelError):
        assert twin.load(build(TWO).tables, {"scenarios": {"s": scenario}}).scenario("s").applied.name == "s"
