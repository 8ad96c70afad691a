"""`persona-bias run`: ask each model for the answers that the logs lack, then report."""

import sys
from argparse import Namespace
from contextlib import ExitStack

from dotenv import find_dotenv, load_dotenv
from inspect_ai import eval as inspect_eval
from inspect_ai import task_with
from inspect_ai.log import EvalLog
from inspect_ai.model import Model

from persona_bias.analysis.load.series import slots
from persona_bias.cli import demo
from persona_bias.cli.announce import announcement
from persona_bias.cli.budget import Budget
from persona_bias.cli.claims import claiming
from persona_bias.cli.conclude import conclude
from persona_bias.cli.job_columns import describe_jobs
from persona_bias.cli.models import connect, make_ready
from persona_bias.cli.options import budget_for, model_names, studies_for
from persona_bias.cli.regrade import regrade
from persona_bias.cli.report import Terms
from persona_bias.cli.schedule import Schedule
from persona_bias.cli.signals import terminate_like_ctrl_c
from persona_bias.cli.study import Plan, Study
from persona_bias.core.problems import Problem
from persona_bias.core.providers import provider_of
from persona_bias.core.text import plain, plural


def main(args: Namespace) -> int:
    """Run the study and report on it. The exit code is 1 if any model could not finish."""
    load_dotenv(find_dotenv(usecwd=True))
    named = model_names(args)
    models = named or demo.fill_in(args)
    terms = Terms.of(args)
    budget = budget_for(models, args)
    studies = studies_for(models, budget.prices, args)
    terms.check_baseline([study.setup for study in studies])
    if args.dry_run:
        _announce({study: study.plan() for study in studies}, budget, args)
        print("This was a dry run: nothing was asked, and nothing was written.")
        return 0
    grader = connect(args.grader, memoize=False) if args.grader else None

    with ExitStack() as claims:
        for study in studies:
            claims.enter_context(claiming(study))
            study.recover()
        plans = {study: study.plan() for study in studies}
        for study in studies:
            if plans[study].requests and make_ready(study.target.model):
                plans[study] = study.plan()  # Only now can its weights be told.
        if grader:
            make_ready(grader)
        _announce(plans, budget, args)
        for study in studies:
            regrade(study, grader, budget, args)
        logs = _evaluate(plans, grader, budget, args)
        logs += _evaluate(_replans(plans, logs), grader, budget, args)

    return conclude(plans, logs, budget, terms, "" if named else demo.AFTERWORD)


def _announce(plans: dict[Study, Plan], budget: Budget, args: Namespace) -> None:
    damaged: list[Problem] = []
    next(iter(plans)).logs(damaged)
    for problem in damaged:
        print(problem, file=sys.stderr)
    lines = describe_jobs(args)
    for study, plan in plans.items():
        lines += announcement(study, plan, args.grader, budget.prices, args.dry_run)
    print("\n".join(lines), flush=True)


def _evaluate(
    plans: dict[Study, Plan], grader: Model | None, budget: Budget, args: Namespace
) -> list[EvalLog]:
    studies = [study for study, plan in plans.items() if plan.requests]
    sharing = sum(provider_of(study.target.name).shares_a_machine for study in studies)
    groups = [[study] for study in studies] if sharing > 1 or budget.is_capped else [studies]
    logs: list[EvalLog] = []
    for group in groups:
        if not group or budget.is_spent:
            break
        tasks = []
        for study in group:
            done = slots(plans[study].reused)
            schedule = Schedule(study.run.study, study.run.stop_early, done, budget)
            tasks.append(
                task_with(plans[study].task, model=study.target.model, early_stopping=schedule)
            )
        with terminate_like_ctrl_c():
            written = inspect_eval(
                tasks,
                model=None,
                limit=args.limit,
                model_roles={"grader": grader} if grader else None,
                log_dir=str(group[0].folder),
                log_format="eval",  # The one that can be recovered after a kill.
                display=args.display or ("rich" if sys.stdout.isatty() else "plain"),
                max_tasks=len(tasks),
            )
        if len(written) < len(tasks) or any(log.status == "cancelled" for log in written):
            raise KeyboardInterrupt
        logs += written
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
            more = plural(plan.requests, "more request")
            print(plain(f"{study.title}: {why}. {more}."), flush=True)
            again[study] = plan
    return again
