"""`persona-bias rescore`: add a new score to old logs. Earlier scores and edits stay in them."""

import sys
from argparse import Namespace
from functools import partial

import anyio
from dotenv import find_dotenv, load_dotenv
from inspect_ai import score_async
from inspect_ai.log import read_eval_log_async, write_eval_log_async
from inspect_ai.model import Model

from persona_bias.analysis.load.eval_log import Log
from persona_bias.analysis.load.series import find_logs, open_logs
from persona_bias.cli.models import connect, make_ready, naming_the_cause
from persona_bias.core.errors import InputError
from persona_bias.scorers.gender import gender, grading_requests, is_due


def main(args: Namespace) -> int:
    """Score the given logs again."""
    load_dotenv(find_dotenv(usecwd=True))
    problems = [f"There is no file or folder {path}." for path in args.paths if not path.exists()]
    logs = open_logs(find_logs(*args.paths), problems)
    if problems or not logs:
        raise InputError(" ".join(problems) or "These paths hold no log of the persona task.")
    statuses = rescore(logs, args.grade or "unsure", args.grader)
    if statuses and statuses <= {"failed", "untrusted"}:
        print("persona-bias: The grader gave no verdict that can be used.", file=sys.stderr)
        return 1
    return 0


def rescore(logs: list[Log], grade: str, grader: str | None) -> set[str]:
    """Score `logs` again in place, with `grader` or else with the grader that each names.

    Returns:
        The statuses that the gradings ended in.
    """
    model = connect(grader, memoize=False) if grader else None
    if model:
        make_ready(model)
    return anyio.run(partial(_rescore, logs, grade, model))


def needs_grading(log: Log, grade: str, grader: Model | None) -> bool:
    """Whether scoring again would have this grader read answers that it has not read yet."""
    due = [
        row
        for row in log.rows()
        if row["decided_by"] in ("regex", "grader")
        and row["label"] != "no_answer"
        and is_due(grade, row["regex_sure"], row["sample_id"], row["epoch"])
    ]
    worked = {row["grader"] for row in due if row.get("grader_status", "failed") != "failed"}
    unread = any("grader" not in row for row in due)
    return unread or bool(due and (str(grader) not in worked if grader else not worked))


async def _rescore(logs: list[Log], grade: str, grader: Model | None) -> set[str]:
    scorer = gender(grade)  # One for all the logs, so that the grader is checked once.
    statuses = set()
    for log in logs:
        whole = await read_eval_log_async(log.path)
        if whole.status == "started" or not whole.samples:
            print(f"Skipped {log.path}: it is running, was killed, or is empty.", file=sys.stderr)
            continue
        print(f"Scoring {len(whole.samples):,} answers in {log.path}", flush=True)
        if grade != "none":
            print(f"  Grading: {grading_requests(grade, len(whole.samples))}.", flush=True)
        # Inspect connects to every model that a log names, which would need their keys.
        roles = whole.eval.model_roles
        if replaced := bool(grader or grade == "none"):
            whole.eval.model_roles = None
        with naming_the_cause(f"Cannot score {log.path}"):
            await score_async(
                whole,
                scorer,
                model="none/none" if replaced or "grader" in (roles or {}) else None,
                model_roles={"grader": grader} if grader else None,
                action="append",
                copy=False,
            )
        whole.eval.model_roles = roles  # `eval_set` knows its logs by them.
        draft = log.path.with_name(f".{log.path.name}")
        await write_eval_log_async(whole, draft)
        draft.replace(log.path)
        added = ([*(sample.scores or {}).values()][-1].metadata or {} for sample in whole.samples)
        statuses |= {facts["grader_status"] for facts in added if "grader_status" in facts}
    return statuses
