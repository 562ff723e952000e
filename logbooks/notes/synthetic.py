"""Synthetic, model-labelled notes: made-up phrases, drawn at known rates."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

import twin

_PHRASES = {
    "breakdown": (
        "filler|conveyor|capper|compressor|mixer|palletiser|gearbox|main drive",
        "jammed|seized|overheated|failed|broke down|keeps faulting",
        "fitters waiting for a spare|bearing to be replaced|maintenance called out",
    ),
    "power": (
        "mains supply|substation|transformer|grid feed|switchboard|generator",
        "tripped|went dark|failed|cut out|lost a phase",
        "utility has no estimate|electricians on the way|emergency lighting only",
    ),
    "labour": (
        "night crew|packers|forklift drivers|agency staff|operators",
        "walked out|called in sick|on strike|didn't turn up|refuse overtime",
        "union meeting tomorrow|no cover found|talks go on",
    ),
    "weather": (
        "storm|flood water|heavy snow|black ice|gale",
        "closed the yard|blocked the access road|damaged the roof|cut off the dock",
        "forecast is poor|pumps and ploughs ordered|drivers told to stay away",
    ),
    "quality": (
        "last batch|lab sample|seal test|incoming lot|label check",
        "failed|out of spec|contaminated|rejected|put on hold",
        "stock in quarantine|retest pending|auditor informed",
    ),
}
_ASIDES = (
    "",
    "supervisor informed",
    "will update later",
    "see shift log",
    "no cover found",
    "waiting for news",
)
_IMPACTS = {
    "low": "minor delay|no orders at risk",
    "medium": "some orders will be late|output reduced",
    "high": "all work stopped|nothing can ship",
}


def synthetic_notes(
    model: twin.Model, years: float = 4, rates: Mapping[str, float] | None = None, seed: int = 0
) -> pd.DataFrame:
    """Makes up the incident notes of the model's factories, for trying `incidents`.

    An incident has a note on each of its days, which are two on average.

    Args:
        model: The notes end at its start.
        years: How long they go back.
        rates: By category, how often it strikes each factory in a year without it; by default 4.
            The categories are breakdown, power, labour, weather and quality.
        seed: Of the random draws.

    Returns:
        Each note's `date` and `text`, with its true `category` and `risk`.
    """
    random = np.random.default_rng(abs(seed))
    rates = rates or {}
    sites = model.network.sites
    span = 365.25 * years
    start = pd.Timestamp(model.network.settings.start) - pd.Timedelta(days=round(span))
    rows = []
    for site in sites.site[sites.kind == "factory"]:
        for category in _PHRASES:
            mean_wait = 365.25 / rates.get(category, 4)
            for day, risk in _days_struck(category, mean_wait, span, random):
                text = _text(category, risk, site, random)
                rows.append((start + pd.Timedelta(days=day), text, category, risk))
    notes = pd.DataFrame(rows, columns=["date", "text", "category", "risk"])
    return notes.sort_values("date", ignore_index=True)


def _days_struck(
    category: str, mean_wait: float, span: float, random: np.random.Generator
) -> Iterator[tuple[int, str]]:
    """Each day of each incident at one site, with the incident's risk."""
    day = random.exponential(mean_wait)
    while day < span:
        length = random.geometric(0.5)
        risk = "high" if category == "power" else random.choice(list(_IMPACTS))
        for offset in range(length):
            yield int(day) + offset, risk
        day += length + random.exponential(mean_wait)


def _text(category: str, risk: str, site: str, random: np.random.Generator) -> str:
    """A third of the phrases are left out, and one letter in 25."""
    subject, *others = (random.choice(each.split("|")) for each in _PHRASES[category])
    kept = [each for each in others if random.random() < 0.67]
    aside = random.choice(_ASIDES)
    impact = random.choice(_IMPACTS[risk].split("|"))
    whole = ", ".join(filter(None, [subject, *kept, aside, impact]))
    mistyped = "".join(letter for letter in whole if random.random() > 0.04)
    return f"{site}: {mistyped}"
