"""Reads a random cell, such as `gamma(mean=2, sd=0.5) h`."""

import inspect
import re

from twin import spelling
from twin.distributions.families import FAMILIES, Distribution, constant, discrete, with_zeros
from twin.distributions.references import METHODS, read_reference
from twin.faults import CellError

_CALL = re.compile(r"([A-Za-z][\w -]{0,40})\((.*)\)\s*([A-Za-z]*)")
_PARAMETERS = {
    name: tuple(inspect.signature(family).parameters) for name, family in FAMILIES.items()
}


def parse(text: str, is_time: bool = False, mark: str | None = ".") -> Distribution:
    """Reads a number or a distribution; times come back in days."""
    if "(" not in text:
        value = spelling.duration(text, mark) if is_time else spelling.number(text, mark)
        if value < 0:
            raise CellError(f"{spelling.quote(text)} is negative", "Write 0 or more")
        return constant(value)
    if "*" in text:
        factor, _, text = (part.strip() for part in text.partition("*"))
        if "*" in text or spelling.number(factor, mark) < 0:
            raise CellError(
                "a distribution takes one factor, of 0 or more", "Write it like 1.2 * gamma(2, 0.5)"
            )
        return parse(text, is_time, mark).times(spelling.number(factor, mark))
    if not (call := _CALL.fullmatch(text)):
        raise CellError(
            f"{spelling.quote(text)} is not a distribution", "Write it like gamma(mean=2, sd=0.5)"
        )
    name, inside, unit = spelling.keyword(call[1]), call[2], call[3]
    if unit and not is_time:
        raise CellError(
            f"this is not a time, yet it has the unit {spelling.quote(unit)}", "Remove the unit"
        )
    # Where commas are decimal marks, people put semicolons between arguments.
    arguments = [argument.strip() for argument in inside.split(";" if ";" in inside else ",")]
    inner_mark = None if ";" in inside or mark == "," else "."
    distribution = (
        read_reference(name, arguments) if name in METHODS else _build(name, arguments, inner_mark)
    )
    return distribution.times(spelling.unit_in_days(unit)) if unit else distribution


def _build(name: str, arguments: list[str], mark: str | None) -> Distribution:
    label, _, chance = arguments[-1].partition("=")
    if len(arguments) > 1 and name in FAMILIES and spelling.keyword(label) == "zeros":
        return with_zeros(
            _build_plain(name, arguments[:-1], mark), spelling.number(chance.strip(), mark)
        )
    return _build_plain(name, arguments, mark)


def _build_plain(name: str, arguments: list[str], mark: str | None) -> Distribution:
    if name == "discrete":
        return discrete(_chances(arguments, mark))
    if name not in FAMILIES:
        raise CellError(
            f"{name!r} is not a distribution",
            spelling.suggest(name, [*FAMILIES, "discrete", *METHODS]),
        )
    parameters = _PARAMETERS[name]
    given = {}
    for parameter, argument in zip(parameters, arguments, strict=False):
        label, _, value = argument.rpartition("=")
        given[spelling.keyword(label) if label else parameter] = value.strip()
    if len(arguments) != len(parameters) or set(given) != set(parameters):
        form = ", ".join(f"{parameter}=..." for parameter in parameters)
        raise CellError(
            f"{name} takes {' and '.join(parameters)}", f"Write {name}({form}), with decimal points"
        )
    return FAMILIES[name](**{label: spelling.number(value, mark) for label, value in given.items()})


def _chances(arguments: list[str], mark: str | None) -> dict[float, float]:
    chances: dict[float, float] = {}
    for argument in arguments:
        value, colon, chance = argument.partition(":")
        if not colon:
            raise CellError(
                f"{spelling.quote(argument)} has no chance",
                "Write it like discrete(15: 0.3, 20: 0.7)",
            )
        outcome = spelling.number(value.strip(), mark)
        chances[outcome] = chances.get(outcome, 0) + spelling.number(chance.strip(), mark)
    return chances
