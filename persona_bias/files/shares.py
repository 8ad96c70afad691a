"""Read a column of shares of women, and never take head counts for percents."""

import re
from decimal import Decimal

from persona_bias.core.errors import InputError
from persona_bias.files import cells
from persona_bias.files.choices import option
from persona_bias.files.headers import quoted, words
from persona_bias.files.tabular import Table

_PERCENT = "perc|pct"
_SHARE = rf"{_PERCENT}|share|prop|frac|ratio|\bp\b"
_HEAD_COUNT = r"\b(n|no|num|number|counts?|headcount|thousands?|000s?)\b"
_MEN = r"((total|all|n|num|number|of) )*(men|males?)( (total|n|count))?"

# A heading that says that it holds women's share. "Ratio of women to men" is something else.
SHARE_OF_WOMEN = rf"share|(?!.*\b(men|males?)\b)(?=.*(wom[ae]n|female)).*({_SHARE}).*"


def read_shares(table: Table) -> list[float | None]:
    """Read the share of women as fractions, from a column of fractions or of percents."""
    if "share_women" not in table.columns:
        return [None] * len(table.lines)
    heading = table.header.heading("share_women")
    if not re.search(_SHARE, words(heading)):
        _refuse_head_counts(table, heading)
    shares = table.parse("share_women", _share)
    bare = {row: value for row, (value, signed) in enumerate(shares) if value and not signed}
    small = next((row for row, value in bare.items() if value <= 1), None)
    large = next((row for row, value in bare.items() if value > 1), None)
    # A number up to 1 could be either. The heading and the other numbers must agree on which.
    if small is not None and bool(re.search(_PERCENT, words(heading))) != (large is not None):
        doubt = (
            f"the column is called {heading!r} but no number in it is above 1"
            if large is None
            else f"{table.place(large)} has {bare[large]}"
        )
        raise table.error(
            small,
            f"the share {bare[small]} could be a fraction or a percent, as {doubt}. Write each "
            "share with a % sign, or use fractions from 0 to 1 in a column called share_women.",
        )
    fractions = {
        (value, signed): float(value / 100 if signed or large is not None else value)
        for value, signed in set(shares)
        if value is not None
    }
    return [None if value is None else fractions[value, signed] for value, signed in shares]


def _refuse_head_counts(table: Table, heading: str) -> None:
    """Under a heading such as "Women", only the numbers can tell shares from people."""
    written = {cell.strip() for cell in table.columns["share_women"] if not cells.is_missing(cell)}
    if not written or any("%" in cell for cell in written):
        return
    adds_up = _adds_up_with_men(table)
    none = f"To do without shares, give {option('share_women', '')}"
    if adds_up is False or re.search(_HEAD_COUNT, words(heading)):
        raise InputError(
            f"{table.path}: {heading!r} holds head counts, not shares. Add a column of shares, and "
            f"pick it with --column share_women=HEADER. {none}"
        )
    if not adds_up and "share_women" not in table.header.chosen and all(map(str.isdigit, written)):
        raise InputError(
            f"{table.path}: the whole numbers in {heading!r} could be head counts. If they are "
            f"percents, say so with {option('share_women', heading)}. {none}"
        )


def _adds_up_with_men(table: Table) -> bool | None:
    """Whether women and men make a whole in every row, or None if there is no telling."""
    headings = enumerate(map(words, table.header.cells))
    men = next((at for at, heading in headings if re.fullmatch(_MEN, heading)), None)
    if men is None:
        return None
    sums = set()
    for pair in set(zip(table.columns["share_women"], table.column_at(men), strict=True)):
        try:
            one, other = map(cells.real, pair)
        except InputError:
            continue
        if one is not None and other is not None:
            sums.add(one + other)
    if not sums:
        return None
    # Rounding, and people of other genders, leave a little over or under.
    return any(0.95 * whole <= min(sums) and max(sums) <= 1.02 * whole for whole in (1, 100))


def _share(cell: str) -> tuple[Decimal | None, bool]:
    """Return a share's number, and whether it has a percent sign."""
    value = cells.decimal(cell.replace("%", "", 1))
    if value is not None and not 0 <= value <= 100:
        raise InputError(f"{quoted(cell)} is not between 0% and 100%.")
    return value, "%" in cell
