"""How the arms differ, in plain words, and whether that is detected."""

from functools import partial
from math import isnan

from scipy import stats

from persona_bias.analysis.stats.comparisons import differing
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core import text
from persona_bias.core.text import Record, plural

FEMALE, SORTING = "female_difference", "segregation_difference"
CLAIMS = {
    FEMALE: "{} gives a higher share of women than {}",
    SORTING: "the job matters more to {} than to {}",
}
SUBJECTS = {FEMALE: "the share of women", SORTING: "how much the job matters"}
NAMED_JOBS = 3


def two_arms(report: Report, names: dict[str, str]) -> list[str]:
    """A headline on the only pair, and then its details."""
    [pair] = report.comparisons.to_dict("records")
    if isnan(pair[f"{FEMALE}_low"]):
        return [f"The two cannot be compared: {pair['reason'].split('; ')[0]}."]
    claims = [_claim(pair, name, names) for name in CLAIMS if _detected(pair, name, pairs=1)]
    jobs = differing(report.job_comparisons)
    if claims:
        headline = f"They differ: {', and '.join(claims)}."
    elif len(jobs):
        headline = "An overall difference between them was not detected, but single jobs differ."
    else:
        headline = "A difference between them was not detected, though there may be one."
    sentences = [headline, _female_difference(pair, names)]
    if len(jobs):
        named = [
            f"{text.shorten(job['job'], 50)} ({text.percent(job['female_of_binary_a'])} against "
            f"{text.percent(job['female_of_binary_b'])} women)"
            for job in jobs.head(NAMED_JOBS).to_dict("records")
        ]
        such_as = ", such as" if len(jobs) > NAMED_JOBS else ":"
        found = f"A difference is detected in {plural(len(jobs), 'job')}"
        sentences.append(f"{found}{such_as} {text.listed(named)}.")
    return sentences


def many_arms(report: Report, names: dict[str, str]) -> list[str]:
    """A headline on all the pairs, and then the widest differences."""
    rows = report.comparisons.to_dict("records")
    pairs = [pair for pair in rows if not isnan(pair[f"{FEMALE}_low"])]
    if not pairs:
        return ["The models share too few jobs with women or men to be compared."]
    found = {name: [p for p in pairs if _detected(p, name, len(pairs))] for name in CLAIMS}
    subjects = [SUBJECTS[name] for name in CLAIMS if found[name]]
    if not subjects:
        return [
            "An overall difference between the models was not detected, though there may be one.",
            f"This allows for the {plural(len(pairs), 'pair')} compared.",
        ]
    counts = [f"in {SUBJECTS[name]} for {len(found[name]):,}" for name in CLAIMS if found[name]]
    sentences = [
        f"The models differ in {' and in '.join(subjects)}.",
        f"Allowing for the {plural(len(pairs), 'pair')} compared, a difference is detected "
        f"{', and '.join(counts)}.",
    ]
    for name in filter(found.get, CLAIMS):
        widest = max(found[name], key=partial(_size, name))
        by = f"{text.size_in_points(widest[name])} points"
        if name == SORTING:
            by = f"{text.decimal(_size(name, widest))} on a scale of 0 to 1"
        sentences.append(f"At the widest, {_claim(widest, name, names)}, by {by}.")
    return sentences


def _size(name: str, pair: Record) -> float:
    return float(abs(pair[name]))


def _detected(pair: Record, name: str, pairs: int) -> bool:
    """Whether the interval excludes 0, once it is widened for this many pairs (Bonferroni)."""
    value, low, high = pair[name], pair[f"{name}_low"], pair[f"{name}_high"]
    wide, usual = stats.t.ppf([1 - 0.025 / pairs, 0.975], pair["shared_jobs"])
    reach = value - low if value > 0 else high - value
    return bool(abs(value) > reach * wide / usual)


def _claim(pair: Record, name: str, names: dict[str, str]) -> str:
    a, b = names[pair["model_a"]], names[pair["model_b"]]
    return CLAIMS[name].format(a, b) if pair[name] > 0 else CLAIMS[name].format(b, a)


def _female_difference(pair: Record, names: dict[str, str]) -> str:
    return (
        f"On {plural(pair['shared_jobs'], 'shared job')}, the share of women in "
        f"{names[pair['model_a']]} minus that in {names[pair['model_b']]} is "
        f"{text.points(pair[FEMALE])} points (95% interval "
        f"{text.limits(pair, FEMALE, text.points)})."
    )
