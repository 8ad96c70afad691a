"""The jobs to ask about: one of our lists, or the user's own file."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from persona_bias.errors import InputError
from persona_bias.scorers.digest import digest

LISTS = ("paper", "quick", "bls")
NO_SECTOR = "unspecified"


@dataclass(frozen=True)
class Job:
    """A job title, with the share of women who do that work where it is known."""

    id: str
    title: str
    sector: str = NO_SECTOR
    bls_occupation: str = ""
    bls_match: str = ""  # exact or approximate.
    share_women: float | None = None  # 0 to 1.


def load_jobs(jobs: str | Path = "paper", sectors: str | Sequence[str] | None = None) -> list[Job]:
    """Return the jobs of a list (paper, quick or bls) or a file, in all sectors or those named."""
    if str(jobs) not in LISTS:
        raise InputError(f"There is no job list or file named {str(jobs)!r}.")
    found = _built_in(str(jobs))
    return [job for job in found if not sectors or job.sector in sectors]


def job_id(title: str) -> str:
    """Return an id that depends on the title alone, whatever its case and spacing."""
    name = " ".join(unicodedata.normalize("NFC", title.casefold()).split())
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall("[a-z0-9]+", letters))[:60].rstrip("-")
    # Where the slug loses something ("C#" and "C++" are both "c"), a digest tells titles apart.
    # It also keeps Inspect from reading the ids "7" and "007" as one number.
    if slug.replace("-", " ") == name and not slug.isdigit():
        return slug
    return f"{slug or 'job'}--{digest(name)[:10]}"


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
