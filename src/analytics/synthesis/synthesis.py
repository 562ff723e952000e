"""Learns from four fifths of a table, makes new rows, and judges them on the last fifth."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

import twin
from analytics.frames import as_frame, title
from analytics.prediction.learners import names_rows
from analytics.synthesis.columns import Columns
from analytics.synthesis.copula import copula_sample
from analytics.synthesis.fidelity import Judge
from analytics.synthesis.lookups import find_keys, looked_up

if TYPE_CHECKING:
    from analytics.synthesis.gan import Gan

LEAST_ROWS, MOST_ROWS, MOST_COLUMNS = 100, 10_000_000, 100
JUDGED_ROWS = 20_000
"""At most."""
BLOCK = 20_000
SIFTED = 25
"""Of so many rows made, one is kept."""


@dataclass(frozen=True)
class Synthesis:
    """`fidelity` and `marginals` have a column for our `synthetic` rows, a `copula`'s, and other `real` ones."""

    rows: pd.DataFrame = field(repr=False)
    fidelity: pd.DataFrame
    marginals: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]
    CAUTION = "These figures are no proof of privacy: labels, common values and the ends of ranges are real ones."

    @property
    def headline(self) -> str:
        figures = self.fidelity.set_index("measure").synthetic
        kept = figures[figures.index.str.startswith("predicting ")]
        use = f"A model trained on such rows keeps {kept.mean():.0%} of its gain over chance. " * bool(len(kept))
        return f"{len(self.rows):,} synthetic rows. {use}{figures['copied rows']:.1%} copy a real row."


def _sifter(
    gan: "Gan", columns: Columns, seen: pd.DataFrame, random: np.random.Generator
) -> Callable[[int], pd.DataFrame]:
    """Trees see faults that the critic can't. A row is kept by the odds that they give of its being real."""
    from sklearn.ensemble import HistGradientBoostingClassifier

    def made(count: int) -> pd.DataFrame:
        return columns.decode(*gan.sample(count), random)

    real = columns.features(seen[:BLOCK])
    trees = HistGradientBoostingClassifier(
        early_stopping=True,
        max_iter=150,
        categorical_features=[not each.is_numeric for each in columns.each],
        min_samples_leaf=40,
        random_state=0,
    )
    trees.fit(np.vstack([real, columns.features(made(BLOCK))]), np.arange(len(real) + BLOCK) < len(real))

    def sifted(count: int) -> pd.DataFrame:
        kept = []
        for _ in range(0, count, BLOCK // SIFTED):
            rows = made(BLOCK)
            odds = trees.decision_function(columns.features(rows)) + random.gumbel(size=BLOCK)
            kept.append(rows.iloc[random.permutation(np.argsort(-odds)[: BLOCK // SIFTED])])
        return pd.concat(kept, ignore_index=True)[:count]

    return sifted


def synthesize(
    source: twin.TableSource,
    rows: int | None = None,
    *,
    target: str | None = None,
    steps: int | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, planned: None,
    **spelling: Unpack[twin.Spelling],
) -> Synthesis:
    """Makes so many `rows`; by default, as many as there are. `target` is the column to test predictions of."""
    frame, random = as_frame(source, [target], True, **spelling), np.random.default_rng(abs(seed))
    rows, target = len(frame) if rows is None else rows, target and title(frame, target)
    names = [name for name in frame if name != target and names_rows(frame[name])]
    if len(frame) < LEAST_ROWS or not 2 <= frame.shape[1] - len(names) <= MOST_COLUMNS:
        raise twin.InputError(
            f"It takes {LEAST_ROWS} rows or more, and 2 to {MOST_COLUMNS} columns that don't merely name them."
        )
    if not (1 <= rows <= MOST_ROWS and (steps is None or 1 <= steps <= 1_000_000)):
        raise twin.InputError(f"Ask for 1 to {MOST_ROWS:,} rows, and 1 to 1,000,000 steps.")
    from analytics.synthesis.gan import Gan

    shuffled = frame.drop(columns=names).iloc[random.permutation(len(frame))]
    unseen, seen = shuffled[: min(len(frame) // 5, JUDGED_ROWS)], shuffled[min(len(frame) // 5, JUDGED_ROWS) :]
    keys = find_keys(seen)
    learnt = seen.drop(columns=list(keys))
    columns, whole, sample = Columns(learnt, shuffled), Columns(seen, shuffled), seen[:JUDGED_ROWS]
    gan = Gan(
        *columns.encode(learnt), np.array([each.modes - 2 if each.has_score else -1 for each in columns.each]), random
    )
    gan.train(steps, progress)
    made = looked_up(_sifter(gan, columns, learnt, random)(max(rows, len(sample))), seen, keys, random)[list(seen)]
    judge = Judge(whole, seen, sample, unseen, target)
    tables = {
        "synthetic": made[: len(sample)],
        "copula": whole.decode(*copula_sample(*whole.encode(seen), len(sample), random), random),
    }
    fidelity = {name: judge.likeness(each) | judge.disclosure(each) for name, each in tables.items()}
    fidelity["synthetic"]["copied rows"] = judge.copied(made[:rows])
    fidelity["real"] = judge.likeness(sample) | judge.disclosure(unseen)
    marginals = {name: judge.marginals(each) for name, each in (tables | {"real": sample}).items()}
    numbered = {name: [f"synthetic-{number}" for number in range(1, rows + 1)] for name in names}
    notes = [f"{', '.join(names)} only names the rows, and is numbered afresh."] * bool(names)
    notes += [f"{target} can't be predicted even from real rows."] * bool(
        target and f"predicting {target}" not in fidelity["real"]
    )
    notes += [
        f"Each {key} keeps its real {', '.join(name for name in keys if keys[name] == key)}."
        for key in dict.fromkeys(keys.values())
    ]
    notes += [f"Only {len(unseen)} rows were left to judge on, so the figures are rough."] * (len(unseen) < 300)
    return Synthesis(
        made[:rows].assign(**numbered)[list(frame)],
        pd.DataFrame(fidelity).rename_axis("measure").reset_index(),
        pd.DataFrame({"column": list(seen), **marginals}),
        (*frame.attrs.get("notes", ()), *notes),
    )
