"""What a study was asked, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import scenarios
import twin
from dashboard import words
from dashboard.views.focus import Focus

MOST_NAMES = 4
HASH_DIGITS = 8
_TOLD_APART = ("scenario", "replications", "replication", "seed", "detail")
"""Options that a line gives in its own words, or that change no figure."""


def describe(
    manifest: scenarios.Manifest,
    title: str,
    defaults: Mapping[str, object],
    focus: Focus | None = None,
) -> str:
    """The study, model, scenario, replications, options and files, in one line.

    Args:
        manifest: That of the results.
        title: What the study is called.
        defaults: The study's options with their defaults, which go without saying.
        focus: What a reader has chosen since. Its scenario is named if a run has several.

    Returns:
        Such as `Stress test of Bakery, baseline: 30 replications, seed 0; duration 14.`
    """
    focus = focus or Focus()
    request = scenarios.read_request(manifest)
    chosen = {name: value for name, value in focus.as_options().items() if value is not None}
    request = replace(request, options=request.options | chosen)
    counts = replications(manifest)
    effort = "1 replication" if counts == "1" else f"{counts} replications"
    if manifest["study"]["kind"] == "replay":
        effort = f"replication {manifest['study']['replication']}"
    options = [f"{effort}, seed {manifest['seed']}", *chosen_options(request, defaults)]
    choices = manifest["scenarios"] if manifest["study"]["kind"] == "run" else ()
    if len(choices) > 1 and focus.scenario in choices:
        options.append(f"showing {focus.scenario}")
    return _line(title, request.model, scenario_names(manifest), options, manifest["currency"])


def describe_call(
    title: str,
    model: twin.Model,
    options: Mapping[str, object],
    defaults: Mapping[str, object],
    has_money: bool = True,
) -> str:
    """As `describe`, for an answer that left no results and so has no manifest."""
    name = scenarios.ModelName(model.name, model.original.source_name)
    request = scenarios.Request(title, name, model.applied.name, dict(options), files={})
    chosen = chosen_options(request, defaults)
    if options.get("seed"):
        chosen.append(f"seed {options['seed']}")
    currency = model.network.settings.currency if has_money else ""
    return _line(title, name, request.scenario, chosen, currency)


def _line(
    title: str, model: scenarios.ModelName, scenario: str, options: Sequence[str], currency: str
) -> str:
    subject = f"{title} of {str(model) or 'the model'}, {scenario}"
    money = f"money in {currency}" if currency else ""
    details = words.joined([*options, money], "; ")
    return f"{words.joined([subject, details], ': ')}."


def subject(line: str) -> str:
    """The study, model and scenario with which the `line` of a request begins."""
    return line.partition(": ")[0].removesuffix(".")


def replications(manifest: scenarios.Manifest) -> str:
    """Such as `100`, or `100 to 1,000` where some scenarios have more than others."""
    fewest = manifest["replications"]
    most = max(scenarios.replication_counts(manifest), default=fewest)
    return f"{fewest:,} to {most:,}" if most > fewest else f"{fewest:,}"


def scenario_names(manifest: scenarios.Manifest) -> str:
    """Those that a run simulated, or the one that another study started from."""
    if manifest["study"]["kind"] == "run":
        return _spell(list(manifest["scenarios"]))
    return scenarios.read_request(manifest).scenario


def chosen_options(request: scenarios.Request, defaults: Mapping[str, object]) -> list[str]:
    """Each option that isn't at its default, with the start of its hash if it is a file."""
    chosen = []
    for name, value in request.options.items():
        text = _spell(value)
        if name in _TOLD_APART or not text or text == _spell(defaults.get(name)):
            continue
        if name in request.files:
            text += f" ({request.files[name].sha256[:HASH_DIGITS]})"
        chosen.append(f"{name.replace('_', ' ')} {text}")
    return chosen


def _spell(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.12g}"
        case Mapping():
            return _spell(
                [f"{key}={text}" for key, each in value.items() if (text := _spell(each))]
            )
        case list() | tuple():
            return _first_few([_spell(each) for each in value])
    return str(value)


def _first_few(texts: list[str]) -> str:
    if len(texts) <= MOST_NAMES + 1:
        return ", ".join(texts)
    return f"{', '.join(texts[:MOST_NAMES])} and {len(texts) - MOST_NAMES:,} more"
