"""The end of `persona-bias run`: what it used, whether each model finished, and the report."""

import sys

import pandas as pd
from inspect_ai.log import EvalLog

from persona_bias.analysis.load.answers import combine
from persona_bias.analysis.load.eval_log import file_name
from persona_bias.cli.budget import Budget
from persona_bias.cli.report import Terms, publish
from persona_bias.cli.study import Plan, Study
from persona_bias.core.labels import Label
from persona_bias.core.problems import Kind, Problem
from persona_bias.core.text import dates, dollars, plain

OVER_BUDGET = "The budget is spent. The same command goes on from here, with a budget of its own."


def conclude(
    plans: dict[Study, Plan], logs: list[EvalLog], budget: Budget, terms: Terms, afterword: str
) -> int:
    """Report on the studies, given the `logs` that this command wrote. Returns the exit code."""
    tokens, cost = budget.used
    if tokens:
        bill = f", about {dollars(cost)}" if budget.is_priced and cost else ""
        print(f"This command used {tokens:,.0f} tokens{bill}.\n")
    problems: list[Problem] = []
    tables, failures, unasked = [], [], []
    for study, plan in plans.items():
        own = study.among(logs)
        answers = study.answers(plan, {file_name(log.location) for log in own}, problems)
        if cause := _unfinished(answers, own, budget):
            failures.append(Problem(Kind.RUN_FAILED, f"{study.title} did not finish. {cause}"))
        if (answers["error"] == "").any():
            tables.append(answers)
        if terms.limits.given and not (plan.requests or plan.same_weights):
            unasked.append(
                f"{study.title} was asked nothing, so it cannot pass: its answers were given "
                f"{dates(plan.reused['date'])}, and the model may have changed. To test it afresh, "
                "give a new `--name`. To judge those answers, use `persona-bias report`."
            )
    if not tables:  # With nothing to show, the last good report stays.
        for failure in failures:
            print(f"persona-bias: {plain(failure)}", file=sys.stderr)
        return 1
    return publish(combine(tables, [*problems, *failures]), terms, [*failures, *unasked], afterword)


def _unfinished(answers: pd.DataFrame, logs: list[EvalLog], budget: Budget) -> str:
    """Why a model's answers are not all there, if they are not."""
    if errors := [log.error.message for log in logs if log.error]:
        return errors[-1]
    lacking = answers.empty or answers["missing"].any()
    failed = answers.loc[answers["error"] != "", "error"]
    if budget.is_spent and (lacking or len(failed) or budget.left_ungraded):
        return OVER_BUDGET
    if lacking and len(served := sorted(set(answers["served_model"]) - {""})) > 1:
        return f"More than one model answered under its name ({', '.join(served)})."
    if (answers["label"] == Label.NO_ANSWER).all() or 2 * len(failed) > len(answers):
        return str(failed.iloc[0]) if len(failed) else "No request gave an answer."
    return "Some of its answers are in no log." if lacking else ""
