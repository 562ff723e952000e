"""What a monitor finds."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from analytics.frames import spell_time
from analytics.monitoring.shocks import SHIFT

UNDECIDED = "outlier or shift"
"""The kind of a shock at the newest step, where the two look alike."""
SHOCK_COLUMNS = ["time", "series", "kind", "z", "size", "first_flagged"]


@dataclass(frozen=True)
class Scores:
    """How new values compare with a monitor's predictions.

    Attributes:
        points: A row for each `time` and `series`, with its `value`, what was `expected` a step
            before, the 90% band from `low` to `high`, and whether any shock was `flagged` then.
        shocks: A row for each shock, as last judged: its `time`, `series`, `kind` (`outlier`,
            `level shift`, or at the newest step `outlier or shift`), `z`, `size` in the series'
            unit or that of its logarithm, and the time when it was `first_flagged`.
        omissions: Notes on the rows that were left out.
        fitted: The `time`, `series` and `value` of the rows that were fitted, and so not scored.
        basis: What the values are held against, in a sentence.
    """

    points: pd.DataFrame
    shocks: pd.DataFrame
    omissions: Sequence[str] = ()
    fitted: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    basis: str = ""

    @property
    def headline(self) -> str:
        """The first level shift, or else the first shock, in a sentence."""
        if len(self.shocks):
            is_shift = self.shocks.kind == SHIFT
            return self._led_by(self.shocks.iloc[is_shift.argmax()])
        steps = self.points.dropna().time.nunique()
        if self.fitted.empty:
            return f"Nothing is flagged in {steps:,} new steps."
        last = spell_time(self.fitted.time.max())
        return f"Nothing is flagged in the {steps:,} steps after {last}."

    def _led_by(self, shock: pd.Series) -> str:
        verb = "shifted" if shock.kind == SHIFT else "jumped"
        direction = "up" if shock.z > 0 else "down"
        when = spell_time(shock.time)
        sentence = f"{shock.series} {verb} {direction} at {when} (Z = {shock.z:.1f})."
        if len(self.shocks) > 1:
            sentence += f" There are {len(self.shocks):,} shocks in all."
        return sentence

    @property
    def notes(self) -> list[str]:
        """The `omissions`, and a warning if the model no longer fits."""
        notes = list(self.omissions)
        if len(self.shocks) > max(5, 0.2 * self.points.time.nunique()):
            notes.append(
                "So many shocks mean that the series now varies more than it did. "
                "Fit it again, on later rows."
            )
        return notes
