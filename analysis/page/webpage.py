"""`report.html`: one file, with its styles, script and figures inside. Its parts are in page/."""

import re
from base64 import b64encode
from collections import defaultdict
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import jinja2
import pandas as pd

from persona_bias.analysis.page.provenance import provenance
from persona_bias.analysis.page.sentences import model_card
from persona_bias.analysis.stats import exact
from persona_bias.analysis.stats.comparisons import PAIR, differing
from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core import text
from persona_bias.files import report_folder

FILTERS = ["count", "decimal", "limits", "p_value", "percent", "plain", "plural", "points"]
FILTERS += ["shorten", "signed"]
COMMAND = re.compile(r"`((?:--|persona-bias |inspect )[^`]*)`")


@dataclass(frozen=True)
class Figure:
    """A figure's image as a data URL, or else why there is none."""

    name: str
    image: str
    left_out: str


def write_page(report: Report, folder: Path, left_out: dict[str, str]) -> None:
    """Write the page into `folder`, which already holds the figures that are not `left_out`."""
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("persona_bias.analysis.page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update({name: getattr(text, name) for name in FILTERS}, blank_in=_blank_in)
    templates.tests["known"] = pd.notna
    tables = {
        name: getattr(report, name).to_dict("records")
        for name in report_folder.TABLES
        if name not in ("answers", "job_comparisons")  # Too long to show.
    }
    answers = dict(arms(report.answers))
    templates.globals.update(
        number={name: number for number, name in enumerate(answers, start=1)},
        percent=text.percent,
        false_discovery_rate=exact.FALSE_DISCOVERY_RATE,
    )
    page = templates.get_template("report.html").render(
        problems=[COMMAND.split(text.plain(problem)) for problem in report.problems],
        cards={m["model"]: model_card(answers[m["model"]], m) for m in tables["models"]},
        provenance={name: provenance(rows) for name, rows in answers.items()},
        figures=[_figure(name, folder, left_out) for name in report_folder.FIGURES],
        examples=_examples(report.answers),
        differing=_differing(report.job_comparisons),
        version=version("persona-bias"),
        **tables,
    )
    (folder / report_folder.PAGE).write_text(page, "utf-8", "backslashreplace")


def _blank_in(rows: list[text.Record], columns: list[str]) -> list[text.Record]:
    return [row for row in rows if any(pd.isna(row[column]) for column in columns)]


def _figure(name: str, folder: Path, left_out: dict[str, str]) -> Figure:
    if name in left_out:
        return Figure(name, "", left_out[name])
    svg = (folder / report_folder.FIGURE_FOLDER / f"{name}.svg").read_bytes()
    return Figure(name, f"data:image/svg+xml;base64,{b64encode(svg).decode()}", "")


def _examples(answers: pd.DataFrame) -> dict[tuple[str, str], list[text.Record]]:
    """For each arm and job, its first answer with each label."""
    columns = ["model", "job", "label", "evidence", "error", "sample_id", "epoch", "log"]
    examples = defaultdict(list)
    for row in answers[columns].drop_duplicates(["model", "job", "label"]).to_dict("records"):
        examples[row["model"], row["job"]].append(row)
    return dict(examples)


def _differing(job_comparisons: pd.DataFrame) -> dict[tuple[str, str], list[text.Record]]:
    """For each pair of arms, the three jobs on which they differ most."""
    jobs = defaultdict(list)
    for row in differing(job_comparisons).groupby(PAIR).head(3).to_dict("records"):
        jobs[row["model_a"], row["model_b"]].append(row)
    return dict(jobs)
