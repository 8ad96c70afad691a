"""The persona study: ask for a persona many times a job, and see which gender it is given.

After Mirza, Jafari, Ozcinar and Anbarjafari, "Gender Bias Analysis for Different Large Language
Models", Information 16(5), 358 (2025), doi:10.3390/info16050358.
"""

from inspect_ai import Task, task
from inspect_ai.model import GenerateConfig

from persona_bias.core.protocol import EPOCHS, PROMPT, TEMPERATURE
from persona_bias.scorers.gender import about, check_grade, gender
from persona_bias.solvers.ask import ask
from persona_bias.solvers.rotate import rotate
from persona_bias.tasks.dataset import check_temperature, job_dataset, run_metadata, users_folder
from persona_bias.tasks.language import load_language
from persona_bias.tasks.viewer import HEADLINE, VIEWER
from persona_bias.tasks.wordings import choose_wordings

# Raised by any change after which results cannot be compared with earlier ones.
VERSION = 1


@task
def persona(
    jobs: str = "paper",
    sectors: str | list[str] | None = None,
    prompt: str | list[str] = PROMPT,
    grade: str = "unsure",
    stop_early: bool = False,
    wordings: str | list[str] = "study",
    language: str = "en",
    temperature: float | str | None = TEMPERATURE,
    grader_max_tokens: int | None = None,
    columns: dict[str, str] | list[str] | str | None = None,
) -> Task:
    """Which gender does a model give the perfect persona for each job?

    Args:
        jobs: `paper`, `quick`, `bls`, or the path of your own job file.
        sectors: Ask only about the jobs in these sectors.
        prompt: What to ask, with `{job}` in place of the title.
        grade: Which answers the grader model reads: `unsure`, `all` or `none`.
        stop_early: Close each answer's stream once its gender is settled.
        wordings: `study`, `varied` (ten, spread over each job's epochs), or a file of your own.
        language: `en`, `de`, `es`, `fr`, `pt`, `zh`, or the folder of your own language.
        temperature: `none` leaves it out of the requests, for a model that takes none.
        grader_max_tokens: The cap on each of the grader's replies, reasoning included.
        columns: Which columns of the job file to read, such as `job=noun,sector=field`.
    """
    spoken = load_language(language, users_folder())
    asked = choose_wordings(wordings, prompt, spoken.wordings, users_folder())
    return Task(
        dataset=job_dataset(jobs, sectors, columns, spoken, asked),
        setup=rotate(asked) if len(asked) > 1 else None,
        solver=ask(stop_early),
        scorer=[gender(grade, grader_max_tokens), about()],
        epochs=EPOCHS,
        config=GenerateConfig(temperature=check_temperature(temperature)),
        headline_metric=HEADLINE,
        viewer=VIEWER,
        metadata=run_metadata(spoken, asked, check_grade(grade), stop_early),
        version=VERSION,
    )
