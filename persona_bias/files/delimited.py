"""CSV and TSV files."""

import csv
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from persona_bias.files.sheets import SEARCHED_ROWS, Row, Sheet, is_filled, line_error, lines_of

DELIMITERS = ",;\t"
LONGEST_HEADER = 20_000


def read_delimited(path: Path, recognised: Callable[[list[str]], int]) -> Sheet:
    """Return a file's rows, split at the delimiter under which most headings are `recognised`."""
    best, delimiter, padded = (0, 0), ",", False
    for whole in islice(lines_of(path), SEARCHED_ROWS):
        line = whole[:LONGEST_HEADER]
        for candidate in DELIMITERS:
            spaced = f"{candidate} " in line
            cells = next(csv.reader([line], delimiter=candidate, skipinitialspace=spaced), [])
            # Among equals, cells without a space before them are columns, and not a phrase.
            if (rank := (recognised(cells), 2 * len(cells) - spaced)) > best:
                best, delimiter, padded = rank, candidate, spaced
    return Sheet(path, partial(_rows, path, delimiter, padded), delimiter=delimiter)


def _rows(path: Path, delimiter: str, padded: bool) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)  # A model's answer can be longer than the default allows.
    # Strict, because a quote left open would otherwise swallow the rows below it.
    reader = csv.reader(lines_of(path), delimiter=delimiter, skipinitialspace=padded, strict=True)
    line = 1
    try:
        for cells in reader:
            if is_filled(cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        problem = 'a quoted value is not closed where its cell ends. Write a " inside one as "".'
        raise line_error(path, line, problem) from None
