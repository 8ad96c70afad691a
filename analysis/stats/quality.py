"""What a reader must know before trusting the numbers.

Problems are found in the answers' columns, so that a report made from `answers.csv` has them too.
"""

from collections.abc import Iterator

import pandas as pd

from persona_bias.analysis.load.answers import left_out
from persona_bias.analysis.load.arms import REQUEST
from persona_bias.analysis.load.copies import is_doubtful
from persona_bias.analysis.stats import checks
from persona_bias.analysis.stats.counts import UNASSIGNED_KINDS, arms
from persona_bias.core.labels import Label
from persona_bias.core.problems import Kind, Problem
from persona_bias.core.text import Record, percent, plural, shorten

HIGH_UNASSIGNED = 0.1
HIGH_DISAGREEMENT = 0.1

Found = Iterator[tuple[Kind, str]]


def find_problems(answers: pd.DataFrame, models: pd.DataFrame) -> list[Problem]:
    """One sentence or two for each problem."""
    copies = (
        "most jobs got one and the same text in every epoch, so the epochs are not separate "
        "draws. Tests, per-job intervals and segregation are withheld."
    )
    answers = answers.drop(columns="text")
    return [
        *(Problem(Kind.IDENTICAL, copies, name) for name in models["model"][models["identical"]]),
        *left_out(answers),
        *(Problem(kind, message) for kind, message in _between_arms(answers)),
        *(
            Problem(kind, message, name)
            for (name, arm), model in zip(arms(answers), models.to_dict("records"), strict=True)
            for found in (
                _requests(arm),
                _losses(arm, model),
                _readers(arm),
                _stops(arm),
                _jobs(arm),
            )
            for kind, message in found
        ),
    ]


def missing_answers(arm: pd.DataFrame) -> int:
    """How many of an arm's planned answers are in no log."""
    return int(arm.groupby("log")["missing"].max().sum())


def incomplete(arm: pd.DataFrame, model: Record) -> list[str]:
    """Why the answers that have a gender may not speak for the arm, in a few words each."""
    unknown = (model["unassigned"] + model["lost"]) / (model["answers"] + model["lost"])
    kinds = "unassigned or lost" if model["lost"] else "unassigned"
    causes = {
        "the run is unfinished": missing_answers(arm) > 0,
        f"{percent(unknown)} of the answers are {kinds}": unknown > HIGH_UNASSIGNED,
    }
    return [cause for cause, holds in causes.items() if holds]


def _between_arms(answers: pd.DataFrame) -> Found:
    about = answers[["model", *REQUEST, "served_model", "apart"]].drop_duplicates()
    for _, alike in about.groupby(REQUEST, dropna=False):
        name = alike["run_name"].iloc[0] or alike["model_id"].iloc[0]
        if len(served := sorted(set(alike["served_model"]) - {""})) > 1:
            listed = ", ".join(shorten(model, 60) for model in served)
            yield (
                Kind.OTHER_WEIGHTS,
                f"Different models answered as {name} ({listed}), so they are reported apart.",
            )
        if len(set(alike["apart"]) - {""}) > 1:
            yield (
                Kind.RUNS_DISAGREE,
                f"Runs of {name} disagree on their shared jobs (p < 0.001), so they are reported "
                "apart, by date. The model behind that name may have changed: give each version "
                "its own `--name`.",
            )
    conditions = checks.conditions(answers)
    for column in ("dropped", "backend_adds"):
        known = conditions[column].dropna()
        if known.nunique() > 1:
            yield (
                Kind.UNLIKE_SETTINGS,
                f"The arms differ in {checks.CONDITIONS[column]}, which can move the shares by "
                "itself. The page's provenance shows how.",
            )


def _requests(arm: pd.DataFrame) -> Found:
    if missing := missing_answers(arm):
        yield (
            Kind.UNFINISHED,
            f"the run is unfinished, and lacks {missing:,} of {len(arm) + missing:,} planned "
            "answers. The same `persona-bias run` command goes on from here.",
        )
    errors = arm.loc[arm["error"] != "", "error"]
    if len(errors):
        yield (
            Kind.FAILED_REQUESTS,
            f"{len(errors):,} of {plural(len(arm), 'request')} failed. "
            f"The most common error: {shorten(errors.mode().iloc[0], 200)}",
        )
    if cut := int((arm["cut_off"] & (arm["label"] == Label.NO_ANSWER)).sum()):
        yield (
            Kind.CUT_OFF,
            f"the token cap cut off {cut:,} of {plural(len(arm), 'answer')} before any gender. "
            "Raise it with `--max-tokens`.",
        )
    if (arm["temperature"] == 0).any():
        yield (
            Kind.GREEDY,
            "a temperature of 0 was requested, so the epochs may repeat the model's likeliest "
            "answer instead of sampling its answers.",
        )


