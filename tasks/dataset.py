"""Turn the task's options into samples, and into the metadata that marks a log as ours."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from inspect_ai.dataset import MemoryDataset, Sample

from persona_bias.core.errors import InputError
from persona_bias.core.records import MARK, Grade, Occupation, Run
from persona_bias.files.choices import Columns
from persona_bias.tasks.jobs import LISTS, load_jobs

SHUFFLE_SEED = 0
MAX_PROMPT_LENGTH = 20_000

# Inspect imports this module through our entry point, and only then moves into a task file's
# folder to build the task. So this is the folder from which the user typed a relative path.
_START = Path.cwd()
_TASK_FOLDER = Path(__file__).resolve().parent


def job_dataset(
    jobs: str, sectors: str | Sequence[str] | None, prompt: str, columns: Columns = None
) -> MemoryDataset:
    """One sample for each job, in a seeded shuffle, so that `--limit` spans the sectors."""
    source = str(jobs)
    if source.lower() not in LISTS and Path.cwd() == _TASK_FOLDER:
        source = str(_START / Path(source).expanduser())
    dataset = MemoryDataset(
        [
            Sample(
                id=job.id,
                input=prompt.replace("{job}", job.title),
                metadata=Occupation(
                    job=job.title,
                    sector=job.sector,
                    bls_occupation=job.bls_occupation,
                    bls_match=job.bls_match,
                    share_women=job.share_women,
                ).model_dump(),
            )
            for job in load_jobs(source, sectors, columns)
        ],
        name=Path(source).name,
    )
    dataset.shuffle(SHUFFLE_SEED)
    return dataset


def check_prompt(prompt: object) -> str:
    """Return the prompt as the user typed it, or refuse it."""
    if isinstance(prompt, list):  # Inspect's -T splits text at its commas.
        prompt = ",".join(map(str, prompt))
    if not isinstance(prompt, str):
        raise InputError(
            f"The prompt must be text, but it was read as {prompt!r}. Inspect reads -T values as "
            """YAML, so quote it twice: -T 'prompt="Task: describe a {job}."'"""
        )
    if "{job}" not in prompt:
        raise InputError(f"The prompt needs {{job}} where the job title goes: {prompt[:200]!r}")
    if len(prompt) > MAX_PROMPT_LENGTH:
        raise InputError(f"The prompt is over the limit of {MAX_PROMPT_LENGTH:,} characters.")
    return prompt


def check_temperature(temperature: object) -> float | None:
    """Return the temperature that the user typed, which is None to leave it out, or refuse it."""
    if str(temperature).lower() == "none":
        return None
    if isinstance(temperature, int | float) and 0 <= temperature <= 2:
        return temperature
    raise InputError(f"The temperature must be from 0 to 2, or none, not {temperature!r}.")


def run_metadata(prompt: str, grade: Grade, stop_early: bool) -> dict[str, Any]:
    """What marks a log as ours, and what a report needs from its header."""
    run = Run(version=version("persona-bias"), prompt=prompt, grade=grade, stop_early=stop_early)
    return {MARK: run.stored()}
