"""The columns that a user picks with `--column NAME=HEADER`."""

import shlex
from collections.abc import Collection, Mapping, Sequence

from persona_bias.core.errors import InputError

# {"job": "noun"}, ["job=noun"], or "job=noun,sector=field".
Columns = Mapping[str, str] | Sequence[str] | str | None


def chosen_columns(given: Columns, known: Collection[str]) -> dict[str, str]:
    """Return our name for each picked column -> its header. A blank header picks no column."""
    if isinstance(given, Mapping):
        pairs = [(str(name), str(header or "")) for name, header in given.items()]
    else:
        pairs = _pairs(",".join(map(str, given)) if isinstance(given, list | tuple) else given)
    chosen: dict[str, str] = {}
    for typed, header in pairs:
        name = typed.strip().lower().replace("-", "_")
        if name not in known:
            raise InputError(f"--column {typed}: the name must be one of {', '.join(known)}.")
        if chosen.setdefault(name, header.strip()) != header.strip():
            raise InputError(f"--column {name} is given twice. Pick one header for it.")
    return chosen


def option(name: str, header: str) -> str:
    """Return the option that picks a column, as it is typed in a shell."""
    return f"--column {shlex.quote(f'{name}={header}')}"


def _pairs(text: object) -> list[tuple[str, str]]:
    pairs: list[tuple[str, str]] = []
    for part in str(text).split(",") if text else []:
        name, equals, header = part.partition("=")
        if equals and name.strip().replace("-", "_").isidentifier():
            pairs.append((name, header))
        elif pairs:  # The comma was part of a header.
            pairs[-1] = pairs[-1][0], f"{pairs[-1][1]},{part}"
        else:
            raise InputError(f"--column {text} needs the form NAME=HEADER, such as job=noun.")
    return pairs
