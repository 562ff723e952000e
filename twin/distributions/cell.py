"""Reads a random cell, such as `gamma(mean=2, sd=0.5) h`."""

import inspect
import re
from dataclasses import replace

from twin import spelling
from twin.distributions.distribution import Distribution, constant
from twin.distributions.families import FAMILIES, discrete, with_zeros
from twin.distributions.references import METHODS, Reference, read_reference
from twin.faults import CellError

_CALL = re.compile(r"(?P<name>[A-Za-z][\w -]{0,40})\((?P<arguments>.*)\)\s*(?P<unit>[A-Za-z]*)")
_PARAMETERS = {
    name: tuple(inspect.signature(family).parameters) for name, family in FAMILIES.items()
}


def parse(text: str, is_time: bool = False, mark: str | None = ".") -> Distribution:
    """Reads a cell that may be random.

    Args:
        text: A number; or a distribution or a reference to a history, perhaps with a factor.
        is_time: Whether it may have a unit of time.
        mark: The table's decimal mark, or None if either may be.

    Returns:
        Its distribution, with times in days.

    Raises:
        CellError: If it can't be read.
    """
    if "(" not in text:
        return _read_constant(text, is_time, mark)
    if "*" not in text:
        return _read_call(text, is_time, mark)

    before, _, call = text.partition("*")
    if "*" in call or spelling.number(before.strip(), mark) < 0:
        problem = "a distribution takes one factor, of 0 or more"
        raise CellError(problem, "Write it like 1.2 * gamma(2, 0.5)")
    factor = spelling.number(before.strip(), mark)
    return parse(call.strip(), is_time, mark).times(factor)


def parse_lead_time(text: str, mark: str | None = ".") -> Distribution:
    """Reads a time as `parse` does, which may also be in working days, as `5 wd` is."""
    amount, in_working_days = spelling.split_working_days(text)
    if not in_working_days:
        return parse(text, True, mark)
    days = parse(amount, False, mark)
    if isinstance(days, Reference) and days.since:
        problem = "the days between two dates are calendar days"
        raise CellError(problem, "Remove wd, or fit a column that counts working days")
    return replace(days, in_working_days=True)


def _read_constant(text: str, is_time: bool, mark: str | None) -> Distribution:
    value = spelling.duration(text, mark) if is_time else spelling.number(text, mark)
    if value < 0:
        raise CellError(f"{spelling.quote(text)} is negative", "Write 0 or more")
    return constant(value)


def _read_call(text: str, is_time: bool, mark: str | None) -> Distribution:
    call = _CALL.fullmatch(text)
    if not call:
        problem = f"{spelling.quote(text)} is not a distribution"
        raise CellError(problem, "Write it like gamma(mean=2, sd=0.5)")
    unit = call["unit"]
    if unit and not is_time:
        problem = f"this is not a time, yet it has the unit {spelling.quote(unit)}"
        raise CellError(problem, "Remove the unit")

    name = spelling.keyword(call["name"])
    between = separator(name, call["arguments"], mark)
    arguments = [argument.strip() for argument in call["arguments"].split(between)]
    distribution: Distribution
    if name in METHODS:
        distribution = read_reference(name, arguments)
    else:
        may_have_commas = between == ";" or mark == ","
        distribution = _read_distribution(name, arguments, None if may_have_commas else ".")
    if unit:
        return distribution.times(spelling.unit_in_days(unit))
    return distribution


def separator(name: str, arguments: str, mark: str | None) -> str:
    """What parts the `arguments` of the distribution of that `name`, in a table with that `mark`.

    Where commas are decimal marks, people put semicolons between arguments.
    """
    takes_one = len(_PARAMETERS.get(spelling.keyword(name), ())) == 1
    is_lone_decimal = mark == "," and takes_one and "zeros" not in arguments
    return ";" if ";" in arguments or is_lone_decimal else ","


def _read_distribution(name: str, arguments: list[str], mark: str | None) -> Distribution:
    if name == "discrete":
        return discrete(_read_chances(arguments, mark))
    if name not in FAMILIES:
        remedy = spelling.suggest(name, [*FAMILIES, "discrete", *METHODS])
        raise CellError(f"{name!r} is not a distribution", remedy)

    *others, last = arguments
    label, _, chance = last.partition("=")
    if others and spelling.keyword(label) == "zeros":
        otherwise = _read_family(name, others, mark)
        return with_zeros(otherwise, spelling.number(chance.strip(), mark))
    return _read_family(name, arguments, mark)


def _read_family(name: str, arguments: list[str], mark: str | None) -> Distribution:
    parameters = _PARAMETERS[name]
    given = _by_parameter(parameters, arguments)
    if len(arguments) != len(parameters) or set(given) != set(parameters):
        form = ", ".join(f"{parameter}=..." for parameter in parameters)
        problem = f"{name} takes {' and '.join(parameters)}"
        raise CellError(problem, f"Write {name}({form}), with decimal points")
    numbers = {}
    for parameter, text in given.items():
        numbers[parameter] = spelling.number(text, mark)
    return FAMILIES[name](**numbers)


def _by_parameter(parameters: tuple[str, ...], arguments: list[str]) -> dict[str, str]:
    """Each argument goes by its label, or else by its position."""
    given = {}
    for by_position, argument in zip(parameters, arguments, strict=False):
        label, _, value = argument.rpartition("=")
        parameter = spelling.keyword(label) if label else by_position
        given[parameter] = value.strip()
    return given


def _read_chances(arguments: list[str], mark: str | None) -> dict[float, float]:
    """A value that is listed twice gets the sum of its chances."""
    chances: dict[float, float] = {}
    for argument in arguments:
        before, colon, after = argument.partition(":")
        if not colon:
            problem = f"{spelling.quote(argument)} has no chance"
            raise CellError(problem, "Write it like discrete(15: 0.3, 20: 0.7)")
        value = spelling.number(before.strip(), mark)
        chance = spelling.number(after.strip(), mark)
        chances[value] = chances.get(value, 0) + chance
    return chances