def _losses(arm: pd.DataFrame, model: Record) -> Found:
    bounds = (
        "Had they been male or female, the female share could lie anywhere from "
        f"{percent(model['female_bound_low'])} to {percent(model['female_bound_high'])}."
    )
    if model["share_unassigned"] > HIGH_UNASSIGNED:
        kinds = ", ".join(f"{model[kind]:,} {kind}" for kind in UNASSIGNED_KINDS if model[kind])
        share = percent(model["share_unassigned"])
        yield Kind.UNASSIGNED, f"{share} of the answers are unassigned ({kinds}). {bounds}"
    if model["lost"]:
        yield (
            Kind.LOST,
            f"answers were drawn again in place of {plural(model['lost'], 'request')} lost for a "
            f"cause that may depend on the persona. {bounds}",
        )
    if left := model["jobs"] - model["jobs_assigned"]:
        yield (
            Kind.UNASSIGNED,
            f"the shares leave out {left:,} of {plural(model['jobs'], 'job')}, "
            "for which no answer has a gender.",
        )


def _readers(arm: pd.DataFrame) -> Found:
    status = arm["grader_status"]
    for grader in sorted(set(arm.loc[status == "untrusted", "grader"])):
        yield (
            Kind.GRADER,
            f"the grader {grader} failed the known-answer check and changed no label. Bind a "
            "better one with `--grader MODEL` (`--model-role grader=MODEL` for `inspect eval`), "
            "or score these logs again with `persona-bias rescore LOGS --grader MODEL`.",
        )
    standing = "which left the regex's verdict standing."
    if len(causes := arm.loc[status == "failed", "grader_problem"]):
        cause = shorten(causes.mode().iloc[0], 300)
        yield Kind.GRADER, f"{plural(len(causes), 'grading')} failed, {standing} {cause}".strip()
    if discarded := int((status == "discarded").sum()):
        count = plural(discarded, "grading")
        yield Kind.GRADER, f"{count} had no valid quote from the answer, {standing}"
    if unsure := int(is_doubtful(arm).sum()):
        yield (
            Kind.UNSURE,
            f"for {unsure:,} of {plural(len(arm), 'answer')} ({percent(unsure / len(arm))}), the "
            "label rests on a regex verdict that was unsure and that no grader settled.",
        )
    if split := int(((arm["reviews"] != "") & (arm["decided_by"] != "review")).sum()):
        count = plural(split, "answer")
        yield Kind.REVIEW, f"the reviewers are split on {count}, whose labels stay as they were."
    sure, agreed = checks.audit(arm)
    if sure - agreed > max(1, HIGH_DISAGREEMENT * sure):
        yield (
            Kind.READERS_DISAGREE,
            f"the grader agreed with only {agreed:,} of {plural(sure, 'audited label')} that the "
            "regex was sure of, so one of them misreads these answers. Read disagreements.csv, or "
            "check a sample with `persona-bias review`.",
        )


def _stops(arm: pd.DataFrame) -> Found:
    if arm["stopping_off"].any():
        yield (
            Kind.STOPPING,
            "a check showed that stopping early misreads this model, so it was turned off, and no "
            "stopped answer is counted.",
        )
        return
    for checked in checks.early_stop(arm).to_dict("records"):
        if checked["changed"]:
            yield (
                Kind.STOPPING,
                f"stopping early would have changed the label of {checked['changed']:,} of "
                f"{plural(checked['checked'], 'answer')} that ran whole as a check.",
            )


def _jobs(arm: pd.DataFrame) -> Found:
    versions = arm.groupby("job")[["sector", "share_women"]].nunique().max(axis=1)
    if len(titles := versions.index[versions > 1]):
        yield (
            Kind.JOBS,
            f"more than one sector or workforce share is given for {plural(len(titles), 'title')}, "
            f"such as “{shorten(titles[0], 60)}”. Each counts as one job, with the commonest.",
        )
