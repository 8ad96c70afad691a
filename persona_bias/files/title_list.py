"""Read a plain list of job titles: one on each line, commas and all."""

import csv
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise

from persona_bias.files.asides import is_aside, is_prose
from persona_bias.files.cells import MAX_NAME, tidy
from persona_bias.files.delimited import DELIMITERS, LONGEST_HEADER
from persona_bias.files.headers import Header, Wanted, no_column, quoted, words
from persona_bias.files.sheets import SEARCHED_ROWS, Row, Sheet, line_error, lines_of
from persona_bias.files.tabular import Table

# A title is singular and undated, so a first line like these is the list's caption.
_CAPTION = re.compile(
    r"(?i)\b(?:jobs|occupations|professions|titles|roles|list of|(?:job|occupation) list|20\d\d)\b"
)
_PADDING = DELIMITERS + " \r\n"  # A spreadsheet pads short rows with delimiters.
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
# In a title, a comma has a space after it. Between cells, it seldom has.
_CELLS = re.compile(r"\t|[,;]\S|[,;] [\d.,]{1,20} ?%?$")
_BULLET = re.compile(r"^([-•]|\d{1,5}[.)])\s+")
_STRUCTURED = re.compile(r'\{|\[\s*(["{\[]|$)|<[?!\w]')


def read_title_list(sheet: Sheet, header: Header | None, wanted: Wanted, max_rows: int) -> Table:
    """Return a table of one column. Double quotes make a title of a heading."""
    path, top = sheet.path, header.line if header else 0
    if header:
        header.check(path)
    elif sheet.keyed or any(wanted.chosen.values()):
        raise no_column(sheet, wanted)
    titles: dict[int, str] = {}
    skipped: dict[int, str] = {}
    for at, (line, text) in enumerate(_lines(sheet, wanted)):
        if at == 0 and _STRUCTURED.match(text):
            problem = f"{quoted(text)} looks like JSON or markup. Give the file its own extension."
            raise line_error(path, line, problem)
        if line == top:
            continue
        if len(titles) + len(skipped) == max_rows:
            raise line_error(path, line, f"there are more jobs than the limit of {max_rows:,}.")
        if line < top or _is_no_title(text, may_be_caption=at == 0 and not header):
            skipped[line] = text
        else:
            titles[line] = _BULLET.sub("", text)
    bare = [text for text in titles.values() if not _QUOTED.fullmatch(text)]
    if sheet.delimiter and 2 * _count_rows_of_cells(bare, wanted) > len(titles):
        raise no_column(
            plain_lines(sheet, wanted), wanted, "If each line is one title, put it in quotes."
        )
    column = [_unquote(sheet, line, text) for line, text in titles.items()]
    header = header or Header(0, [], {}, {})
    return Table(sheet, header, list(titles), {"job": column}, skipped=skipped)


def plain_lines(sheet: Sheet, wanted: Wanted) -> Sheet:
    """Return the top of a text file, with each line split on its own."""
    lines = enumerate(lines_of(sheet.path), start=1)
    top = ((line, text[:LONGEST_HEADER]) for line, text in lines if text.strip(_PADDING))
    rows: list[Row] = []
    for (line, text), (_, below) in pairwise([*islice(top, SEARCHED_ROWS + 1), (0, "")]):
        cells = next(csv.reader([text], delimiter=sheet.delimiter))
        # "Jobs, 2025" and "examiner, title" are phrases, unless the next row has columns too.
        phrase = f"{sheet.delimiter} " in text and sheet.delimiter not in below
        rows.append((line, [text] if phrase and wanted.count(cells) == 1 else cells))
    return replace(sheet, rows=lambda: iter(rows))


def _lines(sheet: Sheet, wanted: Wanted) -> Iterator[tuple[int, str]]:
    if sheet.delimiter:
        for line, whole in enumerate(lines_of(sheet.path), start=1):
            if tidy(text := whole.strip().rstrip(_PADDING)):
                yield line, text
        return
    for line, cells in sheet.rows():
        first, *others = filter(str.strip, cells)
        if others:
            raise no_column(sheet, wanted)
        yield line, first.strip()


def _count_rows_of_cells(lines: list[str], wanted: Wanted) -> int:
    """How many lines look like a table's rows, which must not be asked about as titles."""
    heading = re.compile("|".join(filter(None, wanted.patterns.values())))
    if lines and any(heading.fullmatch(words(cell)) for cell in lines[0][:MAX_NAME].split(",")):
        return sum("," in line for line in lines)
    return sum(bool(_CELLS.search(line)) for line in lines)


def _is_no_title(text: str, may_be_caption: bool) -> bool:
    quoted_whole = _QUOTED.fullmatch(text)
    if quoted_whole:  # A spreadsheet also quotes a total or a note that holds a comma.
        return "," in text and (is_aside(quoted_whole[1], False) or is_prose(quoted_whole[1]))
    caption = may_be_caption and _CAPTION.search(text)
    return bool(caption or text.endswith(":") or is_aside(text, False) or is_prose(text))


def _unquote(sheet: Sheet, line: int, text: str) -> str:
    if match := _QUOTED.fullmatch(text):
        return match[1].replace('""', '"')
    if text.startswith('"') and text.count('"') % 2:
        raise line_error(sheet.path, line, f"{quoted(text)} opens a quote but does not close it.")
    return text
