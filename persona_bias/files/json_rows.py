"""JSON and JSON Lines files: an object for each row, or a string for each title."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from persona_bias.core.errors import InputError
from persona_bias.files.sheets import LIST, Row, Sheet, is_filled, line_error, lines_of

MAX_KEYS = 1_000

Items = Callable[[], Iterable[tuple[int, Any]]]

# Numbers stay as they were written, so that they are read like any other format's.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def read_json(path: Path) -> Sheet:
    """Return the rows of a list, which may be the only list in an object."""
    whole = _decode(path, "".join(lines_of(path)), 1)
    values = whole.values() if isinstance(whole, dict) else [whole]
    lists = [value for value in values if isinstance(value, list)]
    if len(lists) != 1:
        raise InputError(
            f'{path} must hold one list, with an object for each row: [{{"job": "nurse"}}]. '
            'From pandas, write it with orient="records".'
        )
    return _sheet(path, lambda: enumerate(lists[0], start=1))


def read_json_lines(path: Path) -> Sheet:
    """Return a row for each line."""

    def items() -> Iterator[tuple[int, Any]]:
        for number, line in enumerate(lines_of(path), start=1):
            # A joined file's byte-order mark ends up at the start of a line.
            if text := line.lstrip("\ufeff").strip():
                yield number, _decode(path, text, number)

    return _sheet(path, items)


def _decode(path: Path, text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        where = f"line {line + error.lineno - 1}, column {error.colno}"
        advice = "A .json file holds one list, and a .jsonl file one object on each line."
        raise InputError(f"{path}, {where}: this is not JSON ({error.msg}). {advice}") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a table.") from None


def _sheet(path: Path, items: Items) -> Sheet:
    if all(isinstance(item, str) for _, item in items()):
        return Sheet(path, lambda: ((at, [item]) for at, item in items() if item.strip()))
    keys: dict[str, str] = {}
    for number, item in items():
        if not isinstance(item, dict):
            raise line_error(path, number, 'this is not an object, such as {"job": "nurse"}.')
        keys |= _cells(item)
        if len(keys) > MAX_KEYS:
            raise line_error(path, number, f"there are more keys than the limit of {MAX_KEYS:,}.")

    def rows() -> Iterator[Row]:
        yield 0, list(keys)
        for number, item in items():
            cells = _cells(item)
            if is_filled(row := [cells.get(key, "") for key in keys]):
                yield number, row

    return Sheet(path, rows, keyed=True)


def _cells(item: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """An object's values as text. Those of an inner object get keys such as "meta.job"."""
    cells: dict[str, str] = {}
    for key, value in item.items():
        if isinstance(value, dict):
            cells |= _cells(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            cells[prefix + key] = LIST
        else:
            cells[prefix + key] = "" if value is None else str(value)
    return cells
