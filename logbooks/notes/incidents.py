"""From notes to incidents, risk and proposed disruptions."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Unpack

import pandas as pd

import analytics
import twin
from logbooks.columns import Logbook
from logbooks.notes import merging, proposals
from logbooks.notes.reading import RISKS, TITLES, read_notes
from twin import toolkit


@dataclass(frozen=True, eq=False, repr=False)
class Incidents:
    """`entries` are the notes, each with its incident. `accuracy` is that of the labels that were learnt."""

    entries: pd.DataFrame
    incidents: pd.DataFrame
    proposals: pd.DataFrame
    accuracy: pd.DataFrame
    corpus: analytics.Corpus
    titles: dict[str, str]
    """Of the columns that were read, by role."""
    notes: tuple[str, ...]
    CAUTION = (
        "Each proposal shuts its site. Raise its factor where that overstates it, or leave it out."
    )

    @property
    def disruptions(self) -> pd.DataFrame:
        """The proposals, as the model's table takes them."""
        return self.proposals[proposals.COLUMNS]

    @property
    def risk(self) -> pd.DataFrame:
        """By site and month: the incidents, and a `score` that weighs low, medium and high as 1, 3 and 9."""
        own = self.incidents[self.incidents.site != ""]
        own = own.assign(
            month=own.date.dt.to_period("M").dt.to_timestamp(), score=own.risk.map(RISKS).fillna(1)
        )
        return own.groupby(["site", "month"], as_index=False).agg(
            incidents=("score", "size"), score=("score", "sum")
        )

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            name: getattr(self, name)
            for name in ("entries", "incidents", "risk", "proposals", "disruptions")
        }

    @property
    def headline(self) -> str:
        kinds = (
            f"{len(self.incidents):,} incidents in {self.incidents.category.nunique():,} categories"
        )
        first, last = (f"{each:%Y-%m-%d}" for each in self.entries.date.iloc[[0, -1]])
        notes = f"{len(self.entries):,} notes from {first} to {last}"
        return f"{notes} tell of {kinds}, and suggest {len(self.proposals):,} disruptions."

    def similar(self, text: str, count: int = 10) -> pd.DataFrame:
        """The incidents with a note most like a text."""
        found = self.corpus.similar_texts(text, len(self.entries))
        return (
            self.entries.loc[found.index].assign(likeness=found).drop_duplicates("incident")[:count]
        )

    def scenario(self, name: str = "incidents") -> str:
        """The proposals, for scenarios.yaml."""
        edit = {"table": "disruptions", "add": self.disruptions.astype("str").to_dict("records")}
        return toolkit.as_yaml({"scenarios": {name: {"edits": [edit]}}})


def _dated(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    return table.assign(date=toolkit.as_dates(table.day.to_numpy()))[
        ["incident", "date", "site", "category", "risk", *columns]
    ]


def incidents(
    model: twin.Model,
    notes: twin.TableSource,
    *,
    gap: float = 3,
    word_vectors: str | os.PathLike[str] | None = None,
    sentence_model: str | None = None,
    progress: Callable[[int, int], None] = lambda done, planned: None,
    **spelling: Unpack[twin.Spelling],
) -> Incidents:
    """Notes need a date and a text. Categories and risks are learnt from the rows that have them.

    Notes within `gap` days may be one incident. `columns` gives titles that aren't usual ones, by role.
    """
    if not 0 <= gap <= 365:
        raise twin.InputError(f"The gap is {gap:g} days. Give 0 to 365.")
    book = Logbook(notes, TITLES, **spelling)
    remarks: list[str] = []
    entries = read_notes(book, model, remarks)
    progress(1, 4)
    corpus, scores = analytics.Corpus(entries.words.tolist(), word_vectors, sentence_model), []
    # Notes of one site and week are often of one incident, and mustn't vouch for each other.
    weeks = entries.groupby([entries.site, entries.day // 7]).ngroup().to_numpy()
    entries["confidence"] = 1.0
    for stage, name in enumerate(("risk", "category"), 2):
        progress(stage, 4)
        if (given := entries[name][entries[name] != ""]).nunique() > 1 and len(given) < len(
            entries
        ):
            entries[name], confidence, *figures = analytics.spread_labels(
                corpus, entries[name].to_numpy(object), weeks
            )
            entries["confidence"] = confidence if name == "category" else 1.0
            scores.append((name, len(given), *figures))
        elif name == "category" and len(given) < len(entries):
            entries[name] = entries[name].where(entries[name] != "", analytics.topics(corpus))
            remarks.append(
                "The categories are clusters of words. Label a few notes of each kind for better ones."
            )
    entries["incident"] = merging.number_incidents(entries, corpus.weights, gap)
    found = merging.merged(entries, gap)
    if unplaced := (~found.site.isin(model.network.sites.site)).sum():
        remarks.append(
            f"{unplaced:,} incidents are at no site of the model, and are in no proposal."
        )
    proposed = proposals.propose(found, model, entries.day.max() - entries.day.min() + 1, remarks)
    return Incidents(
        _dated(entries, ["confidence", "text"]),
        _dated(found, ["days", "notes", "text"]),
        proposed,
        pd.DataFrame(scores, columns=["label", "labelled", "accuracy", "baseline"]),
        corpus,
        book.titles,
        tuple(remarks),
    )
