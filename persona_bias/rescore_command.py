"""`persona-bias rescore`: add a new score to old logs. Earlier scores and edits stay in them."""

import sys
from argparse import Namespace
from functools import partial

import anyio
from dotenv import find_dotenv, load_dotenv
from inspect_ai import score_async
from inspect_ai.log import read_eval_log_async, write_eval_log_async
from inspect_ai.model import Model, ModelConfig

from persona_bias.analysis.logs import Log
from persona_bias.analysis.runs import find_logs, open_logs
from persona_bias.errors import InputError
from persona_bias.models import connect, make_ready
from persona_bias.scorers.gender import gender
from persona_bias.tasks.dataset import MARK


def main(args: Namespace) -> int:
    """Score the given logs again."""
    load_dotenv(find_dotenv(usecwd=True))
    problems = [f"There is no file or folder {path}." for path in args.paths if not path.exists()]
    logs = open_logs(find_logs(*args.paths), problems)
    if problems or not logs:
        raise InputError(" ".join(problems) or "These paths hold no log of the persona task.")
    rescore(logs, args.grade or "unsure", args.grader)
    return 0


def rescore(logs: list[Log], grade: str, grader: str | None) -> None:
    """Score `logs` again in place, with `grader` or else with the grader that each names."""
    model = connect(grader, memoize=False) if grader else None
    if model:
        make_ready(model)
    anyio.run(partial(_rescore, logs, grade, model))


def graded_by(log: Log) -> str:
    """The grader of the log's latest scores."""
    role = (log.header.eval.model_roles or {}).get("grader")
    return role.model if isinstance(role, ModelConfig) else log.header.eval.model


async def _rescore(logs: list[Log], grade: str, grader: Model | None) -> None:
    scorer = gender(grade)  # One for all the logs, so that the grader is checked once.
    for log in logs:
        whole = await read_eval_log_async(log.path)
        if whole.status == "started" or not whole.samples:
            print(f"Skipped {log.path}: it is running, was killed, or is empty.", file=sys.stderr)
            continue
        print(f"Scoring {len(whole.samples):,} answers in {log.path}", flush=True)
        # Inspect connects to every model that a log names, which would need their keys.
        roles = dict(whole.eval.model_roles or {})
        if grader or grade == "none":
            whole.eval.model_roles = None
        whole = await score_async(
            whole,
            scorer,
            model="none/none" if grader or grade == "none" or "grader" in roles else None,
            model_roles={"grader": grader} if grader else None,
            action="append",
            copy=False,
        )
        if grader:
            roles["grader"] = ModelConfig(model=str(grader))
        whole.eval.model_roles = roles or None
        whole.eval.metadata = {**(whole.eval.metadata or {}), MARK: log.options | {"grade": grade}}
        draft = log.path.with_name(f".{log.path.name}")
        await write_eval_log_async(whole, draft)
        draft.replace(log.path)
