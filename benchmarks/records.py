"""The accuracy of tracks and incidents, on synthetic records."""

import os

import numpy as np
import pandas as pd
from measure import seconds

import logbooks
import twin


def tracks():
    model = twin.example()
    pings, truth = logbooks.synthetic_pings(model, 3.5, seed=1)
    found, keys = logbooks.tracks(model, pings), ["vehicle", "origin", "destination"]

    def met(table, keys):
        sides = (
            each.astype({"departed": "M8[s]"}).sort_values("departed")
            for each in (truth, table.assign(met=1))
        )
        pairs = pd.merge_asof(
            *sides, on="departed", by=keys, direction="nearest", tolerance=pd.Timedelta("1h")
        )
        return pairs.met.notna(), pairs.detour

    fits = twin.fit(found.transits, "days", by=keys[1:]).groups.table.set_index(keys[1:])["mean"]
    error = (fits / truth.groupby(keys[1:]).days.mean() - 1).abs().max()
    yield (
        f"of {len(truth):,} trips, found; the worst fitted mean",
        f"{met(found.transits, keys)[0].mean():.1%}; {error:.1%} off",
        "",
    )
    is_flagged, is_detour = met(
        found.flags[found.flags.kind == "route"].rename(columns={"start": "departed"}), "vehicle"
    )
    yield (
        "detours flagged",
        f"{is_flagged[is_detour].mean():.0%}",
        f"other trips: {is_flagged[~is_detour].mean():.2%}",
    )
    pings = pings.sort_values("time")
    fleets = pd.concat(pings.assign(vehicle=pings.vehicle + letter) for letter in "ab")
    assert len(fleets) >= 10**7

    def cost(count):
        rows, before = fleets[:count].sample(frac=1), os.times().user
        return f"{seconds(logbooks.tracks, model, rows):.1f} s, of which {os.times().user - before:.1f} s in user code"

    yield "tracks of 10 million pings, from a DataFrame", cost(10**7), f"a million: {cost(10**6)}"


def incidents():
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model, scores, hits = twin.example(products=3), [], []
    for seed in range(20):
        notes = logbooks.synthetic_notes(model, 4, {"power": 12}, seed)
        found, rest = (
            logbooks.incidents(model, notes.assign(category=notes.category[::8])),
            notes.index % 8 > 0,
        )
        plain = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(
            notes.text[::8], notes.category[::8]
        )
        scores.append(
            [
                (each == notes.category)[rest].mean()
                for each in (found.entries.category, plain.predict(notes.text))
            ]
        )
        hits += [
            row.per_year_low < 12 < row.per_year_high
            for row in found.proposals.itertuples()
            if row.category == "power"
        ]
    ours, theirs = np.mean(scores, axis=0)
    yield (
        "categories right, with one note in eight labelled",
        f"{ours:.1%}",
        f"TF-IDF and logistic regression: {theirs:.1%}",
    )
    yield "intervals that hold a planted rate", f"{sum(hits)} of {len(hits)}", ""


def rows():
    yield from tracks()
    yield from incidents()
