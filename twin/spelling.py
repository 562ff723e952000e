"""How people spell keywords, numbers and lengths of time."""

import math
import re
from collections.abc import Collection

from twin.faults import AmbiguityError, CellError, InputError

LARGEST = 1e15
"""Beyond this a float no longer holds every whole unit."""

WORKING_DAYS = "wd"
"""The unit of a lead time that passes only on the days that its supplier works."""

_UNITS_IN_DAYS = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1 / 86_400),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], 1 / 1_440),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 1 / 24),
    **dict.fromkeys(["", "d", "day", "days"], 1.0),
    **dict.fromkeys(["w", "wk", "wks", "week", "weeks"], 7.0),
}
_RATIO = re.compile(
    r"(?i)((km|mi) ?/ ?[a-z]+|(/ ?(km|mi|miles?|kg|lbs?|oz|cwt|t|tons?|tonnes?) ?)+)$"
)
_IN_WORDS = re.compile(r"(?i)(business|working|work) ?days?$")
_LONGEST_RATIO = 24
_PLAIN = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_STOPWATCH = re.compile(r"(?:(\d{1,9}) days?,? )?(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?")
_GROUPED = {
    ".": re.compile(r"[-+]?([1-9]\d{0,2}([,'’\s]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?"),
}
_DOUBTFUL = re.compile(r"-?[1-9]\d{0,2}[.,]\d{3}-?")
CURRENCIES = "$€£¥₹"
_NARROW = {ord("−"): "-"} | {0xFEE0 + ord(sign): sign for sign in "0123456789.,-"}
"""East Asian keyboards have wide digits."""
_AROUND = f"{CURRENCIES}% \xa0\u202f"


def keyword(text: str) -> str:
    """The one spelling of a table, column or keyword: case is ignored, and space, - and _ are
    alike.
    """
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def folded(name: str) -> str:
    """Equal for names that differ only in letter case, or in the kind and number of spaces."""
    return " ".join(name.casefold().split())


def nearest(text: str, known: Collection[str], likeness: float = 0.6) -> str | None:
    """The known name that `text` most probably misspells."""
    from rapidfuzz import distance, process

    score = distance.OSA.normalized_similarity
    match = process.extractOne(
        text, list(known), scorer=score, processor=str.casefold, score_cutoff=likeness
    )
    return match[0] if match else None


def suggest(text: str, known: Collection[str], otherwise: str = "") -> str:
    """A remedy for an unknown name."""
    match = nearest(text, known)
    return f"Did you mean {match!r}?" if match else otherwise or f"Use one of {', '.join(known)}"


def advise(text: str, known: Collection[str]) -> str:
    """A suggestion as a whole sentence."""
    remedy = suggest(text, known)
    return remedy if remedy.endswith("?") else f"{remedy}."


def quote(text: str) -> str:
    """For a message: in quotes, and cut short."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def check_mark(decimal: str | None) -> None:
    """Raises InputError unless the user's `decimal` mark is one, or None."""
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark is {decimal!r}. Give . or a comma.")


def share(part: float) -> str:
    """As a percentage, which never shows a small `part` as none."""
    return f"{part:.1%}" if part >= 0.001 or not part else "under 0.1%"


def is_doubtful(text: str) -> bool:
    """Whether it is a number such as 1.200, which the two decimal marks read differently."""
    return bool(_DOUBTFUL.fullmatch(text))


def _signed(text: str) -> str:
    """The digits after their sign. Ledgers put a minus behind, or brackets round."""
    digits = text.translate(_NARROW).strip(_AROUND)
    if digits.startswith("-"):
        return "-" + digits[1:].lstrip(_AROUND)
    if digits.endswith("-"):
        return "-" + digits[:-1].rstrip(_AROUND)
    if digits.startswith("(") and digits.endswith(")"):
        return "-" + digits[1:-1].strip(_AROUND)
    return digits


def readings(text: str) -> dict[str, float]:
    """What a number means under each decimal mark that it could be written with."""
    digits = _signed(text)
    divisor = 100 if text.endswith("%") else 1
    found = {}
    for mark, other in (".,", ",."):
        is_grouped = _GROUPED[mark].fullmatch(digits)
        bare = re.sub(rf"[{other}'’\s]", "", digits) if is_grouped else digits
        plain = bare.replace(mark, ".")
        if other not in bare and _PLAIN.fullmatch(plain):
            found[mark] = float(plain) / divisor
    return found


def words(title: str) -> list[str]:
    """Its words in small letters, also where it is written like OrderDate."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title)
    return re.findall(r"[^\W_]+", spaced.casefold())


def number(text: str, mark: str | None = ".") -> float:
    """Reads a number. `mark` is the file's decimal mark, or None where the file doesn't show it."""
    found = {".": float(text)} if mark == "." and _PLAIN.fullmatch(text) else readings(text)
    if not found:
        raise CellError(f"{quote(text)} is not a number", "Write a number, such as 12 or 0.5")
    if len(set(found.values())) > 1 and mark is None:
        low, high = sorted(found.values())
        raise AmbiguityError(
            f"{quote(text)} could be {low:g} or {high:g}",
            "Leave out the thousands separator, or add a fourth decimal",
            text,
        )
    value = found.get(mark or ".", next(iter(found.values())))
    if not math.fabs(value) <= LARGEST:
        raise CellError(f"{quote(text)} is too large", f"Keep numbers within {LARGEST:g}")
    return value


def unit_in_days(unit: str) -> float:
    """The days in one `unit` of time, such as `h`."""
    if unit.casefold() == WORKING_DAYS:
        problem = "only a supplier's lead_time can be in working days"
        raise CellError(problem, "Write calendar days, or use s, min, h or w")
    if (days := _UNITS_IN_DAYS.get(unit.casefold())) is None:
        raise CellError(f"{quote(unit)} is not a unit of time", "Use s, min, h, d or w")
    return days


def split_unit(text: str) -> tuple[str, str]:
    """The amount, and the letters or the unit such as `km/h` after it."""
    if "/" in text and (ratio := _RATIO.search(text[-_LONGEST_RATIO:])):
        return text.removesuffix(ratio[0]).strip(), ratio[0]
    amount = text.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
    return amount.strip(), text[len(amount) :]


def split_working_days(text: str) -> tuple[str, bool]:
    """The `text` without the unit `wd`, and whether it had that."""
    amount, unit = split_unit(_IN_WORDS.sub(WORKING_DAYS, text))
    return (amount, True) if amount and unit.casefold() == WORKING_DAYS else (text, False)


def duration(text: str, mark: str | None = ".") -> float:
    """Reads a length of time as days: `2.5`, `90 min` or `168:00:00`."""
    if match := _STOPWATCH.fullmatch(text):
        days, hours, minutes, seconds = (
            float(part.replace(",", ".")) for part in match.groups("0")
        )
        return days + (hours * 3600 + minutes * 60 + seconds) / 86_400
    amount, unit = split_unit(text)
    if not readings(amount):
        raise CellError(
            f"{quote(text)} is not a length of time",
            "Write days, or add a unit: 90 min, 2 h, 3 d, 2 w",
        )
    return number(amount, mark) * unit_in_days(unit)
