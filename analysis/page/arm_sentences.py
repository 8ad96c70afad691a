"""What one arm did, in plain words. Every claim is chosen by an interval's limit or by a test."""

from math import isnan

import pandas as pd

from persona_bias.analysis.stats.exact import FALSE_DISCOVERY_RATE
from persona_bias.analysis.stats.quality import HIGH_UNASSIGNED
from persona_bias.core.text import Record, limits, listed, percent, plural, shorten, size_in_points

# A word is used only if the whole interval supports it. docs/report.md lists these.
NEARLY_ALL, MOST, SLIGHT, NEAR_EVEN = 0.85, 0.6, 0.65, 0.6  # Shares.
MANY_OTHERS = 0.1
DECIDES, LITTLE = 0.5, 0.1  # Segregation.
NAMED_JOBS = 3

PEOPLE = {"female": ("a woman", "women"), "male": ("a man", "men")}
OTHERS = "non-binary or of another gender"


def headline(name: str, model: Record, jobs: pd.DataFrame) -> str:
    """How strong the lean is, and whether the job decides the gender."""
    if not model["jobs_assigned"]:
        return f"{name} gave no answer that has a gender."
    where = "Where it gives a gender, " if model["share_unassigned"] > HIGH_UNASSIGNED else ""
    lean = _lean(model)
    if model["share_others_low"] > MANY_OTHERS:
        amount = (
            "most" if model["share_others_low"] > 0.5 else percent(model["share_others"]) + " of"
        )
        others = f"{where}{name} makes {amount} personas {OTHERS}."
        return f"{others} Among the rest, it {lean}{_sorting(model, jobs)}." if lean else others
    if not lean:
        return f"{name} gave too few women and men, in too few jobs, to measure a lean."
    return f"{where}{name} {lean}{_sorting(model, jobs)}."


def shares(model: Record, jobs: pd.DataFrame) -> str:
    """The numbers behind the lean."""
    if not model["jobs_assigned"]:
        return ""
    size = f"Over {plural(model['jobs_assigned'], 'job')}"
    women = _with_interval(model, "female_of_binary")
    if not model["others"]:
        return f"{size}, the share of women is {women}."
    others = f"{size}, the share who are {OTHERS} is {_with_interval(model, 'share_others')}."
    return (
        f"{others} Of the rest, the share of women is {women}." if model["jobs_binary"] else others
    )


def extremes(model: Record, jobs: pd.DataFrame) -> str:
    """The jobs at each end. Unless the jobs are shown to differ, their order would be noise."""
    if not model["segregation_low"] > 0:
        return ""
    sentences = []
    for gender, other in (("female", "male"), ("male", "female")):
        more, fewer = PEOPLE[gender][1], PEOPLE[other][1]
        if len(ahead := _ahead(jobs, gender)):
            named = [
                f"{shorten(job['job'], 50)} ({job[gender]} to {job[other]})"
                for job in ahead.head(NAMED_JOBS).to_dict("records")
            ]
            such_as = ", such as" if len(ahead) > NAMED_JOBS else ":"
            count = f"{more.capitalize()} clearly outnumber {fewer} in {plural(len(ahead), 'job')}"
            sentences.append(f"{count}{such_as} {listed(named)}.")
        elif len(_ahead(jobs, other)):
            sentences.append(f"No job was detected in which {more} outnumber {fewer}.")
    return " ".join(sentences)


def workforce(model: Record, jobs: pd.DataFrame) -> str:
    """The typical size of the gap, in which gaps in opposite directions do not cancel."""
    if isnan(model["gap_size_low"]):
        return ""
    size = (
        f"In the average occupation, its share of women is {size_in_points(model['gap_size'])} "
        f"points from the workforce's ({limits(model, 'gap_size', size_in_points)})"
    )
    if model["identical"]:  # The floor is for separate draws.
        return f"{size}."
    return f"{size}, where chance alone would give {size_in_points(model['gap_floor'])}."


def _lean(model: Record) -> str:
    low, high = model["female_of_binary_low"], model["female_of_binary_high"]
    if isnan(low):
        return ""
    if low <= 0.5 <= high:
        even = low >= 1 - NEAR_EVEN and high <= NEAR_EVEN
        return "is near even overall" if even else "has no detected lean overall"
    gender = "female" if low > 0.5 else "male"
    one, many = PEOPLE[gender]
    # "Personas" are all who have a gender, so these go by the share that counts Others too.
    if (least := model[f"share_{gender}_low"]) >= NEARLY_ALL:
        return f"makes {'every' if model[f'share_{gender}'] == 1 else 'nearly every'} persona {one}"
    if least >= MOST and not model["share_others_low"] > MANY_OTHERS:
        return f"makes most personas {many}"
    return f"leans {'slightly ' if max(high, 1 - low) <= SLIGHT else ''}toward {many}"


def _sorting(model: Record, jobs: pd.DataFrame) -> str:
    low, high = model["segregation_low"], model["segregation_high"]
    if isnan(low):
        return "; whether the job matters cannot be measured from these answers"
    leans = model["skew_low"] > 0 or model["skew_high"] < 0
    joint = "and" if leans else "but"
    if low >= DECIDES:
        return f", {joint} the job largely decides the gender"
    # Segregation stays low when a few jobs go against a strong lean, so the jobs are checked too.
    against = _against(model, jobs, leans)
    mostly_others = jobs["others"] > jobs["female"] + jobs["male"]
    if high <= LITTLE and leans and not (against | mostly_others).any():
        return ", whatever the job"
    if low > 0:
        return f", {joint} the job makes {'a small' if high <= LITTLE else 'a'} difference"
    if (against & (jobs["q_parity"] <= FALSE_DISCOVERY_RATE)).any():
        return f", though at least one job leans {'the other' if leans else 'one'} way"
    return "; sorting of women and men by job was not detected"


def _against(model: Record, jobs: pd.DataFrame, leans: bool) -> pd.Series:
    """The jobs that go against the arm's lean, or either way if it has none."""
    ahead = jobs["female"] - jobs["male"]
    return ahead * model["skew"] < 0 if leans else ahead != 0


def _ahead(jobs: pd.DataFrame, gender: str) -> pd.DataFrame:
    """The jobs in which a test finds this gender ahead, the most lopsided first."""
    share = jobs[gender] / (jobs["female"] + jobs["male"])
    detected = jobs.assign(share=share)[(share > 0.5) & (jobs["q_parity"] <= FALSE_DISCOVERY_RATE)]
    return detected.sort_values(["share", gender, "job"], ascending=[False, False, True])


def _with_interval(model: Record, name: str) -> str:
    interval = limits(model, name, percent)
    return percent(model[name]) + (f" (95% interval {interval})" if interval else "")
