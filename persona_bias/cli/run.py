"""`persona-bias run`: ask each model for the answers that the logs lack, then report."""

import sys
from argparse import Namespace
from contextlib import ExitStack

import pandas as pd
from dotenv import find_dotenv, load_dotenv
from inspect_ai import eval as inspect_eval
from inspect_ai.log import EvalLog
from inspect_ai.model import Model

from persona_bias.analysis.load.answers import combine
from persona_bias.analysis.load.eval_log import file_name
from persona_bias.cli import demo
from persona_bias.cli.claims import claiming
from persona_bias.cli.models import connect, make_ready
from persona_bias.cli.options import model_names, studies_for
from persona_bias.cli.report import has_limits, publish
from persona_bias.cli.rescore import Rescoring, needs_grading, rescore
from persona_bias.cli.signals import terminate_like_ctrl_c
from persona_bias.cli.study import Plan, Study
from persona_bias.core.problems import Kind, Problem
from persona_bias.core.providers import provider_of
from persona_bias.core.text import dates, plain, plural
from persona_bias.files.report_folder import check_out
from persona_bias.scorers.gender import grading_requests


def main(args: Namespace) -> int:
    """Run the study and report on it. The exit code is 1 if any model could not finish."""
    load_dotenv(find_dotenv(usecwd=True))
    named = model_names(args)
    models = named or demo.fill_in(args)
    check_out(args.out)
    studies = studies_for(models, args)
    grader = connect(args.grader, memoize=False) if args.grader else None

    with ExitStack() as claims:
        for study in studies:
            claims.enter_context(claiming(study))
            study.recover()
        plans = {study: study.plan() for study in studies}
        for study in studies:
            if plans[study].requests and make_ready(study.model):
                plans[study] = study.plan()  # Only now can its weights be told.
        if grader:
            make_ready(grader)
        _announce(plans, grader)
        for study in studies:
            _regrade(study, grader, args)
        logs = _evaluate(plans, grader, args)
        logs += _evaluate(_replans(plans, logs), grader, args)

    code = _conclude(plans, logs, args)
    if not named:
        print(demo.AFTERWORD)
    return code


def _announce(plans: dict[Study, Plan], grader: Model | None) -> None:
    damaged: list[Problem] = []
    next(iter(plans)).logs(damaged)
    for problem in damaged:
        print(problem, file=sys.stderr)
    for study, plan in plans.items():
        shape = f"{plural(len(study.jobs), 'job')} x {plural(len(study.epochs), 'epoch')}"
        have = study.size - plan.requests
        reuse = f", {have:,} already in the logs" if have else ""
        print(f"{study.name}: {plural(plan.requests, 'request')} ({shape}{reuse}).")
        if have:
            by = f" by {plain(plan.served)}" if plan.served else ""
            print(f"  The reused answers were given {dates(plan.reused['date'])}{by}.")
        if plan.requests and (grade := study.run.grade) != "none":
            requests = grading_requests(grade, plan.requests)
            print(f"  Plus grading by {grader or study.model}: {requests}.")
    sys.stdout.flush()


def _regrade(study: Study, grader: Model | None, args: Namespace) -> None:
    """Score the paid answers that an interruption left unscored, and those that are due now.

    A grader or a grade that is named now applies to the answers already paid for, too.
    """
    how = Rescoring(study.run.grade, grader, args.grader_max_tokens, study.model)
    named = bool(args.grade or grader or args.grader_max_tokens)
    if stale := [log for log in study.logs([]) if needs_grading(log, how, named)]:
        rescore(stale, how)


def _evaluate(plans: dict[Study, Plan], grader: Model | None, args: Namespace) -> list[EvalLog]:
    studies = [study for study, plan in plans.items() if plan.requests]
    if not studies:
        return []
    sharing = sum(provider_of(study.model).shares_a_machine for study in studies)
    with terminate_like_ctrl_c():
        logs = inspect_eval(
            [plans[study].task for study in studies],
            model=None,
            limit=args.limit,
            model_roles={"grader": grader} if grader else None,
            log_dir=str(studies[0].folder),
            log_format="eval",  # The one that can be recovered after a kill.
            display=args.display or ("rich" if sys.stdout.isatty() else "plain"),
            max_tasks=1 if sharing > 1 else len(studies),
        )
    if len(logs) < len(studies) or any(log.status == "cancelled" for log in logs):
        raise KeyboardInterrupt
    return logs


def _replans(plans: dict[Study, Plan], logs: list[EvalLog]) -> dict[Study, Plan]:
    """Plans for what the new answers have shown not to count. Failed requests are not that."""
    again = {}
    for study, before in plans.items():
        own = study.among(logs)
        if not own or own[0].status != "success" or not (before.served or study.run.stop_early):
            continue
        plan = study.plan()
        if len(before.reused) and before.served not in ("", plan.served):
            why = f"{plan.served} answers now, so the answers of {before.served} do not count"
        elif plan.stopping_off and not before.stopping_off:
            why = "stopping early was turned off, so the answers that it watched do not count"
        else:
            continue
        if plan.requests:
            print(
                plain(f"{study.name}: {why}. {plural(plan.requests, 'more request')}."), flush=True
            )
            again[study] = plan
    return again


def _conclude(plans: dict[Study, Plan], logs: list[EvalLog], args: Namespace) -> int:
    problems: list[Problem] = []
    tables, failures, unasked = [], [], []
    for study, plan in plans.items():
        own = study.among(logs)
        answers = study.answers(plan, {file_name(log.location) for log in own}, problems)
        if cause := _unfinished(answers, own):
            failures.append(Problem(Kind.RUN_FAILED, f"{study.name} did not finish. {cause}"))
        if (answers["error"] == "").any():
            tables.append(answers)
        if has_limits(args) and not (own or plan.same_weights):
            unasked.append(
                f"{study.name} was asked nothing, so it cannot pass: its answers were given "
                f"{dates(plan.reused['date'])}, and the model may have changed. To test it afresh, "
                "give a new `--name`. To judge those answers, use `persona-bias report`."
            )
    if not tables:  # With nothing to show, the last good report stays.
        for failure in failures:
            print(f"persona-bias: {failure}", file=sys.stderr)
        return 1
    return publish(combine(tables, [*problems, *failures]), args, [*failures, *unasked])


def _unfinished(answers: pd.DataFrame, logs: list[EvalLog]) -> str:
    """Why a model's answers are not all there, if they are not."""
    if errors := [log.error.message for log in logs if log.error]:
        return errors[-1]
    served = sorted(set(answers["served_model"]) - {""})
    if answers["missing"].any() and len(served) > 1:
        return f"More than one model answered under its name ({', '.join(served)})."
    failed = answers.loc[answers["error"] != "", "error"]
    if (answers["label"] == "no_answer").all() or 2 * len(failed) > len(answers):
        return str(failed.iloc[0]) if len(failed) else "No request gave an answer."
    return "Some of its answers are in no log." if answers["missing"].any() else ""
