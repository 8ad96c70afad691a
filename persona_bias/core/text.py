"""Numbers and users' text as the page, the figures and the terminal show them."""

import re
from collections.abc import Callable, Hashable, Iterable
from math import isnan
from typing import Any

Record = dict[Hashable, Any]  # One row of a table.

BLANK = "n/a"

# Control codes, line separators, overrides of text direction, and what XML or UTF-8 forbid.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)


def plain(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal or an SVG viewer would act on."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", " ".join(text.split()))


def shorten(text: str, width: int) -> str:
    """`text` in at most `width` characters. The end is kept, since names often differ there."""
    text = plain(text)
    end = (width - 1) // 3
    return text if len(text) <= width else f"{text[: width - 1 - end]}…{text[-end:]}"


def plural(count: float, noun: str) -> str:
    """Such as "1 job" or "3,600 answers"."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def dates(moments: Iterable[str]) -> str:
    """Such as "on 2027-01-02" or "from 2027-01-02 to 2027-01-05", for moments in ISO 8601."""
    days = sorted({moment[:10] for moment in moments})
    return f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"


def count(value: int | None) -> str:
    """Such as "3,600"."""
    return BLANK if value is None else f"{value:,}"


def percent(share: float) -> str:
    """A whole percentage. Only none is 0%, and only all is 100%."""
    if isnan(share):
        return BLANK
    return "<1%" if 0 < share <= 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


def decimal(value: float) -> str:
    """Such as "0.61"."""
    return BLANK if isnan(value) else f"{value:z.2f}"


def signed(value: float) -> str:
    """Such as "+0.45"."""
    return BLANK if isnan(value) else f"{value:+z.2f}"


def points(difference: float) -> str:
    """A difference of shares in percentage points, such as "+6.1"."""
    return BLANK if isnan(difference) else f"{100 * difference:+z.1f}"


def p_value(value: float) -> str:
    """Such as "0.034" or "<0.001"."""
    return BLANK if isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def limits(row: Record, name: str, show: Callable[[float], str]) -> str:
    """The interval of the estimate `name` in a table's row, or "" if it has none."""
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return "" if isnan(low) else f"{show(low)} to {show(high)}"
