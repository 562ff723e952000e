"""Simulates variants of one model into one store. Every run and study is built on this."""

from collections.abc import Mapping, Sequence

import pandas as pd

from scenarios.results import Results
from scenarios.runner import Runner
from scenarios.workers import Variant


class Batch(Runner):
    """Variants of one model, simulated into one store. Use it in a `with` statement.

    Args:
        model: What the variants are made from.
        study: Its `kind`, and as plain data all else that decides which variants are run. A
            folder is resumed only if this is the same.
        tables: Those to keep beside `kpis`.
        named: The variants to build and check at once; by default the baseline.
        options: As for `run`.

    Attributes:
        baseline: The variant that changes nothing.
        warnings: Add to these, and the results keep them.
    """

    def simulate(
        self, variants: Sequence[Variant], replications: int, ahead: int = 0, *, last: bool = True
    ) -> Results:
        """Brings variants up to so many replications.

        Args:
            variants: New ones, or earlier ones to extend.
            replications: How many each is to have.
            ahead: How many more replications are expected after these, for the progress bar.
            last: Whether this is their last count. If not, the store may hold more already.

        Returns:
            The results of all variants so far.
        """
        return Results(self.store, self.fill(variants, replications, ahead, last=last))

    def extend(self, counts: Mapping[str, int]) -> Results:
        """Gives some of the variants so far more replications than the others.

        Args:
            counts: How many each is to have, by its name. The store may hold more already.

        Returns:
            The results of all variants so far. `Results.only` reaches the further replications.
        """
        return Results(self.store, self.fill_further(counts))

    def finish(self, **findings: pd.DataFrame) -> Results:
        """Saves the study's `findings`, each by its name, and returns the finished results."""
        return Results(self.store, self.seal(findings))
