"""Learns from four fifths of a table, makes new rows, and judges them on the last fifth."""

from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from analytics.frames import title
from analytics.omissions import listed, reading_notes
from analytics.prediction.learners import names_rows
from analytics.progress import Progress, no_progress
from analytics.sources import as_frame
from analytics.synthesis.amounts import MIN_ROWS
from analytics.synthesis.columns import TableCoder
from analytics.synthesis.copula import copula_sample
from analytics.synthesis.fidelity import Judge
from analytics.synthesis.lookups import Lookups, columns_by_key, find_keys
from analytics.synthesis.orderings import breaks, find_orderings
from analytics.synthesis.rarity import RARE, Rarity
from analytics.synthesis.rules import Rules
from analytics.synthesis.sifting import Sifter, refuse_too_few
from twin import toolkit

LEAST_ROWS = 100
MOST_ROWS = 10_000_000
MOST_STEPS = 1_000_000
MOST_COLUMNS = 100
JUDGED_ROWS = 20_000
"""At most."""


@dataclass(frozen=True)
class Synthesis:
    """Synthetic rows, and how like the real ones they are, from `synthesize`.

    Attributes:
        rows: The new rows, with the table's columns.
        fidelity: For each `measure`, its value for the `synthetic` rows, for a Gaussian `copula`'s,
            and for other `real` ones.
        marginals: For each `column`, how far the same three overlap the held-out rows, from 0 to 1.
        notes: What was done about rare values and orderings, and other warnings.
        min_rows: A value is rare if fewer real rows hold it.
        crowded: The columns in which new values meet rare ones by chance.
        chance_rows: The number of rows in which they do.
        CAUTION: What the figures don't show.
    """

    rows: pd.DataFrame = field(repr=False)
    fidelity: pd.DataFrame
    marginals: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]
    min_rows: int = MIN_ROWS
    crowded: tuple[str, ...] = ()
    chance_rows: int = 0
    CAUTION = (
        "These figures are no proof of privacy: "
        "values that many rows hold are real ones, as are their relations."
    )

    @property
    def headline(self) -> str:
        """How useful the rows are, and how many give something away."""
        figures = self.fidelity.set_index("measure").synthetic
        count = len(self.rows)
        sentences = [f"{count:,} synthetic rows."]
        gains = figures[figures.index.str.startswith("predicting ")]
        if len(gains):
            sentences.append(
                f"A model trained on such rows keeps {gains.mean():.0%} of its gain over chance."
            )
        # Counts, since a share would round a few rows to none.
        copied = round(figures["copied rows"] * count)
        rare = round(figures["rare values"] * count)
        sentences.append(f"Copies of a real row: {copied:,}.")
        sentences.append(self._on_rare_values(rare))
        return " ".join(sentences)

    def _on_rare_values(self, count: int) -> str:
        subject = f"Rows with a value that under {self.min_rows} real rows hold"
        if not self.crowded:
            return f"{subject}: {count:,}."
        return (
            f"{subject}: {self.chance_rows:,} by chance in {listed(self.crowded, 5)}, "
            f"where most possible values are real ones, and {count:,} otherwise."
        )


def synthesize(
    source: twin.TableSource,
    rows: int | None = None,
    *,
    target: str | None = None,
    steps: int | None = None,
    min_rows: int = MIN_ROWS,
    seed: int = 0,
    progress: Progress = no_progress,
    **spelling: Unpack[twin.Spelling],
) -> Synthesis:
    """Makes synthetic rows like those of a table, with a conditional tabular GAN.

    Rare values aren't passed on, and orderings that hold in every real row are kept. That is no
    proof of privacy.

    Args:
        source: A file or a DataFrame, with 100 rows or more and up to 100 columns.
        rows: How many to make; by default, as many as it has.
        target: The column to test predictions of. By default, up to three that can be predicted.
        steps: Of training; by default 6,000 to 14,000.
        min_rows: A value is rare if fewer real rows hold it.
        seed: The same seed gives the same rows.
        progress: Is told the steps of training that are done, and those planned.
        **spelling: A file's `sheet`, `day_first`, `decimal` and `columns`, as for `as_frame`.

    Returns:
        The rows, and their fidelity to a fifth of the table that was held out.

    Raises:
        InputError: If the table is too small or wide, or hardly any new row keeps its orderings.
    """
    frame = as_frame(source, [target], is_loose=True, **spelling)
    count = len(frame) if rows is None else rows
    target = target and title(frame, target)
    _check_settings(len(frame), count, steps, min_rows)
    rarity = Rarity(frame, max(min_rows, 1))
    identifiers = _identifiers(frame, rarity, target)
    random = np.random.default_rng(abs(seed))
    real = _RealRows(frame.drop(columns=identifiers), rarity, random)

    made = _generated(real, max(count, len(real.sample)), steps, progress, random)
    fidelity, marginals = _judged(real, made, count, target, random)
    made = made[:count]
    matches = rarity.chance_matches(made)
    notes = reading_notes(frame) + _notes(real, identifiers, target, fidelity)
    return Synthesis(
        rows=_finished(made, rarity, identifiers)[list(frame)],
        fidelity=fidelity,
        marginals=marginals,
        notes=tuple(notes),
        min_rows=min_rows,
        crowded=tuple(matches),
        chance_rows=int(matches.any(axis=1).sum()),
    )


