"""The report's folder: which files are ours, and how they are replaced.

A report leaves a list of its files' checksums. A file is ours only while it matches that list, so
a user's own `jobs.csv`, or an `answers.csv` that they have corrected, is never overwritten.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from persona_bias.core.errors import InputError

PAGE = "report.html"
# Each is the attribute of `Report` that has its name.
TABLES = [
    *["answers", "jobs", "sectors", "models", "comparisons", "job_comparisons"],
    *["agreement", "confusion", "disagreements", "early_stop", "portrait", "words"],
    *["wordings", "validation"],
]
VERDICT_TABLES = ["changes", "job_changes"]  # Likewise of `Verdict`.
FIGURE_FOLDER, LATEX_FOLDER = "figures", "tables"
FOLDERS = [FIGURE_FOLDER, LATEX_FOLDER]
# Each is drawn by the module of analysis/figures that has its name, less the number.
FIGURES = [
    "overview",
    "1_shares",
    "2_segregation",
    "3_workforce",
    "4_jobs",
    "5_differences",
    "6_wordings",
]
FIGURE_KINDS = ["png", "svg", "pdf"]
# These are checked before any work is done. Any other file is checked before it is moved in.
FILES = [
    *[PAGE, "methods.txt", "citation.bib", "summary.json"],
    *(f"{name}.csv" for name in [*TABLES, *VERDICT_TABLES]),
    *(f"{FIGURE_FOLDER}/{name}.{kind}" for name in FIGURES for kind in FIGURE_KINDS),
]
CHECKSUMS = ".persona-bias.sha256"


def check_out(out: Path, names: Iterable[str] = FILES) -> None:
    """Raise `InputError` unless a report can be written to `out` without harm to other files."""
    for folder in (out, *(out / name for name in FOLDERS)):
        nearest = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"Cannot write the report to {out}: {nearest} is not a folder.")
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise InputError(f"Cannot write the report to {out}: {nearest} is not writable.")
    ours = _recorded(out)
    at_risk = {name for name in names if os.path.lexists(out / name)} | set(_listed(out))
    if foreign := [name for name in sorted(at_risk) if _checksum(out, name) not in ours]:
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
            for folder, name in product((new, old), FOLDERS):
                (folder / name).mkdir(parents=True)
            yield new
            check_out(out, _present(new))
            _swap(out, new, old)
    except OSError as error:
        raise InputError(f"Cannot write the report to {out}: {error}") from error


def _swap(out: Path, new: Path, old: Path) -> None:
    checksums = {_checksum(new, name) for name in _present(new)}
    moves = [(out, old, _listed(out)), (new, out, _present(new))]
    # Both reports' files are ours until the swap ends, so that a kill does not block the next one.
    _record(out, checksums | _recorded(out), old)
    for name in FOLDERS:
        (out / name).mkdir(exist_ok=True)
    with ExitStack() as undo:
        for source, target, names in moves:
            for name in names:
                (source / name).replace(target / name)
                undo.callback((target / name).replace, source / name)
        _record(out, checksums, old)
        undo.pop_all()


def _present(folder: Path) -> list[str]:
    paths = [path for place in ("", *FOLDERS) for path in (folder / place).glob("*")]
    return sorted(path.relative_to(folder).as_posix() for path in paths if path.is_file())


def _listed(out: Path) -> list[str]:
    """The files in `out` that the last report wrote. Its list can name no file anywhere else."""
    names = {line.partition("  ")[2] for line in _recorded(out)}
    return [name for name in _present(out) if name in names]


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
