"""Write a table beside a user's files, replacing only what we wrote from the same source."""

import hashlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from persona_bias.core.errors import InputError
from persona_bias.files.tabular import write_csv

if TYPE_CHECKING:
    import pandas as pd


def check_ours(out: Path, source: Path) -> None:
    """Raise `InputError` unless `out` is new, or is as `replace_ours` left it."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out must name a .csv file, not {out}.")
    try:
        if not os.path.lexists(out) or _checksum(out, source) in _recorded(out):
            return
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from None
    raise InputError(
        f"{out} was not written by rescoring {source.name}, or has changed since, so it is not "
        "overwritten. Choose another --out, or move it."
    )


def replace_ours(table: "pd.DataFrame", out: Path, source: Path) -> None:
    """Write `table` to `out`, whole or not at all, and record its checksum beside it."""
    check_ours(out, source)
    draft = out.with_name(f".{out.name}.{os.getpid()}")
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        write_csv(table, draft)
        # The old file stays on record, so that a kill before the swap does not disown it.
        ours = [_checksum(path, source) for path in (out, draft) if path.exists()]
        _record(out).write_text("\n".join(ours), "utf-8", "surrogateescape")
        draft.replace(out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror or error}.") from None
    finally:
        if os.path.lexists(draft):
            draft.unlink()


def _checksum(path: Path, source: Path) -> str:
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()} from {source.name}"


def _record(out: Path) -> Path:
    return out.with_name(f".{out.name}.sha256")


def _recorded(out: Path) -> list[str]:
    record = _record(out)
    return record.read_text("utf-8", "surrogateescape").splitlines() if record.is_file() else []
