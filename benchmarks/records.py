"""The accuracy and speed of tracks, incidents and flows, on synthetic records."""

import numpy as np
import pandas as pd
from neural import timed

import flows
import logbooks
import twin


def tracks(scratch):
    model = twin.example()
    pings, truth = logbooks.synthetic_pings(model, 3.5, seed=1)
    found, keys = logbooks.tracks(model, pings), ["vehicle", "origin", "destination"]

    def met(table, keys):
        sides = (each.astype({"departed": "M8[s]"}).sort_values("departed") for each in (truth, table.assign(met=1)))
        pairs = pd.merge_asof(*sides, on="departed", by=keys, direction="nearest", tolerance=pd.Timedelta("1h"))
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
    yield "detours flagged", f"{is_flagged[is_detour].mean():.0%}", f"other trips: {is_flagged[~is_detour].mean():.2%}"
    pings = pings.sort_values("time")
    parts = [
        pd.concat([pings, pings.assign(vehicle=pings.vehicle + "b")])[:count].sample(frac=1) for count in (10**6, 10**7)
    ]
    yield "tracks of a million pings", *(f"{timed(logbooks.tracks, model, each)[1]:.1f} s" for each in parts)
    for count, each in enumerate(parts):
        each.to_csv(scratch / f"{count}.csv", index=False)
    yield (
        "the same, from a CSV file",
        *(f"{timed(logbooks.tracks, model, scratch / f'{count}.csv')[1]:.1f} s" for count in (0, 1)),
    )


def incidents():
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    model, scores, hits = twin.example(products=3), [], []
    for seed in range(20):
        notes = logbooks.synthetic_notes(model, 4, {"power": 12}, seed)
        found, rest = logbooks.incidents(model, notes.assign(category=notes.category[::8])), notes.index % 8 > 0
        plain = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(notes.text[::8], notes.category[::8])
        scores.append(
            [(each == notes.category)[rest].mean() for each in (found.entries.category, plain.predict(notes.text))]
        )
        hits += [
            row.per_year_low < 12 < row.per_year_high for row in found.proposals.itertuples() if row.category == "power"
        ]
    ours, theirs = np.mean(scores, axis=0)
    yield (
        "categories right, with one note in eight labelled",
        f"{ours:.1%}",
        f"TF-IDF and logistic regression: {theirs:.1%}",
    )
    yield "intervals that hold a planted rate", f"{sum(hits)} of {len(hits)}", ""
    sizes = [logbooks.synthetic_notes(twin.example(factories=count), 100)[: 2000 * count] for count in (2, 20)]
    labelled = (each.assign(category=each.category[::8]) for each in sizes)
    yield (
        "incidents of 4,000 notes",
        *(f"{timed(logbooks.incidents, twin.example(factories=20), each)[1]:.1f} s" for each in labelled),
    )


def rows(scratch):
    yield from tracks(scratch)
    yield from incidents()
    files = [twin.copy_example(scratch / f"chain {size}", products=size) / "flow/flow.yaml" for size in (15, 150)]
    for name in ("the example's flow, 15 products", "the same, with nothing changed"):
        yield name, *(f"{timed(flows.run, file)[1]:.2f} s" for file in files)
