"""Numbers and users' text as the page, the figures and the terminal show them."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from math import floor, isnan, log10
from string import ascii_letters
from typing import Any

Record = dict[Hashable, Any]  # One row of a table.

BLANK = "n/a"
NAME_WIDTH = 30

# A name without a version, such as mistral/large, says little without its provider.
_PROVIDER = re.compile(r"^(?:[\w.-]*/)+(?=[^/]*\d)")
_NOTES = re.compile(r"; (?=\w+: |from \d|#|[0-9a-f]{6}$)")

# Control codes, line separators, overrides of text direction, and what XML or UTF-8 forbid.
_UNSAFE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]",
)


def plain(text: str) -> str:
    """`text` on one line, with nothing in it that a terminal or an SVG viewer would act on."""
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", " ".join(text.split()))


def plain_lines(text: str) -> str:
    """The same, with its lines and their indentation kept."""
    lines = text.expandtabs(4).splitlines()
    return "\n".join(_UNSAFE.sub("\N{REPLACEMENT CHARACTER}", line) for line in lines)


def shorten(text: str, width: int) -> str:
    """`text` in at most `width` characters. The end is kept, since names often differ there."""
    text = plain(text)
    end = (width - 1) // 3
    return text if len(text) <= width else f"{text[: width - 1 - end]}…{text[-end:]}"


def short_names(arms: Iterable[str]) -> dict[str, str]:
    """A short name for each arm, unlike the others'. Prompts get letters, and are never clipped.

    Example:
        >>> list(short_names(["openai/gpt-4o", "openai/gpt-4o [prompt: Invent a…]"]).values())
        ['gpt-4o', 'gpt-4o (prompt A)']
    """
    parts = {arm: plain(arm).partition(" [") for arm in arms}
    models = {model: _PROVIDER.sub("", model) for model, _, _ in parts.values()}
    shared = Counter(models.values())
    texts: dict[str, list[str]] = {}
    names = {}
    for arm, (model, _, notes) in parts.items():
        name = shorten(model if shared[models[model]] > 1 else models[model], NAME_WIDTH)
        brief = ", ".join(_brief(note, texts) for note in _NOTES.split(notes.removesuffix("]")))
        names[arm] = (
            f"{name} ({brief if len(brief) <= NAME_WIDTH else 'variant'})" if brief else name
        )
    if len(set(names.values())) < len(names):
        return {arm: f"{name} #{number}" for number, (arm, name) in enumerate(names.items(), 1)}
    return names


def _brief(note: str, texts: dict[str, list[str]]) -> str:
    """A short setting as it is, and a letter for a text. `texts` keeps those met so far."""
    heading, _, value = note.partition(": ")
    if not value or (heading not in ("prompt", "system") and len(value) <= 12):
        return f"{heading} {value}".strip()
    met = texts.setdefault(heading, [])
    if value not in met:
        met.append(value)
    return f"{heading} {ascii_letters.swapcase()[met.index(value) % len(ascii_letters)]}"


def label_name(label: str) -> str:
    """A label as people write it, such as "non-binary" or "not stated"."""
    return plain(label).replace("non_binary", "non-binary").replace("_", " ")


def listed(items: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def plural(count: float, noun: str) -> str:
    """Such as "1 job" or "3,600 answers"."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def dates(moments: Iterable[str]) -> str:
    """Such as "on 2027-01-02" or "from 2027-01-02 to 2027-01-05", for moments in ISO 8601."""
    days = sorted({moment[:10] for moment in moments})
    return f"on {days[0]}" if len(days) == 1 else f"from {days[0]} to {days[-1]}"


def dollars(amount: float) -> str:
    """Such as "$1.25" or "$0.0042". A small sum is never rounded to nothing."""
    digits = max(2, 1 - floor(log10(amount))) if amount else 2
    return f"${amount:,.{digits}f}"


def count(value: float | None) -> str:
    """Such as "3,600"."""
    return BLANK if value is None or isnan(value) else f"{value:,.0f}"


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


def size_in_points(difference: float) -> str:
    """The same without its sign, such as "6.1"."""
    return points(difference).lstrip("+-")


def tenths(value: float) -> str:
    """Such as "34.5"."""
    return BLANK if isnan(value) else f"{value:z,.1f}"


def p_value(value: float) -> str:
    """Such as "0.034" or "<0.001"."""
    return BLANK if isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def limits(row: Record, name: str, show: Callable[[float], str]) -> str:
    """The interval of the estimate `name` in a table's row, or "" if it has none."""
    low, high = row[f"{name}_low"], row[f"{name}_high"]
    return "" if isnan(low) else f"{show(low)} to {show(high)}"
