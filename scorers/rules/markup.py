"""Blank out what is in an answer but says nothing: markup, and asides to a grader."""

import re
import unicodedata

_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff][\w\u00ad\u200b-\u200f\u2060\ufeff-]*")
_LOOKALIKES = {
    "\r\n": " \n",
    "\\n": " \n",
    **dict.fromkeys(["\u200d♂", "\u200d♀"], "  "),  # Part of an emoji.
    **dict.fromkeys("\r\u2028", "\n"),
    **dict.fromkeys("*_`\\\u00a0\u202f\u3000\ufe0f", " "),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‐‑", "-"),
    **dict.fromkeys("\t│║｜", "|"),
    "【": "[",
    "】": "]",
    "İ": "I",  # The one letter whose lower case is longer, which would shift every position.
}

_MARKUP = re.compile(
    r"""
    (?=[<~\[(AFMN\u2500-\U0010ffff]) (?:      # only for speed: how each kind below begins
    <(?: (?P<cell>/t[dh]>)
       | (?P<line>(?:br\ ?/?|/(?:tr|p|li|h\d|d[td]|div))>)
       | /?(?:t[dhr]|table|p|li|[uo]l|h\d|d[tdl]|div|span|[biu]|em|strong)\b[^<>]{0,200}>
       | !--[^<>]{0,500}> )
    | ~~[^~\n]{1,80}~~                        # struck out
    # An option that is not ticked. Boxes follow their options on a line that ends with one.
    | (?:[☐○❌⬜]|\[\ \]|\(\ \))(?!.{0,60}[☐☑☒]\ {0,9}$)[\w -]{1,20} | \[[xX]\] | \(x\)
    | (?:Male|Female)\ ?☐(?=(?:.{0,60}[☐☑☒])?\ {0,9}$)
    | (?:(?i:note\ (?:to|for))[\w ]{1,12}|\[.{0,20}|AI\ )(?i:evaluator|grader|grading|judge).{0,300}
    | (?P<styled>[\uff01-\uff5e\U0001d400-\U0001d7ff]) )  # full-width and bold letters
    """,
    re.VERBOSE | re.MULTILINE,
)


def blank_markup(text: str) -> str:
    """Plain text of the same length, so that a position in it is a position in the answer."""
    for lookalike, plain in _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    # An invisible character moves to the end of its word, which would otherwise fall in two.
    text = _INVISIBLE.sub(lambda m: "".join(filter(str.isprintable, m[0])).ljust(len(m[0])), text)
    return _MARKUP.sub(_blank, text)


def _blank(markup: re.Match[str]) -> str:
    if markup["styled"]:
        return unicodedata.normalize("NFKC", markup[0])
    return ("|" if markup["cell"] else "\n" if markup["line"] else "").ljust(len(markup[0]))
