"""Synthetic, model-labelled notes: made-up phrases, drawn at known rates."""

from collections.abc import Mapping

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


def _text(category: str, risk: str, site: str, random: np.random.Generator) -> str:
    """A third of the phrases are left out, and one letter in 25."""
    subject, *others = (random.choice(each.split("|")) for each in _PHRASES[category])
    phrases = [
        subject,
        *(each for each in others if random.random() < 0.67),
        random.choice(_ASIDES),
    ]
    letters = ", ".join(filter(None, [*phrases, random.choice(_IMPACTS[risk].split("|"))]))
    return f"{site}: " + "".join(each for each in letters if random.random() > 0.04)


def synthetic_notes(
    model: twin.Model, years: float = 4, rates: Mapping[str, float] | None = None, seed: int = 0
) -> pd.DataFrame:
    """Up to the model's start. Each category strikes each factory so many times in a year without it; by default 4.

    An incident has a note on each of its days, which are two on average. Every note has its true labels.
    """
    random, rows, sites = np.random.default_rng(abs(seed)), [], model.network.sites
    start = pd.Timestamp(model.network.settings.start) - pd.Timedelta(days=round(365.25 * years))
    for site in sites.site[sites.kind == "factory"]:
        for category in _PHRASES:
            wait = 365.25 / (rates or {}).get(category, 4)
            day = random.exponential(wait)
            while day < 365.25 * years:
                days, risk = (
                    random.geometric(0.5),
                    "high" if category == "power" else random.choice(list(_IMPACTS)),
                )
                rows += [
                    (
                        start + pd.Timedelta(days=int(day) + each),
                        _text(category, risk, site, random),
                        category,
                        risk,
                    )
                    for each in range(days)
                ]
                day += days + random.exponential(wait)
    return pd.DataFrame(rows, columns=["date", "text", "category", "risk"]).sort_values(
        "date", ignore_index=True
    )
