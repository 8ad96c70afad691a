"""Read the values in a table's cells as people type them."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal

from persona_bias.core.errors import InputError
from persona_bias.files.headers import Header, words
from persona_bias.files.tabular import Table

MAX_NAME = 200

# What spreadsheets, statistical tables, R and pandas put where there is no value.
_MISSING = {"", "-", "–", "—", "na", "n/a", "#n/a", "<na>", "nan", "null"}
_NUMBER = re.compile(r"[+-]?(?:\d{1,30}(?:[.,]\d*)?|[.,]\d+)(?:[eE][+-]?\d{1,3})?")
_WHOLE = re.compile(r"(?!\d+[.,]000$)(\d{1,18}|\d{1,3}(?:[ ,.']\d{3}){1,5})(?:[.,]00?)?")
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff]")


def tidy(text: str) -> str:
    """Return `text` without stray spaces or invisible marks, and with its accents composed."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def title_key(text: str) -> str:
    """Return what two spellings of one job have in common."""
    return tidy(text.casefold())


def sector_key(sector: str) -> str:
    """Return what two spellings of one sector have in common."""
    return title_key(re.sub("[_-]", " ", sector).replace(",", ", "))


def first_spellings(names: Iterable[str], key: Callable[[str], str]) -> list[str]:
    """Return `names`, each spelled like the first one that has the same key."""
    names = list(names)
    first: dict[str, str] = {}
    spelling = {name: first.setdefault(key(name), name) for name in dict.fromkeys(names)}
    return [spelling[name] for name in names]


def is_missing(cell: str) -> bool:
    """Whether a cell says that it has no value."""
    return cell.strip().casefold() in _MISSING


def name(cell: str) -> str:
    """Read the name of a job, a sector or a model."""
    text = tidy(cell)
    if not text:
        raise InputError("is blank.")
    if len(text) > MAX_NAME:
        raise InputError(f"{quoted(text)} is longer than the limit of {MAX_NAME} characters.")
    if re.search(r"[\x00-\x1f\x7f]", text):
        raise InputError(f"{quoted(text)} holds a control character.")
    return text


def optional_name(cell: str) -> str:
    """Read a name that may be left out."""
    return "" if is_missing(tidy(cell)) else name(cell)


def title(cell: str) -> str:
    """Read a job title. A table's footer is none, and must not be asked about or counted."""
    text = name(cell)
    if words(text) in {"", "total", "grand total", "subtotal"}:
        raise InputError(f"{quoted(text)} is not a job title. Remove the line.")
    return text


def real(cell: str) -> float | None:
    """Read a number as the nearest float."""
    value = _decimal(cell)
    return None if value is None else float(value)


def integer(cell: str) -> int | None:
    """Read a whole number. "1.200" is 1200, but "1.000" could be one or a thousand."""
    if is_missing(cell):
        return None
    if match := _WHOLE.fullmatch(tidy(cell)):
        return int(re.sub(r"\D", "", match[1]))
    raise InputError(f"{quoted(cell)} is not a whole number in plain digits.")


def shares(table: Table, header: Header) -> list[float | None]:
    """Read the share of women as fractions, from a column of fractions or of percents."""
    cells = table.parse("share_women", _share)
    bare = {row: value for row, (value, signed) in enumerate(cells) if value and not signed}
    small = next((row for row, value in bare.items() if value <= 1), None)
    large = next((row for row, value in bare.items() if value > 1), None)
    heading = header.cells[header.columns["share_women"]] if bare else ""
    says_percent = bool(re.search("percent|pct", words(heading)))
    # A number up to 1 could be either. The heading and the other numbers must agree on which.
    if small is not None and says_percent != (large is not None):
        doubt = (
            f"the column is called {heading!r} but no number in it is above 1"
            if large is None
            else f"line {table.lines[large]} has {bare[large]}"
        )
        raise table.error(
            small,
            f"the share {bare[small]} could be a fraction or a percent, as {doubt}. Write each "
            "share with a % sign, or use fractions from 0 to 1 in a column called share_women.",
        )
    return [
        None if value is None else float(value / 100 if signed or large is not None else value)
        for value, signed in cells
    ]


def quoted(cell: str) -> str:
    """Return a cell as a message shows it."""
    return repr(cell if len(cell) <= 60 else f"{cell[:60]}…")


def _share(cell: str) -> tuple[Decimal | None, bool]:
    """Return a share's number, and whether it has a percent sign."""
    value = _decimal(cell.replace("%", "", 1))
    if value is not None and not 0 <= value <= 100:
        raise InputError(f"{quoted(cell)} is not between 0% and 100%.")
    return value, "%" in cell


def _decimal(cell: str) -> Decimal | None:
    """Read a number with a decimal point or a decimal comma."""
    if is_missing(cell):
        return None
    text = tidy(cell).replace("−", "-")
    if not _NUMBER.fullmatch(text):
        raise InputError(f"{quoted(cell)} is not a number.")
    return Decimal(text.replace(",", "."))
