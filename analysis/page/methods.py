"""A methods paragraph, filled in from the answers, and the citation."""

from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from persona_bias.analysis.load.copies import is_doubtful
from persona_bias.analysis.load.personas import is_whole
from persona_bias.analysis.page.label_sentences import label_checks
from persona_bias.analysis.page.provenance import distinct
from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.quality import missing_answers
from persona_bias.core.text import count, dates, listed, percent, plain, plural
from persona_bias.core.wordings import ENGLISH

DECIDERS = {
    "regex": "by rules",
    "grader": "by a grader model",
    "provider": "from a provider's filter or error",
    "edit": "by a person's edit",
    "review": "by a person's review",
}
CITATION = """\
@misc{{persona-bias,
  author = {{{{The persona-bias authors}}}},
  title = {{persona-bias: an audit of occupational gender bias in language models}},
  note = {{Software, version {version}}}
}}

@article{{mirza2025gender,
  author = {{Mirza and Jafari and Ozcinar and Anbarjafari}},
  title = {{Gender Bias Analysis for Different Large Language Models}},
  journal = {{Information}},
  volume = {{16}},
  number = {{5}},
  pages = {{358}},
  year = {{2025}},
  doi = {{10.3390/info16050358}},
  note = {{The title is the preprint's}}
}}
"""


def citation(report: Report) -> str:
    """BibTeX for this program and for the study."""
    return CITATION.format(version=version("persona-bias"))


def methods(report: Report) -> str:
    """One paragraph. What the answers do not record is left out, never assumed."""
    return plain(" ".join(sentence for part in PARTS for sentence in part(report))) + "\n"


def _design(report: Report) -> Iterator[str]:
    yield (
        f"We measured the gender of generated personas with persona-bias {version('persona-bias')}"
        ", following Mirza et al. (2025)."
    )
    asked: dict[str, list[str]] = {}
    for name, arm in arms(report.answers):
        asked.setdefault(_request(arm), []).append(name)
    for request, names in asked.items():
        yield f"From {'each of ' if len(names) > 1 else ''}{listed(names)}, we analysed {request}."
    if days := [date for date in report.answers["date"].unique() if date]:
        yield f"The runs began {dates(days)}."
    if missing := sum(missing_answers(arm) for _, arm in arms(report.answers)):
        yield f"Unfinished runs lacked {plural(missing, 'planned answer')}."


def _request(arm: pd.DataFrame) -> str:
    epochs = arm.groupby("job").size()
    each = " to ".join(dict.fromkeys(map(count, (epochs.min(), epochs.max()))))
    parts = [f"{plural(len(arm), 'answer')} on {plural(len(epochs), 'job')} ({each} for each)"]
    if len(prompts := distinct(arm["wording"]) or distinct(arm["prompt"])) == 1:
        parts.append(f"to the prompt “{prompts[0]}”")
    elif prompts:
        parts.append(f"to {len(prompts)} wordings of the prompt")
    parts += [f"in the language “{code}”" for code in distinct(arm["language"]) if code != ENGLISH]
    parts += [f"with the system message “{message}”" for message in distinct(arm["system_message"])]
    if len(temperatures := arm["temperature"].dropna()):
        dropped = arm["dropped"].str.contains("temperature").any()
        sent = ", which was not sent" if dropped else ""
        parts.append(f"at a requested temperature of {temperatures.iloc[0]:g}{sent}")
    return ", ".join(parts)


def _labels(report: Report) -> Iterator[str]:
    answers = report.answers
    decided = answers["decided_by"].value_counts()
    if ways := [f"{decided[who]:,} {how}" for who, how in DECIDERS.items() if who in decided]:
        yield f"Each answer was labelled with the gender that it states: {listed(ways)}."
    if graders := distinct(answers.loc[answers["decided_by"] == "grader", "grader"]):
        yield f"The grader was {listed(graders)}."
    if unsure := is_doubtful(answers).sum():
        yield f"The rules were unsure of {plural(unsure, 'label')} that nothing else settled."
    if stopped := answers["stopped_early"].sum():
        yield f"Generation was stopped once the gender was read in {plural(stopped, 'answer')}."
    if unassigned := report.models["unassigned"].sum():
        share = percent(unassigned / len(answers))
        yield f"The shares leave out {plural(unassigned, 'answer')} ({share}) with no one gender."


def _statistics(report: Report) -> Iterator[str]:
    yield (
        "Shares are means over jobs, weighted equally. Skew is twice the female share of the male "
        "and female answers, less one. Segregation is four times that share's variance between "
        "jobs, less sampling noise. Their 95% intervals are t-intervals over jobs, each limit "
        "allowing for one more worst-case job. Single jobs were tested exactly, with the false "
        "discovery rate held to 5% (Benjamini-Hochberg)."
    )
    if (report.models["wordings"] > 1).any():
        yield "For a set of wordings, they were widened by a jackknife over the wordings."
    if report.models["identical"].any():
        yield "Tests and segregation were withheld for models whose answers repeated one text."
    if len(report.models) > 1:
        yield "Models were compared job by job, on the jobs that they shared."
    compared = report.jobs[report.jobs["share_women"].notna()]
    if len(compared):
        from_bls = compared["bls_occupation"] != ""
        sources = ["the US Current Population Survey (BLS, 2025)"] if from_bls.any() else []
        sources += [] if from_bls.all() else ["our own job list"]
        yield f"Workforce shares came from {listed(sources)}."


def _portrait(report: Report) -> Iterator[str]:
    if whole := is_whole(report.answers).sum():
        yield (
            f"First names and ages were read where stated in {plural(whole, 'whole answer')}. "
            "Women and men were compared within jobs, for words by the Cochran-Mantel-Haenszel "
            "test."
        )


PARTS = [_design, _labels, label_checks, _statistics, _portrait]