def _check_settings(real_rows: int, rows: int, steps: int | None, min_rows: int) -> None:
    _check_count("rows", rows, MOST_ROWS)
    if steps is not None:
        _check_count("steps", steps, MOST_STEPS)
    # A table that is too small is refused for that.
    if real_rows >= LEAST_ROWS:
        _check_count("min_rows", min_rows, real_rows // 4)


def _check_count(name: str, count: int, most: int) -> None:
    if not 1 <= count <= most:
        raise twin.InputError(f"{toolkit.option(name)} can be 1 to {most:,}, not {count}.")


def _identifiers(frame: pd.DataFrame, rarity: Rarity, target: str | None) -> list[str]:
    """The columns that merely name the rows. Raises InputError if too little is left."""
    all_rare = rarity.all_rare
    others = [name for name in frame if name != target]
    names = [name for name in others if name in all_rare or names_rows(frame[name])]
    columns_left = frame.shape[1] - len(names)
    if len(frame) < LEAST_ROWS or not 2 <= columns_left <= MOST_COLUMNS:
        raise twin.InputError(
            f"It takes {LEAST_ROWS} rows or more, "
            f"and 2 to {MOST_COLUMNS} columns that don't merely name them."
        )
    return names


class _RealRows:
    """The real table, shuffled and split, with what must hold of new rows.

    Attributes:
        original: All rows, with their rare values.
        pooled: The same, with rare labels pooled.
        unseen: The fifth of those that is held out.
        seen: The rest.
        sample: As many of the rest as are judged.
        keys: For each column that is looked up, the column that it follows from.
    """

    def __init__(self, frame: pd.DataFrame, rarity: Rarity, random: np.random.Generator) -> None:
        held_out = min(len(frame) // 5, JUDGED_ROWS)
        self.rarity = rarity
        self.original = frame.iloc[random.permutation(len(frame))]
        self.pooled = rarity.pooled(self.original)
        self.unseen = self.pooled[:held_out]
        self.seen = self.pooled[held_out:]
        self.sample = self.seen[:JUDGED_ROWS]
        self.keys = find_keys(self.original[held_out:])
        self.rules = Rules(find_orderings(self.pooled), rarity.limits)


def _generated(
    real: _RealRows, count: int, steps: int | None, progress: Progress, random: np.random.Generator
) -> pd.DataFrame:
    """Trains the GAN, and sifts its rows until so many keep the rules."""
    from analytics.synthesis.gan import Gan

    learnt = real.seen.drop(columns=list(real.keys))
    coder = TableCoder(learnt, real.pooled, real.rules.orderings, real.rarity.min_rows)
    gan = Gan(*coder.encode(learnt), coder.scored_modes, random)
    gan.train(steps, progress)
    sifter = Sifter(gan.sample, coder, real.rules, learnt, random)
    lookups = Lookups(real.seen, real.keys, real.rarity, random)
    blocks = []
    tried = kept = 0
    while kept < count:
        rows = lookups.added(sifter.block())
        tried += len(rows)
        rows = rows[real.rules.are_kept(rows)]
        kept += len(rows)
        refuse_too_few(kept, tried)
        blocks.append(rows)
    made = pd.concat(blocks, ignore_index=True)[:count]
    return made[list(real.seen)]


def _judged(
    real: _RealRows, made: pd.DataFrame, count: int, target: str | None, random: np.random.Generator
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The fidelity and the marginals.

    Likeness is judged on samples of one size. What could give something away is counted in the
    first `count` rows that were `made`, which are those that are handed out.
    """
    coder = TableCoder(real.seen, real.pooled, min_rows=real.rarity.min_rows)
    judge = Judge(coder, real.seen, real.sample, real.unseen, target)
    synthetic = made[: len(real.sample)]
    copula = _copula_rows(real, coder, random)
    samples = {
        "synthetic": synthetic,
        "copula": copula,
        "real": real.sample,
    }
    risks = {
        "synthetic": _risks(real, judge, made[:count], sample=synthetic),
        "copula": _risks(real, judge, copula, sample=copula),
        "real": _risks(real, judge, real.unseen, sample=None),
    }
    figures = {}
    marginals = pd.DataFrame({"column": list(real.seen)})
    for name, rows in samples.items():
        figures[name] = judge.likeness(rows) | risks[name]
        marginals[name] = judge.marginals(rows)
    fidelity = pd.DataFrame(figures).rename_axis("measure")
    return fidelity.reset_index(), marginals


def _copula_rows(real: _RealRows, coder: TableCoder, random: np.random.Generator) -> pd.DataFrame:
    real_modes, real_scores = coder.encode(real.seen)
    modes, scores = copula_sample(real_modes, real_scores, len(real.sample), random)
    return coder.decode(modes, scores, random)


def _risks(
    real: _RealRows, judge: Judge, rows: pd.DataFrame, sample: pd.DataFrame | None
) -> dict[str, float]:
    """Nearness is measured on a `sample` of made `rows`. Without one, they are the unseen rows."""
    # The unseen rows have had their rare labels pooled.
    unpooled = real.original if sample is None else rows
    return {
        "broken orderings": float(breaks(rows, real.rules.orderings).mean()),
        "copied rows": judge.copied(rows),
        "nearer to seen rows": np.nan if sample is None else judge.nearer(sample),
        "rare values": float(real.rarity.discloses(unpooled, list(real.original)).mean()),
    }


def _finished(made: pd.DataFrame, rarity: Rarity, identifiers: list[str]) -> pd.DataFrame:
    """Codes are numbers again, and the `identifiers` are numbered afresh."""
    made = made.astype({name: "Int64" for name in rarity.codes if name in made})
    for name in identifiers:
        made[name] = [f"synthetic-{number}" for number in range(1, len(made) + 1)]
    return made


def _notes(
    real: _RealRows, identifiers: list[str], target: str | None, fidelity: pd.DataFrame
) -> list[str]:
    notes = []
    if identifiers:
        names = ", ".join(identifiers)
        notes.append(f"Numbered afresh, since each value names only a row or a few: {names}.")
    notes += _notes_on_rare_values(real.original, real.rarity)
    if real.rules.orderings:
        notes.append(f"As in every real row, {listed(real.rules.orderings)}.")
    if target and f"predicting {target}" not in set(fidelity.measure):
        notes.append(f"{target} can't be predicted even from real rows.")
    for key, columns in columns_by_key(real.keys).items():
        notes.append(f"Each {key} that isn't rare keeps its real {', '.join(columns)}.")
    judged = len(real.unseen)
    if judged < 300:
        notes.append(f"Only {judged} rows were left to judge on, so the figures are rough.")
    return notes


def _notes_on_rare_values(frame: pd.DataFrame, rarity: Rarity) -> list[str]:
    """They quote none."""
    pooled = []
    blank = []
    for name, column in frame.items():
        limits = rarity.limits.get(name)
        if limits is None:
            count = rarity.is_rare(frame, name).sum()
            if count:
                pooled.append(f"{name} ({count:,} of {len(frame):,} real rows)")
        elif limits.allow_nothing and column.notna().any():
            blank.append(name)
    notes = []
    if pooled:
        notes.append(
            f"Labels that under {rarity.min_rows} rows hold are written {RARE}, "
            f"and such codes in digits are blank: {listed(pooled)}."
        )
    if blank:
        notes.append(f"Too few rows have a value to show any in {listed(blank)}.")
    return notes
