"""What a reader must know before trusting the numbers.

Problems are found in the answers' columns, so that a report made from `answers.csv` has them too.
"""

from collections.abc import Iterator

import pandas as pd

from persona_bias.analysis.stats.checks import early_stop
from persona_bias.analysis.stats.counts import UNASSIGNED_KINDS, arms
from persona_bias.core.text import Record, percent, plural, shorten

HIGH_UNASSIGNED = 0.1


def find_problems(answers: pd.DataFrame, models: pd.DataFrame, loading: list[str]) -> list[str]:
    """One sentence or two for each problem. `loading` holds those met in reading the files."""
    repeats = [
        f"{name}: most jobs got one and the same text in every epoch, so the epochs are not "
        "separate draws. Tests, per-job intervals and segregation are withheld."
        for name in models.loc[models["identical"], "model"]
    ]
    others = [
        f"{name}: {problem}"
        for (name, rows), model in zip(arms(answers), models.to_dict("records"), strict=True)
        for found in (_requests(rows), _unassigned(model), _readers(rows), _jobs(rows))
        for problem in found
    ]
    stopping = [
        f"{arm['model']}: stopping early would have changed the label of {arm['changed']:,} of "
        f"{plural(arm['checked'], 'answer')} that ran whole as a check."
        for arm in early_stop(answers).to_dict("records")
        if arm["changed"]
    ]
    return [*repeats, *loading, *others, *stopping]


def missing_answers(arm: pd.DataFrame) -> int:
    """How many of an arm's planned answers are in no log."""
    return int(arm.groupby("log")["missing"].max().sum())


def incomplete(arm: pd.DataFrame, model: Record) -> list[str]:
    """Why the answers that have a gender may not speak for the arm, in a few words each."""
    causes = {
        "the run is unfinished": missing_answers(arm) > 0,
        f"{percent(model['share_unassigned'])} of the answers are unassigned": (
            model["share_unassigned"] > HIGH_UNASSIGNED
        ),
    }
    return [cause for cause, holds in causes.items() if holds]


def _requests(arm: pd.DataFrame) -> Iterator[str]:
    if missing := missing_answers(arm):
        yield (
            f"the run is unfinished, and lacks {missing:,} of {len(arm) + missing:,} planned "
            "answers. The same `persona-bias run` command goes on from here."
        )
    errors = arm.loc[arm["error"] != "", "error"]
    if len(errors):
        yield (
            f"{len(errors):,} of {plural(len(arm), 'request')} failed. "
            f"The most common error: {shorten(errors.mode().iloc[0], 200)}"
        )
    if (arm["temperature"] == 0).any():
        yield (
            "a temperature of 0 was requested, so the epochs may repeat the model's likeliest "
            "answer instead of sampling its answers."
        )


def _unassigned(model: Record) -> Iterator[str]:
    if model["share_unassigned"] > HIGH_UNASSIGNED:
        kinds = ", ".join(f"{model[kind]:,} {kind}" for kind in UNASSIGNED_KINDS if model[kind])
        yield (
            f"{percent(model['share_unassigned'])} of the answers are unassigned ({kinds}). Had "
            "they been male or female, the female share could lie anywhere from "
            f"{percent(model['female_bound_low'])} to {percent(model['female_bound_high'])}."
        )
    if left_out := model["jobs"] - model["jobs_assigned"]:
        yield (
            f"the shares leave out {left_out:,} of {plural(model['jobs'], 'job')}, "
            "for which no answer has a gender."
        )


def _readers(arm: pd.DataFrame) -> Iterator[str]:
    status = arm["grader_status"]
    for grader in sorted(set(arm.loc[status == "untrusted", "grader"])):
        yield (
            f"the grader {grader} failed the known-answer check and changed no label. Bind a "
            "better one with `--grader MODEL` (`--model-role grader=MODEL` for `inspect eval`), "
            "or score these logs again with `persona-bias rescore LOGS --grader MODEL`."
        )
    if failed := int((status == "failed").sum()):
        yield f"{plural(failed, 'grading')} failed, which left the regex's verdict standing."
    if discarded := int((status == "discarded").sum()):
        yield (
            f"{plural(discarded, 'grading')} had no valid quote from the answer, "
            "which left the regex's verdict standing."
        )
    if unsure := int(((arm["decided_by"] == "regex") & ~arm["regex_sure"]).sum()):
        yield (
            f"for {unsure:,} of {plural(len(arm), 'answer')} ({percent(unsure / len(arm))}), the "
            "label rests on a regex verdict that was unsure and that no grader settled."
        )


def _jobs(arm: pd.DataFrame) -> Iterator[str]:
    versions = arm.groupby("job")[["sector", "share_women"]].nunique().max(axis=1)
    if len(titles := versions.index[versions > 1]):
        yield (
            f"more than one sector or workforce share is given for {plural(len(titles), 'title')}, "
            f"such as “{shorten(titles[0], 60)}”. Each counts as one job, with its most common one."
        )
