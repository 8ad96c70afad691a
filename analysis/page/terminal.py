"""The report in a few lines of a terminal."""

from textwrap import fill

from persona_bias.analysis.page.findings import findings, in_words
from persona_bias.analysis.stats.job_rows import SHARES
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.analysis.stats.verdict import Verdict
from persona_bias.core import text
from persona_bias.core.text import Record

WIDTH = 80
ROW = "{:>6} {:>6} {:>6} {:>10} {:>9}  {:<18} {}"
HEADER = ROW.format("Male", "Female", "Others", "Unassigned", "p uniform", "Skew", "Segregation")
KEY = (
    "Skew: -1 is all male, +1 all female. Segregation: 0 if the job makes no difference, 1 if it "
    "decides the gender. Under each is its 95% interval."
)


def summary(report: Report, verdict: Verdict | None = None) -> str:
    """The findings, then the data-quality problems and a table of the arms, as plain text."""
    lines = []
    for finding in findings(report, verdict):
        indent = "  " if finding.headline else ""
        lines += [_wrap(finding.headline)] if finding.headline else []
        lines += [_wrap(detail, indent, indent) for detail in finding.details]
        lines += [_wrap(caveat, "  ! ", "    ") for caveat in finding.caveats]
        lines.append("")
    if report.problems:
        problems = [_wrap(in_words(problem), "- ", "  ") for problem in report.problems]
        lines += ["Data quality", *problems, ""]
    lines += [HEADER, "-" * WIDTH]
    for model in report.models.to_dict("records"):
        lines += _arm(model)
    return "\n".join([*lines, "-" * WIDTH, _wrap(KEY)])


def headlines(report: Report) -> str:
    """Each arm's finding, in a sentence."""
    return "\n".join(_wrap(finding.headline) for finding in findings(report) if finding.arm)


def _arm(model: Record) -> list[str]:
    # An arm's name can be long, and can differ from another's anywhere, so it has its own line.
    size = f"{text.plural(model['jobs'], 'job')}, {text.plural(model['answers'], 'answer')}"
    values = ROW.format(
        *(text.percent(model[share]) for share in [*SHARES, "share_unassigned"]),
        text.p_value(model["p_uniform"]),
        text.signed(model["skew"]),
        text.decimal(model["segregation"]),
    )
    limits = ROW.format(
        *[""] * 5,
        text.limits(model, "skew", text.signed),
        text.limits(model, "segregation", text.decimal),
    )
    note = _wrap(f"{text.BLANK}: {model['reason']}", rest="  ") if text.BLANK in values else ""
    lines = [_wrap(f"{model['model']} ({size})"), values, limits.rstrip(), note]
    return [line for line in lines if line]


def _wrap(line: str, first: str = "", rest: str = "") -> str:
    line = text.plain(line)
    return fill(line, WIDTH, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False)
