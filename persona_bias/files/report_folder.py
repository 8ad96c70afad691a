"""The report's folder: which files are ours, and how they are replaced.

A report leaves a list of its files' checksums. A file is ours only while it matches that list, so
a user's own `jobs.csv`, or an `answers.csv` that they have corrected, is never overwritten.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from persona_bias.core.errors import InputError

PAGE = "report.html"
TABLES = [
    *["answers", "jobs", "sectors", "models", "comparisons", "job_comparisons"],
    *["agreement", "confusion", "disagreements", "early_stop"],
]
FIGURE_FOLDER = "figures"
FIGURES = ["1_shares", "2_segregation", "3_workforce", "4_jobs", "5_differences"]
FILES = [
    PAGE,
    *(f"{name}.csv" for name in TABLES),
    *(f"{FIGURE_FOLDER}/{name}.{kind}" for name in FIGURES for kind in ("png", "svg")),
]
CHECKSUMS = ".persona-bias.sha256"


def check_out(out: Path) -> None:
    """Raise `InputError` unless a report can be written to `out` without harm to other files."""
    for folder in (out, out / FIGURE_FOLDER):
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"Cannot write the report to {out}: {nearest} is not a folder.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write the report to {out}: {nearest} is not writable.")
    ours = _recorded(out)
    if foreign := [name for name in _present(out) if _checksum(out, name) not in ours]:
        raise InputError(
            f"The report would overwrite {', '.join(str(out / name) for name in foreign)}, which "
            "no report wrote, or which changed since. Choose another --out, or move what is there."
        )


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """Give a folder to write a report in, which replaces the one in `out` only if all goes well."""
    check_out(out)
    try:
        out.mkdir(parents=True, exist_ok=True)
        # Inside `out`, because only a rename within one file system is atomic.
        with TemporaryDirectory(prefix=".persona-bias-", dir=out) as temporary:
            new, old = Path(temporary, "new"), Path(temporary, "old")
            for folder in (new, old):
                (folder / FIGURE_FOLDER).mkdir(parents=True)
            yield new
            _swap(out, new, old)
    except OSError as error:
        raise InputError(f"Cannot write the report to {out}: {error}") from error


def _swap(out: Path, new: Path, old: Path) -> None:
    checksums = {_checksum(new, name) for name in _present(new)}
    # Both reports' files are ours until the swap ends, so that a kill does not block the next one.
    _record(out, checksums | _recorded(out), old)
    (out / FIGURE_FOLDER).mkdir(exist_ok=True)
    with ExitStack() as undo:
        for source, target in ((out, old), (new, out)):
            for name in _present(source):
                (source / name).replace(target / name)
                undo.callback((target / name).replace, source / name)
        _record(out, checksums, old)
        undo.pop_all()


def _present(folder: Path) -> list[str]:
    return [name for name in FILES if os.path.lexists(folder / name)]


def _checksum(folder: Path, name: str) -> str:
    """A file's line in the list, as `sha256sum` writes it."""
    path = folder / name
    digest = hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "not a file"
    return f"{digest}  {name}"


def _recorded(out: Path) -> set[str]:
    path = out / CHECKSUMS
    return set(path.read_text("utf-8", "replace").splitlines()) if path.is_file() else set()


def _record(out: Path, checksums: set[str], scratch: Path) -> None:
    (scratch / CHECKSUMS).write_text("".join(f"{line}\n" for line in sorted(checksums)), "utf-8")
    (scratch / CHECKSUMS).replace(out / CHECKSUMS)
