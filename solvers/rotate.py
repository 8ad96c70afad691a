"""Spread a set of wordings evenly over each job's epochs."""

from inspect_ai.solver import Generate, Solver, TaskState, solver

from persona_bias.core.records import Asking, Phrasing
from persona_bias.core.wordings import fill


@solver
def rotate(wordings: list[str]) -> Solver:
    """Word the prompt. Each epoch takes the next wording, from a start that differs by job.

    So a job's epochs, however many there are or are added later, are as even as they can be, and
    so are the jobs of one epoch.
    """

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        job = Phrasing.among(state.metadata)
        number = (job.first_wording + state.epoch - 1) % len(wordings)
        state.user_prompt.text = fill(wordings[number], job.title, job.masculine, job.feminine)
        state.metadata.update(Asking(wording_number=number).stored())
        return state

    return solve
