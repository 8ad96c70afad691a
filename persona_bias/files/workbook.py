"""Excel's xlsx files."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook  # type: ignore[import-untyped]
from openpyxl.utils.escape import unescape  # type: ignore[import-untyped]

from persona_bias.core.errors import InputError
from persona_bias.core.text import shorten
from persona_bias.files.sheets import Row, Sheet, is_filled, line_error

MAX_UNPACKED_MEGABYTES = 500
MAX_ROWS = 2**20  # Excel's own.


def read_workbook(path: Path, max_megabytes: int) -> list[Sheet]:
    """Return a workbook's visible sheets."""
    limit = min(max_megabytes, MAX_UNPACKED_MEGABYTES)
    with _naming_damage(path), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # They are about styles and other things that we skip.
        with ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > limit * 1_000_000:
                raise InputError(f"{path} unpacks to more than the limit of {limit} MB.")
        book = load_workbook(BytesIO(path.read_bytes()), read_only=True, data_only=True)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [Sheet(path, partial(_rows, path, sheet), name=sheet.title) for sheet in visible]


def _rows(path: Path, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs record too small a size, which would hide rows.
    with _naming_damage(path):
        for number, row in enumerate(sheet.iter_rows(), start=1):
            if number > MAX_ROWS:
                raise line_error(path, number, "there are more rows than a sheet can hold.")
            if is_filled(cells := list(map(_text, row))):
                yield number, cells


def _text(cell: Any) -> str:
    """A cell's value. One that is shown as a percent keeps its sign, which settles its scale."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return str(unescape(value))
    if type(value) in (int, float) and "%" in cell.number_format:
        sign_is_text = '"%"' in cell.number_format or "\\%" in cell.number_format
        return f"{Decimal(str(value)) * (1 if sign_is_text else 100):f}%"
    return str(value)


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each layer (zip, XML, the workbook) fails in its own way.
        cause = shorten(str(error), 120)
        raise InputError(f"{path} cannot be read as an xlsx workbook: {cause}") from error
