"""Learns from four fifths of a table, makes new rows, and judges them on the last fifth."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Unpack

import numpy as np
import pandas as pd

import twin
from analytics.frames import title
from analytics.omissions import reading_notes
from analytics.prediction.learners import names_rows
from analytics.sources import as_frame
from analytics.synthesis.amounts import MIN_ROWS
from analytics.synthesis.columns import Columns
from analytics.synthesis.copula import copula_sample
from analytics.synthesis.fidelity import Judge
from analytics.synthesis.lookups import Lookups, find_keys
from analytics.synthesis.orderings import breaks, find_orderings
from analytics.synthesis.rarity import RARE, Rarity
from analytics.synthesis.rules import Rules
from analytics.synthesis.sifting import Sifter, refuse_too_few

LEAST_ROWS = 100
MOST_ROWS = 10_000_000
MOST_COLUMNS = 100
JUDGED_ROWS = 20_000
"""At most."""


@dataclass(frozen=True)
class Synthesis:
    """`fidelity` and `marginals` have a column for our `synthetic` rows, a `copula`'s, and other `real` ones.

    A value is rare if under `min_rows` real rows hold it. In the `crowded` columns, new values meet such by
    chance, and do so in `chance_rows` of the rows.
    """

    rows: pd.DataFrame = field(repr=False)
    fidelity: pd.DataFrame
    marginals: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]
    min_rows: int = MIN_ROWS
    crowded: tuple[str, ...] = ()
    chance_rows: int = 0
    CAUTION = "These figures are no proof of privacy: values that many rows hold are real ones, as are their relations."

    @property
    def headline(self) -> str:
        figures = self.fidelity.set_index("measure").synthetic
        kept = figures[figures.index.str.startswith("predicting ")]
        sentences = [f"{len(self.rows):,} synthetic rows."]
        if len(kept):
            sentences.append(
                f"A model trained on such rows keeps {kept.mean():.0%} of its gain over chance."
            )
        # Counts, since a share would round a few rows to none.
        copied = round(figures["copied rows"] * len(self.rows))
        rare = round(figures["rare values"] * len(self.rows))
        sentences.append(f"Copies of a real row: {copied:,}.")
        rows = f"Rows with a value that under {self.min_rows} real rows hold"
        if self.crowded:
            sentences.append(
                f"{rows}: {self.chance_rows:,} by chance in {_listed(self.crowded, 5)}, where most possible values "
                f"are real ones, and {rare:,} otherwise."
            )
        else:
            sentences.append(f"{rows}: {rare:,}.")
        return " ".join(sentences)


def _listed(items: Sequence[object], most: int = 10) -> str:
    shown = ", ".join(map(str, items[:most]))
    return f"{shown} and {len(items) - most} more" if len(items) > most else shown


def _made(sifter: Sifter, lookups: Lookups, rules: Rules, count: int) -> pd.DataFrame:
    blocks = []
    tried = kept = 0
    while kept < count:
        rows = lookups.added(sifter.block())
        blocks.append(rows[rules.are_kept(rows)])
        tried += len(rows)
        kept += len(blocks[-1])
        refuse_too_few(kept, tried)
    return pd.concat(blocks, ignore_index=True)[:count]


def _changes(real: pd.DataFrame, rarity: Rarity) -> Iterator[str]:
    """Notes on what was done about rare values. They quote none."""
    counts = {name: rarity.is_rare(real, name).sum() for name in real if name not in rarity.limits}
    if pooled := [
        f"{name} ({count:,} of {len(real):,} real rows)" for name, count in counts.items() if count
    ]:
        yield (
            f"Labels that under {rarity.min_rows} rows hold are written {RARE}, and such codes in digits are blank: "
            f"{_listed(pooled)}."
        )
    if blank := [
        name
        for name, each in rarity.limits.items()
        if each.low > each.high and real[name].notna().any()
    ]:
        yield f"Too few rows have a value to show any in {_listed(blank)}."


def synthesize(
    source: twin.TableSource,
    rows: int | None = None,
    *,
    target: str | None = None,
    steps: int | None = None,
    min_rows: int = MIN_ROWS,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, planned: None,
    **spelling: Unpack[twin.Spelling],
) -> Synthesis:
    """Makes so many `rows` like those of the table `source`; by default, as many as it has.

    `target` is the column to test predictions of, and `steps` are those of training, which `progress` is told of.
    A value that under `min_rows` real rows hold isn't passed on. Orderings that hold in every real row are kept.
    """
    frame = as_frame(source, [target], True, **spelling)
    random = np.random.default_rng(abs(seed))
    rows = len(frame) if rows is None else rows
    target = target and title(frame, target)
    if not (1 <= rows <= MOST_ROWS and (steps is None or 1 <= steps <= 1_000_000)):
        raise twin.InputError(f"Ask for 1 to {MOST_ROWS:,} rows, and 1 to 1,000,000 steps.")
    if len(frame) >= LEAST_ROWS and not 1 <= min_rows <= len(frame) // 4:
        raise twin.InputError(
            f"The rows that must hold a value can be 1 to {len(frame) // 4:,}, not {min_rows}."
        )
    rarity = Rarity(frame, max(min_rows, 1))
    all_rare = rarity.all_rare
    names = [
        name for name in frame if name != target and (name in all_rare or names_rows(frame[name]))
    ]
    if len(frame) < LEAST_ROWS or not 2 <= frame.shape[1] - len(names) <= MOST_COLUMNS:
        raise twin.InputError(
            f"It takes {LEAST_ROWS} rows or more, and 2 to {MOST_COLUMNS} columns that don't merely name them."
        )
    from analytics.synthesis.gan import Gan

    real = frame.drop(columns=names).iloc[random.permutation(len(frame))]
    pooled = rarity.pooled(real)
    held_out = min(len(frame) // 5, JUDGED_ROWS)
    unseen = pooled[:held_out]
    seen = pooled[held_out:]
    keys = find_keys(real[held_out:])
    learnt = seen.drop(columns=list(keys))
    rules = Rules(find_orderings(pooled), rarity.limits)
    columns = Columns(learnt, pooled, rules.orderings, min_rows)
    open_modes = np.array([each.modes - 2 if each.has_score else -1 for each in columns.each])
    gan = Gan(*columns.encode(learnt), open_modes, random)
    gan.train(steps, progress)
    sample = seen[:JUDGED_ROWS]
    sifter = Sifter(gan, columns, rules, learnt, random)
    made = _made(sifter, Lookups(seen, keys, rarity, random), rules, max(rows, len(sample)))[
        list(seen)
    ]

    plain = Columns(seen, pooled, min_rows=min_rows)
    judge = Judge(plain, seen, sample, unseen, target)
    copula = plain.decode(*copula_sample(*plain.encode(seen), len(sample), random), random)
    tables = {"synthetic": made[: len(sample)], "copula": copula, "real": sample}
    fidelity = {name: judge.likeness(each) for name, each in tables.items()}
    for name, each in {"synthetic": made[:rows], "copula": copula, "real": unseen}.items():
        fidelity[name]["broken orderings"] = float(breaks(each, rules.orderings).mean())
        fidelity[name] |= judge.disclosure(tables[name] if name == "synthetic" else each)
        fidelity[name]["rare values"] = float(
            rarity.discloses(real if name == "real" else each, list(real)).mean()
        )
    fidelity["synthetic"]["copied rows"] = judge.copied(made[:rows])
    marginals = {name: judge.marginals(each) for name, each in tables.items()}

    matches = rarity.chance_matches(made[:rows])
    notes = reading_notes(frame)
    if names:
        notes.append(
            f"Numbered afresh, since each value names only a row or a few: {', '.join(names)}."
        )
    notes += _changes(real, rarity)
    if rules.orderings:
        notes.append(f"As in every real row, {_listed(rules.orderings)}.")
    if target and f"predicting {target}" not in fidelity["real"]:
        notes.append(f"{target} can't be predicted even from real rows.")
    for key in dict.fromkeys(keys.values()):
        notes.append(
            f"Each {key} that isn't rare keeps its real {', '.join(n for n in keys if keys[n] == key)}."
        )
    if len(unseen) < 300:
        notes.append(f"Only {len(unseen)} rows were left to judge on, so the figures are rough.")
    made = made[:rows].astype({name: "Int64" for name in rarity.codes if name in made})
    for name in names:
        made[name] = [f"synthetic-{number}" for number in range(1, rows + 1)]
    return Synthesis(
        made[list(frame)],
        pd.DataFrame(fidelity).rename_axis("measure").reset_index(),
        pd.DataFrame({"column": list(seen), **marginals}),
        tuple(notes),
        min_rows,
        tuple(matches),
        int(matches.any(axis=1).sum()),
    )
