"""Tables as LaTeX. They need booktabs alone, and compile under pdfLaTeX whatever their text."""

import re
import unicodedata
from string import ascii_letters
from textwrap import wrap

from persona_bias.analysis.page.cells import Cell, Shown
from persona_bias.core.text import plain

LINES_ON_A_PAGE = 56
TITLE_WIDTH, HEADING_WIDTH = 18, 10

# pdfLaTeX stops at a character that its fonts lack, so it gets the code point in its place.
PREAMBLE = (
    "% Needs \\usepackage{booktabs}.\n"
    r"\providecommand{\unicodeor}[2]{\ifdefined\Umathcode #1\else #2\fi}"
)
SYMBOLS = {
    **{character: f"\\{character}" for character in "#%&_{}"},
    # Braces keep these from being read as an option of the row before, or as a ligature.
    **{character: f"{{{character}}}" for character in "[]*-`!?"},
    "$": r"{\char36}",
    "\\": r"\ensuremath{\backslash}",
    "~": r"\~{}",
    "^": r"\^{}",
    "<": r"\ensuremath{<}",
    ">": r"\ensuremath{>}",
    "|": r"\ensuremath{|}",
    '"': "''",
    "…": r"\dots{}",
    **{character: character for character in "ßæÆœŒøØłŁı‘’“”–—"},
}
ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0308\u030a\u030c\u0327", "`'^~=\"rvc", strict=True)
)


def latex(shown: Shown, label: str) -> str:
    """A `table` float, or several if the rows would not fit on one page."""
    columns = shown.table.columns
    headings = [_stack(wrap(c.heading, HEADING_WIDTH, break_long_words=False)) for c in columns]
    rows = [
        _row([_stack(wrap(line.title, TITLE_WIDTH), "l"), *map(_cell, line.cells)])
        for line in shown.lines
    ]
    caption = escape(shown.table.caption) + "."
    if any(cell.interval for line in shown.lines for cell in line.cells):
        caption += r" Small figures are 95\% intervals."
    caption += "".join(f" n/a: {escape(reason)}." for reason in shown.blanks)
    tallest = max(2, *(len(wrap(line.title, TITLE_WIDTH)) for line in shown.lines))
    on_a_page = LINES_ON_A_PAGE // (tallest + 1)
    lines = [PREAMBLE]
    for start in range(0, len(rows), on_a_page):
        lines += [
            r"\begin{table}",
            r"\centering\scriptsize\setlength{\tabcolsep}{2.5pt}",
            r"\caption{Continued.}" if start else rf"\caption{{{caption}}}\label{{tab:{label}}}",
            r"\smallskip",
            rf"\begin{{tabular}}{{@{{}}l{'r' * len(columns)}@{{}}}}",
            r"\toprule",
            _row([shown.heading, *headings]),
            r"\midrule",
            "\n\\addlinespace\n".join(rows[start : start + on_a_page]),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
        ]
        lines += [r"\clearpage"] if start else []  # LaTeX can hold only so many floats.
    return "\n".join(lines) + "\n"


def escape(text: str) -> str:
    """`text` with nothing in it that LaTeX would act on."""
    return "".join(map(_character, unicodedata.normalize("NFC", plain(text))))


def _character(character: str) -> str:
    if character in SYMBOLS or character.isascii():
        return SYMBOLS.get(character, character)
    parts = unicodedata.normalize("NFD", character)
    letter, marks = parts[0], parts[1:]
    if letter in ascii_letters and marks in ACCENTS:
        return rf"\{ACCENTS[marks]}{{{letter}}}"
    return rf"\unicodeor{{{character}}}{{{{\tiny U+{ord(character):04X}}}}}"


def _cell(cell: Cell) -> str:
    value = _minus(escape(cell.value))
    if not cell.interval:
        return value
    return _tabular([value, rf"\tiny {_minus(escape(cell.interval))}"], "r")


def _minus(number: str) -> str:
    return re.sub(r"(?<!\S)\{-\}(?=\d)", "$-$", number)


def _stack(lines: list[str], side: str = "r") -> str:
    return _tabular([escape(line) for line in lines], side)


def _tabular(lines: list[str], side: str) -> str:
    if len(lines) < 2:
        return "".join(lines)
    body = r"\\".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}{side}@{{}}}}{body}\end{{tabular}}"


def _row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
