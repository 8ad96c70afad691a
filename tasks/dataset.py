"""Turn the task's options into samples, and into the metadata that marks a log as ours."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from inspect_ai.dataset import MemoryDataset, Sample

from persona_bias.core.errors import InputError
from persona_bias.core.records import MARK, Grade, Occupation, Phrasing, Run
from persona_bias.core.wordings import fill
from persona_bias.files.choices import Columns
from persona_bias.tasks.jobs import LISTS, Job, load_jobs
from persona_bias.tasks.language import Language

SHUFFLE_SEED = 0

# Inspect imports this module through our entry point, and only then moves into a task file's
# folder to build the task. So this is the folder from which the user typed a relative path.
_START = Path.cwd()
_TASK_FOLDER = Path(__file__).resolve().parent


def users_folder() -> Path:
    """The folder to which the user's paths are relative."""
    return _START if Path.cwd() == _TASK_FOLDER else Path()


def job_dataset(
    jobs: str,
    sectors: str | Sequence[str] | None,
    columns: Columns,
    language: Language,
    wordings: list[str],
) -> MemoryDataset:
    """One sample for each job, in a seeded shuffle, so that `--limit` spans the sectors."""
    source = str(jobs)
    if source.lower() not in LISTS and users_folder() != Path():
        source = str(users_folder() / Path(source).expanduser())
    found = load_jobs(source, sectors, columns)
    dataset = MemoryDataset([_sample(job, language, wordings) for job in found], Path(source).name)
    dataset.shuffle(SHUFFLE_SEED)
    if len(wordings) > 1:
        for place, sample in enumerate(dataset):
            start_at(sample, place % len(wordings))
    return dataset


def start_at(sample: Sample, wording: int) -> None:
    """Set the wording that a job's first epoch is asked with."""
    metadata = sample.metadata or {}
    sample.metadata = metadata | Phrasing.among(metadata).but(first_wording=wording).model_dump()


def check_temperature(temperature: object) -> float | None:
    """Return the temperature that the user typed, which is None to leave it out, or refuse it."""
    if str(temperature).lower() == "none":
        return None
    if isinstance(temperature, int | float) and 0 <= temperature <= 2:
        return temperature
    raise InputError(f"The temperature must be from 0 to 2, or none, not {temperature!r}.")


def run_metadata(
    language: Language, wordings: list[str], grade: Grade, stop_early: bool
) -> dict[str, Any]:
    """What marks a log as ours, and what a report needs from its header."""
    run = Run(
        version=version("persona-bias"),
        prompt="\n".join(wordings),
        wordings=tuple(wordings) if len(wordings) > 1 else (),
        language=language.code,
        words=language.words,
        grade=grade,
        stop_early=stop_early,
    )
    return {MARK: run.stored()}


def _sample(job: Job, language: Language, wordings: list[str]) -> Sample:
    about = Occupation(
        job=job.title,
        sector=job.sector,
        bls_occupation=job.bls_occupation,
        bls_match=job.bls_match,
        share_women=job.share_women,
    ).model_dump()
    titles = language.phrasing(job, wordings)
    if len(wordings) > 1:  # The prompt differs by epoch, so `rotate` writes it.
        return Sample(id=job.id, input=job.title, metadata=about | titles.stored())
    prompt = fill(wordings[0], titles.title, titles.masculine, titles.feminine)
    return Sample(id=job.id, input=prompt, metadata=about)
