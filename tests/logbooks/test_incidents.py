"""Incidents from synthetic, model-labelled notes, and from a few counted by hand."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import analytics
import logbooks
import twin


@pytest.fixture(scope="module")
def model():
    return twin.example(products=3)


@pytest.fixture(scope="module")
def notes(model):
    return logbooks.synthetic_notes(model, 8, {"power": 12})


@pytest.fixture(scope="module")
def found(model, notes):
    """One note in eight is labelled."""
    return logbooks.incidents(model, notes.assign(**{name: notes[name][::8] for name in ("category", "risk")}))


def test_labels_are_at_least_as_good_as_tf_idf(notes, found):
    for name in ("category", "risk"):
        plain = (
            make_pipeline(TfidfVectorizer(), LogisticRegression())
            .fit(notes.text[::8], notes[name][::8])
            .predict(notes.text)
        )
        ours, theirs = ((each == notes[name])[notes.index % 8 > 0].mean() for each in (found.entries[name], plain))
        assert ours >= max(theirs, 0.9)


def test_a_planted_rate_is_recovered_and_runs_as_a_disruption(model, found):
    power = found.proposals[found.proposals.category == "power"]
    assert sorted(power.target) == ["Plant-A", "Plant-B"]
    assert (power.per_year_low < 12).all() and (power.per_year_high > 12).all()
    assert power.mean_days.mean() == pytest.approx(2, abs=0.7)
    disrupted = twin.load(model.tables, yaml.safe_load(found.scenario())).scenario("incidents")
    assert len(disrupted.tables["disruptions"]) == len(found.proposals)
    assert found.risk.incidents.sum() == len(found.incidents)


def test_like_words_and_incidents_are_near(found):
    assert set(found.similar("substation tripped", 5).category) == {"power"}
    assert "quarantine" in found.corpus.similar_words("stock", 3)


def test_without_labels_clusters_part_the_topics():
    dice, words = (
        np.random.default_rng(0),
        np.array(
            [["storm", "flood", "snow", "gale"], ["strike", "union", "crew", "pay"], ["belt", "motor", "gear", "pump"]]
        ),
    )
    topics = dice.integers(3, size=90)
    assert (
        adjusted_rand_score(
            topics, analytics.topics(analytics.Corpus([" ".join(dice.choice(words[each], 5)) for each in topics]))
        )
        == 1
    )


def test_vectors_from_a_file_know_what_the_notes_cannot(tmp_path):
    (file := tmp_path / "words.vec").write_text("4 2\nFlood 1 0.1\ndeluge 1 0\nstrike 0 1\nother 1 1\n")
    assert analytics.Corpus(["strike", "flood", "deluge"], file).similar_texts("deluge").index.tolist() == [2, 1, 0]
    file.write_text("flood 1 x\n")
    with pytest.raises(twin.InputError, match="must be text"):
        analytics.Corpus(["flood"], file)


def test_merging_and_rates_by_hand(model):
    rows = [
        (0, "plant a lost power", "power"),
        (1, "Plant-A still dark", "Power"),
        (1, "Plant-B lost power", "power"),
        (40, "grid down at PLANT A", "power"),
        (70, "Plant-A blackout", "power"),
        (71, "Plant-A strike", "labour"),
        (109, "a stray cat", "other"),
    ]
    table = pd.DataFrame(rows, columns=["Reported", "Description", "Type"])
    found = logbooks.incidents(
        model, table.assign(Reported=pd.Timestamp("2026-01-01") + pd.to_timedelta(table.Reported, "D"))
    )
    assert found.incidents[["site", "days"]].to_numpy().tolist() == [
        ["Plant-A", 2],
        ["Plant-B", 1],
        *[["Plant-A", 1]] * 3,
        ["", 1],
    ]
    # Of 110 days, one lay within an incident and three followed each.
    assert found.disruptions.every.tolist() == ["exponential(mean=33.33)"]
    assert "1 incidents are at no site" in found.notes[0]


def test_notes_with_lengths_of_their_own_stay_apart(model):
    days = pd.date_range("2026-01-01", periods=50, freq="2D")
    notes = pd.DataFrame({"date": days, "text": "Plant-A filler jammed", "ticket": "n/a", "Downtime (min)": 72})
    (row,) = logbooks.incidents(model, notes).proposals.itertuples()
    assert (row.incidents, row.mean_days) == (50, pytest.approx(0.05))
    with pytest.raises(twin.InputError, match="no unit"):
        logbooks.incidents(model, notes.rename(columns={"Downtime (min)": "duration"}))
    routine = logbooks.incidents(model, notes[["date", "text"]])
    assert routine.proposals.empty and "routine" in routine.notes[-1]


def test_unsure_labels_dont_split_incidents_and_raise_their_rate():
    model, ratios = twin.example(products=3), []
    for seed in range(200, 204):
        notes = logbooks.synthetic_notes(model, 4, seed=seed)
        few, whole = (logbooks.incidents(model, each) for each in (notes.assign(category=notes.category[::8]), notes))
        ratios.append(len(few.incidents) / len(whole.incidents))
    assert sum(ratios) / 4 == pytest.approx(1, abs=0.08)


@pytest.mark.parametrize(
    "counts",
    [
        {"severe weather": 11, "equipment failure": 7, "intentional attack": 6},
        {"power failure": 3, "equipment failure": 2, "strike": 2},
        {"flood": 30, "fire": 1},
        {"flood": 6},
        {"e17": 4, "e18": 11, "power cut": 9},
        {f"{letter}{letter} fault": 4 for letter in "abcdefghijklmno"},
    ],
)
def test_stock_phrases_are_each_a_category(model, counts):
    texts = np.random.default_rng(0).permutation(np.repeat(list(counts), list(counts.values())))
    notes = {"date": pd.date_range("2025-01-06", periods=len(texts), freq="20D"), "site": "Plant-A", "text": texts}
    assert logbooks.incidents(model, notes).incidents.category.value_counts().to_dict() == counts


def test_a_few_notes_in_their_own_words_are_parted():
    texts = ["storm flood", "flood gale", "gale storm", "union strike", "strike pay", "pay union"]
    found = analytics.topics(analytics.Corpus([*texts, "belt motor", "motor pump", "pump belt"]))
    assert pd.factorize(found)[0].tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_a_further_word_does_not_split_a_category():
    kinds = np.repeat(["severe weather", "intentional attack", "equipment failure"], [11, 7, 6])
    texts = [kind + ("", " reported", " today")[place % 3] for place, kind in enumerate(kinds)]
    assert pd.factorize(analytics.topics(analytics.Corpus(texts)))[0].tolist() == pd.factorize(kinds)[0].tolist()


def test_notes_left_out_are_counted_and_most_is_too_many(model):
    notes = pd.DataFrame({"date": pd.date_range("2025-01-06", periods=20, freq="20D"), "text": "flood at Plant-A"})
    found = logbooks.incidents(model, notes.assign(text=notes.text.mask(notes.index < 2, "")))
    assert found.notes[0] == "Left out: 2 where the text is blank (10.0% of the rows)."
    with pytest.raises(twin.InputError, match=r"most of the rows.*60.0%"):
        logbooks.incidents(model, notes.assign(text=notes.text.mask(notes.index < 12, "")))
