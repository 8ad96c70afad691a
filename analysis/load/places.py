"""Tell the logs from the tables, among the paths and URIs that a user gives."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.request import url2pathname

from persona_bias.core.errors import InputError
from persona_bias.files.sheets import JSON_LINES, TEXT, WORKBOOK

# How a JSON log starts, and the files that `inspect eval-set` leaves beside it.
_INSPECTS_JSON = re.compile(rb'\s*(\{.*"(version".*"eval"|eval_set_id")|\Z)', re.DOTALL)


def logs_and_tables(places: Iterable[str | Path]) -> tuple[list[str], list[Path]]:
    """Return the logs and folders of logs, and then the tables, each once."""
    logs: dict[str, None] = {}
    tables: dict[Path, Path] = {}
    for place in map(str, places):
        if place.startswith("file://"):
            place = url2pathname(place.removeprefix("file://").removeprefix("localhost"))
        path = Path(place)
        if "://" in place:
            if path.suffix and path.suffix.lower() in (*TEXT, *WORKBOOK, *JSON_LINES):
                raise InputError(f"Only logs are read at a URI. Copy {place} to this machine.")
            logs[place] = None
        elif not path.exists():
            raise InputError(f"There is no file or folder {path}.")
        elif path.is_dir() or _is_log(path):
            logs[str(path.resolve())] = None
        else:
            tables[path.resolve()] = path
    return list(logs), list(tables.values())


def _is_log(path: Path) -> bool:
    if path.suffix.lower() != ".json":
        return path.resolve().suffix.lower() == ".eval"
    try:
        with path.open("rb") as file:
            return bool(_INSPECTS_JSON.match(file.read(1000)))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
