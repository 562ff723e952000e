"""From notes to incidents, risk and proposed disruptions."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

import analytics
import twin
from logbooks.columns import Logbook
from logbooks.notes import merging, proposals
from logbooks.notes.reading import RISKS, TITLES, read_notes
from twin import toolkit


@dataclass(frozen=True, eq=False, repr=False)
class Incidents:
    """What dated notes tell of.

    Attributes:
        entries: The notes, each with its incident, site, category and risk.
        incidents: The notes of each incident, merged.
        proposals: A disruption for each category that often strikes a site, with its evidence.
        accuracy: Of the labels that were learnt, on notes that were held out.
        corpus: The notes' words, for finding similar ones.
        titles: The columns that were read, by role.
        notes: What was left out, and what to check.
    """

    entries: pd.DataFrame
    incidents: pd.DataFrame
    proposals: pd.DataFrame
    accuracy: pd.DataFrame
    corpus: analytics.Corpus
    titles: dict[str, str]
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
        """By site and month: the incidents, and a `score` of 1, 3 or 9 for each by its risk."""
        placed = self.incidents[self.incidents.site != ""]
        scored = placed.assign(
            month=placed.date.dt.to_period("M").dt.to_timestamp(),
            score=placed.risk.map(RISKS).fillna(1),
        )
        months = scored.groupby(["site", "month"], as_index=False)
        return months.agg(incidents=("score", "size"), score=("score", "sum"))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """What is saved, by name."""
        return {
            "entries": self.entries,
            "incidents": self.incidents,
            "risk": self.risk,
            "proposals": self.proposals,
            "disruptions": self.disruptions,
        }

    @property
    def headline(self) -> str:
        """The counts, in a sentence."""
        first, last = self.entries.date.iloc[[0, -1]]
        categories = self.incidents.category.nunique()
        return (
            f"{len(self.entries):,} notes from {first:%Y-%m-%d} to {last:%Y-%m-%d} "
            f"tell of {len(self.incidents):,} incidents in {categories:,} categories, "
            f"and suggest {len(self.proposals):,} disruptions."
        )

    def similar(self, text: str, count: int = 10) -> pd.DataFrame:
        """Finds the incidents with a note most like a text.

        Args:
            text: Such as a new note.
            count: How many incidents to return at most.

        Returns:
            Each one's likest note, with its `likeness`, best first.
        """
        likeness = self.corpus.similar_texts(text, len(self.entries))
        notes = self.entries.loc[likeness.index].assign(likeness=likeness)
        return notes.drop_duplicates("incident")[:count]

    def scenario(self, name: str = "incidents") -> str:
        """Writes the proposals as a scenario.

        Args:
            name: The scenario's.

        Returns:
            Text for scenarios.yaml.
        """
        rows = self.disruptions.astype("str").to_dict("records")
        # An edit for each, so that each can be changed or removed alone.
        edits = [{"table": "disruptions", "add": [row]} for row in rows]
        return toolkit.as_yaml({"scenarios": {name: {"edits": edits}}})


class _Accuracy(NamedTuple):
    label: str
    labelled: int
    accuracy: float
    baseline: float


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
    """Merges dated notes into incidents, and proposes disruptions from their rates and lengths.

    Args:
        model: Its sites are looked for in the notes.
        notes: A file or table with a date and a text. Categories and risks are learnt from the
            rows that have them.
        gap: Notes within so many days may be one incident.
        word_vectors: A file of word vectors, so that words of like meaning count as alike.
        sentence_model: A model of sentence-transformers, for the same.
        progress: Called with the stages done and planned.
        **spelling: How to read the file: `sheet`, `decimal`, `day_first` and `columns`, as in
            `twin.Spelling`. `columns` gives titles that aren't usual ones, by role.

    Returns:
        The incidents, the risk at each site, and the proposals.

    Raises:
        InputError: There are too few usable notes.
    """
    if not 0 <= gap <= 365:
        raise twin.InputError(f"The gap is {gap:g} days. Give 0 to 365.")
    book = Logbook(notes, TITLES, **spelling)
    remarks: list[str] = []
    entries = read_notes(book, model, remarks)
    progress(1, 4)
    corpus = analytics.Corpus(entries.words.tolist(), word_vectors, sentence_model)
    progress(2, 4)
    scores = _fill_risks(entries, corpus)
    progress(3, 4)
    scores += _fill_categories(entries, corpus, remarks)

    entries["incident"] = merging.number_incidents(entries, corpus, gap)
    found = merging.merged(entries, gap)
    is_unplaced = ~found.site.isin(model.network.sites.site)
    if is_unplaced.any():
        remarks.append(
            f"{is_unplaced.sum():,} incidents are at no site of the model, and are in no proposal."
        )
    span = entries.day.max() - entries.day.min() + 1
    proposed = proposals.propose(found, model, span, remarks)
    return Incidents(
        entries=_dated(entries, ["confidence", "text"]),
        incidents=_dated(found, ["days", "notes", "text"]),
        proposals=proposed,
        accuracy=pd.DataFrame(scores, columns=list(_Accuracy._fields)),
        corpus=corpus,
        titles=book.titles,
        notes=tuple(remarks),
    )


def _fill_risks(entries: pd.DataFrame, corpus: analytics.Corpus) -> list[_Accuracy]:
    """Fills in blank risks, if they can be learnt."""
    if not _can_learn(entries.risk):
        return []
    _, accuracy = _learn(entries, "risk", corpus)
    return [accuracy]


def _fill_categories(
    entries: pd.DataFrame, corpus: analytics.Corpus, remarks: list[str]
) -> list[_Accuracy]:
    """Fills in blank categories, by learning or else by clustering, and adds their `confidence`."""
    if _can_learn(entries.category):
        entries["confidence"], accuracy = _learn(entries, "category", corpus)
        return [accuracy]
    entries["confidence"] = 1.0
    is_blank = entries.category == ""
    if is_blank.any():
        entries["category"] = entries.category.where(~is_blank, analytics.topics(corpus))
        remarks.append(
            "The categories are clusters of words. Label a few notes of each kind for better ones."
        )
    return []


def _can_learn(labels: pd.Series) -> bool:
    given = labels[labels != ""]
    return bool(given.nunique() > 1 and len(given) < len(labels))


def _learn(
    entries: pd.DataFrame, label: str, corpus: analytics.Corpus
) -> tuple[np.ndarray, _Accuracy]:
    """Fills in that column. Returns each note's confidence, and the accuracy."""
    # Notes of one site and week are often of one incident, and mustn't vouch for each other.
    weeks = entries.groupby([entries.site, entries.day // 7]).ngroup().to_numpy()
    given = entries[label].to_numpy(object)
    labelled = int((given != "").sum())
    entries[label], confidence, accuracy, baseline = analytics.spread_labels(corpus, given, weeks)
    return confidence, _Accuracy(label, labelled, accuracy, baseline)


def _dated(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    dated = table.assign(date=toolkit.as_dates(table.day.to_numpy()))
    return dated[["incident", "date", "site", "category", "risk", *columns]]
