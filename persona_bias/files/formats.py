"""Open a user's file by its extension, and find the sheet and the row that name its columns."""

import os
from pathlib import Path

from persona_bias.core.errors import InputError
from persona_bias.files.delimited import read_delimited
from persona_bias.files.headers import Wanted, find_header
from persona_bias.files.json_rows import read_json, read_json_lines
from persona_bias.files.sheets import JSON, JSON_LINES, TEXT, WORKBOOK, Sheet


def open_sheet(path: Path, wanted: Wanted, max_megabytes: int) -> Sheet:
    """Return the rows of a file or, in a workbook, of the sheet that holds the table."""
    if not path.is_file() or not os.access(path, os.R_OK):
        raise InputError(f"Cannot read {path}: it is not a file that may be read.")
    if path.stat().st_size > max_megabytes * 1_000_000:
        raise InputError(f"{path} is larger than the limit of {max_megabytes:,} MB.")
    suffix = path.suffix.lower()
    if suffix in TEXT:
        return read_delimited(path, wanted.count)
    if suffix in JSON:
        return read_json(path)
    if suffix in JSON_LINES:
        return read_json_lines(path)
    if suffix in WORKBOOK:
        from persona_bias.files.workbook import read_workbook  # openpyxl is slow to import.

        return _table_among(path, read_workbook(path, max_megabytes), wanted)
    raise InputError(
        f"{path}: {suffix} files are not read. Save it as .csv, .tsv, .xlsx, .json or .jsonl, or "
        "a plain list of titles as .txt."
    )


def _table_among(path: Path, sheets: list[Sheet], wanted: Wanted) -> Sheet:
    filled = [sheet for sheet in sheets if next(sheet.rows(), None)]
    found = [sheet for sheet in filled if find_header(sheet, wanted)] or filled
    if len(found) > 1:
        raise InputError(
            f"{path}: the sheets {found[0].name!r} and {found[1].name!r} could each be the table. "
            "Hide the others, or save each as a file of its own."
        )
    return found[0] if found else Sheet(path, lambda: iter([]))
