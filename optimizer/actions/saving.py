"""Saves the recommended scenario beside its results, and never over the user's own file."""

import os
from pathlib import Path

import scenarios
import twin
from twin import toolkit

_RECOMMENDED = "recommended.yaml"


def _holds_text(file: Path, text: str) -> bool:
    return file.is_file() and file.read_text(encoding="utf-8", errors="replace") == text


def _recommended_in(folder: Path) -> str | None:
    """The scenario that the folder's results recommend, if they are a finished recommendation."""
    if not (folder / "manifest.json").exists():
        return None
    try:
        results = scenarios.Results.open(folder)
    except scenarios.UnfinishedError:
        return None
    if "recommendation" not in results.manifest["findings"]:
        return None
    return str(results.recommendation.scenarios[0])


def check_recommendation_folder(folder: Path | None) -> None:
    """Makes sure that a folder can take a recommendation, before any time is spent on the search.

    Args:
        folder: Where the results will be saved, or None if they won't be.

    Raises:
        InputError: If its `recommended.yaml` isn't, to the letter, what its results recommend.
    """
    if folder is None or not os.path.lexists(folder / _RECOMMENDED):
        return
    try:
        recommended = _recommended_in(folder)
    except twin.InputError:
        # The run may mend its damaged results. Even then the file isn't replaced.
        return
    file = folder / _RECOMMENDED
    if recommended is None or not _holds_text(file, recommended):
        raise twin.InputError(
            f"{file} is your own, or has been edited. Move it away, or name another folder."
        )


def write_recommendation(results: scenarios.Results, folder: Path) -> None:
    """Saves the scenario that was recommended as `recommended.yaml`.

    Args:
        results: What `recommend` returned.
        folder: Where to save it.

    Raises:
        InputError: If a different file of that name is there. It is never replaced.
    """
    text = results.recommendation.scenarios[0]
    file = folder / _RECOMMENDED
    if not _holds_text(file, text):
        with toolkit.creating(file) as draft:
            draft.write_text(text, encoding="utf-8")
