"""Write a CSV that is safe to open in a spreadsheet."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# An apostrophe in front keeps a spreadsheet from running a cell. Text that already has such
# apostrophes gets one more, so that taking one off always gives back the original.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def write_csv(table: "pd.DataFrame", path: str | Path) -> None:
    """Write `table` as UTF-8, with floats at full precision and no cell that runs as a formula."""
    safe = table.rename(columns=_escape)
    for name in safe.select_dtypes(exclude=["number", "bool"]):
        safe[name] = safe[name].astype(object).map(_escape)
    # With any other line ending, a lone carriage return in a cell is left unquoted.
    safe.to_csv(path, index=False, lineterminator="\r\n", errors="backslashreplace")


def _escape(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
