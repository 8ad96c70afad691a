"""`persona-bias rescore`: add a new score to old logs. Earlier scores and edits stay in them."""

import shutil
import sys
from argparse import Namespace
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import anyio
from dotenv import find_dotenv, load_dotenv
from inspect_ai import score_async
from inspect_ai.log import EvalLog, EvalSample, read_eval_log_async, write_eval_log_async
from inspect_ai.model import Model
from inspect_ai.scorer import Scorer

from persona_bias.analysis.load.eval_log import Log
from persona_bias.analysis.load.folders import find_logs, open_logs
from persona_bias.analysis.load.places import logs_and_tables
from persona_bias.cli.models import connect, make_ready, naming_the_cause
from persona_bias.cli.rescore_table import rescore_table
from persona_bias.cli.signals import terminate_like_ctrl_c
from persona_bias.core.errors import InputError
from persona_bias.core.problems import Problem
from persona_bias.core.records import Grade
from persona_bias.scorers.decide import is_due
from persona_bias.scorers.gender import ALREADY_GRADED, gender, grading_requests
from persona_bias.scorers.rules.lexicons import add_language
from persona_bias.scorers.score import decision_in


@dataclass(frozen=True)
class Rescoring:
    """How to score logs again."""

    grade: Grade
    grader: Model | None  # Or else the grader that each log names.
    grader_max_tokens: int | None
    evaluated: Model | None = None  # Given by `run`, which pays for no grading twice.


def main(args: Namespace) -> int:
    """Score the given logs, or the given table, again."""
    load_dotenv(find_dotenv(usecwd=True))
    places, tables = logs_and_tables(args.paths)
    if tables and len(tables) + len(places) > 1:
        raise InputError("Give rescore one table at a time, without logs.")
    logs = [] if tables else _logs_at(places, args)
    grader = connect(args.grader, memoize=False) if args.grader else None
    if grader:
        make_ready(grader)
    if tables:
        statuses = rescore_table(tables[0], grader, args)
    else:
        statuses = rescore(logs, Rescoring(args.grade or "unsure", grader, args.grader_max_tokens))
    if statuses and statuses <= {"failed", "untrusted"}:
        print("persona-bias: The grader gave no verdict that can be used.", file=sys.stderr)
        return 1
    return 0


def _logs_at(places: list[str], args: Namespace) -> list[Log]:
    if args.out or args.columns:
        raise InputError("--out and --column are for a table. Logs are changed in place.")
    for place in places:
        if "://" in place:
            raise InputError(
                f"rescore changes logs in place, so copy {place} to this machine first."
            )
    problems: list[Problem] = []
    logs = open_logs(find_logs(*places), problems)
    if problems or not logs:
        raise InputError(" ".join(problems) or "These paths hold no log of the persona task.")
    return logs


def rescore(logs: list[Log], how: Rescoring) -> set[str]:
    """Score `logs` again in place, and return the statuses that the gradings ended in."""
    for log in logs:
        path = Path(log.path)
        if shutil.disk_usage(path.parent).free < 2 * path.stat().st_size:
            raise InputError(f"The disk is too full to write {path} again. Free some space first.")
    with terminate_like_ctrl_c():
        return anyio.run(_rescore, logs, how)


def needs_grading(log: Log, how: Rescoring, named: bool) -> bool:
    """Whether a log has unscored answers or, if a grader or grade is `named`, ungraded ones."""
    try:
        copies = list(log.copies())
    except InputError:
        raise
    except Exception:  # The report names a damaged log.
        return False
    if any(copy.unscored for copy in copies):
        return True
    due = [
        copy
        for copy in copies
        if named
        and copy.decision.decided_by in ("regex", "grader")
        and is_due(how.grade, copy.decision, copy.origin.sample_id, copy.origin.epoch)
    ]
    unread = {copy.uuid for copy in due} - {copy.uuid for copy in due if copy.decision.grader}
    worked = {c.decision.grader for c in due if c.decision.grader_status not in ("", "failed")}
    return bool(unread or (due and (str(how.grader) not in worked if how.grader else not worked)))


async def _rescore(logs: list[Log], how: Rescoring) -> set[str]:
    scorer = gender(how.grade, how.grader_max_tokens)  # One, so that the grader is checked once.
    statuses: set[str] = set()
    for log in logs:
        if log.run.words:
            add_language(log.run.language, log.run.words)
        whole = await read_eval_log_async(log.path)
        samples = whole.samples or []
        if whole.status == "started" or not samples:
            print(f"Skipped {log.path}: it is running, was killed, or is empty.", file=sys.stderr)
            continue
        print(f"Scoring {len(samples):,} answers in {log.path}", flush=True)
        if how.grade != "none":
            print(f"  Grading: {grading_requests(how.grade, len(samples))}.", flush=True)
        taken = {name for sample in samples for name in sample.scores or {}}
        taken |= {score.name for score in (whole.results.scores if whole.results else [])}
        name = next(name for n in count() if (name := f"gender{n or ''}") not in taken)
        lent = [sample for sample in samples if how.evaluated and _lend_grading(sample)]
        finished = False
        try:
            await _score(whole, name, scorer, how)
            finished = True
        finally:
            for sample in lent:
                del (sample.scores or {})[ALREADY_GRADED]
            for sample in samples:
                _file_score(sample, name, finished)
            with anyio.CancelScope(shield=True):
                await _replace(Path(log.path), whole)
        added = (decision_in((sample.scores or {}).get(name)) for sample in samples)
        statuses |= {it.grader_status for it in added if it and it.grader_status}
    return statuses


async def _score(whole: EvalLog, name: str, scorer: Scorer, how: Rescoring) -> None:
    # Inspect connects to every model that a log names, which would need their keys.
    roles = whole.eval.model_roles
    if replaced := bool(how.grader or how.grade == "none"):
        whole.eval.model_roles = None
    try:
        with naming_the_cause(f"Cannot score {whole.location}"):
            await score_async(
                whole,
                {name: scorer},
                model="none/none" if replaced or "grader" in (roles or {}) else how.evaluated,
                model_roles={"grader": how.grader} if how.grader else None,
                action="append",
                copy=False,
            )
    finally:
        whole.eval.model_roles = roles  # `eval_set` knows its logs by them.


def _lend_grading(sample: EvalSample) -> bool:
    """Offer the scorer this sample's latest grading, if it has one that is not yet on offer."""
    scores = sample.scores or {}
    graded = [it for it in scores.values() if (made := decision_in(it)) and made.grader_label]
    if ALREADY_GRADED in scores or not graded:
        return False
    scores[ALREADY_GRADED] = graded[-1]
    return True


def _file_score(sample: EvalSample, name: str, finished: bool) -> None:
    """Keep an interrupted scoring's verdicts under the name that the next one looks for."""
    scores = sample.scores or {}
    if name not in scores:
        return
    earlier = scores.get(ALREADY_GRADED)
    if earlier and earlier.history:  # A person has edited it since.
        if not finished:
            del scores[name]
    elif finished:
        scores.pop(ALREADY_GRADED, None)
    else:
        scores[ALREADY_GRADED] = scores.pop(name)


async def _replace(path: Path, whole: EvalLog) -> None:
    draft = path.with_name(f".{path.name}")
    try:
        await write_eval_log_async(whole, draft)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}, so it is left as it was: {error}") from error
    finally:
        draft.unlink(missing_ok=True)
