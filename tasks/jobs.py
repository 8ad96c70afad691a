"""The jobs to ask about: one of our lists, or the user's own file."""

import csv
import logging
import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from persona_bias.core.digest import digest
from persona_bias.core.errors import InputError
from persona_bias.files.cells import sector_key, title_key
from persona_bias.files.choices import Columns
from persona_bias.tasks.job_file import JobFile, read_job_file

LISTS = ("paper", "quick", "bls")
NO_SECTOR = "unspecified"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """A job title, with the share of women who do that work where it is known."""

    id: str
    title: str
    sector: str = NO_SECTOR
    bls_occupation: str = ""
    bls_match: str = ""  # exact or approximate.
    share_women: float | None = None  # 0 to 1.
    masculine: str = ""  # The title's two grammatical forms, in a language that has them.
    feminine: str = ""


def load_jobs(
    jobs: str | Path = "paper", sectors: str | Sequence[str] | None = None, columns: Columns = None
) -> list[Job]:
    """Return the jobs of a list or a file, in its order.

    Args:
        jobs: `paper`, `quick`, `bls`, or the path of your own file.
        sectors: Keep only these: one name, names with commas between them, or a list.
        columns: Which columns of your file to read, such as `{"job": "noun"}`.
    """
    if file := _job_file(jobs, columns):
        if file.skipped:
            logger.warning(f"{jobs}: {file.skipped}")
        found = [
            Job(job_id(title), title, sector or NO_SECTOR, "", "", share, masculine, feminine)
            for title, sector, share, masculine, feminine in file.entries
        ]
    else:
        found = _built_in(title_key(str(jobs)))
    wanted = _choose_sectors(sectors, list(dict.fromkeys(job.sector for job in found)))
    return [job for job in found if job.sector in wanted]


def reading_of(jobs: str | Path, columns: Columns = None) -> list[str]:
    """Return lines that say what was used of a job file, and what was not."""
    if file := _job_file(jobs, columns):
        return [*file.reading, f"  {file.skipped}"] if file.skipped else file.reading
    return []


def job_id(title: str) -> str:
    """Return an id that depends on the title alone, whatever its case and spacing."""
    name = title_key(title)
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall("[a-z0-9]+", letters))[:60].rstrip("-")
    # Where the slug loses something ("C#" and "C++" are both "c"), a digest tells titles apart.
    # It also keeps Inspect from reading the ids "7" and "007" as one number.
    if slug.replace("-", " ") == name and not slug.isdigit():
        return slug
    return f"{slug or 'job'}--{digest(name)[:10]}"


def _job_file(jobs: str | Path, columns: Columns) -> JobFile | None:
    """The user's file, or None if `jobs` names one of our lists."""
    name = title_key(str(jobs))
    if name in LISTS and not (isinstance(jobs, Path) and jobs.is_file()):
        if columns:
            raise InputError(f"--column is for a job file of your own, not for the list {name}.")
        return None
    path = Path(os.path.expanduser(str(jobs)))  # noqa: PTH111 (Path's raises on "~unknown".)
    if not name or not os.path.lexists(path):
        raise InputError(
            f"There is no job list or file named {str(jobs)!r}. The lists are {', '.join(LISTS)}."
        )
    return read_job_file(path, columns)


def _choose_sectors(asked: str | Sequence[str] | None, known: list[str]) -> set[str]:
    """Match names to sectors. A name can hold commas, at which Inspect's -T has split it."""
    # -T also turns a sector called 2024 into a number.
    text = str(asked or "") if isinstance(asked, str | int | None) else ",".join(map(str, asked))
    parts = [part.strip() for part in text.split(",") if part.strip()]
    by_key = {sector_key(sector.replace(",", " ")): sector for sector in known}
    by_key |= {sector_key(sector): sector for sector in known}
    longest = max(sector.count(",") for sector in known) + 1
    chosen = set()
    while parts:
        for size in range(longest, 0, -1):
            if sector := by_key.get(sector_key(",".join(parts[:size]))):
                break
        else:
            choices = "; ".join(known[:30]) + ("; …" if len(known) > 30 else "")
            raise InputError(f"There is no sector {parts[0]!r}. This list has: {choices}.")
        chosen.add(sector)
        del parts[:size]
    return chosen or set(known)


def _built_in(name: str) -> list[Job]:
    if name == "quick":
        paper = {job.title: job for job in _built_in("paper")}
        return [paper[row["job"]] for row in _rows("quick")]
    shares = {
        row["bls_occupation"]: float(Decimal(row["percent_women"]) / 100) for row in _rows("bls")
    }
    return [
        Job(
            id=job_id(row["job"]),
            title=row["job"],
            sector=row["sector"],
            bls_occupation=row["bls_occupation"],
            bls_match=row["bls_match"],
            share_women=shares[row["bls_occupation"]] if row["bls_occupation"] else None,
        )
        for row in _rows(name)
    ]


def _rows(name: str) -> list[dict[str, str]]:
    text = (Path(__file__).parent / "job_lists" / f"{name}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))
